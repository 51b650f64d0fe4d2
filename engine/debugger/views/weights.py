"""The weights or their gradients, layer by layer, with what the last update changed."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...models.learner import State
from ...models.wiring import Layer, Wiring
from ..debugger import Debugger
from ..work import Work
from .pane import Pane, has_weights

MOST = 160  # units, or inputs, of one layer


@dataclass(frozen=True)
class Matrix:
    name: str
    inputs: list[str]  # the last may be "bias"
    units: list[str]
    values: Array  # (units, inputs)
    moves: Array  # how far the last update moved each
    shape: tuple[int, int]  # of the whole layer, which may be larger than what is here


@dataclass(frozen=True)
class WeightsView:
    layers: list[Matrix]
    # The first layer has too many inputs for a matrix. It holds one unit's strongest of each sign.
    listed: bool
    unit: int
    gradients: bool
    sides: tuple[str, str]  # what a positive and a negative weight of a listed unit speak for


def strongest(values: Array, count: int) -> Rows:
    """The places of the largest values, largest first."""
    places = np.flatnonzero(values > 0)
    if len(places) > count:
        places = np.sort(places[np.argpartition(-values[places], count)[:count]])
    return places[np.argsort(-values[places], kind="stable")]


def look(debugger: Debugger) -> Work[WeightsView]:
    network, state, display = debugger.network, debugger.state, debugger.display
    wiring, dataset, moves = network.wiring, debugger.dataset, np.zeros(network.size)
    values = network.gradient(network.trace(state)) if display.gradients else state.weights
    if state.step and not (display.gradients or (display.playing and not 0 < debugger.speed <= 20)):
        before = yield from _previous(debugger)
        moves = state.weights - before.weights

    first = wiring.layers[0]
    inputs, units = first.shape
    plain = not network.model.encoder and not dataset.pipeline.image_shape
    listed = inputs > MOST or (plain and inputs > (6 if units == 1 else 24))
    unit = (display.unit or 0) % units
    layers = []
    for layer in wiring.layers:
        rows, columns = np.arange(min(layer.shape[0], MOST)), np.arange(min(layer.shape[1], MOST))
        if listed and layer is first:
            column = wiring.slots[layer.node].view(values)[:, unit]
            rows = np.concatenate((strongest(column, 60), strongest(-column, 60)))
            columns = np.array([unit])
        layers.append(_matrix(wiring, layer, values, moves, rows, columns))
    name, classes = first.units[unit], getattr(dataset.task, "classes", [])
    sides = f"raise {name}", f"lower {name}"
    if len(wiring.layers) == 1 and classes and not display.gradients:
        sides = (
            (f"for {classes[1]}", f"for {classes[0]}")
            if units == 1
            else (f"for {name}", f"against {name}")
        )
    return WeightsView(
        layers,
        listed,
        unit,
        display.gradients,
        ("positive", "negative") if display.gradients else sides,
    )


def _previous(debugger: Debugger) -> Work[State]:
    """The state one step back. The last one found is the place to start from next time."""
    timeline, step = debugger.timeline, debugger.state.step - 1
    known = debugger.kept("previous", timeline)
    if known and known.step == step:
        return known
    start = known.copy() if known and known.step < step else None
    return debugger.keep("previous", timeline, (yield from timeline.state_at(step, start)))


def _matrix(
    wiring: Wiring, layer: Layer, values: Array, moves: Array, rows: Rows, columns: Rows
) -> Matrix:
    def cut(flat: Array) -> Array:
        parts = [wiring.slots[layer.node].view(flat)[rows]]
        if layer.bias_node is not None:
            parts.append(wiring.slots[layer.bias_node].view(flat))
        return np.vstack(parts)[:, columns].T

    inputs = [layer.inputs[row] for row in rows] + ["bias"] * (layer.bias_node is not None)
    return Matrix(
        layer.name, inputs, [layer.units[c] for c in columns], cut(values), cut(moves), layer.shape
    )


PANE = Pane(look, has_weights)
