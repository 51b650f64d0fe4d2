"""Layer norm brings each example's units to a mean of 0 and a standard deviation of 1.

The layers above then see inputs of a steady size, however the weights below have grown. A learned
gain and bias for each unit let the network choose another size where that helps.
"""

import numpy as np

from ..autograd import Array, Op, ops
from ..errors import UserError
from .layer import Block, Builder, Layer
from .signal import Signal, Working, unit_names

EPSILON = 1e-5  # so that equal units are not divided by 0


def _mean(value: Array) -> Array:
    return value.mean(axis=-1, keepdims=True)


def _std(x: Array) -> Array:
    return np.sqrt(x.var(axis=-1, keepdims=True) + EPSILON)


NORMALISE = Op(
    "normalise",
    forward=lambda x: (x - _mean(x)) / _std(x),
    # Raising one input also raises the mean, and changes the standard deviation. Those two paths
    # are the two terms that are taken off.
    backward=[lambda grad, out, x: (grad - _mean(grad) - out * _mean(grad * out)) / _std(x)],
    formula="({0} − mean) / std",
    derivatives=["1 / std, less what passes through the mean and the std"],
    elementwise=False,
)


def _terms(index: int, x: Array) -> tuple[Array, Array]:
    """For the graph view: one value is its distance from the mean, times 1 / std."""
    units = x.reshape(-1, x.shape[-1])[index // x.shape[-1]]
    return x.flat[index] - _mean(units), 1 / _std(units)


TERMS = Working(_terms)


class LayerNorm(Layer, frozen=True, kw_only=True, tag="layer-norm"):
    """Normalises the units of each example, or of each of its tokens or pixels."""

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        if len(below.units) == 1:
            raise UserError("layer-norm would turn a lone unit into 0. Put a wider layer first.")
        units = unit_names("n", tag, len(below.units))
        like = below.with_units(units)
        normal = builder.apply(f"normal{tag}", NORMALISE, below.node, like=like, working=TERMS)
        weights = builder.weights(
            f"layer-norm {tag}".strip(),
            ["gain"],
            units,
            symbols=(f"gain{tag}", f"bias{tag}"),
            mean=1.0,
            std=0.0,
            penalised=False,
        )
        name = f"scaled{tag}" if weights.bias else f"n{tag}"
        out = builder.apply(name, ops.MULTIPLY, normal.node, weights.matrix.node, like=like)
        if weights.bias:
            out = builder.apply(f"n{tag}", ops.ADD, out.node, weights.bias.node, like=like)
        return Block(self, below, out, weights)
