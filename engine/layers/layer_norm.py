"""Layer norm brings each example's units to a mean of 0 and a standard deviation of 1.

The layers above then see inputs of a steady size, however the weights below have grown. A learned
gain and bias for each unit let the network choose another size where that helps.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import DTypeLike

from ..autograd import Array, Op
from ..errors import UserError
from .affine import as_rows, sum_of_rows
from .layer import Block, Builder, Layer
from .products import with_each_row
from .shared_weights import SharedWeightsOp
from .signal import Signal, Working, unit_names

EPSILON = 1e-5  # so that equal units are not divided by 0
NARROW = 32  # units


@lru_cache(maxsize=16)
def _shares(units: int, dtype: DTypeLike) -> Array:
    return np.full((units, units if units <= NARROW else 1), 1 / units, dtype)


def _mean(x: Array) -> Array:
    """Of each row. This is x.mean(axis=1), which numpy does far sooner as a product.

    numpy is also slow to repeat a number along a short row, so there the product repeats it.
    """
    return x.dot(_shares(x.shape[1], x.dtype))


def _std(centred: Array) -> Array:
    return np.sqrt(_mean(centred * centred) + EPSILON)


def _normalise(x: Array) -> Array:
    rows = as_rows(x)
    centred = rows - _mean(rows)
    centred /= _std(centred)
    return centred.reshape(x.shape)


def _to_input(grad: Array, out: Array, x: Array) -> Array:
    """Raising one input also raises the mean, and changes the standard deviation.

    Those two paths are the two terms that are taken off.
    """
    grad, out, rows = as_rows(grad), as_rows(out), as_rows(x)
    rest = grad - _mean(grad)
    rest -= out * _mean(grad * out)
    rest /= _std(rows - _mean(rows))
    return rest.reshape(x.shape)


NORMALISE = Op(
    "normalise",
    _normalise,
    [_to_input],
    formula="({0} − mean) / std",
    derivatives=["1 / std, less what passes through the mean and the std"],
    elementwise=False,
)


def _terms(index: int, x: Array) -> tuple[Array, Array]:
    """For the graph view: one value is its distance from the mean, times 1 / std."""
    units = as_rows(x)[[index // x.shape[-1]]]
    return x.flat[index] - _mean(units)[0, :1], 1 / _std(units - _mean(units))[0, :1]


TERMS = Working(_terms)


def _rescale(normal: Array, gain: Array, bias: Array | None = None) -> Array:
    rows = as_rows(normal)
    out = with_each_row(np.multiply, rows, gain, np.empty(rows.shape, np.result_type(rows, gain)))
    if bias is not None:
        with_each_row(np.add, out, bias, out)
    return out.reshape(normal.shape)


def _to_gain(grad: Array, out: Array, normal: Array, *weights: Array) -> Array:
    return sum_of_rows(grad * normal)


def _by_row(position: int, i: int, j: int, grad: Array, out: Array, x: Array, *_: Array) -> Array:
    met = x[..., j] if position == 1 else 1
    return (met * grad[..., j]).reshape(len(grad), -1).sum(axis=1)


def rescale(bias: bool) -> Op:
    """Its inputs are the normalised values, the gain and, if there is one, the bias."""
    return SharedWeightsOp(
        "rescale",
        _rescale,
        [lambda grad, out, normal, gain, *_: _rescale(grad, gain), _to_gain, *[sum_of_rows] * bias],
        formula="{0} × {1}" + " + {2}" * bias,
        derivatives=["{1}", "{0}", "1"],
        by_row=_by_row,
        linear=True,
    )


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
        out = builder.apply(
            f"n{tag}", rescale(builder.bias), normal.node, *weights.nodes, like=like
        )
        return Block(self, below, out, weights)
