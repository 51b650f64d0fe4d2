"""A position embedding adds a learned vector to each token, for where in the text it stands.

Attention alone takes the tokens as a heap. This is how it can tell their order.
"""

import numpy as np

from ..autograd import Array
from ..errors import UserError
from ..spec import Positive
from .layer import Block, Builder, Layer
from .shared_weights import SharedWeightsOp
from .signal import Calculation, Form, Signal, Working, own_line, unit_names


def _to_table(grad: Array, out: Array, x: Array, table: Array) -> Array:
    """A position's vector gets the sum of the gradients there, in every row."""
    sums = np.zeros_like(table)
    grad.sum(axis=0, out=sums[: x.shape[1]])
    return sums


def _by_row(position: int, i: int, j: int, grad: Array, *operands: Array) -> Array:
    return grad[:, i : i + 1, j].sum(axis=1)  # This is 0 if no row is so long.


ADD_POSITIONS = SharedWeightsOp(
    "position",
    lambda x, table: x + table[: x.shape[1]],  # (rows, tokens, units) + (tokens, units)
    [lambda grad, out, x, table: grad, _to_table],
    formula="{0} + {1}[position]",
    derivatives=["1", "[the token is at this position]"],
    elementwise=False,
    by_row=_by_row,
)


def _lines(index: int, out: Array, x: Array, table: Array) -> list[Calculation]:
    added = float(table.flat[index % x[0].size])
    return own_line("{} + {}", x.flat[index], added, value=out.flat[index])


def _derivatives(position: int, index: int, x: Array, table: Array) -> dict[int, float]:
    """For one row. A position that it does not reach has no effect."""
    return {index: 1.0} if index < x.size else {0: 0.0}


WORKING = Working(lines=_lines, derivatives=_derivatives)


class Position(Layer, frozen=True, kw_only=True, tag="position"):
    """Tells each token where it is."""

    takes = (Form.SEQUENCE,)

    scale: Positive = 0.1  # the standard deviation of the random vectors that positions start with

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        if below.lengths is None or below.lengths.op:
            raise UserError("position must come before any layer that changes a text's length.")
        width = len(below.units)
        builder.require_room(builder.context, width, "Lower the number of tokens that are read.")
        like = below.with_units(unit_names("p", tag, width))
        table = builder.weights(
            f"position {tag}".strip(),
            [f"@{position}" for position in range(1, builder.context + 1)],
            like.units,
            symbols=(f"P{tag}", None),
            std=self.scale,
        )
        inputs = below.node, table.matrix.node
        out = builder.apply(f"p{tag}", ADD_POSITIONS, *inputs, like=like, working=WORKING)
        return Block(self, below, out, table, values=width, products=0)
