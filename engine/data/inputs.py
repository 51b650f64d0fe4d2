"""The features of every row, stored so that a batch of them is quick to hand to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array, Matrix, Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Inputs:
    width: int  # how many features there are
    active: float  # how many of them a row has, on average
    sparse = False  # `batch` leaves out the features that its rows lack
    candidates = 1  # rows of x for each example: more than one only for ranking
    lengths: Array | None = None  # for sequences, how many tokens each row has

    def block(self, rows: Rows) -> Any:
        """x for these rows, with a column for every feature."""
        raise NotImplementedError

    def batch(self, rows: Rows) -> tuple[Any, Rows | None]:
        """x for training. If sparse, it has only some features' columns; the second says which."""
        return self.block(rows), None

    def row(self, index: int) -> tuple[Rows, Array]:
        """The features that one row has, and their values."""
        raise NotImplementedError

    def column(self, feature: int) -> Array:
        """One feature's value in every row."""
        raise NotImplementedError

    def extra(self, name: str, rows: Rows) -> Array:
        """Another leaf of the graph for these rows, such as which places are padding."""
        raise NotImplementedError


class Dense(Inputs):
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


class Sparse(Inputs):
    """Text has many features and each row has few, so a batch carries only the ones in use."""

    sparse = True
    DENSE_CELLS = 24_000  # a batch with more cells than this is quicker left sparse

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
        sizes, places = spread(self._starts, rows)
        used, columns = distinct(self.matrix.indices.take(places).astype(np.intp), self.width)
        values, shape = self.matrix.data.take(places), (len(rows), len(used))
        if shape[0] * shape[1] > self.DENSE_CELLS:
            starts = np.concatenate(([0], sizes.cumsum()))
            return type(self.matrix)((values, columns, starts), shape), used
        x = np.zeros(shape)
        x.ravel()[(np.arange(len(rows)) * len(used)).repeat(sizes) + columns] = values
        return x, used

    def row(self, index: int) -> tuple[Rows, Array]:
        start, end = self._starts[index], self._starts[index + 1]
        return self.matrix.indices[start:end].astype(np.intp), self.matrix.data[start:end]

    def column(self, feature: int) -> Array:
        return self.matrix[:, [feature]].toarray()[:, 0]


def spread(starts: Array, rows: Rows) -> tuple[Array, Rows]:
    """For rows stored end to end: each chosen one's size, and the places of all their items."""
    first = starts.take(rows)
    sizes = starts.take(rows + 1) - first
    ends = sizes.cumsum()
    return sizes, np.arange(ends[-1]) + (first - ends + sizes).repeat(sizes)


def distinct(items: Rows, bound: int) -> tuple[Rows, Rows]:
    """Like np.unique with return_inverse, for items below `bound`, but with no sorting."""
    slots, positions = np.empty(bound, np.intp), np.arange(len(items))
    slots[items] = positions  # of equal items, the last wins
    used = items.compress(slots.take(items) == positions)
    slots[used] = positions[: len(used)]
    return used, slots.take(items)


def as_inputs(matrix: Matrix | Inputs) -> Inputs:
    if isinstance(matrix, Inputs):
        return matrix
    return Dense(matrix) if isinstance(matrix, np.ndarray) else Sparse(matrix)
