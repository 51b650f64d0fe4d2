"""The features of every row, stored so that a batch of them is quick to hand to a model."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

from ..arrays import Array, Matrix, Rows
from .ragged import offsets, select_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Batch: TypeAlias = tuple[Any, Rows | None]  # x, and the features that its columns stand for


class Inputs:
    """The model's input, x, for every row. Each subclass stores it in its own way."""

    width: int  # The number of features.
    active: float  # The mean number of features that are stored for a row.
    sparse = False  # Whether `batch` leaves out the features that its rows lack.
    candidates = 1  # The rows of x for each example; only ranking has more than one.
    lengths: Array | None = None  # For sequences, the number of tokens in each row.
    context = 0  # For sequences, the most tokens that any row may have.

    def block(self, rows: Rows) -> Any:
        """x for these rows, with a column for every feature."""
        raise NotImplementedError

    def block_as(self, rows: Rows, dtype: np.dtype) -> Any:
        """The same for a pass in this precision. The caller converts it, if it is in another."""
        return self.block(rows)

    def batch(self, rows: Rows) -> Batch:
        """The input of a training step.

        Sparse inputs keep only the columns that these rows use. None means all the features.
        """
        return self.block(rows), None

    def batches(self, rows: Rows, ends: list[int]) -> Iterator[Batch]:
        """Each `batch` in turn, of those whose rows lie end to end and end at these indices."""
        return (self.batch(rows[start:end]) for start, end in pairwise([0, *ends]))

    def row(self, index: int) -> tuple[Rows, Array]:
        """The features that one row has, and their values."""
        raise NotImplementedError

    def column(self, feature: int) -> Array:
        """One feature's value in every row."""
        raise NotImplementedError

    def extra(self, name: str, rows: Rows) -> Array:
        """An input that the graph needs besides x, such as the length of each sequence."""
        raise NotImplementedError


class DenseInputs(Inputs):
    MOST_COPIED = 16_000_000  # values, which take 64 MB in float32

    def __init__(self, matrix: Array) -> None:
        self.matrix = np.ascontiguousarray(matrix, dtype=float)
        self.active = self.width = matrix.shape[1]

    def block(self, rows: Rows) -> Array:
        return self.matrix.take(rows, 0)

    def block_as(self, rows: Rows, dtype: np.dtype) -> Array:
        if dtype == np.float32 and self.matrix.size <= self.MOST_COPIED:
            return self._single.take(rows, 0)
        return self.block(rows)

    @cached_property
    def _single(self) -> Array:
        """A copy in float32. To convert each batch afresh takes a tenth of a wide update."""
        return self.matrix.astype(np.float32)

    def row(self, index: int) -> tuple[Rows, Array]:
        return np.arange(self.width), self.matrix[index]

    def column(self, feature: int) -> Array:
        return self.matrix[:, feature]


class SparseInputs(Inputs):
    """Text has many features and each row has few, so a batch carries only the ones in use."""

    sparse = True
    DENSE_CELLS = 24_000  # A batch with more cells than this is quicker if left sparse.
    COPIED = 10_000  # With more values than this, SciPy copies a batch's rows out sooner.
    FETCHED = 100_000  # About so many values are fetched at once. More would not stay in the cache.

    def __init__(self, matrix: csr_array) -> None:
        self._stored: Any = matrix
        self.count, self.width = self._stored.shape
        self.active = matrix.nnz / max(self.count, 1)
        self._starts = self._stored.indptr.astype(np.intp)

    def _values(self, stored: Array, features: Rows, rows: Rows, lengths: Array) -> Array:
        """The values of some rows, from what is stored. A subclass may store less than those."""
        return stored

    @property
    def matrix(self) -> Any:
        """The values of every row."""
        return self._stored

    def block(self, rows: Rows) -> csr_array:
        part = self._stored[rows]
        part.data = self._values(part.data, part.indices, rows, np.diff(part.indptr))
        return part

    def batch(self, rows: Rows) -> tuple[Any, Rows]:
        return next(self.batches(rows, [len(rows)]))

    def batches(self, rows: Rows, ends: list[int]) -> Iterator[tuple[Any, Rows]]:
        """The rows of several batches are fetched together, which takes fewer calls."""
        together, bounds = int(self.FETCHED // max(ends[0] * self.active, 1)) or 1, [0, *ends]
        for first in range(0, len(ends), together):
            cuts = bounds[first : first + together + 1]
            lengths, features, values = self._fetch(rows[cuts[0] : cuts[-1]])
            starts = offsets(lengths)
            for start, end in pairwise(cut - cuts[0] for cut in cuts):
                entries = slice(starts[start], starts[end])
                yield self._narrowed(lengths[start:end], features[entries], values[entries])

    def _fetch(self, rows: Rows) -> tuple[Array, Rows, Array]:
        """How many features each of these rows has; and those features, and their values."""
        if len(rows) * self.active > self.COPIED:
            part = self._stored[rows]
            stored, features, lengths = part.data, part.indices, np.diff(part.indptr)
        else:
            lengths, indices = select_rows(self._starts, rows)
            stored, features = self._stored.data.take(indices), self._stored.indices.take(indices)
        features = features.astype(np.intp)
        return lengths, features, self._values(stored, features, rows, lengths)

    def _narrowed(self, lengths: Array, features: Rows, values: Array) -> tuple[Any, Rows]:
        """One batch's x, with a column for each feature in use; and those features."""
        if len(lengths) == 1:
            return values[None], features
        used, columns = renumber(features, self.width)
        shape = len(lengths), len(used)
        if shape[0] * shape[1] > self.DENSE_CELLS:
            from .sparse_batch import sparse_batch  # Dense data never imports SciPy.

            return sparse_batch(values, columns, offsets(lengths), shape), used
        x = np.zeros(shape)
        # This is x[row, column] = value for every stored value, done on the flat array.
        x.ravel()[(np.arange(len(lengths)) * len(used)).repeat(lengths) + columns] = values
        return x, used

    def row(self, index: int) -> tuple[Rows, Array]:
        start, end = self._starts[index], self._starts[index + 1]
        stored, features = self._stored.data[start:end], self._stored.indices[start:end]
        features = features.astype(np.intp)
        return features, self._values(stored, features, np.array([index]), end - start)

    def column(self, feature: int) -> Array:
        found, column = np.flatnonzero(self._stored.indices == feature), np.zeros(self.count)
        rows, features = (
            np.searchsorted(self._starts, found, "right") - 1,
            np.full_like(found, feature),
        )
        column[rows] = self._values(self._stored.data[found], features, rows, np.ones_like(rows))
        return column


Block: TypeAlias = "Matrix | SparseInputs"  # These are one template's features for every row.


def renumber(items: Rows, bound: int) -> tuple[Rows, Rows]:
    """The distinct items, and for each item its index among them.

    This is np.unique with return_inverse, for integers below `bound`. It is quicker because it does
    not sort.
    """
    slots, positions = np.empty(bound, np.int32), np.arange(len(items), dtype=np.int32)
    # Each item writes its position to its slot. Of equal items only the last write survives, so
    # exactly one of them reads its own position back.
    slots[items] = positions
    lasts = slots.take(items)
    survivors = (lasts == positions).nonzero()[0]
    # The survivors are numbered in order, and every item takes the number of its own.
    numbers = np.empty_like(positions)
    numbers[survivors] = positions[: len(survivors)]
    return items.take(survivors), numbers.take(lasts)


def as_inputs(matrix: Matrix | Inputs) -> Inputs:
    if isinstance(matrix, Inputs):
        return matrix
    return DenseInputs(matrix) if isinstance(matrix, np.ndarray) else SparseInputs(matrix)


def as_matrix(block: Matrix | Inputs) -> Matrix:
    """A block that is not of sequences or candidates, as its values."""
    return block.matrix if isinstance(block, SparseInputs) else cast("Matrix", block)
