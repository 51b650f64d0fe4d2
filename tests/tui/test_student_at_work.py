"""What a newcomer is shown in a homework, the drill and a lesson, at 80x24."""

from pathlib import Path

import pytest
from driving import trainer
from setups import stepgrad

HOMEWORK = Path(__file__).parents[2] / "docs" / "examples" / "homework.toml"

pytestmark = pytest.mark.usefixtures("scratch")


def test_the_form_passes_over_what_the_homework_fixes():
    with trainer(str(HOMEWORK)) as ui:
        ui.press("m")
        assert "fixed" in ui.line_with("epochs") and "fixed" not in ui.line_with("activation")
        ui.click("optimizer")
        ui.press("down", "down", *"0.3", "enter")
        assert "rate 0.3" in ui.lines[0] and "Not allowed" not in ui.text


def test_the_form_starts_on_a_setting_that_may_change():
    with trainer("puzzle-restless") as ui:
        ui.press("m", "right", "enter")
        assert ui.status.model == "2-8-1 tanh" and "Not allowed" not in ui.text
        assert "momentum" in ui.status.training


def test_a_form_with_nothing_to_change_says_so():
    with trainer("puzzle-and") as ui:
        assert "lets you change none of these" in ui.press("m", "down", "right", "3")
        assert "none of these" not in ui.press("enter") and ui.status.runs == 1


def test_saving_says_whether_the_file_is_ready_to_hand_in():
    with trainer(str(HOMEWORK)) as ui:
        assert "hand in" not in ui.text
        assert "press enter, for homework.run.json" in ui.press("w")
        ui.press("enter")
        assert "once every goal is met" in ui.message
        ui.press("m", "8", "enter", "c")
        assert "w save to hand in" in ui.finish()
        ui.press("w", "enter")
        assert "Hand in that file" in ui.message
        ui.do("set train.epochs 61", "save other.run.json")
        assert "Do not hand it in yet" in ui.message
    assert "homework.run.json,2,2," in stepgrad("grade", str(HOMEWORK), "homework.run.json").out


@pytest.mark.parametrize(("name", "is_advised"), [(str(HOMEWORK), False), ("puzzle-exam", True)])
def test_a_longer_run_is_advised_only_where_it_would_count(name, is_advised):
    with trainer(name) as ui:
        ui.do("goto end", "next")
        assert "The run ends" in ui.message and ("makes it longer" in ui.message) == is_advised


def test_a_weight_asks_for_its_new_value():
    with trainer("puzzle-and") as ui:
        assert "type the weight's new value" in ui.press("=")


def test_one_example_ends_with_its_loss():
    with trainer("backprop") as ui:
        ui.press("c")
        ui.finish()
        assert ui.message.startswith("Done: train loss") and "nan" not in ui.message


@pytest.mark.parametrize("name", ["drill", "puzzle-and"])
def test_nothing_speaks_of_training_where_there_is_none(name):
    with trainer(name) as ui:
        assert ui.lines[0].split()[0] == name
        assert not any(word in ui.text for word in ("rate", "epoch", "2/s", "space play"))
        assert "q quit" in ui.lines[-1]


def test_a_hint_leaves_the_diagram_as_it_was():
    with trainer("lesson-backprop", replay=True) as ui:
        ui.do("stop 20")
        panes = ui.lines[:16]
        assert "╭───── W2" in ui.text
        for _ in range(2):
            assert "Hint" in ui.press("h") and ui.lines[:16] == panes


def test_a_starter_that_cannot_run_is_named_like_the_others():
    stepgrad("starters")
    Path("starters/01_add.py").write_text("retrun grad")
    paths = [str(Path("starters", name)) for name in ("01_add.py", "02_multiply.py")]
    assert f"FAIL {paths[0]} cannot be checked" in stepgrad("check", *paths).out
