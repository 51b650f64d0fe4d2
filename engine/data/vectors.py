"""Sparse vectors as the cells of one column, for data too wide to have a column for each number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from ..arrays import Array, Rows
from .columns import Column, cell_text

# This matches index:value pairs. Whether each value is a number is left for float to check.
_PAIRS = re.compile(r"(?>(?:\s*+\d{1,15}+:[^\s:_]++)*)\s*+")


class Vector:
    """One row's numbers that are not zero. As text it is written as in libsvm: `3:0.5 70:1`."""

    __slots__ = ("indices", "names", "values")

    def __init__(self, indices: Rows, values: Array, names: Sequence[str] = ()) -> None:
        self.indices, self.values = indices, values
        self.names = names  # These name the indices 1, 2 and so on, if the file does.

    @classmethod
    def of(cls, cell: Any) -> Vector | None:
        """The vector that a cell holds or spells, if any."""
        if isinstance(cell, Vector):
            return cell
        if _PAIRS.fullmatch(text := cell_text(cell)):
            with suppress(ValueError):
                numbers = np.array(text.replace(":", " ").split(), float)
                return cls(numbers[::2].astype(np.int64), numbers[1::2])
        return None

    def __str__(self) -> str:
        pairs = zip(self.indices.tolist(), self.values.tolist(), strict=True)
        return " ".join([f"{index}:{value!r}".removesuffix(".0") for index, value in pairs])

    __repr__ = __str__

    def _key(self) -> tuple[bytes, bytes]:
        return self.indices.tobytes(), self.values.tobytes()

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Vector) and self._key() == other._key())

    def __hash__(self) -> int:
        return hash(self._key())


def holds_vectors(cells: Column) -> bool:
    return len(cells) > 0 and isinstance(cells[0], Vector)


def split_rows(
    starts: Rows, indices: Rows, values: Array, names: Sequence[str] = ()
) -> list[Vector]:
    """A vector for each row of a matrix in CSR form. The vectors share the matrix's memory."""
    indices, values = indices.astype(np.int64, copy=False), values.astype(float, copy=False)
    return [Vector(indices[a:b], values[a:b], names) for a, b in pairwise(starts.tolist())]


def join_rows(vectors: Sequence[Vector]) -> tuple[Rows, Rows, Array]:
    """The row, the index and the value of every number in these vectors."""
    rows = np.arange(len(vectors)).repeat([len(vector.values) for vector in vectors])
    indices = np.concatenate([np.zeros(0, np.int64), *(vector.indices for vector in vectors)])
    return rows, indices, np.concatenate([np.zeros(0), *(vector.values for vector in vectors)])
