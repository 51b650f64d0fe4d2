"""A dense layer: each unit takes a weighted sum of all the inputs, and bends it by an activation.

On a sequence or an image, the same weights are used at every token or pixel.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ..autograd import Array, ops
from ..errors import UserError
from ..spec import Count, Positive
from .affine import TRANSPOSED, TRANSPOSED_SUM, WEIGHTED_SUM, affine, ones
from .embedding import Embedding
from .layer import Activation, Block, Builder, Layer, initial_std
from .shared_weights import SharedWeightsOp
from .signal import Form, Signal, unit_names


def _to_bias(grad: Array, out: Array, z: Array, b: Array) -> Array:
    """A bias is added to every row of a batch, so its gradient is the sum of theirs."""
    rows = len(grad)
    return grad if rows == 1 else ones(rows, grad.dtype).dot(grad)


ADD_BIAS = SharedWeightsOp(
    "+",
    np.add,
    [lambda grad, out, z, b: grad, _to_bias],
    ops.ADD.formula,
    ops.ADD.derivatives,
    by_row=lambda position, i, j, grad, *operands: grad[:, j],
)


class Dense(Layer, frozen=True, kw_only=True, tag="dense"):
    """Connects every input to every unit."""

    takes_sparse = True
    # The names of its weights, its biases, its weighted sums and its units.
    symbols: ClassVar[tuple[str, str, str, str]] = ("W", "t", "s", "u")

    size: Count | None = None  # unset, as many units as it has inputs
    activation: Activation = "relu"
    scale: Positive | None = None  # the standard deviation of its first weights

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        size, stem = self.size or len(below.units), self.symbols[3]
        builder.require_room(len(below.units), size)
        units = unit_names(stem, tag, size)
        if self.activation == "linear" and below.form is not Form.VECTOR:  # There is no bend.
            return self._weighted_sums(builder, below, tag, units, "linear", name=f"{stem}{tag}")
        sums = self._weighted_sums(builder, below, tag, units, self.activation)
        bend = builder.activations[self.activation]
        out = builder.apply(f"{stem}{tag}", bend, sums.out.node, like=sums.out)
        return replace(
            sums, out=out, sums=sums.out.node, activation=self.activation, values=0, bend=bend
        )

    def _weighted_sums(
        self,
        builder: Builder,
        below: Signal,
        tag: str,
        units: Sequence[str],
        activation: str,
        name: str = "",
    ) -> Block:
        """below · weights + bias"""
        w, b, total, _ = (f"{symbol}{tag}" for symbol in self.symbols)
        weights = builder.weights(
            f"{self.kind} {tag}".strip(),
            below.units,
            units,
            symbols=(w, b),
            std=self.scale or initial_std(len(below.units), activation),
            numbered_inputs=any(isinstance(block.layer, Hidden) for block in builder.blocks),
        )
        like = below.with_units(units)
        if below.form is not Form.VECTOR:
            op, inputs = affine(builder.bias), (below.node, *weights.nodes)
            out = builder.apply(name or total, op, *inputs, like=like, working=WEIGHTED_SUM)
            return Block(self, below, out, weights, values=len(units))
        # On a vector, the product and the bias are a step each, as they are first taught.
        name = f"{w}·{below.node.name.removeprefix('kept ')}" if weights.bias else total
        inputs = below.node, weights.matrix.node
        out = builder.apply(name, ops.MATMUL, *inputs, like=like, working=WEIGHTED_SUM)
        if weights.bias:
            out = builder.apply(total, ADD_BIAS, out.node, weights.bias.node, like=like)
        return Block(self, below, out, weights)


class Hidden(Dense, frozen=True, kw_only=True, tag="hidden"):
    """What each entry of `model.hidden` stands for."""

    symbols = ("V", "c", "z", "h")


class Output(Dense, frozen=True, kw_only=True, tag="output"):
    """The last layer. It has a unit for each score, and no activation."""

    symbols = ("w", "b", "score", "")

    units: list[str]

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        for block in builder.blocks:
            if isinstance(block.layer, Embedding) and block.layer.tied:
                return self._tied(builder, below, block)
        return self._weighted_sums(builder, below, tag, self.units, activation="")

    def _tied(self, builder: Builder, below: Signal, embedding: Block) -> Block:
        """A token's score is the dot product with its own vector, so there are no new weights."""
        assert embedding.weights
        table, key = embedding.weights.matrix, "model.encoder.1.tied"
        if not builder.causal:
            message = "only a model that predicts the next token can tie its output to its words."
            raise UserError(message, key=key)
        if len(below.units) != len(table.columns):
            raise UserError(
                f"the last layer gives {len(below.units)} units, and the embedding has "
                f"{len(table.columns)}. To tie them, make them the same size.",
                key=key,
            )
        like, inputs = below.with_units(self.units), (below.node, table.node)
        out = builder.apply("score", TRANSPOSED, *inputs, like=like, working=TRANSPOSED_SUM)
        return Block(self, below, out, values=len(self.units), products=table.size)
