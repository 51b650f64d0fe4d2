"""A residual block adds its input to what some layers make of it: out = x + layers(x).

The layers then need only learn a correction. Going backward, the sum hands the gradient to x
unchanged, so it reaches the first layers of a deep network without fading.
"""

from collections.abc import Sequence

from ..autograd import ops
from ..errors import UserError
from .layer import Block, Builder, Layer
from .signal import Signal, unit_names


class Residual(Layer, frozen=True, kw_only=True, tag="residual"):
    """Passes its input both through some layers and around them."""

    layers: Sequence[Layer]

    @property
    def inner_layers(self) -> Sequence[Layer]:
        return self.layers

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        made = builder.chain(self.layers, below, "layers")
        if (str(made), made.lengths) != (str(below), below.lengths):
            changed = "the number of tokens" if str(made) == str(below) else f"it to {made}"
            raise UserError(
                f"a residual block adds {below} to what its layers give, and they change "
                f"{changed}. Make them keep the shape."
            )
        like = made.with_units(unit_names("sum", tag, len(made.units)))
        out = builder.apply(f"sum{tag}", ops.ADD, below.node, made.node, like=like)
        return Block(self, below, out, values=len(out.units))
