"""The backward pass as a list of single steps, for whatever shows or measures them one by one."""

from typing import Any

from msgspec import Struct

from ..autograd import Array, Graph, Node, Op, Values
from ..autograd.graph import unbroadcast


class Edge(Struct, frozen=True):
    """From a node's gradient to that of one of its inputs."""

    node: Node
    position: int  # among the node's inputs

    @property
    def input(self) -> Node:
        return self.node.inputs[self.position]

    @property
    def op(self) -> Op:
        assert self.node.op
        return self.node.op

    def operands(self, values: Values) -> list[Array]:
        """What its rule is given after the gradient: the node's output, then its inputs."""
        return [values[node] for node in (self.node, *self.node.inputs)]

    def prepared(self, values: Values, grad: Array) -> Any:
        return self.op.prepare(grad, *self.operands(values)) if self.op.prepare else grad

    def by_use(self, values: Values, grad: Array) -> Array:
        """What its rule gives. Of an input that was broadcast, each repeat has its own part."""
        rule = self.op.backward[self.position]
        assert rule
        return rule(self.prepared(values, grad), *self.operands(values))

    def backward(self, values: Values, grad: Array) -> Array:
        """What it passes to the input, given this gradient at its node."""
        part, shape = self.by_use(values, grad), values[self.input].shape
        return part if part.shape == shape else unbroadcast(part, shape, self.op)


def edges_of(graph: Graph) -> list[Edge]:
    """In the order in which `Graph.backward` takes them."""
    edges, reached = [], {graph.output}
    for node in reversed(graph.nodes):
        if node.op and node in reached:
            for position, rule in enumerate(node.op.backward):
                if rule and node.inputs[position] in graph.needs_gradient:
                    edges.append(Edge(node, position))
                    reached.add(node.inputs[position])
    return edges
