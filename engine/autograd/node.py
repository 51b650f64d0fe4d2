"""A node stands for one array in a computation. It holds no numbers: it says how to get them."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

import numpy as np

from . import ops
from .op import Op

_serial_numbers = count()


def _operator(op: Op, swapped: bool = False) -> Callable[[Node, Node | float], Node]:
    """Makes the method behind `a + b`; or, if `swapped`, the one behind `2 + a`."""

    def method(self: Node, other: Node | float) -> Node:
        other = other if isinstance(other, Node) else constant(other)
        a, b = (other, self) if swapped else (self, other)
        return Node(f"({a.name} {op.name} {b.name})", op, a, b)

    return method


class Node:
    """`Node("w")` is a leaf, whose value is given. `Node("h", ops.TANH, z)` applies an op to z."""

    def __init__(self, name: str, op: Op | None = None, *inputs: Node) -> None:
        if not isinstance(op, Op | None):
            raise TypeError(f"{name}: give an Op, such as ops.TANH. Values go to Graph.forward.")
        if len(inputs) != (wanted := len(op.backward) if op else 0):
            raise ValueError(f"{name} takes {wanted} inputs, one for each backward rule.")
        self.name, self.op, self.inputs = name, op, inputs
        self.serial_number = next(_serial_numbers)

    def __repr__(self) -> str:
        return f"Node({self.name!r})"

    def __neg__(self) -> Node:
        return 0 - self

    __add__, __radd__ = _operator(ops.ADD), _operator(ops.ADD, swapped=True)
    __sub__, __rsub__ = _operator(ops.SUBTRACT), _operator(ops.SUBTRACT, swapped=True)
    __mul__, __rmul__ = _operator(ops.MULTIPLY), _operator(ops.MULTIPLY, swapped=True)
    __truediv__, __rtruediv__ = _operator(ops.DIVIDE), _operator(ops.DIVIDE, swapped=True)
    __pow__, __matmul__ = _operator(ops.POWER), _operator(ops.MATMUL)


def constant(number: float) -> Node:
    """A node whose op has no inputs, and always gives this number."""
    return Node(str(number), Op("constant", lambda: np.array(number, float), backward=[]))
