"""Each example's loss as one weight varies, and their mean: the bowl that training goes down."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows, evenly
from ...debugger.debugger import Debugger
from ...debugger.work import Work, part
from ...models.learner import Learner
from ...models.state import State
from ...models.weight_names import name_of
from ..pane import Pane, has_examples
from ..picking import affordable

CURVES = 6  # the most examples that get a curve of their own
ROWS, MICROSECONDS = 200, 500  # the most rows, and the most time, for the mean at one value
REACH = 8  # how far from the weight the lowest points are looked for, at least
COARSE, FINE = 33, 65  # samples in that search, and in the picture
HUGE = 1e15


@dataclass(frozen=True)
class BowlContent:
    name: str
    values: Array  # of the weight, along the axis
    rows: Rows  # the examples that have a curve
    losses: Array  # (those examples, values)
    mean: Array
    counted: int  # the examples in the mean
    total: int  # the training examples
    weight: float  # its value at the cursor, and the mean loss there
    mean_now: float
    alone: bool  # whether it is the model's only weight


def content(debugger: Debugger) -> Work[BowlContent]:
    learner, state, chosen = debugger.learner, debugger.state, debugger.display.weight
    index = chosen.position if chosen and debugger.still_has(chosen) else 0
    rows, alone = affordable(learner, ROWS, MICROSECONDS), learner.size == 1
    drawn = evenly(np.arange(len(rows)), CURVES)
    weight = float(np.nan_to_num(state.weights[index]).clip(-HUGE, HUGE))
    moved = State(state.step, state.weights[None].copy())

    def losses_at(values: Array) -> Work[Array]:
        found = np.empty((len(rows), len(values)))
        for n, value in enumerate(values):
            moved.weights[index] = value
            found[:, n] = learner.losses(learner.scores(moved, learner.dataset.inputs, rows), rows)
            yield n / len(values)
        return np.nan_to_num(found, nan=HUGE**2).clip(-(HUGE**2), HUGE**2)

    # The curves change only when the other weights do. If there are none, they serve every step.
    reach = max(REACH, 2 ** np.ceil(np.log2(abs(weight) * 1.25 + 1e-9)))
    key = learner, index, reach, None if alone else debugger.moment
    if not (known := debugger.kept("bowl", key)) or not known[0][0] < weight < known[0][-1]:
        coarse = np.linspace(-reach, reach, COARSE)
        losses = yield from part(losses_at(coarse), 0, 0.3)
        curves = [losses.mean(axis=0), *(losses if len(rows) <= CURVES else ())]
        values = np.linspace(*_window(coarse, curves, weight), FINE)
        known = values, (yield from part(losses_at(values), 0.3, 0.7))
        debugger.keep("bowl", key, known)
    values, losses = known
    now = (yield from part(losses_at(np.array([weight])), 1, 0))[:, 0]
    return BowlContent(
        name=name_of(learner.parameters, index),
        values=values,
        rows=rows[drawn],
        losses=losses[drawn],
        mean=losses.mean(axis=0),
        counted=len(rows),
        total=len(learner.dataset.splits["train"]),
        weight=weight,
        mean_now=float(now.mean()),
        alone=alone,
    )


def _window(values: Array, curves: list[Array], weight: float) -> tuple[float, float]:
    """Round limits, which hold the weight and the bottom of each curve that has one."""
    bottoms = [values[c.argmin()] for c in curves if c.min() < min(c[0], c[-1])]
    unit = 2 * (values[1] - values[0])
    low, high = min([weight, *bottoms]), max([weight, *bottoms])
    # A curve with no bottom is all slope, and needs more room to show its shape.
    room = unit * (0.75 if bottoms else 3)
    return np.floor((low - room) / unit + 0.25) * unit, np.ceil((high + room) / unit - 0.25) * unit


def _applies(learner: Learner) -> bool:
    has_losses = has_examples(learner) and bool(learner.loss_name) and not learner.language
    return has_losses and learner.size > 0


PANE = Pane(content, _applies)
