"""From counts to feature values, such as TF-IDF."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...arrays import Array, Rows
from ...data.inputs import Block, SparseInputs
from ...data.ragged import csr

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# With more counts than this, they are stored as they are, in 5 bytes each where a value takes 12.
# Each batch then works out its own values.
MANY = 8_000_000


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
        counts, starts, values = self._stored, self._starts, np.empty(self._stored.nnz)
        for rows in np.array_split(
            np.arange(self.count), min(counts.nnz // 50_000 + 1, self.count)
        ):
            part, lengths = (
                slice(starts[rows[0]], starts[rows[-1] + 1]),
                starts[rows + 1] - starts[rows],
            )
            values[part] = self._values(counts.data[part], counts.indices[part], rows, lengths)
        return csr(values, counts.indices, starts, self.width)


def in_order(counts: Array, features: Array, starts: Array, width: int) -> csr_array:
    """A sparse matrix of counts, with each row sorted by feature."""
    low, high = int(counts.max(initial=0)).bit_length(), width.bit_length()
    if len(starts) << low + high >= 2**63:
        matrix = csr(counts, features, starts, width)
        matrix.sort_indices()
        return matrix
    # Sorting (row, feature, count) packed into one integer is several times as quick as that.
    packed = np.int32 if len(starts) << low + high < 2**31 else np.int64
    cells = (np.arange(len(starts) - 1, dtype=packed) << high).repeat(np.diff(starts))
    cells |= features
    cells <<= low
    cells |= counts
    cells.sort()
    return csr(
        (cells & (1 << low) - 1).astype(counts.dtype), cells >> low & (1 << high) - 1, starts, width
    )


def weighted(chunks: Iterable[csr_array], size: int, weighting: Weighting, width: int) -> Block:
    """The values of some chunks of counts, of which there are at most `size`."""
    keeps_counts = size > MANY
    # The system gives an array memory only as it is filled, so the spare end costs nothing.
    stored = np.empty(size, np.min_scalar_type(weighting.most) if keeps_counts else float)
    features, all_norms, end = np.empty(size, np.int32), [], 0
    starts: list[Array] = [np.zeros(1, np.int32)]
    for chunk in chunks:
        part, lengths = slice(end, end + chunk.nnz), np.diff(chunk.indptr)
        values = weighting.unscaled(chunk.data, chunk.indices)
        all_norms.append(norms := weighting.norms(values, lengths))
        stored[part] = chunk.data if keeps_counts else weighting.scaled(values, norms, lengths)
        features[part] = chunk.indices
        starts.append(chunk.indptr[1:] + end)
        end = part.stop
    matrix = csr(stored[:end], features[:end], np.concatenate(starts), width)
    return WeightedCounts(matrix, weighting, np.concatenate(all_norms)) if keeps_counts else matrix
