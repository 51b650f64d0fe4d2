"""Questions, goals and saved progress, as a student meets them at 80x24."""

from pathlib import Path

import pytest
from driving import trainer
from setups import stepgrad
from stepgrad.scenarios import builtin
from stepgrad.scenarios.runs import bookmarks
from stepgrad.tui import launch

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.fixture
def resumed(monkeypatch):
    """What `stepgrad resume` would open."""
    opened = []
    monkeypatch.setattr(launch, "launch", lambda source, *_: opened.append(source))

    def resume():
        assert stepgrad("resume").status == 0
        return opened[-1]

    return resume


def test_a_number_is_just_typed_and_hints_come_one_at_a_time():
    with trainer("lesson-backprop", replay=True, stop=8) as ui:
        assert "type a number" in ui.text and "] skip" in ui.text
        assert "18" not in ui.text
        assert "Hint 1 of 2" in ui.press("h") and "Hint 2" not in ui.text
        assert "Hint 2 of 2" in ui.press("h")
        assert "multiplied, not added" in ui.press("9", "enter")
        assert "Your answer: -1" in ui.press("-", "1")
        assert "✓ Right: 18." in ui.press("escape", "1", "8", "enter") and "] next" in ui.text
        ui.press("3")
        assert ui.status.view == "weights", "once it is answered, the digits switch views again"
        assert "✓ Right: 18." in ui.press("[")
        assert "✓ Right: 8." in ui.press("]", "]", "8", "enter"), "typed ahead of its stop"


def test_a_choice_takes_one_key_and_any_question_can_be_skipped():
    with trainer("lesson-tour", replay=True) as ui:
        ui.do("answer 1")
        assert "no question here" in ui.message
        assert "not one of the choices" in ui.press("]", "3")
        assert '✗ Not "Nearly all". An update only nudges' in ui.press("1", "enter")
        assert ui.status.step == 0 and "return to this stop" not in ui.text
        assert "3/14" in ui.press("]")
        assert "✓ Right: Still about half." in ui.press("[", "2")


def test_a_goal_turns_green_by_the_keys_that_it_names():
    with trainer("lesson-perceptron", replay=True, stop=2) as ui:
        assert "○ not yet: train.accuracy == 1 (now 0.75)" in ui.text
        assert "(now 0.5)" in ui.press("right", "right", "=", *"-1.5", "enter")
        assert "✓ met" in ui.press("=", *"-0.5", "enter")
        assert "✓ met" in ui.do("set bias 5")
        assert "○ not yet" in ui.press("[")
    with trainer("lesson-tour", replay=True, stop=6) as ui:
        ui.press("b", *"train.accuracy >= 0.95", "enter", "c")
        assert "✓ met" in ui.finish()


def test_an_exercises_goals_follow_the_run():
    goals = [("bias < -1", "Lower it."), ("x1 > 5", "Raise it.")]
    tables = "".join(f'\n[[exercise.goals]]\ncondition = "{c}"\nhint = "{h}"' for c, h in goals)
    tables = f'\n[exercise]\nmay_change = ["weights"]{tables}'
    Path("homework.toml").write_text(builtin.path_of("and").read_text("utf-8") + tables, "utf-8")
    with trainer("homework.toml") as ui:
        assert ui.text.count("○ not yet") == 2 and "Hint: Lower it." in ui.press("h")
        assert "✓ met: bias < -1" in ui.do("set bias -2") and "Lower it" not in ui.text
        assert "Hint: Raise it." in ui.do("hint")
        assert "✓ met" not in ui.do("set bias 0")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("set bias -2", "the weight bias→out at step 0"),
        ("set train.epochs 70", "train.epochs at step 0"),
        ("set model.hidden [2]", "model.hidden"),
        ("set train.rate 0.5", ""),
    ],
)
def test_the_goal_box_refuses_just_what_grade_refuses(change, named):
    rules = '[exercise]\nmay_change = ["train.rate"]\ngoals = [{ condition = "step >= 0" }]'
    text = builtin.path_of("and").read_text("utf-8")
    Path("homework.toml").write_text(f"{text}\n{rules}", "utf-8")
    with trainer("homework.toml") as ui:
        assert "✓ met" in ui.text
        shown = ui.do(change)
        ui.do("save mine.run.json")
        reason = stepgrad("grade", "homework.toml", "mine.run.json").out
        assert ("may not be changed" in reason) == bool(named) == ("✓ met" not in shown)
        if named:
            assert named in reason and f"✗ Not allowed: {named}" in shown
            assert "does not count" in shown and "You may change train.rate" in shown
    with trainer("mine.run.json") as ui:
        assert ("Not allowed" in ui.text) == bool(named)


def test_a_setting_from_the_command_line_is_a_change_too():
    rules = '[exercise]\ngoals = [{ condition = "step >= 0" }]'
    text = builtin.path_of("and").read_text("utf-8")
    Path("homework.toml").write_text(f"{text}\n{rules}", "utf-8")
    with trainer("homework.toml", "train.rate=0.3") as ui:
        assert "Not allowed: train.rate" in ui.text and "✓ met" not in ui.text


def test_resume_and_the_picker_return_to_the_stop(resumed):
    with trainer("lesson-backprop", replay=True) as ui:
        ui.press("1", "enter", "]", "]", "n", "q")
    source = resumed()
    assert (source.name, source.stop, source.replay) == ("lesson-backprop", 3, True)
    with trainer("lesson-backprop") as ui:
        assert "You left off at stop 3" in ui.message
    with trainer() as ui:
        assert "▶ next: stop 3 of 22" in ui.line_with("  lesson-backprop  ")
        assert "3/22" in ui.press("enter")
        ui.do("stop 22", "stop 2")
        ui.press("ctrl+o", *"lesson-backprop")
        assert "✓ done, 1/11 right" in ui.text
        ui.press("escape")
        assert "▶ next" in ui.line_with("  lesson-overfitting  ")


def test_resume_prefers_later_work_and_whatever_was_narrated(resumed):
    with trainer("lesson-perceptron", replay=True) as ui:
        ui.do("say Mine.", "stop next")
    assert "lesson-perceptron.step" in resumed().name
    with trainer("lesson-perceptron", replay=True) as ui:
        ui.press("]")
    assert resumed().name == "lesson-perceptron"
    with trainer("xor") as ui:
        ui.press("n", "q")
    assert "xor.step-1" in resumed().name


def test_a_teachers_file_is_resumed_from_any_folder(resumed, monkeypatch, tmp_path):
    Path("mine.toml").write_bytes(builtin.path_of("lesson-perceptron").read_bytes())
    with trainer("mine.toml", "train.epochs=9", replay=True) as ui:
        ui.press("]")
    monkeypatch.chdir(tmp_path.parent)
    source = resumed()
    assert Path(source.name).samefile(tmp_path / "mine.toml")
    assert (source.stop, source.settings) == (2, ("train.epochs=9",))


def test_damaged_or_unwritable_progress_stops_no_lesson():
    Path("state").write_text("in the way")
    with trainer("lesson-perceptron", replay=True) as ui:
        assert "could not be saved" in ui.message
        assert "2/13" in ui.press("]") and not ui.message
    Path("state").unlink()
    bookmarks.write(bookmarks.Bookmark(source="lesson-tour", stop=2, stops=14))
    (path,) = Path("state").rglob("*.json")
    path.write_bytes(b'{"stop": \xff')
    with trainer() as ui:
        assert "next" not in ui.text and "1/14" in ui.press("enter")
