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
class NetworkView:
    name: str
    columns: list[tuple[list[str], Array]]  # the inputs, then each layer: names and activations
    weights: list[Array]  # (inputs, units), between one column and the next
    active: int | None  # the column that the graph view has reached


def look(debugger: Debugger) -> NetworkView:
    network, which = debugger.network, subject(debugger)
    wiring, row, name = network.wiring, which.row, which.name
    nodes, active = [wiring.x, *wiring.hidden, wiring.scores], None
    if debugger.stop:  # it follows the example that is being stepped through
        batch = network.batches.after(debugger.state.step)
        row = row if row in batch or which.typed else int(batch[0])
        name = name if which.typed else f"example {row + 1}"
        if (node := stops(network)[debugger.stop - 1].node) >= 0:
            active = min(int(np.searchsorted(nodes, node)), len(nodes) - 1)
    values = network.look(debugger.state, which.inputs, np.array([row]))
    if which.inputs.sparse:
        values[wiring.x] = values[wiring.x].toarray()
    names = [wiring.layers[0].inputs, *(layer.units for layer in wiring.layers)]
    columns = [(list(units), values[node][0]) for units, node in zip(names, nodes, strict=True)]
    return NetworkView(
        name, columns, [values[layer.node].copy() for layer in wiring.layers], active
    )


def _applies(learner: Learner) -> bool:
    if not (isinstance(learner, Network) and has_examples(learner)):
        return False
    layers, plain = (
        learner.wiring.layers,
        learner.dataset.inputs.candidates == 1 and not learner.model.encoder,
    )
    return plain and len(layers) <= DEEPEST and all(max(layer.shape) <= WIDEST for layer in layers)


PANE = Pane(look, _applies)
