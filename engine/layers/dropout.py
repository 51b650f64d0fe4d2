"""Dropout silences a random share of the units in each update, so that none relies on another.

The rest are scaled up to make good the loss, so nothing needs to change outside training.
"""

from ..autograd import ops
from ..spec import Fraction
from .layer import Block, Builder, Layer
from .signal import Form, Signal


class Dropout(Layer, frozen=True, kw_only=True, tag="dropout"):
    """Leaves out some units in each update. In a text they are the same at every token."""

    share: Fraction = 0.1

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        positions = (1,) if below.form is Form.SEQUENCE else below.grid
        mask = builder.noise(f"mask{tag}", (*positions, len(below.units)), keep=1 - self.share)
        out = builder.apply(f"kept {below.node.name}", ops.MULTIPLY, below.node, mask, like=below)
        return Block(self, below, out)
