"""Matrix products with many rows and few weights, arranged as OpenBLAS is quickest at them."""

from itertools import pairwise
from math import gcd

import numpy as np

from ..arrays import Array

# Up to so many multiplications, OpenBLAS works on its operands where they lie. Beyond, it first
# copies them into another order, which can take as long as the product itself. So a tall matrix is
# taken in blocks of rows, unless those would be too short to be worth a call each.
BLOCK_PRODUCTS = 1_000_000
FEW_PRODUCTS = 40_000  # With fewer, arranging them takes longer than it saves.
CACHE_LINE, PANEL = 64, 256  # bytes


def _blocks(rows: int, weights: int, fewest: int = 200) -> list[slice]:
    most = BLOCK_PRODUCTS // max(weights, 1)
    if not fewest <= most < rows:
        return [slice(None)]
    count = -(-rows // most)
    return [slice(*ends) for ends in pairwise(rows * n // count for n in range(count + 1))]


def weighted_sums(x: Array, w: Array, b: Array | None = None) -> Array:
    """x · w + b, for a matrix x."""
    if len(x) * w.size < FEW_PRODUCTS:
        return x.dot(w) if b is None else x.dot(w) + b
    out = np.empty((len(x), w.shape[1]), np.result_type(x, w))
    for rows in _blocks(len(x), w.size):
        np.matmul(x[rows], w, out=out[rows])
    if b is not None:
        with_each_row(np.add, out, b, out)
    return out


def with_each_row(combine: np.ufunc, x: Array, row: Array, out: Array) -> Array:
    """combine(x, row), into `out`. numpy is slow on short rows, so it gets several end to end."""
    together = gcd(len(x), 64)
    shape = -1, together, x.shape[1]
    combine(x.reshape(shape), row.repeat(together, 0), out=out.reshape(shape))
    return out


def weight_gradients(x: Array, grad: Array) -> Array:
    """xᵀ · grad, for a matrix x. `grad` may be a stack of matrices."""
    first, *rest = _blocks(len(x), x.shape[1] * grad.shape[-1])
    total = x[first].T @ grad[..., first, :]
    for rows in rest:
        total += x[rows].T @ grad[..., rows, :]
    return total


def arranged(w: Array) -> Array:
    """A copy of a stack of matrices, for `step_product` to use at every step in time.

    Wide matrices are cut into panels of columns, each of which fits in the processor's nearest
    cache. The copy starts where a line of that cache does, which makes a product a fifth quicker.
    """
    columns = PANEL // w.itemsize
    if w.shape[2] > columns and w.shape[2] % columns == 0:
        w = _panels(w, columns)
    room = np.empty(w.nbytes + CACHE_LINE, np.uint8)
    copy = np.ndarray(w.shape, w.dtype, room, -room.__array_interface__["data"][0] % CACHE_LINE)
    copy[...] = w
    return copy


def step_product(x: Array, w: Array, out: Array) -> Array:
    """x · w, into `out`, where w is `arranged`."""
    pieces = out
    if w.ndim == 4:
        x, pieces = x[..., None, :, :], _panels(out, w.shape[3])
    if x.shape[-2] * (weights := w.shape[-2] * w.shape[-1]) <= BLOCK_PRODUCTS:
        np.matmul(x, w, out=pieces)
    else:
        for rows in _blocks(x.shape[-2], weights, fewest=24):
            np.matmul(x[..., rows, :], w, out=pieces[..., rows, :])
    return out


def _panels(stack: Array, columns: int) -> Array:
    """A view of (matrices, rows, all columns) as (matrices, panels, rows, columns)."""
    return stack.reshape(*stack.shape[:2], -1, columns).swapaxes(1, 2)
