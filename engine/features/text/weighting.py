"""From counts to feature values, such as TF-IDF."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ... import limits
from ...arrays import Array, Rows
from ...data.inputs import Block, SparseInputs
from ...data.ragged import csr, offsets
from .grams import stretches
from .numbering import ABSENT

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# With more counts than this, they are stored as they are, in 5 bytes each where a value takes 12.
# Each batch then works out its own values.
MANY = 8_000_000
MOST_REPEATS = 2**26 - 1  # A count has these bits of 63. A stretch's row has 14, and a feature 23.


@dataclass(frozen=True)
class Weighting:
    most: int  # A higher count is taken for this one.
    sublinear: bool
    scale: Array | None  # This has a factor for each feature.
    normalize: bool
    weight: float

    @cached_property
    def _of_count(self) -> Array:
        counts = np.arange(self.most + 1.0).clip(1)
        return 1 + np.log(counts) if self.sublinear else counts

    def unscaled(self, counts: Array, features: Array) -> Array:
        """The values before their row is scaled to length 1."""
        values = self._of_count.take(counts, mode="clip")
        if self.scale is not None:
            values *= self.scale.take(features)
        return values

    def norms(self, values: Array, lengths: Array) -> Array:
        """What each row's unscaled values are divided by."""
        if not self.normalize:
            return np.ones(len(lengths))
        rows = np.arange(len(lengths)).repeat(lengths)
        norms = np.sqrt(np.bincount(rows, values * values, len(lengths)))
        return np.where(norms > 0, norms, 1)

    def scaled(self, values: Array, norms: Array, lengths: Array) -> Array:
        """This changes `values` in place."""
        if self.normalize:
            values /= norms.repeat(lengths)
        if self.weight != 1:
            values *= self.weight
        return values


class WeightedCounts(SparseInputs):
    """Inputs that store counts, and give bit for bit the values that they stand for."""

    def __init__(self, counts: csr_array, weighting: Weighting, norms: Array) -> None:
        super().__init__(counts)
        self._weighting, self._norms = weighting, norms

    def _values(self, stored: Array, features: Rows, rows: Rows, lengths: Array) -> Array:
        values = self._weighting.unscaled(stored, features)
        return self._weighting.scaled(values, self._norms.take(rows), lengths)

    @property
    def matrix(self) -> Any:
        """This is made afresh each time, a few rows at once so that it needs no other memory."""
        counts, values = self._stored, np.empty(self._stored.nnz)
        for part, entries, lengths in stretches(self._starts):
            rows = np.arange(part.start, part.stop)
            values[entries] = self._values(
                counts.data[entries], counts.indices[entries], rows, lengths
            )
        return csr(values, counts.indices, self._starts, self.width)


def weighted(counts: Any, feature_of: Array, width: int, weighting: Weighting) -> Block:
    """The values for a matrix of counts, which is used up. `feature_of` has each item's column."""
    limits.require(int(counts.data.max(initial=0)), MOST_REPEATS, "repeats in a text", "Split it.")
    keeps_counts = counts.nnz > MANY
    stored = counts.data if keeps_counts else np.empty(counts.nnz)
    sizes, norms, end = np.empty(counts.shape[0], np.intp), np.empty(counts.shape[0]), 0
    for rows, entries, lengths in stretches(counts.indptr):
        features = feature_of.take(counts.indices[entries])
        known = np.flatnonzero(features != ABSENT)
        sizes[rows] = lengths = np.diff(np.searchsorted(known, offsets(lengths)))
        features, repeats = features.take(known), counts.data[entries].take(known)
        features, repeats = _in_order(features, repeats, lengths, width)
        values = weighting.unscaled(repeats, features)
        norms[rows] = weighting.norms(values, lengths)
        kept = slice(end, end := end + len(known))
        counts.indices[kept] = features
        stored[kept] = repeats if keeps_counts else weighting.scaled(values, norms[rows], lengths)
    matrix = csr(stored[:end], counts.indices[:end], offsets(sizes), width)
    return WeightedCounts(matrix, weighting, norms) if keeps_counts else matrix


def _in_order(features: Array, counts: Array, lengths: Array, width: int) -> tuple[Array, Array]:
    """Sort each row by feature, with one sort of (row, feature, count) packed into an integer."""
    low, high = int(counts.max(initial=0)).bit_length(), width.bit_length()
    packed = np.int32 if len(lengths) << low + high < 2**31 else np.int64
    cells = (np.arange(len(lengths), dtype=packed) << high).repeat(lengths)
    cells |= features
    cells <<= low
    cells |= counts
    cells.sort()
    return cells >> low & (1 << high) - 1, cells & (1 << low) - 1
