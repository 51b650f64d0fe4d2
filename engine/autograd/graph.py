"""A computation as a graph of nodes, and the two passes over it.

The forward pass works out each node's value from its inputs. The backward pass then visits the
nodes in reverse, and works out each one's gradient: how the loss would change if its value did.
The graph holds no numbers itself, so one graph serves every batch and every step.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

import numpy as np

from . import ops
from .op import Array, Op, Rule

Values = dict["Node", Array]  # an array for each node: its value, or its gradient
_serial_numbers = count()


class Node:
    """`Node("w")` is a leaf, whose value is given. `Node("h", ops.TANH, z)` applies an op to z."""

    def __init__(self, name: str, op: Op | None = None, *inputs: Node) -> None:
        if len(inputs) != (wanted := len(op.backward) if op else 0):
            raise ValueError(f"{name} takes {wanted} inputs, one for each backward rule.")
        self.name, self.op, self.inputs = name, op, inputs
        self.serial_number = next(_serial_numbers)

    def __repr__(self) -> str:
        return f"Node({self.name!r})"

    def __add__(self, other: Node) -> Node:
        return Node(f"({self.name} + {other.name})", ops.ADD, self, other)

    def __sub__(self, other: Node) -> Node:
        return Node(f"({self.name} − {other.name})", ops.SUBTRACT, self, other)

    def __mul__(self, other: Node) -> Node:
        return Node(f"({self.name} × {other.name})", ops.MULTIPLY, self, other)

    def __truediv__(self, other: Node) -> Node:
        return Node(f"({self.name} / {other.name})", ops.DIVIDE, self, other)

    def __pow__(self, other: Node) -> Node:
        return Node(f"({self.name} ^ {other.name})", ops.POWER, self, other)

    def __matmul__(self, other: Node) -> Node:
        return Node(f"({self.name} · {other.name})", ops.MATMUL, self, other)


class Graph:
    """Every node that the outputs depend on. `wrt` lists the leaves whose gradients are wanted."""

    def __init__(self, *outputs: Node, wrt: Iterable[Node] = ()) -> None:
        found, waiting = set(), list(outputs)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += node.inputs
        # A node cannot be made before its inputs, so in this order it comes after all of them.
        self.nodes: list[Node] = sorted(found, key=lambda node: node.serial_number)
        self.output = self.nodes[-1]

        # A gradient is worth working out only where it can flow on to a wanted leaf. `paths` has
        # each node that it flows through, with the inputs that it goes on to and their rules.
        self.paths: dict[Node, list[tuple[Node, Rule]]] = {leaf: [] for leaf in wrt}
        for node in self.nodes:
            rules = zip(node.inputs, node.op.backward, strict=True) if node.op else ()
            if onward := [
                (source, rule) for source, rule in rules if rule and source in self.paths
            ]:
                self.paths[node] = onward

    def forward(self, leaves: Values) -> Values:
        """Given the leaves' values, give every node's. Any other that is given stays as it is."""
        values = dict(leaves)
        value_of = values.__getitem__
        for node in self.nodes:
            if node.op and node not in values:
                values[node] = node.op.forward(*map(value_of, node.inputs))
        return values

    def backward(self, values: Values, seed: Array | None = None) -> Values:
        """Give the gradients of the output's sum. A `seed` weighs each term of that sum."""
        gradients = {self.output: np.ones_like(values[self.output]) if seed is None else seed}
        value_of = values.__getitem__
        for node, onward in reversed(self.paths.items()):
            if node.op is None or node not in gradients:
                continue
            # Every node that uses this one came earlier in the loop, so its gradient is complete.
            operands = [gradients[node], values[node], *map(value_of, node.inputs)]
            if node.op.prepare:
                operands[0] = node.op.prepare(*operands)
            for source, rule in onward:
                part = unbroadcast(rule(*operands), values[source])
                # A node that is used twice affects the loss by two paths, and they add up.
                gradients[source] = gradients[source] + part if source in gradients else part
        return gradients


def unbroadcast(grad: Array, value: Array) -> Array:
    """numpy repeats a value to fit a larger one, as it does a bias for every row of a batch.

    Each repeat is one more use of that value, so their gradients add up.
    """
    shape = getattr(value, "shape", ())  # A plain number has none.
    if grad.shape == shape:
        return grad
    while grad.ndim > len(shape):
        grad = grad.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1 and grad.shape[axis] != 1:
            grad = grad.sum(axis=axis, keepdims=True)
    return grad
