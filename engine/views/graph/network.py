"""A small network as units and edges, with the activations of one example."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.explain.stepping.substeps import substeps
from ...layers.dense import Dense
from ...layers.signal import Form
from ...models.learner import Learner
from ..pane import Pane, has_examples
from ..subject import subject

WIDEST, DEEPEST = 16, 7  # A diagram with more units in a layer, or more layers, cannot be read.


@dataclass(frozen=True)
class Column:
    """The inputs, or one layer's units."""

    names: list[str]
    values: Array
    biases: list[float]  # empty for the inputs, and in a model with no biases


@dataclass(frozen=True)
class NetworkContent:
    name: str
    columns: list[Column]
    weights: list[Array]  # (inputs, units), between one column and the next
    active: int | None  # the column that the graph view has reached


def content(debugger: Debugger) -> NetworkContent:
    tracer, which, state = debugger.tracer, subject(debugger), debugger.state
    blocks, row, name = [block for block in tracer.blocks if block.weights], which.row, which.name
    layers, nodes = tracer.parameters.layers, [blocks[0].below.node, *(b.out.node for b in blocks)]
    active = None
    if debugger.substep:  # While stepping, show the same example as the graph pane does.
        batch = debugger.learner.batches.after(state.step)
        if not which.typed and row not in batch:
            row = int(batch[0])
            name = f"example {row + 1}"
        if node := substeps(tracer)[debugger.substep - 1].node:
            passed = sum(each.serial_number < node.serial_number for each in nodes)
            active = min(passed, len(nodes) - 1)
    values = tracer.activations(state.weights, which.inputs, np.array([row]))
    x: Any = values[nodes[0]]
    columns = [Column(list(layers[0].inputs), (x.toarray() if which.inputs.sparse else x)[0], [])]
    for layer, node in zip(layers, nodes[1:], strict=True):
        biases = values[layer.bias.node][0].tolist() if layer.bias else []
        columns.append(Column(list(layer.units), values[node][0], biases))
    weights = [values[layer.matrix.node].copy() for layer in layers]
    return NetworkContent(name, columns, weights, active)


def _applies(learner: Learner) -> bool:
    """The diagram can show only a plain chain of dense layers, each feeding the next."""
    tracer, layers = learner.tracer, learner.parameters.layers
    if not (tracer and has_examples(learner)) or learner.dataset.task.ranks:
        return False
    if any(
        block.layer.inner_layers or block.below.form is not Form.VECTOR for block in tracer.blocks
    ):
        return False
    if len(tracer.blocks_of(Dense, Form.VECTOR)) != len(layers):
        return False
    return len(layers) <= DEEPEST and all(max(layer.shape) <= WIDEST for layer in layers)


PANE = Pane(content, _applies)
