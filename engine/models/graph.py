"""A model is a list of nodes, each computed from earlier ones. The last is the loss.

Going forward fills a list of values, and going backward a list of gradients, one entry a node.
Training and the graph view both use these two lists, so what is shown is what is run.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..arrays import Array
from .ops import Op, Rule

Values = list[Any]  # an array for each node; None until it is known


@dataclass(frozen=True)
class Node:
    name: str
    op: Op | None = None  # None for a leaf: data or weights, whose value is given
    inputs: tuple[int, ...] = ()
    learns: bool = False  # it is made of weights, or depends on some


@dataclass(frozen=True)
class Edge:
    """One backward step: from a node's gradient to that of one of its inputs."""

    node: int
    input: int
    rule: Rule


class Graph:
    """Add every node first; the first pass fixes the plan that later ones follow."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._forward_plan = cache(self._plan_forward)

    def leaf(self, name: str, learns: bool = False) -> int:
        self.nodes.append(Node(name, learns=learns))
        return len(self.nodes) - 1

    def apply(self, name: str, op: Op, *inputs: int) -> int:
        ruled = zip(inputs, op.rules, strict=True)
        learns = any(self.nodes[index].learns for index, rule in ruled if rule)
        self.nodes.append(Node(name, op, inputs, learns))
        return len(self.nodes) - 1

    def forward(self, values: Values, first: int = 0, last: int | None = None) -> None:
        """Compute the nodes from `first` to `last`, or to the loss."""
        for node, function, inputs_of in self._forward_plan(first, last):
            values[node] = function(*inputs_of(values))

    def backward(self, values: Values, seed: Array) -> Values:
        """Every node's gradient, given `seed`, the gradient at the last node."""
        gradients: Values = [None] * len(values)
        gradients[-1] = seed
        for node, prepare, operands_of, pulls in self._backward_plan:
            g, operands = gradients[node], operands_of(values)
            if prepare:
                g = prepare(g, *operands)
            for target, pull in pulls:
                part, earlier = pull(g, *operands), gradients[target]
                # A node that is used twice gets the sum of both paths.
                gradients[target] = part if earlier is None else earlier + part
        return gradients

    def cut(self, last: int, leaf: int) -> "Graph":
        """The graph as far as `last`, with gradients flowing to one more leaf."""
        other = Graph()
        for index, node in enumerate(self.nodes[: last + 1]):
            if node.op:
                other.apply(node.name, node.op, *node.inputs)
            else:
                other.leaf(node.name, node.learns or index == leaf)
        return other

    @cached_property
    def edges(self) -> list[Edge]:
        """The backward pass, in order. It leaves out paths that lead to no weight."""
        edges: list[Edge] = []
        reached = {len(self.nodes) - 1}
        for index, node in reversed(list(enumerate(self.nodes))):
            if node.op and index in reached:
                for target, rule in zip(node.inputs, node.op.rules, strict=True):
                    if rule and self.nodes[target].learns:
                        edges.append(Edge(index, target, rule))
                        reached.add(target)
        return edges

    # The plans hold nothing new. They are the nodes and edges, laid out for a quick loop.

    def _plan_forward(self, first: int, last: int | None) -> list[Any]:
        """For each node to compute: its place, its function, and how to fetch its inputs."""
        return [
            (index, node.op.forward, _picker(node.inputs))
            for index, node in enumerate(self.nodes)
            if node.op and first <= index and (last is None or index <= last)
        ]

    @cached_property
    def _backward_plan(self) -> list[Any]:
        """The edges, grouped by the node that they lead back from."""
        plan = []
        for index, edges in groupby(self.edges, lambda edge: edge.node):
            node = self.nodes[index]
            assert node.op
            pulls = [(edge.input, edge.rule.pull) for edge in edges]
            plan.append((index, node.op.prepare, _picker((index, *node.inputs)), pulls))
        return plan


def _picker(places: Sequence[int]) -> Callable[[Values], Any]:
    """Picks those entries of a list, as a sequence even if there is only one."""
    return itemgetter(*places) if len(places) > 1 else itemgetter(slice(places[0], places[0] + 1))
