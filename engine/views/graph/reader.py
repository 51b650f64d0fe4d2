"""Picks out of each node's array the few values worth showing, and knows their names."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Rows
from ...autograd import Node
from ...debugger.display import Display
from ...debugger.explain.stepping.arithmetic import formula_of
from ...debugger.explain.stepping.numerals import Numerals
from ...debugger.explain.stepping.shown_graph import label_cells, shown_graph
from ...layers.attention import AttentionBlock
from ...layers.dense import Hidden
from ...layers.recurrence import Recurrent
from ...layers.signal import Form, Signal
from ...models.edges import Edge
from ...models.tracer import Trace, Tracer
from ...models.weight_names import name_of
from ..layers.inside import state_gradients, token_names

# Up to this many units, the first is shown. In a wider layer the first is seldom of interest.
NARROW = 8


class Reader:
    def __init__(self, tracer: Tracer, trace: Trace, display: Display, forward: bool) -> None:
        """`forward` is true until the backward pass begins."""
        self.tracer, self.trace, self.display = tracer, trace, display
        self.shown, self.numerals = shown_graph(tracer), Numerals(display.digits)
        self.loss = self.shown.loss
        self.number = {node: number for number, node in enumerate(self.shown.graph.nodes)}
        self.unit = display.unit or 0
        self.is_expression = tracer.x is None
        parameters = [] if self.is_expression else tracer.parameters.ordered
        # Biases and gains have one value for each unit, so they are shown like activations.
        self.matrices = {each.node: each for each in parameters if each.penalised}
        self._vectors = {each.node: each for each in parameters if not each.penalised}
        # Where a layer's units are named after its node, `h2` says all that `h[h2]` would. In the
        # notation by layers they are not: the unit `h2` is in the node `a1`.
        self._named_by_unit = {
            block.out.node
            for block in tracer.blocks
            if block.out.node is not tracer.scores
            and (block.activation or block.out.units[0].startswith(block.out.node.name))
            and not (isinstance(block.layer, Hidden) and block.out.node.name.startswith("a"))
        }
        self._forward, dataset = forward, tracer.dataset
        # A loss may have a value for each token or class, or be weighted. The gradients are then
        # those of its scaled sum, which needs a name of its own.
        self.is_scaled = dataset.task.per_token or trace.gradients[self.loss].tolist() != [[1]]
        self.goal = "total" if self.is_scaled else self.term(self.loss)
        is_text = tracer.embedded is not None
        self.words = token_names(dataset, dataset.inputs.row(trace.rows[0])[0]) if is_text else []
        # The middle of a text has both a past and a future, so it shows more than either end.
        chosen = len(self.words) // 2 if display.token is None else display.token
        self.token = min(chosen, max(len(self.words) - 1, 0))
        blocks = (block for block in tracer.blocks if isinstance(block, AttentionBlock))
        self.attention = {node: block for block in blocks for node in block.by_head}
        self._named_by_unit |= {block.mix for block in self.attention.values()}
        self._followed: Node | None = None
        self._passed: dict[Node, Array] = {}
        # A recurrent node's own gradient leaves out what comes back from the later tokens.
        self.through_time: dict[Node, Array] = {}
        for block in tracer.blocks_of(Recurrent, Form.SEQUENCE):
            nodes = filter(None, (block.sums, block.out.node))
            self.through_time |= dict.fromkeys(nodes, state_gradients(block, trace))

    def form(self, node: Node) -> Form:
        signal = self._signal(node)
        return signal.form if signal else Form.VECTOR

    def follow(self, node: Node, edge: Edge | None = None) -> None:
        """In a wide layer, turn to the unit that matters most, unless the user has chosen one."""
        if edge and node in self.matrices:  # One that is used twice matters by this use alone.
            values, gradients = self.trace.values, self.trace.gradients
            self._passed[node] = edge.backward(values, gradients[edge.node])
        self._followed, width = node, self.trace.values[node].shape[-1]
        is_narrow = width <= NARROW and node not in (*self.attention, self.shown.probabilities)
        if self.display.unit is not None or is_narrow or node is self.tracer.x:
            return
        if node not in self.matrices:
            self.unit = self.focus(node) % width
        elif (sizes := np.abs(self._importance(node))).size:
            self.unit = int(sizes.argmax()) % width

    def head(self, node: Node) -> int:
        """For a node of attention. A unit that the user has chosen belongs to one head."""
        block = self.attention[node]
        if self.display.unit is None or self.form(node) is Form.PAIRS:
            return self.display.head % block.heads
        width = len(block.out.units)
        return self.display.unit % width * block.heads // width

    def most_seen(self, node: Node) -> int:
        """The token that gets the largest share of the attention that this node belongs to."""
        shares = self.trace.values[self.attention[node].shares][0, self.head(node)]
        return int(shares[min(self.token, len(shares) - 1)].argmax())

    def gradient(self, node: Node) -> Array | None:
        """The gradient by every path, including those through later tokens.

        An LSTM's node holds its gates, cell and state. This is known only for the state.
        """
        own = self.trace.gradients.get(node)
        if own is None or (states := self.through_time.get(node)) is None:
            return own
        whole = np.zeros_like(own)
        whole[0, :, -states.shape[1] :] = states
        return whole

    def indices(self, node: Node, unit: int | None = None) -> Rows:
        """Which of the flattened values to show: one unit's weights, or one position's units."""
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
        """The index of the value to spell out: the chosen unit's, or the one that matters most."""
        indices = self.indices(node)
        if not len(indices):
            return 0
        if self.display.unit is None and (block := self.attention.get(node)):
            # All of a head's steps then tell of the same pair of tokens, or of its own units.
            if self.form(node) is Form.PAIRS:
                return int(indices[self.most_seen(node)])
            indices = indices.reshape(block.heads, -1)[self.head(node)]
        elif self.lists_tokens(node):
            return self.token
        elif self.display.unit is None and node is self.shown.probabilities:
            return self.label_cell(self._row(node))
        elif node not in self.matrices and (
            self.display.unit is not None or len(indices) <= NARROW
        ):
            return int(indices[self.unit % len(indices)])
        return int(indices[np.abs(self._importance(node).flat[indices]).argmax()])

    def label_cell(self, row: int) -> int:
        """The index of the label's probability: in the one row, or at this token."""
        return int(label_cells(*(self.trace.values[node] for node in self.loss.inputs))[row])

    def is_masked(self, node: Node) -> bool:
        return node in self.attention and node is self.attention[node].masked

    def lists_tokens(self, node: Node) -> bool:
        return self.form(node) is Form.TOKENS or (node is self.tracer.x and bool(self.words))

    def is_product(self, node: Node) -> bool:
        """Whether its name, such as `V·x`, is already a formula, so that none need be added."""
        return "·" in node.name

    def term(self, node: Node) -> str:
        """Its name, in brackets if it would be misread after ∂."""
        name = node.name
        return f"({name})" if self.is_product(node) or " " in name else name

    def formula(self, node: Node, text: str | None = None) -> str:
        """The node's own formula, or another of its op's, with the names filled in."""
        names = (source.name for source in node.inputs)
        return (formula_of(node) if text is None else text).format(*names, out=node.name)

    def label(self, node: Node, index: int) -> str:
        """The name of one value, such as `z[h2]`, `V[x1→h2]` or `conv[f1@3,4]`."""
        value, name = self.trace.values[node], self.term(node)
        row, column = divmod(index, value.shape[-1])
        if matrix := self.matrices.get(node):
            if matrix is self.tracer.sparse and self.trace.used is not None:
                row = int(self.trace.used[row])
            parameters = self.tracer.parameters
            return f"{name}[{name_of(parameters, parameters.index(matrix, row, column))}]"
        if value.size == 1:
            return name
        if self.is_expression:
            return f"{name}[{index + 1}]"
        units, form = self.units(node), self.form(node)
        if form is Form.PAIRS:
            unit = units[index // int(value[0, 0].size)]
        elif len(units) == value.shape[-1]:
            unit = units[column]
        else:
            unit = str(column + 1) if value.shape[-1] > 1 or form is Form.VECTOR else ""
        unit += form.position(value.shape, index)
        return unit if node in self._named_by_unit else f"{name}[{unit}]"

    def units(self, node: Node) -> Sequence[str]:
        vector, signal = self._vectors.get(node), self._signal(node)
        return vector.columns if vector else signal.units if signal else ()

    def axes(self, node: Node) -> str:
        """What a node's axes count, in words."""
        unit = "value" if node is self.loss else "unit"
        if node in (self.tracer.scores, self.shown.probabilities):
            unit = "possible next token"
        axes = self.form(node).axes(self.trace.values[node].shape, unit)
        if node in self.through_time and (size := self.through_time[node].shape[1]) < len(
            self.units(node)
        ):
            axes += f": {size} for each gate, the cell and the state"
        return axes and f"{node.name}: {axes}"

    def _signal(self, node: Node) -> Signal | None:
        """What a node's axes mean. A dropout mask has the axes of the node that it goes into."""
        tracer = self.tracer
        signal = self.shown.signals.get(node) or tracer.signal(node)
        if signal or node.op or node is tracer.x or node in tracer.parameters.by_node:
            return signal
        values = self.trace.values
        for user in tracer.graph.nodes:
            if node in user.inputs and values[user].shape == values[node].shape:
                return tracer.signal(user)
        return None

    def _row(self, node: Node) -> int:
        """Which token, candidate or pixel to show."""
        value = self.trace.values[node]
        rows = value.size // value.shape[-1]
        if rows == 1:
            return 0
        if self.form(node) is Form.SEQUENCE:
            return min(self.token, rows - 1)
        if self.form(node) is Form.PAIRS:
            tokens = value.shape[2]
            return self.head(node) * tokens + min(self.token, tokens - 1)
        if rows == self.tracer.dataset.inputs.candidates:
            return int(self.trace.values[self.tracer.scores].argmax())
        sizes = np.abs(self._importance(self._chooses_pixel(node))).reshape(rows, -1)
        if self.display.unit is None and sizes.shape[1] > NARROW:
            return int(sizes.max(axis=1).argmax())
        return int(sizes[:, self.unit % sizes.shape[1]].argmax())

    def _chooses_pixel(self, node: Node) -> Node:
        """Images of one size all show the same pixel, so that each row follows from those above.

        The node that is being stepped through chooses it, or else the last of that size.
        """
        if (own := self._signal(node)) and own.grid:
            for other in filter(None, (self._followed, *reversed(self.tracer.graph.nodes))):
                if (signal := self.tracer.signal(other)) and signal.grid == own.grid:
                    return other
        return node

    def _importance(self, node: Node) -> Array:
        """How much each value matters: its gradient, or the value itself if it gets none."""
        gradient = self._passed.get(node, self.gradient(node))
        return self.trace.values[node] if gradient is None else gradient
