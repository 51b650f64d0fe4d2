"""Each row's own part of a batch's gradient, for one weight. Training never needs these."""

import numpy as np

from ..arrays import Array
from ..autograd import ops
from ..layers.shared_weights import SharedWeightsOp
from .edges import Edge
from .parameters import Weight
from .tracer import Trace, Tracer


def gradient_by_row(tracer: Tracer, trace: Trace, weight: Weight) -> Array | None:
    """They add up to the weight's gradient. None if no row of a sparse batch uses it."""
    i, j, node = weight.row, weight.column, weight.parameter.node
    if trace.used is not None and weight.parameter is tracer.sparse:
        if not len(found := np.flatnonzero(trace.used == i)):
            return None
        i = int(found[0])
    if len(trace.rows) == 1:
        return trace.gradients[node][i, j : j + 1]
    # A weight may feed several nodes, and each of those uses adds to its gradient.
    parts = (_along(edge, trace, i, j) for edge in tracer.edges if edge.input is node)
    # One example may have several rows in the graph: a row for each candidate, say.
    return np.sum([part.reshape(len(trace.rows), -1).sum(axis=1) for part in parts], axis=0)


def _along(edge: Edge, trace: Trace, i: int, j: int) -> Array:
    """What one edge passes to entry (i, j) of its input, with the rows kept apart."""
    op, values, grad = edge.op, trace.values, trace.gradients[edge.node]
    if isinstance(op, SharedWeightsOp) and op.by_row:
        return op.by_row(edge.position, i, j, edge.prepared(values, grad), *edge.operands(values))
    if op is ops.MATMUL and edge.position == 1:
        x = values[edge.node.inputs[0]]
        # This product picks out x[:, i], in a way that suits a sparse x too.
        return x.dot(np.eye(1, x.shape[1], i, x.dtype)[0]) * grad[:, j]
    if (
        op.elementwise and len(values[edge.input]) == 1
    ):  # It is repeated for each row, as a bias is.
        return edge.by_use(values, grad)[..., j]
    # For any other op, follow the edge once for each row, with the other rows' gradients at 0.
    owners = np.arange(len(grad)).reshape(-1, *[1] * (grad.ndim - 1)) * len(trace.rows) // len(grad)
    return np.array(
        [edge.backward(values, grad * (owners == row))[i, j] for row in range(len(trace.rows))]
    )
