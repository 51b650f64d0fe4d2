"""The features of every row, stored so that a batch of them is quick to hand to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Matrix, Rows
from .ragged import offsets, select_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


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

    def batch(self, rows: Rows) -> tuple[Any, Rows | None]:
        """x for a training step, and the features that its columns stand for.

        Sparse inputs keep only the columns that these rows use. None means all the features.
        """
        return self.block(rows), None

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
    def __init__(self, matrix: Array) -> None:
        self.matrix = np.ascontiguousarray(matrix, dtype=float)
        self.active = self.width = matrix.shape[1]

    def block(self, rows: Rows) -> Array:
        return self.matrix.take(rows, 0)

    def batch(self, rows: Rows) -> tuple[Array, None]:
        return self.matrix.take(rows, 0), None

    def row(self, index: int) -> tuple[Rows, Array]:
        return np.arange(self.width), self.matrix[index]

    def column(self, feature: int) -> Array:
        return self.matrix[:, feature]


class SparseInputs(Inputs):
    """Text has many features and each row has few, so a batch carries only the ones in use."""

    sparse = True
    DENSE_CELLS = 24_000  # A batch with more cells than this is quicker if left sparse.

    def __init__(self, matrix: csr_array) -> None:
        self.matrix: Any = matrix
        rows, self.width = self.matrix.shape
        self.active = matrix.nnz / max(rows, 1)
        self._starts = self.matrix.indptr.astype(np.intp)

    def block(self, rows: Rows) -> csr_array:
        return self.matrix[rows]

    def batch(self, rows: Rows) -> tuple[Any, Rows]:
        if len(rows) == 1:
            used, values = self.row(rows[0])
            return values[None], used
        lengths, indices = select_rows(self._starts, rows)
        used, columns = renumber(self.matrix.indices.take(indices).astype(np.intp), self.width)
        values, shape = self.matrix.data.take(indices), (len(rows), len(used))
        if shape[0] * shape[1] > self.DENSE_CELLS:
            starts = offsets(lengths)
            return type(self.matrix)((values, columns, starts), shape), used
        x = np.zeros(shape)
        # This is x[row, column] = value for every stored value, done on the flat array.
        x.ravel()[(np.arange(len(rows)) * len(used)).repeat(lengths) + columns] = values
        return x, used

    def row(self, index: int) -> tuple[Rows, Array]:
        start, end = self._starts[index], self._starts[index + 1]
        return self.matrix.indices[start:end].astype(np.intp), self.matrix.data[start:end]

    def column(self, feature: int) -> Array:
        return self.matrix[:, [feature]].toarray()[:, 0]


def renumber(items: Rows, bound: int) -> tuple[Rows, Rows]:
    """The distinct items, and for each item its index among them.

    This is np.unique with return_inverse, for integers below `bound`. It is quicker because it does
    not sort.
    """
    slots, positions = np.empty(bound, np.intp), np.arange(len(items))
    # Each item writes its position to its slot. Of equal items only the last write survives, so
    # exactly one of them reads its own position back.
    slots[items] = positions
    used = items.compress(slots.take(items) == positions)
    # The slots are then reused to map each distinct item to its new number.
    slots[used] = positions[: len(used)]
    return used, slots.take(items)


def as_inputs(matrix: Matrix | Inputs) -> Inputs:
    if isinstance(matrix, Inputs):
        return matrix
    return DenseInputs(matrix) if isinstance(matrix, np.ndarray) else SparseInputs(matrix)
