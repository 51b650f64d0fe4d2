"""The graph as it is stepped through: that of training, with softmax as a node of its own.

Training takes softmax and −log in one op, which is quicker and cannot overflow. Here that op is
opened into its two steps. Every other node keeps the value and the gradient that training gives it.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from ....autograd import Array, Graph, Node, Op, Values, ops
from ....autograd.losses import CROSS_ENTROPY
from ....layers.signal import Signal
from ....models.edges import Edge, edges_of
from ....models.tracer import Trace, Tracer
from ....models.training.token_loss import NEXT_TOKEN

TINY = 1e-300  # The label's probability is taken to be at least this, so that 1 / p is finite.


def label_cells(p: Array, y: Array) -> Array:
    """Where each label's probability lies in the flattened p. y is one-hot, or numbers tokens."""
    labels = y.argmax(axis=-1) if y.shape == p.shape else y
    return np.arange(0, p.size, p.shape[-1]) + labels.ravel()


def _minus_log(p: Array, y: Array) -> Array:
    return -np.log(p.take(label_cells(p, y))).reshape(*p.shape[:-1], 1)


def _to_probabilities(grad: Array, out: Array, p: Array, y: Array) -> Array:
    slopes, cells = np.zeros(p.shape), label_cells(p, y)
    slopes.flat[cells] = -grad.ravel() / np.maximum(p.take(cells), TINY)
    return slopes


MINUS_LOG = Op(
    "−log", _minus_log, [_to_probabilities, None], "−log {0}[{1}]", ["−1 / {0}[{1}]"], False
)


class ShownGraph:
    """Get one from `shown_graph`."""

    def __init__(self, tracer: Tracer) -> None:
        self._trained, self._fused = tracer.graph, tracer.loss
        self.graph, self.loss, self.edges = tracer.graph, tracer.loss, tracer.edges
        self.probabilities: Node | None = None
        self.signals: dict[Node, Signal] = {}  # what the axes of the new nodes mean
        if tracer.loss.op not in (CROSS_ENTROPY, NEXT_TOKEN):
            return
        scores, y = tracer.loss.inputs
        self.probabilities = Node("p", ops.SOFTMAX, scores)
        self.loss = Node(tracer.loss.name, MINUS_LOG, self.probabilities, y)
        self.graph = Graph(*tracer.graph.nodes[:-1], self.loss, wrt=tracer.parameters.by_node)
        self.edges = edges_of(self.graph)
        if signal := tracer.signal(tracer.loss):
            self.signals = {n: replace(signal, node=n) for n in (self.probabilities, self.loss)}

    def uses(self, node: Node) -> list[Edge]:
        """The edges by which its gradient comes, in the order in which they are taken."""
        return [edge for edge in self.edges if edge.input is node]

    def completed(self, trace: Trace) -> Trace:
        """A pass of training's graph, with the numbers of the new nodes added."""
        if not (p := self.probabilities):
            return trace
        values, start = trace.values.copy(), trace.gradients[self._fused]
        values[p], values[self.loss] = ops.softmax(values[p.inputs[0]]), values[self._fused]
        at_p = Edge(self.loss, 0).backward(values, start)
        return replace(
            trace, values=values, gradients=trace.gradients | {self.loss: start, p: at_p}
        )

    def loss_after(self, values: Values, node: Node, value: Array) -> Array:
        """The loss, if this node had that value. The nodes made after it are worked out afresh."""
        first = node.serial_number
        known = {n: v for n, v in values.items() if n.op is None or n.serial_number < first}
        if first > self._fused.serial_number:
            return self.graph.evaluate(known | {node: value})[self.loss]
        return self._trained.evaluate(known | {node: value})[self._fused]


_KNOWN: WeakKeyDictionary[Tracer, ShownGraph] = WeakKeyDictionary()


def shown_graph(tracer: Tracer) -> ShownGraph:
    """A node is known by its identity, so each tracer always gets the same one."""
    if tracer not in _KNOWN:
        _KNOWN[tracer] = ShownGraph(tracer)
    return _KNOWN[tracer]
