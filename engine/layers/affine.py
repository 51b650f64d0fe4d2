"""x · w + b at every token or pixel: one set of weights, used again at each position."""

from functools import lru_cache

import numpy as np
from numpy.typing import DTypeLike

from ..autograd import Array
from .products import weight_gradients, weighted_sums
from .shared_weights import SharedWeightsOp
from .signal import Working


def as_rows(value: Array) -> Array:
    """A row for each position of each example, so that one matrix product serves them all."""
    return value.reshape(-1, value.shape[-1])


def sum_of_rows(grad: Array, *operands: Array) -> Array:
    """This is grad.sum(axis=0), which numpy does three times as quickly as a product with ones."""
    grad = as_rows(grad)
    return grad if len(grad) == 1 else ones(len(grad), grad.dtype).dot(grad)


@lru_cache(maxsize=64)
def ones(count: int, dtype: DTypeLike) -> Array:
    return np.ones((1, count), dtype)


def _forward(x: Array, w: Array, b: Array | None = None) -> Array:
    return weighted_sums(as_rows(x), w, b).reshape(*x.shape[:-1], -1)


def _to_input(grad: Array, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    return as_rows(grad).dot(w.T).reshape(x.shape)


def _to_weights(grad: Array, out: Array, x: Array, *rest: Array) -> Array:
    return weight_gradients(as_rows(x), as_rows(grad))


def _by_row(position: int, i: int, j: int, grad: Array, out: Array, x: Array, *_: Array) -> Array:
    met = x[..., i] if position == 1 else 1  # A bias meets a 1 everywhere.
    return (met * grad[..., j]).reshape(len(grad), -1).sum(axis=1)


def affine(bias: bool) -> SharedWeightsOp:
    """Its inputs are x, w and, if there is a bias, b."""
    return SharedWeightsOp(
        "dense",
        _forward,
        [_to_input, _to_weights, *[sum_of_rows] * bias],
        formula="{0} · {1}" + " + {2}" * bias,
        derivatives=["{1}", "{0}", "1"],
        elementwise=False,
        by_row=_by_row,
        linear=True,
    )


# The same, with a matrix that has a row for each unit and not for each input.
TRANSPOSED = SharedWeightsOp(
    "dense",
    lambda x, w: _forward(x, w.T),
    [
        lambda grad, out, x, w: _to_input(grad, out, x, w.T),
        lambda grad, out, x, w: as_rows(grad).T.dot(as_rows(x)),
    ],
    formula="{0} · {1}ᵀ",
    derivatives=["{1}", "{0}"],
    elementwise=False,
    by_row=lambda position, i, j, grad, out, x, w: _by_row(position, j, i, grad, out, x),
    linear=True,
)


# For the graph view


def _terms(index: int, x: Array, w: Array, b: Array | None = None) -> tuple[Array, Array]:
    row, unit = divmod(index, w.shape[1])
    inputs = as_rows(x)[row] if len(w) else np.zeros(0)
    if b is None:
        return inputs, w[:, unit]
    return np.append(inputs, 1), np.append(w[:, unit], b[0, unit])


def _derivatives(position: int, index: int, x: Array, w: Array, *_: Array) -> dict[int, float]:
    inputs, units = w.shape
    if position == 0:  # One input reaches every unit of its own row.
        row, source = divmod(index, inputs)
        return dict(enumerate(w[source].tolist(), row * units))
    source, unit = divmod(index, units)  # One weight reaches its own unit in every row.
    met = as_rows(x)[:, source].tolist() if position == 1 else [1.0] * len(as_rows(x))
    return {row * units + unit: value for row, value in enumerate(met)}


def _transposed_derivatives(position: int, index: int, x: Array, w: Array) -> dict[int, float]:
    if position == 1:
        unit, source = divmod(index, w.shape[1])
        index = source * len(w) + unit
    return _derivatives(position, index, x, w.T)


WEIGHTED_SUM = Working(_terms, _derivatives)
TRANSPOSED_SUM = Working(lambda index, x, w: _terms(index, x, w.T), _transposed_derivatives)
