"""A small network as units and edges, with the activations of one example."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.learner import Learner
from ...models.network import Network
from ..debugger import Debugger
from ..stops import stops
from .pane import Pane, has_examples
from .subject import subject

WIDEST, DEEPEST = 16, 7


@dataclass(frozen=True)
class Column:
    """The inputs, or one layer's units."""

    names: list[str]
    values: Array
    biases: list[float]  # none, if it has none


@dataclass(frozen=True)
class NetworkView:
    name: str
    columns: list[Column]
    weights: list[Array]  # (inputs, units), between one column and the next
    active: int | None  # the column that the graph view has reached


def look(debugger: Debugger) -> NetworkView:
    network, which = debugger.network, subject(debugger)
    wiring, row, name = network.wiring, which.row, which.name
    nodes, active = [wiring.x, *wiring.hidden, wiring.scores], None
    if debugger.stop:  # it follows the example that is being stepped through
        batch = network.batches.after(debugger.state.step)
        if not which.typed and row not in batch:
            row = int(batch[0])
            name = f"example {row + 1}"
        if (node := stops(network)[debugger.stop - 1].node) >= 0:
            active = min(int(np.searchsorted(nodes, node)), len(nodes) - 1)
    values = network.look(debugger.state, which.inputs, np.array([row]))
    x = values[wiring.x].toarray() if which.inputs.sparse else values[wiring.x]
    columns = [Column(list(wiring.layers[0].inputs), x[0], biases=[])]
    for layer, node in zip(wiring.layers, nodes[1:], strict=True):
        biases = [] if layer.bias_node is None else values[layer.bias_node][0].tolist()
        columns.append(Column(list(layer.units), values[node][0], biases))
    weights = [values[layer.node].copy() for layer in wiring.layers]
    return NetworkView(name, columns, weights, active)


def _applies(learner: Learner) -> bool:
    if not (isinstance(learner, Network) and has_examples(learner)):
        return False
    if learner.model.encoder or learner.dataset.inputs.candidates > 1:
        return False
    layers = learner.wiring.layers
    return len(layers) <= DEEPEST and all(max(layer.shape) <= WIDEST for layer in layers)


PANE = Pane(look, _applies)
