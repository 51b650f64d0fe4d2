"""A bigram table is the simplest language model: a row of scores for each token, for the next one.

Training brings each row toward the logarithms of how often each token followed that one.
"""

from dataclasses import replace

from .embedding import LOOK_UP
from .layer import Block, Builder, Layer
from .signal import Form, Signal


class Bigram(Layer, frozen=True, kw_only=True, tag="bigram"):
    """Looks up the next token's scores. It is the whole of its model."""

    takes = (Form.TOKENS,)
    takes_sparse = True

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        tokens = below.units
        cure = "A bigram table has one for each pair of tokens. Use an embedding, or fewer tokens."
        builder.require_room(len(tokens), len(tokens), cure)
        table = builder.weights("bigram", tokens, tokens, symbols=("B", None), std=0.0)
        like = replace(below, form=Form.SEQUENCE)
        out = builder.apply("score", LOOK_UP, below.node, table.matrix.node, like=like)
        return Block(self, below, out, table, values=len(tokens), products=0)
