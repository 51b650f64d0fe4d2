"""An embedding gives each word a vector of its own, which is learned like any other weights."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..spec import Count, Positive
from .ops import Op, Rule
from .stages import EncoderLayer, Signal, Stage, require_room, unit_names
from .wiring import Wiring

# x is (rows, tokens): each token's row of the table, or −1 for padding.


def _look_up(x: Array, table: Array) -> Array:
    if not len(table):  # a batch of empty texts uses none of its rows
        return np.zeros((*x.shape, table.shape[1]))
    out = table.take(x, 0)
    out[x < 0] = 0
    return out


def _to_table(g: Array, out: Array, x: Array, table: Array) -> Array:
    """A word's vector gets the sum of the gradients at every token that is that word."""
    real, size = np.flatnonzero(x >= 0), table.shape[1]
    cells = np.arange(table.size).reshape(table.shape).take(x.take(real), 0)
    sums = np.bincount(cells.ravel(), g.reshape(-1, size).take(real, 0).ravel(), table.size)
    return sums.astype(float, copy=False).reshape(table.shape)


LOOK_UP = Op("embed", "{1}[{0}]", _look_up, (
    None,
    Rule("[{0} is this word]", _to_table,
         lambda i, j, g, out, x, table: (g[:, :, j] * (x == i)).sum(axis=1)),
), elementwise=False)  # fmt: skip


class Embedding(EncoderLayer, frozen=True, kw_only=True, tag="embedding"):
    """Turns each token into a vector."""

    takes = ("tokens",)

    size: Count = 16
    scale: Positive = 0.1  # the deviation of the random vectors that words start with

    def wire(self, wiring: Wiring, below: Signal, tag: str, bias: bool) -> Stage:
        require_room(wiring, len(below.units), self.size)
        units = unit_names("e", tag, self.size)
        table = wiring.weights(
            "embedding", below.units, units, bias=False, deviation=self.scale, symbols=("E", "")
        )
        wiring.embedded = node = wiring.apply("e", LOOK_UP, below.node, table.node, units=units)
        out = replace(below, form="sequence", node=node, units=units)
        return Stage(self, below, out, self.size, table)
