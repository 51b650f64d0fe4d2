"""No question of the course has its answer written down: a value of the run decides each.

That these values can be read, and that just one choice is right, is tested in test_lessons.py.
"""

import re

import pytest
from stepgrad.engine.debugger.lessons.script import Choice, ScriptStop
from stepgrad.scenarios import builtin, load

LESSONS = [name for name, group in builtin.groups().items() if group == "Lessons"]
NUMBER = re.compile(r"[-+]?[\d.,/]+(e-?\d+)?%?")
COMPARISON = re.compile(r" (?:[<>]=?|[=!~]=) ")
# A script sets these itself, so to name one is only to write the answer in another place.
SET_BY_THE_SCRIPT = re.compile(r"step|epoch|rate|(model|data|features)\.\S+")


def is_given(name, settings):
    name = re.sub(r"^abs\((.*)\)$", r"\1", name.strip("{}"))
    if name == "train.loss":  # It is a setting too, but in a question it is the metric.
        return False
    return bool(NUMBER.fullmatch(name) or SET_BY_THE_SCRIPT.fullmatch(name) or name in settings)


def is_computed(stop, settings):
    if stop.answer is not None:
        words = [choice.say for choice in stop.offered]
        if stop.answer in words or is_given(str(stop.answer), settings):
            return False
    # Without an `answer`, a choice that has no condition is wrong whatever the run does.
    conditions = [choice.when for choice in stop.offered if choice.when or stop.answer is None]
    subjects = [COMPARISON.split(condition)[0] for condition in conditions]
    return all(subject and not is_given(subject, settings) for subject in subjects)


@pytest.mark.parametrize("name", LESSONS)
def test_the_run_decides_every_answer(name):
    trainer = load(name)
    script, settings = trainer.problem.scenario.script, trainer.debugger.run.settings()
    asking = {number: stop for number, stop in enumerate(script, 1) if stop.ask and not stop.goal}
    assert asking
    assert [number for number, stop in asking.items() if not is_computed(stop, settings)] == []


def choices(*conditions):
    return [Choice(say=f"choice {n}", when=when) for n, when in enumerate(conditions)]


@pytest.mark.parametrize(
    ("question", "computed"),
    [
        ({"answer": "train.loss"}, True),
        ({"answer": "prediction 1", "choices": ["cat", "dog"]}, True),
        ({"choices": choices("train.loss > 1", "train.loss <= 1")}, True),
        ({"answer": 3}, False),
        ({"answer": "1/4"}, False),
        ({"answer": "No", "choices": ["Yes", "No"]}, False),
        ({"answer": "train.rate"}, False),
        ({"choices": choices("step >= 0", "step < 0")}, False),
        ({"choices": choices("model.hidden == []", "train.loss < 0")}, False),
        ({"choices": choices("train.loss > 0", "")}, False),
    ],
)
def test_an_answer_that_is_written_down_is_found(question, computed):
    settings = load("xor").debugger.run.settings()
    assert is_computed(ScriptStop(ask="?", **question), settings) == computed
