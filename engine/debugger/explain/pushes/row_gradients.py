"""Each row's own part of a batch's gradient, for one weight. Training never needs these."""

import numpy as np

from ....arrays import Array
from ....autograd import ops
from ....layers.shared_weights import SharedWeightsOp
from ....models.edges import Edge
from ....models.parameters import Weight
from ....models.tracer import Trace, Tracer
from .row_slopes import RowSlopes


class RowGradients:
    def __init__(self, tracer: Tracer, weight: Weight) -> None:
        self._weight, self._is_sparse = weight, weight.parameter is tracer.sparse
        # A weight may feed several nodes, and each of those uses adds to its gradient.
        self._edges = [edge for edge in tracer.edges if edge.input is weight.parameter.node]
        self._slopes, self._parameters = RowSlopes(tracer), list(tracer.parameters.by_node)
        self._is_direct = all(self._slopes.is_meeting(edge.node) for edge in self._edges)

    def of(self, trace: Trace) -> Array:
        """They add up to the weight's gradient."""
        weight, count = self._weight, len(trace.rows)
        i, j, node = weight.row, weight.column, weight.parameter.node
        if self._is_sparse and trace.used is not None:
            if not len(found := (trace.used == i).nonzero()[0]):
                return np.zeros(count)
            i = int(found[0])
        if count == 1:
            return trace.gradients[node][i, j : j + 1].copy()
        if not self._is_direct:  # It is transposed, say, before it meets any row.
            direction = {each: np.zeros_like(trace.values[each]) for each in self._parameters}
            direction[node][i, j] = 1
            return self._slopes.along(self._slopes.keep(trace), direction, count)
        parts = (_along(edge, trace, i, j) for edge in self._edges)
        # One example may have several rows in the graph: a row for each candidate, say.
        return np.sum([part.reshape(count, -1).sum(axis=1) for part in parts], axis=0)


def _along(edge: Edge, trace: Trace, i: int, j: int) -> Array:
    """What one edge passes to entry (i, j) of its input, with the rows kept apart."""
    op, values, grad = edge.op, trace.values, trace.gradients[edge.node]
    if isinstance(op, SharedWeightsOp) and op.by_row:
        return op.by_row(edge.position, i, j, edge.prepared(values, grad), *edge.operands(values))
    if op is ops.MATMUL and edge.position == 1:
        x = values[edge.node.inputs[0]]
        # This product picks out x[:, i], in a way that suits a sparse x too.
        return x.dot(np.eye(1, x.shape[1], i, x.dtype)[0]) * grad[:, j]
    if op.elementwise and len(values[edge.input]) == 1:  # It is repeated, as a bias is.
        return edge.by_use(values, grad)[..., j]
    # For any other op, follow the edge once for each row, with the other rows' gradients at 0.
    owners = np.arange(len(grad)).reshape(-1, *[1] * (grad.ndim - 1)) * len(trace.rows) // len(grad)
    return np.array(
        [edge.backward(values, grad * (owners == row))[i, j] for row in range(len(trace.rows))]
    )
