"""The `[exercise]` table."""

import tomllib

import pytest
from setups import stepgrad
from stepgrad.engine.debugger.lessons.exercise import Exercise, Goal
from stepgrad.scenarios import UserError, load


@pytest.mark.parametrize(
    ("names", "key", "value", "allowed"),
    [
        (["model"], "model.hidden", [4], True),
        (["model.hidden"], "model.hidden.1", 4, True),
        (["model.hidden"], "model.activation", "relu", False),
        (["model.init"], "model.init_scale", 2, False),
        (["model"], "weights", None, False),
        (["model"], "model.init", "zeros", True),
        (["model"], "model.init", [[[1, 1, 0]]], False),
        (["model.init"], "model.init", [[[1, 1, 0]]], True),
        (["data"], "data.drop", [1], True),
        (["data"], "data.noise", 0, False),
        (["data.noise"], "data.noise", 0, True),
        (["train"], "train.loss", "hinge", True),
    ],
)
def test_what_a_name_covers(names, key, value, allowed):
    assert Exercise(may_change=names).allows(key, value) is allowed


def test_a_prefix_does_not_cover_the_loss_that_a_goal_is_about():
    exercise = Exercise(may_change=["train"], goals=[Goal(condition="test.loss < 0.1")])
    assert exercise.allows("train.rate") and not exercise.allows("train.loss")


@pytest.mark.parametrize(
    ("name", "said"),
    [("model.hiden", "Did you mean 'model.hidden'"), ("data.file", "homework's own rows")],
)
def test_a_name_that_cannot_be_meant_is_refused(name, said):
    with pytest.raises(UserError, match=said):
        load("xor", settings={"exercise.may_change": [name]})


def test_show_writes_the_exercise_out():
    ran = stepgrad("show", "xor", "--set", "exercise.goals.1.condition=train.accuracy == 1")
    assert tomllib.loads(ran.out)["exercise"] == {"goals": [{"condition": "train.accuracy == 1"}]}
