"""Attention lets each token gather from the others, and learn whom to gather from.

Each token makes a query ("what I look for"), a key ("what I have") and a value ("what I hand on").
Its query is scored against every key, softmax turns the scores into shares that add up to 1, and
the token takes that mix of the values. Several heads do so side by side, each with its own slice
of the units.

In the shapes below, B counts the batch's rows, T the tokens, C the units and H the heads.
"""

from dataclasses import dataclass, replace

from ..autograd import Node
from ..errors import UserError
from ..spec import Count, Positive
from . import attention_ops
from .affine import WEIGHTED_SUM, affine
from .layer import Block, Builder, Layer, initial_std
from .signal import Form, Signal, unit_names
from .weights import LayerWeights


@dataclass(frozen=True, eq=False, kw_only=True)
class AttentionBlock(Block):
    """Its `weights` are those that take the mix to the output."""

    heads: int
    queries: Node
    keys: Node
    token_values: Node
    scores: Node
    masked: Node
    shares: Node  # (B, H, T, T): how much each token takes from each
    mix: Node

    @property
    def by_head(self) -> tuple[Node, ...]:
        """The nodes in which each head has its own part."""
        return (
            self.queries,
            self.keys,
            self.token_values,
            self.scores,
            self.masked,
            self.shares,
            self.mix,
        )


class Attention(Layer, frozen=True, kw_only=True, tag="attention"):
    """Multi-head self-attention."""

    takes = (Form.SEQUENCE,)

    heads: Count = 1
    # Whether a token sees only itself and those before it. Unset, it is so for the next-token task.
    causal: bool | None = None
    scale: Positive | None = None  # the standard deviation of the output's first weights

    @property
    def looks_ahead(self) -> bool:
        return self.causal is False

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        heads, width = self.heads, len(below.units)
        if width % heads:
            raise UserError(
                f"{heads:,} heads cannot share {width} units equally. Make the size below a "
                "multiple of `heads`."
            )
        causal = builder.causal if self.causal is None else self.causal
        lengths = () if causal else below.extras
        pairs = replace(below, form=Form.PAIRS, units=unit_names("head", "", heads))
        mixed = below.with_units(unit_names("mix", tag, width))

        def add(name: str, step: attention_ops.Step, *inputs: Node, like: Signal = pairs) -> Node:
            return builder.apply(name + tag, step.op, *inputs, like=like, working=step.working).node

        queries, _ = _project(builder, below, "queries", "q", tag)  # (B, T, C)
        # A bias on the keys would add the same to all of a query's scores, which softmax ignores.
        keys, _ = _project(builder, below, "keys", "k", tag, bias=False)  # (B, T, C)
        values, _ = _project(builder, below, "values", "v", tag)  # (B, T, C)

        scores = add("scores", attention_ops.scores(heads, width), queries.node, keys.node)
        masked = add("masked", attention_ops.mask(causal), scores, *lengths)  # (B, H, T, T)
        shares = add("attention", attention_ops.SOFTMAX, masked)  # (B, H, T, T)
        mix = add("mix", attention_ops.MIX, shares, values.node, like=mixed)  # (B, T, C)

        # So far the heads have not met. One more matrix lets each write to all the units.
        out, weights = _project(builder, builder.signals[mix], "o", "o", tag, std=self.scale)
        return AttentionBlock(
            self,
            below,
            out,
            weights,
            values=5 * width,
            products=4 * width * width,
            pair_values=3 * heads,
            pair_products=2 * width,
            heads=heads,
            queries=queries.node,
            keys=keys.node,
            token_values=values.node,
            scores=scores,
            masked=masked,
            shares=shares,
            mix=mix,
        )


def _project(
    builder: Builder,
    below: Signal,
    name: str,
    stem: str,
    tag: str,
    bias: bool = True,
    std: float | None = None,
) -> tuple[Signal, LayerWeights]:
    """below · W + b, with as many units as `below` has."""
    like = below.with_units(unit_names(stem, tag, len(below.units)))
    weights = builder.weights(
        f"{'attention output' if stem == 'o' else name} {tag}".strip(),
        below.units,
        like.units,
        symbols=(f"W{stem}{tag}", f"b{stem}{tag}" if bias else None),
        std=std or initial_std(len(below.units)),
    )
    op, inputs = affine(bool(weights.bias)), (below.node, *weights.nodes)
    return builder.apply(name + tag, op, *inputs, like=like, working=WEIGHTED_SUM), weights
