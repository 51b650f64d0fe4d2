"""Rows of different lengths, stored end to end in one flat array.

A second array, `starts`, holds the offset at which each row begins, and then the total length. The
rows [a b], [] and [c] are stored as the items [a b c] with the starts [0 2 2 3]. A sparse matrix in
compressed sparse row (CSR) form is stored the same way.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def lengths_of(rows: Sequence[Any]) -> Array:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def offsets(lengths: Array) -> Array:
    """Where each row starts, and where the last one ends: [2 0 1] gives [0 2 2 3]."""
    return np.concatenate(([0], lengths.cumsum()))


def ranges(firsts: Array, lengths: Array) -> Array:
    """Several ranges end to end: the firsts [5 20] and the lengths [2 3] give [5 6 20 21 22]."""
    ends = lengths.cumsum()
    # Count from 0 through the whole result, then shift each range to where it should begin.
    return np.arange(ends[-1] if len(ends) else 0) + (firsts - ends + lengths).repeat(lengths)


def select_rows(starts: Array, rows: Rows) -> tuple[Array, Array]:
    """The length of each chosen row, and the indices of all their items in the flat array."""
    firsts = starts.take(rows)
    lengths = starts.take(rows + 1) - firsts
    return lengths, ranges(firsts, lengths)


def csr(values: Array, columns: Array, starts: Array, width: int) -> csr_array:
    """A sparse matrix from its rows' values and column indices, each stored end to end."""
    from scipy.sparse import csr_array

    indices = columns.astype(np.int32, copy=False), starts.astype(np.int32, copy=False)
    return csr_array((values, *indices), shape=(len(starts) - 1, width))
