"""What the modal dialogs have in common: the mouse, sizes, colours and faults."""

import re
from pathlib import Path

import pytest
from driving import trainer
from stepgrad.tui.screens.command_search import CommandSearchScreen
from stepgrad.tui.screens.help import Glossary
from stepgrad.tui.screens.settings import SettingField
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.worker.messages import Ask
from textual.events import Paste

pytestmark = pytest.mark.usefixtures("scratch")


def test_the_mouse_in_each_dialog():
    Path("mine").write_text("precious")
    with trainer("xor") as ui:
        ui.press("m")
        assert "size of each update" in ui.click("learning rate")
        assert "was 0.2" in ui.click("▶  ")
        assert "rate 0.3" in ui.click("enter apply").splitlines()[0]
        ui.press("ctrl+p")
        assert "step 1 " in ui.click("next [N]")
        ui.do("save mine")
        assert "Nothing was written" in ui.click("keep it")
        ui.press("?")
        assert "play or pause" not in ui.click("esc close")
        ui.press("ctrl+o")
        assert "stepgrad lesson-xor" in ui.click("lesson-xor"), "one click only describes it"
        ui.click("lesson-xor")
        assert not ui.app.controller.dialog
        assert ui.app.controller.trainer.snapshot.narration


def test_nothing_but_a_y_replaces_a_file():
    Path("mine").write_text("precious")
    with trainer("xor") as ui:
        for keys in ["enter"], ["space"], ["tab", "escape"], [Paste("y"), "n"]:
            ui.do("save mine")
            ui.press(*keys)
            assert Path("mine").read_text() == "precious" and not ui.app.controller.dialog


def test_backspace_edits_a_setting_and_typing_replaces_it():
    with trainer("xor") as ui:
        ui.press("m", *["tab"] * 4, "backspace", "5", *["down"] * 3, *"70", "enter")
        assert "rate 0.5" in ui.lines[0] and ui.status.epochs == 70


def test_a_question_leaves_the_dialog_beneath_it_as_it_was():
    with trainer("xor") as ui:
        ui.press("ctrl+p", *"end of this")
        assert "[b]a[/s] \ufffd" in ui.tell(Ask("allow", "Read [b]a[/s] \x1b?"))
        ui.press(Paste("q"), "enter")
        assert ui.app.return_code is None, "a pasted q does not quit"
        assert "step 4 " in ui.press("escape", *" epoch", "enter")


def test_a_long_question_scrolls_and_keeps_its_answer_in_sight():
    with trainer("xor", size=(50, 14)) as ui:
        screen = ui.tell(Ask("allow", "\n".join(f"line {n}." for n in range(30))))
        assert "line 0." in screen and "line 29." not in screen and "yes or no" in screen
        assert "line 29." in ui.press(*["down"] * 30) and "yes or no" in ui.text


@pytest.mark.parametrize(
    ("keys", "sign"),
    [(["?"], "play or pause"), (["m", "7"], "was 4"), (["ctrl+p", *"zoo"], "> zoo"),
     (["ctrl+o", *"nan"], "The NAND gate")],
    ids=["help", "settings", "command search", "picker"],
)  # fmt: skip
def test_a_dialog_outlives_any_size(keys, sign):
    with trainer("xor") as ui:
        ui.press(*keys)
        ui.resize(1, 1)
        assert "too small: 49x14" in ui.resize(49, 14) and sign not in ui.text
        for size in (50, 14), (200, 60):
            assert sign in ui.resize(*size) and re.search("esc (close|cancel|end)", ui.text)


def test_the_trainer_runs_on_behind_a_dialog():
    with trainer("xor") as ui:
        ui.press("space", "m")
        ui.wait(lambda: re.search(r"step \d\d.*running", ui.lines[0]))
        assert "hidden layers" in ui.text


@pytest.mark.parametrize("depth", ["truecolor", "256", "16", "none"])
def test_the_highlighted_line_stands_out_at_any_depth(depth):
    with trainer(appearance=Appearance(depth)) as ui:
        row = next(y for y, line in enumerate(ui.lines) if "lesson-tour" in line)
        lit, other = ui.style_at(6, row), ui.style_at(6, row + 1)
        assert (lit.reverse and not other.reverse) or lit.bgcolor != other.bgcolor
        assert depth != "none" or (lit.color.is_default and lit.bgcolor.is_default)


def test_a_dialog_follows_a_change_of_theme_that_was_typed_ahead_of_it():
    with trainer("xor") as ui:
        ui.press("T", "?")
        style, colours = ui.style_at(2, 3), ui.app.palette.colours
        assert ui.lines[3][2:].startswith("space") and ui.app.palette.appearance.light
        assert (style.color.name, style.bgcolor.name) == (colours.accent, colours.background)


def fail(*_):
    raise ValueError("boom")


@pytest.mark.parametrize(
    ("owner", "method", "keys"),
    [
        (Glossary, "render", ["?"]),
        (Glossary, "get_content_height", ["?"]),
        (SettingField, "action_step", ["m", "right"]),
        (SettingField, "paste", ["m", Paste("3")]),
        (CommandSearchScreen, "find", ["ctrl+p"]),
        (CommandSearchScreen, "choose", ["ctrl+p", "enter"]),
    ],
)
def test_a_fault_in_a_widget_closes_only_its_dialog(owner, method, keys, monkeypatch):
    with trainer("xor", faults=True) as ui:
        monkeypatch.setattr(owner, method, fail)
        ui.press(*keys)
        ui.until(lambda: "ValueError: boom" in ui.text)
        assert "step 1 " in ui.press("n") and not ui.app.modals.shown
