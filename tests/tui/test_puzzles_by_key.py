"""Puzzles as a student meets them at 80x24."""

import pytest
from driving import trainer
from setups import stepgrad
from stepgrad.scenarios import builtin
from stepgrad.scenarios.study import puzzles
from stepgrad.tui import launch

pytestmark = pytest.mark.usefixtures("scratch")


def build_and(ui):
    return ui.press("=", "1", "enter", "right", "=", "1", "enter", "right", "=", *"-1.5", "enter")


def test_a_gate_is_solved_and_leads_to_the_next():
    with trainer("puzzle-and") as ui:
        assert "○ not yet" in ui.text and "Solved" not in ui.text
        assert "Nothing is trained" in ui.press("c")
        assert "✓ Solved. The bias sets a bar" in build_and(ui) and "] next puzzle" in ui.text
        assert "○ not yet" in ui.press("[")
        ui.press("]")
        ui.until(lambda: "puzzle-unless" in ui.lines[0])
        ui.press("ctrl+o", *"puzzle-")
        assert "✓ solved" in ui.line_with("  Both at once  ")
        assert "▶ next" in ui.line_with("  One, unless the other  ")


def test_the_doctor_waits_and_a_setting_changed_at_the_end_starts_afresh():
    with trainer("puzzle-restless") as ui:
        ui.press("c")
        assert "! rate" not in ui.finish() and "doctor" not in ui.text
        assert "until its last hint" in ui.do("doctor")
        assert "holds its findings back" in ui.do("view findings")
        ui.press("1", "h", "h", "h")
        ui.until(lambda: "! rate" in ui.lines[0])
        ui.press("m", "down", *"0.3", "enter")
        assert ui.status.step == 0
        ui.press("c")
        assert "✓ Solved. The learning rate" in ui.finish()


def test_a_run_that_keeps_its_best_epoch_is_judged_there():
    with trainer("puzzle-exam") as ui:
        ui.do("set train.keep=best train.monitor=loss", "goto end")
        assert "B best epoch" in ui.text and "Solved" not in ui.text
        assert "✓ Solved" in ui.press("B")


def test_resume_and_the_picker_bring_the_work_back(monkeypatch):
    opened = []
    monkeypatch.setattr(launch, "launch", lambda source, *_: opened.append(source))
    with trainer("puzzle-and") as ui:
        ui.press("=", "7", "enter", "q")
    assert stepgrad("resume").status == 0
    with trainer(opened[0].name) as ui:
        assert "+7.000" in ui.text and "Pick a weight" in ui.text
    with trainer() as ui:
        ui.press(*"Both at once")
        assert "▶ next: begun" in ui.text
        assert "+7.000" in ui.press("enter")
        assert "✓ Solved" in build_and(ui)
    assert puzzles.solved() == {"puzzle-and"}


def test_resume_remembers_the_hints(monkeypatch):
    opened = []
    monkeypatch.setattr(launch, "launch", lambda source, *_: opened.append(source))
    with trainer("puzzle-and") as ui:
        ui.press("h", "=", "7", "enter", "q")
    assert stepgrad("resume").status == 0 and not puzzles.solved()
    with trainer(opened[0].name) as ui:
        assert "Hint 2 of" in ui.press("h")
    with trainer("puzzle-and") as ui:
        assert "Hint 1 of" in ui.press("h")


def test_an_easier_copy_with_the_same_name_earns_no_tick(tmp_path):
    text = builtin.path_of("puzzle-and").read_text("utf-8").replace("accuracy == 1", "accuracy > 0")
    (tmp_path / "puzzle-and.toml").write_text(text, "utf-8")
    with trainer("puzzle-and.toml") as ui:
        assert "✓ Solved" in ui.text and "next puzzle" not in ui.text
    assert not puzzles.solved()


def test_after_the_last_puzzle_there_is_no_next():
    for name in puzzles.names()[1:]:
        puzzles.note_progress(name, True, ())
    with trainer("puzzle-and") as ui:
        build_and(ui)
        assert "You have solved every puzzle" in ui.press("]")
