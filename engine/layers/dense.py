"""A dense layer: each unit takes a weighted sum of all the inputs, and bends it by an activation.

On a sequence or an image, the same weights are used at every token or pixel.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

import numpy as np
from numpy.typing import DTypeLike

from ..autograd import Array, ops
from ..spec import Count
from .layer import Activation, Block, Builder, Layer, initial_std
from .shared_weights import SharedWeightsOp
from .signal import Form, Signal, Working, unit_names


def _as_rows(value: Array) -> Array:
    """A row for each position of each example."""
    return value.reshape(-1, value.shape[-1])


MATMUL_AT_EACH_POSITION = SharedWeightsOp(
    ops.MATMUL.name,
    lambda x, w: _as_rows(x).dot(w).reshape(*x.shape[:-1], -1),
    [
        lambda grad, out, x, w: _as_rows(grad).dot(w.T).reshape(x.shape),
        lambda grad, out, x, w: _as_rows(x).T.dot(_as_rows(grad)),
    ],
    ops.MATMUL.formula,
    ops.MATMUL.derivatives,
    elementwise=False,
    by_row=lambda position, i, j, grad, out, x, w: x[..., i] * grad[..., j],
    linear=True,
)


def _sum_of_rows(grad: Array, *operands: Array) -> Array:
    """This is grad.sum(axis=0), which numpy does three times as quickly as a product with ones."""
    return grad if len(grad) == 1 else _ones(len(grad), grad.dtype).dot(grad)


@lru_cache(maxsize=16)
def _ones(count: int, dtype: DTypeLike) -> Array:
    return np.ones((1, count), dtype)


# A bias is added to every row of a batch, so its gradient is the sum of theirs.
ADD_BIAS = SharedWeightsOp(
    "+",
    np.add,
    [lambda grad, out, z, b: grad, _sum_of_rows],
    ops.ADD.formula,
    ops.ADD.derivatives,
    by_row=lambda position, i, j, grad, *operands: grad[:, j],
)


def _terms(index: int, x: Array, w: Array) -> tuple[Array, Array]:
    row, unit = divmod(index, w.shape[1])
    return x.reshape(-1, len(w))[row] if len(w) else np.zeros(0), w[:, unit]


def _derivatives(position: int, index: int, x: Array, w: Array) -> dict[int, float]:
    inputs, units = w.shape
    if position == 0:  # One input reaches every unit of its own row.
        row, source = divmod(index, inputs)
        return dict(enumerate(w[source].tolist(), row * units))
    source, unit = divmod(index, units)  # One weight reaches its own unit in every row.
    return {row * units + unit: value for row, value in enumerate(_as_rows(x)[:, source].tolist())}


WEIGHTED_SUM = Working(_terms, _derivatives)


class Dense(Layer, frozen=True, kw_only=True, tag="dense"):
    """Connects every input to every unit."""

    takes_sparse = True
    # The names of its weights, its biases, its weighted sums and its units.
    symbols: ClassVar[tuple[str, str, str, str]] = ("W", "t", "s", "u")

    size: Count | None = None  # unset, as many units as it has inputs
    activation: Activation = "relu"

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        size, stem = self.size or len(below.units), self.symbols[3]
        builder.require_room(len(below.units), size)
        sums = self._weighted_sums(
            builder, below, tag, unit_names(stem, tag, size), self.activation
        )
        bend = ops.ACTIVATIONS[self.activation]
        out = builder.apply(f"{stem}{tag}", bend, sums.out.node, like=sums.out)
        return replace(sums, out=out, sums=sums.out.node, activation=self.activation)

    def _weighted_sums(
        self, builder: Builder, below: Signal, tag: str, units: Sequence[str], activation: str
    ) -> Block:
        """below · weights + bias"""
        w, b, total, _ = (f"{symbol}{tag}" for symbol in self.symbols)
        weights = builder.weights(
            f"{self.kind} {tag}".strip(),
            below.units,
            units,
            symbols=(w, b),
            std=initial_std(len(below.units), activation),
            numbered_inputs=any(isinstance(block.layer, Hidden) for block in builder.blocks),
        )
        matmul = ops.MATMUL if below.form is Form.VECTOR else MATMUL_AT_EACH_POSITION
        name = f"{w}·{below.node.name.removeprefix('kept ')}" if weights.bias else total
        inputs, like = (below.node, weights.matrix.node), below.with_units(units)
        out = builder.apply(name, matmul, *inputs, like=like, working=WEIGHTED_SUM)
        if weights.bias:
            add = ADD_BIAS if below.form is Form.VECTOR else ops.ADD
            out = builder.apply(total, add, out.node, weights.bias.node, like=like)
        return Block(self, below, out, weights)


class Hidden(Dense, frozen=True, kw_only=True, tag="hidden"):
    """What each entry of `model.hidden` stands for."""

    symbols = ("V", "c", "z", "h")


class Output(Dense, frozen=True, kw_only=True, tag="output"):
    """The last layer. It has a unit for each score, and no activation."""

    symbols = ("w", "b", "score", "")

    units: list[str]

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        return self._weighted_sums(builder, below, tag, self.units, activation="")
