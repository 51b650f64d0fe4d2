"""A transformer is a stack of like blocks, each made of layers that are in this folder.

    x = x + attention(norm(x))      the tokens gather from each other
    x = x + dense(dense(norm(x)))   each token works on what it has gathered

x is (rows, tokens, units) all the way up. With an embedding and positions below it, and the
next-token task above, this is GPT-2.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from ..errors import UserError
from ..spec import Count, Fraction
from .attention import Attention
from .dense import Dense
from .dropout import Dropout
from .layer import Activation, Block, Builder, Layer
from .layer_norm import LayerNorm
from .residual import Residual
from .signal import Form, Signal


class Transformer(Layer, frozen=True, kw_only=True, tag="transformer"):
    """Blocks of attention and dense layers, and a last layer norm."""

    takes = (Form.SEQUENCE,)

    blocks: Annotated[int, Meta(ge=1, le=100)] = 1
    heads: Count = 1
    causal: bool | None = None  # as for attention
    expand: Count = 4  # how many times wider the first dense layer is
    activation: Activation = "gelu"
    dropout: Fraction = 0.0

    def layers(self, width: int) -> list[Layer]:
        # Whatever adds to x starts small, so that at first each token's own vector gets through.
        small = 0.02 / (2 * self.blocks) ** 0.5
        dropout = [Dropout(share=self.dropout)] if self.dropout else []
        gather = [
            LayerNorm(),
            Attention(heads=self.heads, causal=self.causal, scale=small),
        ]
        work = [
            LayerNorm(),
            Dense(size=self.expand * width, activation=self.activation),
            Dense(size=width, activation="linear", scale=small),
        ]
        block = [Residual(layers=[*gather, *dropout]), Residual(layers=[*work, *dropout])]
        return [*block * self.blocks, LayerNorm()]

    @property
    def inner_layers(self) -> Sequence[Layer]:
        return self.layers(width=1)

    @property
    def looks_ahead(self) -> bool:
        return self.causal is False

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        signal = below
        try:
            for layer in self.layers(len(below.units)):
                signal = builder.add(layer, signal)
        except UserError as error:  # The scenario has no keys for the layers inside.
            raise UserError(error.message) from None
        return Block(self, below, signal, values=1)  # Its layers have counted their own.
