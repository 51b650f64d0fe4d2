"""The keys that a lesson names do meet its goal."""

import re

import pytest
from driving import trainer
from stepgrad.scenarios import load


@pytest.mark.parametrize(
    ("name", "stop", "keys"),
    [
        ("lesson-labels", 7, ["L", "enter"]),
        ("lesson-labels", 11, ["L", "k", "L", "enter"]),
        ("lesson-lopsided", 8, ["left"] * 4),
        ("lesson-lopsided", 13, ["right"] * 6),
    ],
)
def test_a_goal_is_met_from_the_lit_pane(name, stop, keys):
    with trainer(name, replay=True) as ui:
        assert "○ not yet" in ui.do(f"stop {stop}")
        for key in keys:
            ui.press(key)
        assert "✓ met" in ui.finish() and "○ not yet" not in ui.text, ui.text


@pytest.mark.parametrize("name", ["lesson-grammar", "lesson-vanishing"])
def test_the_command_in_the_last_hint_meets_the_goal(name):
    script = load(name).problem.scenario.script
    (command,) = re.findall(r"`:(.+?)`, and press `c`", script[-1].hints[-1])
    with trainer(name, replay=True) as ui:
        ui.do(f"stop {len(script)}")
        assert "○ not yet" in ui.do(command)
        ui.press("c")
        assert "✓ met" in ui.finish() and "○ not yet" not in ui.text, ui.text


def test_the_doctor_says_what_the_lesson_on_vanishing_gradients_says_it_does():
    with trainer("lesson-vanishing", replay=True) as ui:
        ui.do("stop 4")
        ui.until(lambda: "vanishing-gradient" in ui.lines[0])
        assert "Cure: set model.activation = tanh" in ui.do("stop 11")


def test_the_settings_form_meets_the_goal_on_vanishing_gradients():
    with trainer("lesson-vanishing", replay=True) as ui:
        assert "> 90% (now 50%)" in ui.do("stop 12")
        ui.press("m")
        ui.press(*["down"] * 3, *["right"] * 3, "down", *"0.02", "enter")
        ui.press("c")
        assert "✓ met" in ui.finish() and "○ not yet" not in ui.text, ui.text


def test_a_small_map_shows_enough_of_a_rare_class():
    with trainer("lesson-lopsided", replay=True) as ui:
        # The lazy model misses every faulty part, and a plain sample held only four.
        assert "".join(ui.lines[1:15]).count("✗") >= 10
