"""The loss pane shows what happened between two records."""

from pathlib import Path

from driving import trainer

SPIKY = Path(__file__).parents[2] / "support" / "samples" / "spike-hidden" / "s.toml"


def test_a_spike_in_every_epoch_is_drawn_across_the_whole_run():
    with trainer(SPIKY) as ui:
        ui.do("goto end", "zoom loss")
        (spikes,) = (line for line in ui.lines if line.count("▲") > 1)
        assert spikes.count("▲") >= 40 and "worst batch" in ui.text and "log axis" in ui.text


def test_a_calm_run_has_no_marks():
    with trainer("three-points") as ui:
        assert "worst batch" not in ui.do("goto end", "zoom loss")


def test_a_log_axis_is_named_however_narrow_the_pane():
    with trainer("circle", size=(60, 24)) as ui:
        assert "loss  log" not in ui.text and "loss  log" in ui.press("l")
