"""How fast each row's loss changes as the weights move in one direction.

That is the dot product of the row's own gradient with the direction. The gradient itself, as large
as the model for every row, is never made. Wherever weights meet the data, the direction changes
that node's value, and the backward pass has already said what each row's loss makes of a change
there. So a new layer needs no code here, as long as its values keep the batch as their first axis.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....autograd import Node, Values, ops
from ....layers.shared_weights import SharedWeightsOp
from ....models.tracer import Trace, Tracer

# How far the weights are nudged, where an op's slope has to be measured. A longer nudge would feel
# the op's curve, and a shorter one its rounding.
NUDGE = 2e-6


@dataclass(frozen=True, eq=False)
class Meeting:
    """A node at which weights meet the data."""

    node: Node
    parameters: Sequence[Node]  # those that reach it, perhaps by way of a transpose or the like
    data: Sequence[Node]  # its other inputs
    # Gives the slope at each of the node's values, or their sums by row.
    rule: Callable[["Meeting", Array, Values, Values], Array]


# What is kept of a pass, for each meeting: the node's gradient, and the values that its rule reads.
Kept = list[tuple[Array, Values]]


class RowSlopes:
    def __init__(self, tracer: Tracer) -> None:
        parameters = tracer.parameters.by_node
        # The nodes that no row affects, each with the parameters that it is made from.
        sources: dict[Node, list[Node]] = {}
        for node in tracer.graph.nodes:
            if node in parameters:
                sources[node] = [node]
            elif node.op and all(each in sources for each in node.inputs):
                sources[node] = [p for each in node.inputs for p in sources[each]]
        self._meetings = []
        for node in dict.fromkeys(edge.node for edge in tracer.edges if edge.input in sources):
            if node not in sources:
                weights = [each for each in node.inputs if each in sources]
                reached = list(dict.fromkeys(p for each in weights for p in sources[each]))
                data = [each for each in node.inputs if each not in sources]
                rule = _rule_for(node, weights) if weights == reached else _by_nudging
                self._meetings.append(Meeting(node, reached, data, rule))

    def is_meeting(self, node: Node) -> bool:
        return any(meeting.node is node for meeting in self._meetings)

    def keep(self, trace: Trace) -> Kept:
        """What `along` needs of a pass. Call it before the update changes the weights."""
        kept, values = [], trace.values
        for meeting in self._meetings:
            read = {} if meeting.rule is _as_bias else {node: values[node] for node in meeting.data}
            if meeting.rule is _by_nudging:
                read |= {node: values[node].astype(float) for node in meeting.parameters}
            kept.append((trace.gradients[meeting.node], read))
        return kept

    def along(self, kept: Kept, direction: Values, rows: int) -> Array:
        """`direction` has an array for each parameter, shaped as that was in the pass."""
        total = 0
        for meeting, (grad, read) in zip(self._meetings, kept, strict=True):
            slopes = meeting.rule(meeting, grad, read, direction)
            # One example may have several rows in the graph: a row for each candidate, say.
            total = total + (slopes if len(slopes) == rows else slopes.reshape(rows, -1).sum(1))
        return np.asarray(total)


def size_of(kept: Kept) -> int:
    """Roughly, in bytes. A sparse matrix's `size` counts only the values that it stores."""
    arrays = [array for grad, read in kept for array in (grad, *read.values())]
    return sum(200 + array.size * array.dtype.itemsize for array in arrays)


def _rule_for(node: Node, weights: Sequence[Node]) -> Callable[..., Array]:
    op = node.op
    assert op
    if op.forward is np.add:
        return _as_bias
    is_linear = op in (ops.MATMUL, ops.MULTIPLY) or (isinstance(op, SharedWeightsOp) and op.linear)
    return _as_product if is_linear else _by_nudging


def _as_bias(meeting: Meeting, grad: Array, read: Values, direction: Values) -> Array:
    """A bias that moves takes the sums with it, by just as much."""
    change = direction[meeting.parameters[0]]
    return grad.dot(change[0]) if grad.ndim == 2 and len(change) == 1 else _dot(grad, change)


def _as_product(meeting: Meeting, grad: Array, read: Values, direction: Values) -> Array:
    """If an op is linear in its weights, giving it their change gives the change of its output."""
    node = meeting.node
    assert node.op
    inputs = [read[each] if each in read else direction[each] for each in node.inputs]
    return _dot(grad, node.op.forward(*inputs))


def _by_nudging(meeting: Meeting, grad: Array, read: Values, direction: Values) -> Array:
    """Any other op is run with its weights a little ahead and a little behind, in float64."""
    longest = max(float(np.abs(direction[node]).max(initial=0)) for node in meeting.parameters)
    if not longest > 1e-200:
        return np.zeros(len(grad))
    data = {
        node: read[node].astype(float) if read[node].dtype == np.float32 else read[node]
        for node in meeting.data
    }
    step = NUDGE / longest
    nudges = {node: direction[node].astype(float) * step for node in meeting.parameters}
    ahead = _value(meeting.node, data | {node: read[node] + by for node, by in nudges.items()})
    behind = _value(meeting.node, data | {node: read[node] - by for node, by in nudges.items()})
    return _dot(grad, ahead - behind) / (2 * step)


def _value(node: Node, given: Values) -> Array:
    if node in given:
        return given[node]
    assert node.op
    return node.op.forward(*(_value(each, given) for each in node.inputs))


def _dot(grad: Array, change: Array) -> Array:
    """Of each row of one with the same row of the other."""
    if grad.ndim == 2:
        return np.vecdot(grad, change)
    return (grad * change).reshape(len(grad), -1).sum(axis=1)
