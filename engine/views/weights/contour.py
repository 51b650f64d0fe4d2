"""The training loss over two weights, with the others held still, and the path that they took."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import Work, part
from ...models.state import State
from ...models.weight_names import name_of
from ..pane import Pane
from ..picking import affordable
from ..trail import trail

# The map's samples along each side, and how far it reaches from its middle, at least. A model with
# only two weights gets a wider map, so that the whole bowl of its loss is in sight.
SIZE, SIZE_ALONE = 21, 25
REACH, REACH_ALONE = 1, 4
ROWS, MICROSECONDS = 200, 500  # the most rows, and the most time, for the loss at one point
PATH = 240  # the most points on the path
CLOSE = 1e-3  # A loss within this fraction of the lowest counts as just as good.
HUGE = 1e15

Bounds = list[tuple[float, float]]


@dataclass(frozen=True)
class ContourContent:
    names: list[str]  # the weight along the horizontal axis, then the one along the vertical
    bounds: Bounds
    losses: Array  # (height, width), with the top row first
    path: Array  # (steps, 2), as far as the cursor
    lowest: Array | None  # the best point of the map; None if the cursor is as good
    alone: bool  # whether these two are the model's only weights


def content(debugger: Debugger) -> Work[ContourContent]:
    learner, state, indices = debugger.learner, debugger.state, _chosen(debugger)
    work = trail(debugger, "trail", tuple(indices), lambda weights: weights[indices], PATH)
    steps, taken = yield from part(work, 0, 0.3)
    here, alone = state.weights[indices], learner.size == 2
    visited = np.vstack((taken, here)).T
    # The map is square, so that it can be drawn at equal scale. Only then does a step of gradient
    # descent cross the contour lines at a right angle.
    reach = max(REACH_ALONE if alone else REACH, *map(_reach, visited))
    bounds, size = [_bounds(values, reach) for values in visited], SIZE_ALONE if alone else SIZE
    across, up = np.linspace(*bounds[0], size), np.linspace(*bounds[1], size)[::-1]
    rows = affordable(learner, ROWS, MICROSECONDS)
    yield 0.3
    moved = State(state.step, state.weights[None].copy())

    def loss_at(point: Any) -> float:
        moved.weights[indices] = point
        if learner.language:
            return float(np.nan_to_num(learner.measure(moved, rows)["loss"]).clip(0, HUGE**2))
        losses = learner.losses(learner.scores(moved, learner.dataset.inputs, rows), rows)
        assert losses is not None
        return float(np.nan_to_num(losses.clip(-(HUGE**2), HUGE**2).mean()))

    # The map changes only when the other weights do. If there are none, one map serves every step.
    key = learner, tuple(indices), tuple(bounds), None if alone else debugger.moment
    if (losses := debugger.kept("contour", key)) is None:
        losses = np.empty((size, size))
        for i, j in np.ndindex(size, size):
            losses[i, j] = loss_at((across[j], up[i]))
            yield 0.3 + 0.7 * i / size
        debugger.keep("contour", key, losses)
    i, j = divmod(int(losses.argmin()), size)
    can_improve = loss_at(here) - losses[i, j] > CLOSE * abs(losses[i, j])
    return ContourContent(
        names=[name_of(learner.parameters, index) for index in indices],
        bounds=bounds,
        losses=losses,
        path=np.vstack((taken[steps < state.step], here)),
        lowest=np.array([across[j], up[i]]) if can_improve else None,
        alone=alone,
    )


def _chosen(debugger: Debugger) -> list[int]:
    """The indices of the two weights that the user named, or of the first unit's first two."""
    if (named := debugger.display.contour) and all(map(debugger.still_has, named)):
        return [weight.position for weight in named]
    inputs, units = debugger.parameters.ordered[0].shape
    return [0, units if inputs > 1 else 1]


def _reach(values: Array) -> float:
    """A power of two that is a little more than half of the values' range."""
    return float(2.0 ** np.ceil(np.log2(max(np.ptp(values.clip(-HUGE, HUGE)), 1e-9) * 0.6)))


def _bounds(values: Array, size: float) -> tuple[float, float]:
    """An axis's limits. They are round numbers, so that the map stays put while the path grows."""
    low, high = (float(np.clip(v, -HUGE, HUGE)) for v in (values.min(), values.max()))
    middle = round(float(values[0].clip(-HUGE, HUGE)))
    if low < middle - 0.95 * size or high > middle + 0.95 * size:
        middle = round((low + high) / 2 / (size / 4)) * size / 4
    return middle - size, middle + size


PANE = Pane(content, lambda learner: learner.size >= 2 and bool(learner.loss_name))
