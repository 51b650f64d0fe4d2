"""A pane or a command that fails says so, and the rest of the session goes on."""

from dataclasses import replace
from pathlib import Path

import pytest
from driving import trainer
from stepgrad.engine.models.network import Network
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.panes.examples.examples import ExamplesPane as Examples
from stepgrad.tui.screens import bars
from stepgrad.tui.screens.help import HelpScreen

WIDE = 160, 40

pytestmark = pytest.mark.usefixtures("scratch")


def fail(*_):
    raise ValueError("boom")


def fail_halfway(_):
    yield 0.5
    fail()


def test_a_run_whose_data_has_changed_does_not_end_the_runs_view():
    rows = "x,y\n" + "".join(f"{n},{n % 2}\n" for n in range(40))
    Path("d.csv").write_text(rows)
    load("d.csv", "y").seek(3).save("d.run.json")
    Path("d.csv").write_text(f"{rows}41,1\n")
    with trainer("d.run.json", "data.file=d.csv", size=WIDE, faults=True) as ui:
        screen = ui.press("6")
        assert "cannot be compared" in screen and "settings are the same" not in screen
        assert "step 1 " in ui.press("n") and ui.app.return_code is None
        assert not any(fault.trace for fault in ui.app.controller.faults.values())


@pytest.mark.parametrize("content", [fail, fail_halfway, lambda _: lambda: "cannot be pickled"])
def test_a_pane_that_cannot_be_worked_out(content, monkeypatch):
    with trainer("xor", size=WIDE, faults=True) as ui:
        with monkeypatch.context() as patch:
            patch.setitem(PANES, "examples", replace(PANES["examples"], content=content))
            screen = ui.press("n", "down", "n")
            assert "This pane cannot be shown" in screen and "step 2 " in screen
            assert "x1" in screen, "the other panes are drawn"
        assert "cannot be shown" not in ui.press("n")


@pytest.mark.parametrize("method", ["draw", "title", "heading", "keys", "wanted_height", "press"])
def test_a_pane_that_fails_on_the_screen(method, monkeypatch):
    with trainer("xor", size=WIDE, faults=True) as ui:
        ui.do("view examples")
        monkeypatch.setattr(Examples, method, fail)
        ui.do("view loss weights examples", "focus examples")
        assert "ValueError: boom" in ui.press("down")
        assert "step 1 " in ui.press("n")


def test_a_pane_that_fails_on_a_click(monkeypatch):
    monkeypatch.setattr(Examples, "click", fail)
    with trainer("xor", size=WIDE, faults=True) as ui:
        ui.do("zoom examples")
        assert "ValueError: boom" in ui.click("label")


def test_a_status_that_cannot_be_worked_out(monkeypatch):
    with trainer("xor", size=WIDE, faults=True) as ui:
        monkeypatch.setattr(layout, "side_choices", fail)
        screen = ui.press("n")
        assert "ValueError: boom" in screen and "step 1 " in screen


def test_a_dialog_or_a_bar_that_cannot_be_drawn(monkeypatch):
    with trainer("xor", size=WIDE, faults=True) as ui:
        monkeypatch.setattr(HelpScreen, "body", fail)
        assert "ValueError: boom" in ui.press("?") and not ui.app.controller.dialog
        monkeypatch.setattr(bars, "timeline", fail)
        assert "cannot be drawn" in ui.press("n", "w", "enter")
    assert load("xor.run.json").step == 1


@pytest.mark.parametrize("command", ["next 5", "continue"])
def test_an_update_that_fails_halfway_leaves_sound_weights(command, monkeypatch):
    real = Network.advance

    def spoil_once(self, state, *rest, **named):
        monkeypatch.setattr(Network, "advance", real)
        state.array[:] = 99
        fail()

    with trainer("xor", size=WIDE, faults=True) as ui:
        ui.do("next 3")
        monkeypatch.setattr(Network, "advance", spoil_once)
        ui.do(command)
        assert "ValueError: boom" in ui.finish() and ui.status.step == 3
        ui.do("next", "print fingerprint")
        assert ui.message.split()[-1] == load("xor").seek(4).value("fingerprint")


def test_tests_notice_a_fault_that_the_session_outlives(monkeypatch):
    monkeypatch.setattr(Examples, "draw", fail)
    with pytest.raises(AssertionError, match="boom"), trainer("xor"):
        pass
