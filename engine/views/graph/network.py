"""A small network as units and edges, with the activations of one example."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.explain.substeps import substeps
from ...models.learner import Learner
from ..pane import Pane, traces_examples
from ..subject import subject

WIDEST, DEEPEST = 16, 7


@dataclass(frozen=True)
class Column:
    """The inputs, or one layer's units."""

    names: list[str]
    values: Array
    biases: list[float]  # none, if it has none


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
    if debugger.substep:  # It follows the example that is being stepped through.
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
    if not traces_examples(learner) or learner.model.encoder or learner.dataset.task.ranks:
        return False
    layers = learner.parameters.layers
    return len(layers) <= DEEPEST and all(max(layer.shape) <= WIDEST for layer in layers)


PANE = Pane(content, _applies)
