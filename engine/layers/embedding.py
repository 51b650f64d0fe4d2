"""An embedding gives each word a vector of its own, which is learned like any other weights.

Its input, x, is (rows, tokens): each token's row of the table, or −1 for padding.
"""

from dataclasses import replace

import numpy as np

from ..autograd import Array
from ..spec import Count, Positive
from .layer import Block, Builder, Layer
from .shared_weights import SharedWeightsOp
from .signal import Form, Signal, unit_names


def _look_up(x: Array, table: Array) -> Array:
    if not len(table):  # A batch of empty texts uses none of the table's rows.
        return np.zeros((*x.shape, table.shape[1]), table.dtype)
    out = table.take(x, 0)
    out[x < 0] = 0
    return out


def _to_table(grad: Array, out: Array, x: Array, table: Array) -> Array:
    """A word's vector gets the sum of the gradients at every token that is that word."""
    real, size = np.flatnonzero(x >= 0), table.shape[1]
    cells = np.arange(table.size).reshape(table.shape).take(x.take(real), 0)
    sums = np.bincount(cells.ravel(), grad.reshape(-1, size).take(real, 0).ravel(), table.size)
    return sums.astype(table.dtype, copy=False).reshape(table.shape)


LOOK_UP = SharedWeightsOp(
    "embed",
    _look_up,
    [None, _to_table],
    formula="{1}[{0}]",
    derivatives=["", "[{0} is this token]"],
    elementwise=False,
    by_row=lambda position, i, j, grad, out, x, table: (grad[:, :, j] * (x == i)).sum(axis=1),
    linear=True,
)


class Embedding(Layer, frozen=True, kw_only=True, tag="embedding"):
    """Turns each token into a vector."""

    takes = (Form.TOKENS,)
    takes_sparse = True

    size: Count = 16
    scale: Positive = 0.1  # the standard deviation of the random vectors that words start with
    tied: bool = False  # whether the same vectors give the next token's scores

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        builder.require_room(len(below.units), self.size)
        units = unit_names("e", tag, self.size)
        table = builder.weights(
            "embedding", below.units, units, symbols=("E", None), std=self.scale
        )
        like = replace(below, form=Form.SEQUENCE, units=units)
        out = builder.apply("e", LOOK_UP, below.node, table.matrix.node, like=like)
        return Block(self, below, out, table, values=self.size, products=0)
