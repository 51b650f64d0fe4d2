"""The weights or their gradients, layer by layer, with what the last update changed."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from ...arrays import Array, Rows
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...layers.weights import LayerWeights
from ...models.learner import Learner
from ...models.parameters import Parameters
from ...models.state import State
from ...models.weight_names import input_label, unit_label
from ..pane import Pane, has_weights
from ..picking import feature_layer, strongest

MOST = 160  # the most units, and the most inputs, of one layer that are shown
LISTED = 60  # how many weights of each sign are listed
# With more features than this, a list of the strongest is easier to read than a table of them all.
# The first limit is for a layer of one unit, and the second for a layer of several.
TABLE_OF_ONE, TABLE_OF_MANY = 6, 24
READABLE_SPEED = 20  # Above this many updates a second, nobody could follow what each one moved.
PERCENTILE = 97  # This size gets the deepest colour, so one huge weight cannot wash the rest out.


@dataclass(frozen=True)
class Matrix:
    name: str
    inputs: list[str]  # the last may be "bias"
    units: list[str]
    values: Array  # (units, inputs)
    moves: Array  # how far the last update moved each
    shape: tuple[int, int]  # the shape of the whole layer, which may be larger than `values`
    is_given: bool  # whether it is an input of a [graph], which leads to no unit
    scale: float = 1.0  # the size that gets the deepest colour, which is the same in every layer
    fragments: tuple[int, ...] = ()  # which of `inputs` are parts of words, to be listed last

    def weight_name(self, source: int, unit: int) -> str:
        return self.inputs[source] + ("" if self.is_given else f"→{self.units[unit]}")


@dataclass(frozen=True, eq=False)
class WeightsContent:
    layers: list[Matrix]
    # Whether the first layer is too wide for a table, and holds only one unit's strongest weights.
    listed: bool
    unit: int
    gradients: bool
    sides: tuple[str, str]  # what a positive and a negative weight of a listed unit speak for


def content(debugger: Debugger) -> Generator[Any, None, WeightsContent]:
    tracer, state, display = debugger.learner.tracer, debugger.state, debugger.display
    values = state.weights
    if display.gradients and tracer:
        values = tracer.gradient(tracer.trace(state.weights, state.step))
    too_fast = display.playing and not 0 < debugger.speed <= READABLE_SPEED
    if not state.step or (display.gradients and tracer) or too_fast:
        return _content(debugger, values, values)
    before = _previous(debugger)
    try:
        next(before)
    except StopIteration as done:
        return _content(debugger, values, done.value.weights)
    # The step before is far from any checkpoint, so the weights are shown while it is replayed.
    yield _content(debugger, values, values)
    return _content(debugger, values, (yield from before).weights)


def _content(debugger: Debugger, values: Array, before: Array) -> WeightsContent:
    learner, parameters = debugger.learner, debugger.parameters
    gradients, listed = debugger.display.gradients and bool(learner.tracer), _is_listed(learner)
    unit = (debugger.display.unit or 0) % parameters.layers[0].shape[1]
    layers = []
    for layer in parameters.layers:
        inputs, units = (np.arange(min(size, MOST)) for size in layer.shape)
        fragments: tuple[int, ...] = ()
        if listed and layer is parameters.layers[0]:
            column = np.array(parameters.view(layer.matrix, values)[:, unit])
            whole, parts = _strongest_inputs(learner, column)
            inputs, units = np.concatenate((whole, parts)), np.array([unit])
            fragments = tuple(range(len(whole), len(inputs))) if len(whole) else ()
        matrix = _matrix(parameters, layer, values, before, inputs, units)
        layers.append(replace(matrix, fragments=fragments))
    # A layer norm's gains start at 1, and would wash out the weights, which are far smaller.
    usual = [gradients or layer.matrix.penalised for layer in parameters.layers]
    scale = max(map(_large, compress(layers, usual)), default=0) or 1.0
    layers = [replace(layer, scale=scale) for layer in layers]
    sides = ("positive", "negative") if gradients else _sides(learner, unit)
    return WeightsContent(layers, listed=listed, unit=unit, gradients=gradients, sides=sides)


def _strongest_inputs(learner: Learner, column: Array) -> tuple[Rows, Rows]:
    """The strongest of each sign: among whole features, and among parts of words.

    One telling word makes several telling runs of characters, which would crowd the words out.
    `column` is used up.
    """

    def each_sign(weights: Array) -> Rows:
        return np.concatenate((strongest(weights, LISTED), strongest(-weights, LISTED)))

    parts = [np.zeros(0, np.intp)]
    if feature_layer(learner):
        for template, _, indices in learner.dataset.pipeline.parts():
            if template.has_fragments:
                parts.append(each_sign(column[indices]) + indices.start)
                column[indices] = 0
    return each_sign(column), np.concatenate(parts)


def _large(layer: Matrix) -> float:
    sizes = np.abs(layer.values[np.isfinite(layer.values)])
    if not len(sizes):
        return 0.0
    rank = round((len(sizes) - 1) * PERCENTILE / 100)
    return float(np.partition(sizes, rank)[rank] or sizes.max())


def _is_listed(learner: Learner) -> bool:
    inputs, units = learner.parameters.layers[0].shape
    has_embedding = learner.tracer is not None and learner.tracer.embedded is not None
    # One weight of an embedding or an image means little alone, so those stay tables if they fit.
    if has_embedding or learner.dataset.pipeline.image_shape:
        return inputs > MOST
    return inputs > (TABLE_OF_ONE if units == 1 else TABLE_OF_MANY)


def _sides(learner: Learner, unit: int) -> tuple[str, str]:
    layers, classes = learner.parameters.layers, learner.dataset.task.class_names
    name = layers[0].units[unit]
    if len(layers) == 1 and learner.dataset.task.ranks:
        return "likelier parent", "less likely parent"
    if len(layers) > 1 or not classes:
        return f"raise {name}", f"lower {name}"
    if len(layers[0].units) == 1:
        return f"for {classes[1]}", f"for {classes[0]}"
    return f"for {name}", f"against {name}"


def _previous(debugger: Debugger) -> Work[State]:
    """The state one step back. It is kept, since the next search can often start from it."""
    timeline, step = debugger.timeline, debugger.state.step - 1
    known = debugger.kept("previous", timeline)
    if known and known.step == step:
        return known
    start = known.copy() if known and known.step < step else None
    return debugger.keep("previous", timeline, (yield from timeline.state_at(step, start)))


def _matrix(
    parameters: Parameters,
    layer: LayerWeights,
    values: Array,
    before: Array,
    inputs: Rows,
    units: Rows,
) -> Matrix:
    def cut(flat: Array) -> Array:
        parts = [parameters.view(layer.matrix, flat)[inputs]]
        if layer.bias:
            parts.append(parameters.view(layer.bias, flat))
        return np.vstack(parts)[:, units].T

    names = [input_label(layer.inputs[int(source)]) for source in inputs]
    if layer.bias:
        names.append("bias")
    now = cut(values)
    return Matrix(
        name=layer.name,
        inputs=names,
        units=[unit_label(parameters, layer, unit) for unit in units.tolist()],
        values=now,
        moves=now - cut(before),
        shape=layer.shape,
        is_given=not layer.has_units,
    )


PANE = Pane(content, has_weights)
