"""The training loss over two weights, with the others held still, and the path that they took."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...errors import UserError
from ...models.learner import State
from ...models.weights import Weight, find_weight, weight_at
from ..debugger import Debugger
from ..work import Work, part
from .pane import Pane

SHAPE = 19, 25
ROWS = 200  # the loss is measured on at most this many
PATH = 240


@dataclass(frozen=True)
class ContourView:
    names: list[str]  # across, then up
    bounds: list[tuple[float, float]]
    losses: Array  # the first row is the top one
    path: Array  # (steps, 2), as far as the cursor
    alone: bool  # the model has no other weights


def look(debugger: Debugger) -> Work[ContourView]:
    network, state, weights = debugger.network, debugger.state, _chosen(debugger)
    places = [weight.place for weight in weights]
    steps, trail = yield from part(_trail(debugger, places), 0, 0.3)
    here = state.weights[places]
    bounds = [
        _bounds(column, 4 if network.size == 2 else 1) for column in np.vstack((trail, here)).T
    ]
    others = state.weights.copy()
    others[places] = 0
    key = network, tuple(places), tuple(bounds), hash(others.tobytes())
    if (losses := debugger.kept("contour", key)) is None:
        rows = debugger.dataset.splits["train"]
        rows = rows[:: -(-len(rows) // max(8, min(ROWS, int(500 / network.row_cost))))]
        moved, losses = State(state.step, others[None]), np.empty(SHAPE)
        for i, up in enumerate(np.linspace(*bounds[1], SHAPE[0])[::-1]):
            for j, across in enumerate(np.linspace(*bounds[0], SHAPE[1])):
                moved.weights[places] = across, up
                found = network.assess(moved, rows).losses
                losses[i, j] = 0 if found is None else found.clip(-1e30, 1e30).mean()
                yield 0.3 + 0.7 * i / SHAPE[0]
        debugger.keep("contour", key, losses)
    path = np.vstack((trail[steps < state.step], here))
    return ContourView(
        [w.name for w in weights], bounds, np.nan_to_num(losses), path, network.size == 2
    )


def _chosen(debugger: Debugger) -> list[Weight]:
    wiring = debugger.network.wiring
    try:
        if named := [find_weight(wiring, name) for name in debugger.display.contour]:
            return named
    except UserError:  # they were another run's
        pass
    inputs, units = wiring.layers[0].shape
    return [weight_at(wiring, 0), weight_at(wiring, units if inputs > 1 else 1)]


def _trail(debugger: Debugger, places: list[int]) -> Work[tuple[Array, Array]]:
    """The two weights at evenly spaced steps of the run so far. Only new steps are worked out."""
    timeline, key = debugger.timeline, (debugger.timeline, tuple(places))
    known: dict[int, Array] = debugger.kept("trail", key) or debugger.keep("trail", key, {})
    stride = 2 ** (timeline.frontier // PATH).bit_length()
    steps, state = range(0, timeline.frontier + 1, stride), None
    for step in (step for step in steps if step not in known):
        state = yield from part(timeline.state_at(step, state), step / steps.stop, 0)
        known[step] = state.weights[places]
    return np.array(steps), np.array([known[step] for step in steps])


def _bounds(values: Array, least: float) -> tuple[float, float]:
    """Round limits, so that the map stays put while the path grows."""
    low, high = (float(np.clip(v, -1e15, 1e15)) for v in (values.min(), values.max()))
    size = max(least, 2.0 ** np.ceil(np.log2(max(high - low, 1e-9) * 0.6)))
    middle = round(float(values[0].clip(-1e15, 1e15)))
    if low < middle - 0.95 * size or high > middle + 0.95 * size:
        middle = round((low + high) / 2 / (size / 4)) * size / 4
    return middle - size, middle + size


PANE = Pane(look, lambda learner: learner.size >= 2)
