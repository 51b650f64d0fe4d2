"""Panes grow to fill their room, and keep what matters when there is little of it."""

import re

import pytest
from driving import trainer
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load


def inside(ui, pane):
    left, top, width, height = ui.app.controller.trainer.board.regions[pane]
    return [line[left + 1 : left + width - 1] for line in ui.lines[top + 2 : top + height]]


def content(run, pane):
    return finish(as_work(PANES[pane].content(run.debugger)))


def test_the_tabs_keep_their_names_and_the_keys_stay_under_a_message():
    with trainer("xor") as ui:
        assert ui.message and inside(ui, "weights")[-1].startswith(" out ")
        assert ui.status.rows == (("loss", "boundary"), ("weights", "examples"))
        bars = ui.lines[-2:]
        assert "2 graph" in bars[0] and "7 playground" in bars[0] and ": command" in bars[1]
        ui.do("print train.loss")
        assert ui.message in ui.lines[-3] and ui.lines[-2:] == bars
        ui.click("3 weights")
        assert ui.status.view == "weights"


def test_a_lesson_keeps_its_name_in_another_scenario():
    with trainer("lesson-tour", replay=True) as ui:
        ui.do("load cars")
        assert ui.status.name == "cars" and ui.lines[0].startswith(" lesson-tour ")


def test_few_weights_grow_into_tiles_that_can_be_clicked():
    with trainer("cars", size=(120, 40)) as ui:
        ui.press("3")
        lines = inside(ui, "weights")
        numbered = [row for row, line in enumerate(lines) if re.search(r"\d\.\d", line)]
        assert numbered[-1] > len(lines) * 2 / 3
        output = ui.content("weights").layers[-1]
        ui.click(f"{output.values[0, 1]:+.3f}")
        assert f"weights  {output.weight_name(1, 0)} " in ui.lines[1]


def test_the_confusion_matrix_fills_a_large_pane_and_a_click_finds_its_cell():
    with trainer("gaussians", size=(200, 60)) as ui:
        ui.do("next 30", "confusion")
        lines, counts = inside(ui, "confusion"), ui.content("confusion").counts
        assert next(row for row, line in enumerate(lines) if "F1" in line) > len(lines) / 2
        mistakes = counts[1, 0]
        ui.click(f"       {mistakes}       ")
        assert ui.content("examples").total == mistakes


def test_a_narrow_table_of_texts_keeps_the_label():
    with trainer("sarcasm") as ui:
        assert "label" in inside(ui, "examples")[0]


def test_neighbours_show_a_margin_that_is_positive_where_they_are_right():
    with trainer("neighbors") as ui:
        ui.do("next 60", "view examples")
        head, *rows = inside(ui, "examples")
        right = [row.split()[-1] for row in rows if "✓" in row]
        assert head.split()[-1] == "margin" and set(right) == {"+1.000"}


def test_buckets_are_listed_in_their_own_order():
    run = load("response")
    run.do("next 60")
    names = [feature.name for feature in content(run, "features").features]
    assert names == [
        "gap<30s",
        "30s<=gap<1m",
        "1m<=gap<2m",
        "2m<=gap<5m",
        "5m<=gap<15m",
        "gap>=15m",
    ]


def test_words_are_listed_before_runs_of_characters():
    features = '[{kind="characters", column="text"}, {kind="words", column="text", weight=0.1}]'
    with trainer("sarcasm", f"features={features}", size=(120, 40)) as ui:
        ui.do("next 60", "view weights")
        first = ui.content("weights").layers[0]
        strongest = abs(first.values[0, :-1]).argmax()
        assert "chars:" in first.inputs[strongest]
        assert "chars:" not in "".join(inside(ui, "weights"))
        ui.press("end")
        assert "chars:" in "".join(inside(ui, "weights"))


def test_stages_has_the_image_that_why_has():
    run = load("shapes")
    assert content(run, "stages").image == pytest.approx(content(run, "why").image)


def test_a_negative_loss_is_not_taken_for_a_spike():
    run = load("expression")
    run.do("next 5")
    loss = content(run, "loss")
    assert not (loss.spiked or loss.log or len(loss.worst_batches[0]))


def test_changes_appears_with_the_second_run():
    with trainer("xor") as ui:
        assert "start a second run" in ui.press("6") and "changes" not in ui.text
        assert "from run 1 to run 2" in ui.do("set model.hidden=[3]")


def test_a_narrow_heading_keeps_the_validation_figure():
    with trainer("neighbors") as ui:
        assert re.search(r"accuracy .*val \d+\.\d%", ui.do("next 60"))


def test_a_stretched_heat_map_takes_a_click_on_any_line_of_a_row():
    with trainer("shapes", size=(200, 60)) as ui:
        lines = inside(ui, "weights")
        f1, f2, f8 = (
            next(row for row, line in enumerate(lines) if line.startswith(f" {name} "))
            for name in ("f1", "f2", "f8")
        )
        assert f2 - f1 == 2
        pane = ui.app.controller.trainer.board.pane("weights")
        pane.click(4, f8 + 1)
        # With the focus it becomes a table, with the units across.
        assert "weights  pixel@1,1→f8 " in ui.do("focus weights")


def test_a_narrow_list_of_weights_spells_long_names_out_and_its_cursor_finds_them():
    with trainer("sarcasm") as ui:
        ui.do("next 300", "focus weights")
        head, *lines = inside(ui, "weights")
        assert "+ for sarcastic" in head and "- for sincere" in head
        sizes = [abs(float(line[:6])) for line in lines]
        assert sizes == sorted(sizes, reverse=True) and "…" not in "".join(lines)
        ui.press("down", "right", "enter")
        assert lines[1][7:].strip() in ui.content("blame").name


def test_each_feature_of_two_inputs_has_a_map_of_its_value():
    run = load("xor")
    run.do("template add product columns=[x1,x2]")
    maps = {feature.name: feature.picture for feature in content(run, "maps").units}
    x1, x2, product = maps["x1"], maps["x2"], maps["x1*x2"]
    assert (x1[:, 1:] > x1[:, :-1]).all() and (x2[:-1] > x2[1:]).all()
    assert product == pytest.approx(x1 * x2, abs=1e-6)
    with trainer("xor") as ui:
        assert "value over x1, x2" in ui.press("5")
        assert inside(ui, "maps")[0].split() == ["x1", "x2"]
