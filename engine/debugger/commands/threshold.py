"""The command that moves the threshold. The weights, and the run's past and future, all stay."""

from typing import Any

import numpy as np

from ...data.curves import Sorted
from ...data.metric_names import spoken
from ...errors import UserError
from ...models.threshold import KEY, USUAL, two_classes, why_no_threshold
from ...views.examples.judged import judged
from ..debugger import Debugger
from ..parsing.values import read_value
from ..work import Work
from .command import Reply, command

# `up` and `down` go through these. They lie closer near the ends, where a rare class needs them.
_LOW = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, *(n / 20 for n in range(2, 10)))
STOPS = (*_LOW, USUAL, *(round(1 - stop, 3) for stop in reversed(_LOW)))
# Precision or recall alone is best with a threshold at one end, so neither is offered.
GOALS = ("accuracy", "balanced_accuracy", "f1")
WORDS = ("up", "down", "unset", "best", *(f"best {name}" for name in GOALS))


@command("threshold P|+P|-P|up|down|best [METRIC]|unset", lambda _: WORDS, passive=True)
def threshold(debugger: Debugger, argument: str) -> Work[Reply]:
    """Set the probability from which the positive class is predicted. Nothing is retrained."""
    if reason := why_no_threshold(debugger.learner):
        raise UserError(f"There is no threshold to move: {reason}.")
    now = debugger.learner.model.threshold
    now, value = USUAL if now is None else now, read_value(argument)
    word, _, goal = argument.partition(" ")
    if word == "best":
        return (yield from _best(debugger, goal.strip() or debugger.learner.headline))
    if argument == "up":
        value = next((stop for stop in STOPS if stop > now), now)
    elif argument == "down":
        value = next((stop for stop in reversed(STOPS) if stop < now), now)
    elif type(value) in (int, float) and argument[0] in "+-":
        value = min(max(round(now + value, 12), 0), 1)
    elif argument != "unset" and not (type(value) in (int, float) and 0 <= value <= 1):
        raise UserError(f"{argument[:40]!r} is no probability. Give one from 0 to 1, such as 0.3.")
    return Reply(move_threshold(debugger, value))


def move_threshold(debugger: Debugger, value: Any) -> str:
    run = debugger.run
    run.setup = run.setup.with_threshold(value)
    run.timeline.read_by(learner := run.setup.learner)
    for breakpoint in debugger.breakpoints:
        debugger.bind(breakpoint)
    if learner.model.threshold is None:
        return f"{KEY} is unset, so the likelier class is predicted."
    positive = learner.dataset.task.class_names[1]
    return f"{positive!r} is predicted from a probability of {learner.model.threshold}."


def _best(debugger: Debugger, goal: str) -> Work[Reply]:
    if goal not in GOALS:
        raise UserError(f"A threshold can be chosen for one of {', '.join(GOALS)}.")
    split, task = debugger.dataset.judging_split, two_classes(debugger.learner)
    assert task
    board, labels = yield from judged(debugger, split)
    probabilities = task.positive_probability(board.scores())
    if not np.ptp(labels):
        raise UserError(f"The {split} rows are all of one class, so no threshold is the best.")
    if not np.ptp(probabilities) > 0:
        raise UserError("The model tells no rows apart at this step. Train it first, or go back.")
    said = move_threshold(debugger, Sorted.of(probabilities, labels).best_threshold(goal))
    return Reply(f"{said} That gives the best {spoken(goal)} on the {split} rows.")
