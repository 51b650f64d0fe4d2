"""The two passes over a graph of nodes.

The forward pass works out each node's value from its inputs. The backward pass then visits the
nodes in reverse, and works out each one's gradient: how the loss would change if its value did.
The graph holds no numbers itself, so one graph serves every batch and every step.
"""

from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from .node import Node
from .op import Array, Op, Rule

Values = dict[Node, Array]  # an array for each node: its value, or its gradient


class Graph:
    """The nodes that are given, and all that they depend on. The last one made is the `output`.

    `wrt` stands for "with respect to". It lists the leaves whose gradients are wanted.
    """

    def __init__(self, *nodes: Node, wrt: Iterable[Node] = ()) -> None:
        found, waiting = set(), list(nodes)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += node.inputs
        # A node cannot be made before its inputs, so in this order it comes after all of them.
        self.nodes: list[Node] = sorted(found, key=lambda node: node.serial_number)
        self.output = self.nodes[-1]
        self._ops = [(node, node.op) for node in self.nodes if node.op]

        # Only a wanted leaf, or a node that depends on one, needs a gradient. The data needs none.
        self.needs_gradient = set(wrt)
        self._way_back: list[tuple[Node, Op, itemgetter[Any], list[tuple[Node, Rule]]]] = []
        for node, op in self._ops:
            rules = []
            for source, rule in zip(node.inputs, op.backward, strict=True):
                if rule and source in self.needs_gradient:
                    rules.append((source, rule))
            if rules:
                self.needs_gradient.add(node)
                operands = itemgetter(node, *node.inputs)  # A rule takes grad, out and the inputs.
                self._way_back.insert(0, (node, op, operands, rules))

    def forward(self, leaves: Mapping[Node, Any]) -> Values:
        """Given each leaf's value, as an array, a list or a number, give every node's value."""
        # Multiplying by 1.0 turns whole numbers into floats, and leaves float32 as it is.
        given = {node: np.asarray(leaves[node]) * 1.0 for node in self.nodes if not node.op}
        values = self.evaluate(given)
        for node, op in self._ops:
            shapes = [values[source].shape for source in node.inputs]
            # Of scores of shape (n, 1) and labels of shape (n,), numpy silently makes (n, n).
            if op.elementwise and shapes and values[node].size > max(map(np.prod, shapes)):
                raise ValueError(f"{node.name} pairs every row with every other: {shapes}.")
        return values

    def evaluate(self, values: Values) -> Values:
        """The forward pass itself, with no checks. It adds each node that `values` lacks."""
        for node, op in self._ops:
            if node not in values:
                inputs = []
                for source in node.inputs:
                    inputs.append(values[source])
                values[node] = op.forward(*inputs)
        return values

    def backward(self, values: Values, start: Array | None = None, keep: bool = True) -> Values:
        """Give every gradient of the output's sum. `start` may weigh each term of that sum.

        An update needs only the leaves' gradients. Without `keep`, the others are dropped once
        they have been used, so that their memory is used again while it is still in the cache.
        """
        gradients = {self.output: np.ones_like(values[self.output]) if start is None else start}
        for node, op, operands, rules in self._way_back:
            if node not in gradients:  # The output does not depend on it.
                continue
            # Every node that uses this one came earlier in the loop, so its gradient is complete.
            grad = gradients[node] if keep else gradients.pop(node)
            arguments = (grad,) + operands(values)  # noqa: RUF005  This is quicker than a star.
            if op.prepare:  # Only large ops, such as a convolution, have this.
                arguments = op.prepare(*arguments), *operands(values)
            for source, rule in rules:
                part = rule(*arguments)
                if part.shape != values[source].shape:
                    part = unbroadcast(part, values[source].shape, op)
                # A node that is used twice affects the loss by two paths, and they add up.
                gradients[source] = gradients[source] + part if source in gradients else part
        return gradients


def unbroadcast(grad: Array, shape: tuple[int, ...], op: Op) -> Array:
    """numpy repeats a value to fit a larger one, as it does a bias for every row of a batch.

    Each repeat is one more use of that value, so their gradients add up to one of its own shape.
    """
    if shape and shape[0] == 1 and grad.ndim and grad.shape[1:] == shape[1:]:  # It is a bias.
        return grad.sum(axis=0, keepdims=True)
    summed = grad.sum(axis=tuple(range(grad.ndim - len(shape))))
    if summed.ndim == len(shape):
        summed = summed.sum(axis=tuple(np.flatnonzero(np.equal(shape, 1))), keepdims=True)
    if summed.shape != shape:
        raise ValueError(
            f"A rule of {op.name} gives a gradient of shape {grad.shape} for an input of shape "
            f"{shape}. Check the rule. In a product, give a vector as one row: (1, n)."
        )
    return summed
