"""Picks out of each node's array the few values worth showing, and knows their names."""

import numpy as np

from ...arrays import Array, Rows
from ...autograd import Node
from ...debugger.display import Display
from ...debugger.explain.arithmetic import formula_of
from ...layers.recurrence import Recurrent
from ...layers.signal import Form
from ...models.tracer import Trace, Tracer
from ...models.weight_names import name_of
from ..layers.inside import state_gradients

NARROW = 8  # units; in a wider layer the first is seldom a telling one


class Reader:
    def __init__(self, tracer: Tracer, trace: Trace, display: Display, forward: bool) -> None:
        """`forward` is true while the pass has yet to turn back."""
        self.tracer, self.trace, self.display = tracer, trace, display
        self.number = {node: number for number, node in enumerate(tracer.graph.nodes)}
        self.unit = display.unit or 0
        self.is_expression = tracer.x is None
        parameters = [] if self.is_expression else tracer.parameters.ordered
        # Biases and gains have one value for each unit, so they are shown like activations.
        self.matrices = {each.node: each for each in parameters if each.penalised}
        self._vectors = {each.node: each for each in parameters if not each.penalised}
        self._activations = {
            block.out.node
            for block in tracer.blocks
            if block.activation and block.out.form is Form.VECTOR
        }
        self._forward = forward
        # A recurrent node's own gradient leaves out what comes back from the later tokens.
        self.through_time: dict[Node, Array] = {}
        for block in tracer.blocks_of(Recurrent, Form.SEQUENCE):
            nodes = filter(None, (block.sums, block.out.node))
            self.through_time |= dict.fromkeys(nodes, state_gradients(block, trace))

    def form(self, node: Node) -> Form:
        signal = self.tracer.signal(node)
        return signal.form if signal else Form.VECTOR

    def follow(self, node: Node) -> None:
        """In a wide layer, turn to the unit that matters most, unless the user has chosen one."""
        width = self.trace.values[node].shape[-1]
        if self.display.unit is not None or width <= NARROW or node is self.tracer.x:
            return
        if node not in self.matrices:
            self.unit = self.focus(node) % width
        elif (sizes := np.abs(self._importance(node))).size:
            self.unit = int(sizes.argmax()) % width

    def gradient(self, node: Node) -> Array | None:
        """By every path. Of an LSTM's gates, cell and state, that is known for the state only."""
        own = self.trace.gradients.get(node)
        if own is None or (states := self.through_time.get(node)) is None:
            return own
        whole = np.zeros_like(own)
        whole[0, :, -states.shape[1] :] = states
        return whole

    def places(self, node: Node, unit: int | None = None) -> Rows:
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

    def focus(self, node: Node) -> int:
        """The place to spell out: the chosen unit's, or else the one that matters most."""
        places = self.places(node)
        if not len(places):
            return 0
        if node in self.matrices or (self.display.unit is None and len(places) > NARROW):
            return int(places[np.abs(self._importance(node).flat[places]).argmax()])
        return int(places[self.unit % len(places)])

    def is_product(self, node: Node) -> bool:
        """Its name, such as `V·x`, is its formula too."""
        return "·" in node.name

    def term(self, node: Node) -> str:
        """A name that can follow ∂."""
        name = node.name
        return f"({name})" if self.is_product(node) or " " in name else name

    def formula(self, node: Node, text: str | None = None) -> str:
        """The node's own formula, or another of its op's, with the names filled in."""
        names = (source.name for source in node.inputs)
        return (formula_of(node) if text is None else text).format(*names, out=node.name)

    def label(self, node: Node, place: int) -> str:
        """The name of one value, such as `z[h2]`, `V[x1→h2]` or `conv[f1@3,4]`."""
        value, name = self.trace.values[node], self.term(node)
        row, column = divmod(place, value.shape[-1])
        if matrix := self.matrices.get(node):
            if matrix is self.tracer.sparse and self.trace.used is not None:
                row = int(self.trace.used[row])
            parameters = self.tracer.parameters
            return f"{name}[{name_of(parameters, parameters.index(matrix, row, column))}]"
        if value.size == 1:
            return name
        if self.is_expression:
            return f"{name}[{place + 1}]"
        vector, signal = self._vectors.get(node), self.tracer.signal(node)
        units = vector.columns if vector else signal.units if signal else ()
        unit = units[column] if len(units) == value.shape[-1] else str(column + 1)
        if node in self._activations:
            return unit
        return f"{name}[{unit}{self.form(node).position(value.shape, place)}]"

    def _row(self, node: Node) -> int:
        """Which token, candidate or pixel to show."""
        value = self.trace.values[node]
        rows = value.size // value.shape[-1]
        if rows == 1:
            return 0
        if self.form(node) is Form.SEQUENCE:
            return min(self.display.token, rows - 1)
        if rows == self.tracer.dataset.inputs.candidates:
            return int(self.trace.values[self.tracer.scores].argmax())
        sizes = np.abs(self._importance(node)).reshape(rows, -1)
        if self.display.unit is None and sizes.shape[1] > NARROW:
            return int(sizes.max(axis=1).argmax())
        return int(sizes[:, self.unit % sizes.shape[1]].argmax())

    def _importance(self, node: Node) -> Array:
        gradient = self.gradient(node)
        return self.trace.values[node] if gradient is None else gradient
