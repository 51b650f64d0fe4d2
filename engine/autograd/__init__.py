"""Backpropagation, whole, on numpy alone. Every stepgrad network trains with this code.

Read the files in this order:

    op.py          what an op is: a function, with a backward rule for each input
    graph.py       a computation as nodes, and the forward and backward passes over them
    ops.py         the small functions that nodes apply, each beside its derivative
    losses.py      how wrong a score is
    optimizers.py  how a gradient becomes a change of the weights
    example.py     all of it at work, learning XOR
"""

from . import losses, ops, optimizers
from .graph import Graph, Node, Values
from .op import Array, Op

__all__ = ["Array", "Graph", "Node", "Op", "Values", "losses", "ops", "optimizers"]
