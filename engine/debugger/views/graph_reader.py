"""Picks out of each node's array the few values worth showing, and knows their names."""

import numpy as np

from ...arrays import Array, Rows
from ...models.network import Network, Trace
from ...models.weights import weight_name
from ..arithmetic import op_of
from ..display import Display
from .inside import stages_of, state_gradients

NARROW = 8  # units; in a wider layer the first is seldom a telling one
# The axes of a node's array: (1, tokens, units), and (1, height, width, units).
SEQUENCE_AXES, IMAGE_AXES = 3, 4


class Reader:
    def __init__(self, network: Network, trace: Trace, display: Display, forward: bool) -> None:
        """`forward` is true while the pass has yet to turn back."""
        self.network, self.trace, self.display = network, trace, display
        self.graph, self.wiring = network.graph, network.wiring
        self.loss = len(self.graph.nodes) - 1
        self.unit = display.unit or 0
        self.is_expression = self.wiring.y is None
        layers = [] if self.is_expression else self.wiring.layers
        self.matrices = {layer.node: layer for layer in layers}
        self._biases = {layer.bias_node: layer for layer in layers}
        self._forward = forward
        # A recurrent node's own gradient leaves out what comes back from the later tokens.
        self.through_time: dict[int, Array] = {}
        for stage in stages_of(network, "sequence", "rnn", "lstm"):
            assert stage.inner is not None
            states = state_gradients(self.graph, stage, trace.values, trace.gradients)
            self.through_time |= dict.fromkeys((stage.inner, stage.out.node), states)

    def follow(self, node: int) -> None:
        """In a wide layer, turn to the unit that matters most, unless the user has chosen one."""
        width = self.trace.values[node].shape[-1]
        if self.display.unit is not None or width <= NARROW or node == self.wiring.x:
            return
        if node not in self.matrices:
            self.unit = self.focus(node) % width
        elif (sizes := np.abs(self._importance(node))).size:
            self.unit = int(sizes.argmax()) % width

    def gradient(self, node: int) -> Array | None:
        """By every path. Of an LSTM's gates, cell and state, that is known for the state only."""
        own = self.trace.gradients[node]
        if (states := self.through_time.get(node)) is None:
            return own
        whole = np.zeros_like(own)
        whole[0, :, -states.shape[1] :] = states
        return whole

    def places(self, node: int, unit: int | None = None) -> Rows:
        """Places in the flattened array: one unit's weights, or one token's or pixel's units."""
        value = self.trace.values[node]
        if self.is_expression or not value.size:
            return np.arange(value.size)
        width = value.shape[-1]
        if node in self.matrices:
            unit = self.unit if unit is None else unit
            return np.arange(unit % width, value.size, width)
        units = np.arange(width)
        if node in self.through_time and not self._forward:
            units = units[-self.through_time[node].shape[1] :]
        return self._row(node) * width + units

    def focus(self, node: int) -> int:
        """The place to spell out: the chosen unit's, or else the one that matters most."""
        places = self.places(node)
        if not len(places):
            return 0
        if node in self.matrices or (self.display.unit is None and len(places) > NARROW):
            return int(places[np.abs(self._importance(node).flat[places]).argmax()])
        return int(places[self.unit % len(places)])

    def name(self, node: int) -> str:
        return self.graph.nodes[node].name

    def is_product(self, node: int) -> bool:
        """Its name, such as `V·x`, is its formula too."""
        return "·" in self.name(node)

    def term(self, node: int) -> str:
        """A name that can follow ∂."""
        name = self.name(node)
        return f"({name})" if self.is_product(node) or " " in name else name

    def formula(self, node: int, text: str | None = None) -> str:
        """The node's own formula, or another of its op's, with the names filled in."""
        names = map(self.name, self.graph.nodes[node].inputs)
        return (text or op_of(self.graph, node).formula).format(*names, out=self.name(node))

    def label(self, node: int, place: int) -> str:
        """The name of one value, such as `z[h2]`, `V[x1→h2]` or `conv[f1@3,4]`."""
        value, name = self.trace.values[node], self.term(node)
        row, column = divmod(place, value.shape[-1])
        if layer := self.matrices.get(node):
            if layer is self.wiring.layers[0] and self.trace.used is not None:
                row = int(self.trace.used[row])
            return f"{name}[{weight_name(layer.inputs[row], layer.units[column])}]"
        if value.size == 1:
            return name
        if self.is_expression:
            return f"{name}[{place + 1}]"
        layer = self._biases.get(node)
        units = layer.units if layer else self.wiring.labels.get(node, ())
        if node == self.wiring.x or len(units) != value.shape[-1]:
            return f"{name}[{column + 1}{_position(value, place)}]"
        if node in self.wiring.hidden:
            return units[column]
        return f"{name}[{units[column]}{_position(value, place)}]"

    def _row(self, node: int) -> int:
        """Which token, candidate or pixel to show."""
        value = self.trace.values[node]
        rows = value.size // value.shape[-1]
        if rows == 1:
            return 0
        if value.ndim == SEQUENCE_AXES:
            return min(self.display.token, rows - 1)
        if rows == self.network.dataset.inputs.candidates:
            return int(self.trace.values[self.wiring.scores].argmax())
        sizes = np.abs(self._importance(node)).reshape(rows, -1)
        if self.display.unit is None and sizes.shape[1] > NARROW:
            return int(sizes.max(axis=1).argmax())
        return int(sizes[:, self.unit % sizes.shape[1]].argmax())

    def _importance(self, node: int) -> Array:
        gradient = self.gradient(node)
        return self.trace.values[node] if gradient is None else gradient


def _position(value: Array, place: int) -> str:
    """`@3` is the third token, and `@3,4` the pixel in row 3 and column 4."""
    if value.ndim < SEQUENCE_AXES:
        return ""
    return "@" + ",".join(str(index + 1) for index in np.unravel_index(place, value.shape)[1:-1])
