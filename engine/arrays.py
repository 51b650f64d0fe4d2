"""Names for the kinds of array that the engine passes around, and its random streams."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array: TypeAlias = np.ndarray[Any, Any]
Rows: TypeAlias = Array  # Integer indices, usually of a table's rows.
Matrix: TypeAlias = "Array | csr_array"  # (rows, features), float64

GOLDEN = (5**0.5 - 1) / 2


def stream(seed: int, purpose: str, *position: int) -> np.random.Generator:
    """Random numbers that depend on their key alone, so any part of a run can be redone."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), *position])


def beside(blocks: Sequence[Matrix]) -> Matrix:
    """Matrices side by side; sparse if any of them is."""
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(cast("Sequence[Array]", blocks))
    from scipy.sparse import csr_array, hstack

    return cast("csr_array", hstack([csr_array(block) for block in blocks], format="csr"))


def distinct(values: Array) -> Array:
    """As np.unique, which would first import numpy.ma: a thirtieth of a short command's time."""
    return np.unique(values, return_counts=True)[0]


def last_true(mask: Array) -> Array:
    """For each index, that of the last True up to it, or -1: [F T F T] gives [-1 1 1 3]."""
    return np.maximum.accumulate(np.where(mask, np.arange(len(mask)), -1))


def evenly(rows: Rows, most: int) -> Rows:
    """At most `most` of the rows: one from each of so many equal stretches.

    Taking the first of each would pick a single class from a table whose classes take turns. So
    the place in the stretch moves on by the golden ratio, which falls in with no period.
    """
    stride = max(1, ceil(len(rows) / most))
    starts = np.arange(0, len(rows), stride)
    places = np.arange(len(starts)) * GOLDEN % 1 * np.minimum(stride, len(rows) - starts)
    return rows[starts + places.astype(np.intp)]
