"""Backpropagation, whole, on numpy alone. Every stepgrad network trains with this code.

Read the files in this order:

    op.py          what an op is: a function, with a backward rule for each input
    ops.py         the ops themselves, each beside its derivative
    node.py        how ops are joined into a computation
    graph.py       the forward and backward passes over it
    losses.py      how wrong a score is
    optimizers.py  how a gradient becomes a change of the weights
    example.py     all of it at work, learning XOR
"""

from . import losses, ops, optimizers
from .graph import Graph, Values
from .node import Node
from .op import Array, Op

__all__ = ["Array", "Graph", "Node", "Op", "Values", "losses", "ops", "optimizers"]
