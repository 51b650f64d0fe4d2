"""Stops that are worked out ahead of time, and lessons with no screen."""

import numpy as np
import pytest
from stepgrad.engine.debugger.commands.playback import perform
from stepgrad.engine.debugger.debugger import Debugger
from stepgrad.engine.debugger.lessons import tour as tours
from stepgrad.engine.debugger.lessons.forking import fork
from stepgrad.engine.debugger.lessons.script import route
from stepgrad.engine.debugger.runs import Run
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.errors import UserError
from stepgrad.engine.models.state import State
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.replay import scenario_tour


def essence(debugger):
    runs = [(run.memo().state.array.tobytes(), run.memo().frontier) for run in debugger.runs]
    breaks = [(known.text, known.hits) for known in debugger.breakpoints]
    return runs, breaks, debugger.current, debugger.display, debugger.substep, debugger.example


@pytest.mark.parametrize("name", ["lesson-tour", "lesson-backprop"])
def test_a_prepared_stop_is_as_written_whatever_the_student_did_there(name, monkeypatch):
    trainer = load(name)
    tour, expected = scenario_tour(trainer.problem), []
    for index in range(len(tour.script)):
        plain = Debugger([Run(trainer.problem)])
        plain.show(terms=True)
        for line in (line for n in route(tour.script, index) for line in tour.script[n].do):
            finish(perform(plain, line))
        expected.append(essence(plain))
    for _ in range(50):  # Keys may cut the preparing short anywhere.
        next(tour.prepare(room=0), None)
    finish(tour.prepare(room=0))
    monkeypatch.setattr(tours, "perform", None)  # From here on, no command may be played again.
    for index in [*range(len(tour.script))] * 2:
        debugger = finish(tour.go(trainer.debugger, index))
        assert essence(debugger) == expected[index]
        if tour.script[index].answer is not None:
            finish(tour.challenge.answer("1"))
        for line in ("next 2", "break step > 3", "back", "set train.rate 0.02"):
            finish(perform(debugger, line))


def test_a_fork_has_all_of_the_original_and_shares_nothing_that_changes():
    trainer = load("spiral")
    for line in ("break step > 3", "next 5", "step 2"):
        finish(perform(trainer.debugger, line))
    old = trainer.debugger
    old.added_later = old.timeline.added_later = "state that forking has never heard of"
    old.timeline._replayed = old.state.copy()  # as in a reopened run, part of the way through
    new = fork(old)
    assert essence(new) == essence(old)
    for ours, theirs in [(old, new), (old.run, new.run), (old.timeline, new.timeline)]:
        assert vars(ours).keys() == vars(theirs).keys()
        for name, value in vars(ours).items():
            if isinstance(value, list | dict | set | State):
                assert getattr(theirs, name) is not value, name


def test_only_a_script_that_needs_no_download_is_prepared():
    def is_offline(line):
        return scenario_tour(load("xor", settings={"script": [{"do": [line]}]}).problem).is_offline

    assert is_offline("load sarcasm") and not is_offline("load digits")
    assert not is_offline("set data.dataset penguins")


def test_python_can_answer_and_ask_for_hints():
    trainer = load("lesson-backprop")
    with pytest.raises(UserError, match="`stop 1` has one"):
        trainer.do("answer 1")
    assert "what is the gradient of `a`?" in trainer.do("stop 3")
    assert "Hint: Work out 3 × 4" in trainer.do("hint")
    assert "That is the product" in trainer.do("answer 12")
    assert "Right: 4." in trainer.do("answer 4")


def test_python_is_told_of_a_goal_that_it_meets():
    trainer = load("lesson-perceptron")
    assert "○ not yet" in trainer.do("stop 2")
    assert "✓ met" in trainer.do("set bias -0.5")


def test_a_percentage_with_no_sign_is_told_what_it_lacks():
    stop = {"ask": "How many?", "answer": 0.75}
    trainer = load("xor", settings={"script": [stop]})
    trainer.do("stop 1")
    assert "type the % too" in trainer.do("answer 75") and "Right" in trainer.do("answer 75%")


def test_the_notation_by_layers_changes_names_alone():
    settings = {"model.hidden": [3, 2], "model.dropout": 0.1, "train.epochs": 3}
    usual = load("xor", settings=settings).train()
    named = load("xor", settings=settings | {"model.notation": "layers"}).train()
    assert np.array_equal(usual.debugger.state.weights, named.debugger.state.weights)
    for old, new in {"V1": "W1", "c2": "b2", "h2": "a2", "w": "W3", "score": "z3"}.items():
        assert named.value(f"gradient {new}") == usual.value(f"gradient {old}")
    assert "W3·a2" in [node.name for node in named.debugger.tracer.graph.nodes]
    with pytest.raises(UserError, match="no encoder"):
        load("shapes", settings={"model.notation": "layers"})
