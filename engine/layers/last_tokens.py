"""A fixed window lays the last few tokens' vectors side by side, for a dense layer to read.

This is the neural language model of Bengio and others (2003). It sees no further back than that.
"""

import numpy as np

from ..autograd import Array, Op
from ..spec import Count
from .layer import Block, Builder, Layer
from .signal import Form, Signal, position_names


def side_by_side(size: int) -> Op:
    """From (rows, tokens, units) to (rows, tokens, size × units). Before the start are zeros."""

    def forward(x: Array) -> Array:
        rows, tokens, units = x.shape
        out = np.zeros((rows, tokens, size, units), x.dtype)
        for back in range(min(size, tokens)):
            out[:, back:, -1 - back] = x[:, : tokens - back]
        return out.reshape(rows, tokens, -1)

    def backward(grad: Array, out: Array, x: Array) -> Array:
        """A token is in its own window and in the next few, and gets the sum from them all."""
        rows, tokens, units = x.shape
        parts, sums = grad.reshape(rows, tokens, size, units), np.zeros_like(x)
        for back in range(min(size, tokens)):
            sums[:, : tokens - back] += parts[:, back:, -1 - back]
        return sums

    formula = f"the last {size} of {{0}}"
    return Op("window", forward, [backward], formula, ["1, in each window"], elementwise=False)


class LastTokens(Layer, frozen=True, kw_only=True, tag="window"):
    """Gives each token the vectors of those just before it, and then its own."""

    takes = (Form.SEQUENCE,)

    size: Count = 3

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        builder.require_room(1, self.size * len(below.units))
        like = below.with_units(position_names(below.units, [self.size]))
        out = builder.apply(f"window{tag}", side_by_side(self.size), below.node, like=like)
        return Block(self, below, out, values=len(like.units))
