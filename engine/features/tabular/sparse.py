"""A column of sparse vectors, such as a libsvm file or a scipy matrix gives."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ... import limits
from ...arrays import Array, Matrix, Rows
from ...data.spelling import quoted
from ...data.table import Table
from ...data.vectors import Vector, join_rows
from ...errors import UserError
from ...spec import Count, Positive
from ..template import Fitted, Resources, Surprise, Template, Training


class SparseNumbers(Template, frozen=True, kw_only=True, tag="sparse"):
    """One feature for each index that the training rows use. Zeros are never stored."""

    column: str
    # "unit" scales the values so that a training row's Euclidean length is about 1.
    scale: Literal["none", "unit"] = "none"
    weight: Positive = 1.0
    width: Count | None = None  # If this is set, each index from 1 to it is a feature, used or not.

    def reads(self) -> list[str]:
        return [self.column]

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        entries = rows, indices, values = self._entries(table)
        learned = np.isin(rows, training.rows, kind="table") & (values != 0)
        if self.width:
            limits.require(self.width, limits.FEATURES, "features", "Lower `width`.")
            learned &= (indices >= 1) & (indices <= self.width)
            known, features = np.arange(1, self.width + 1), indices[learned] - 1
        else:
            known, features = np.unique(indices[learned], return_inverse=True)
        divisors = np.ones(len(known))
        if self.scale == "unit" and learned.any():
            # Subtracting the mean would fill in the zeros, so the values are only divided.
            # Those of at most 1, such as TF-IDF, keep their sizes relative to each other.
            magnitudes = np.abs(values[learned])
            # Each divisor becomes its feature's largest magnitude, if that is over 1. All are then
            # multiplied by the root mean square of the rows' lengths.
            np.maximum.at(divisors, features, magnitudes)
            divisors *= np.linalg.norm(magnitudes / divisors[features]) / len(training.rows) ** 0.5
        titles = getattr(table.column(self.column)[0], "names", ())
        names = [titles[index - 1] if titles else f"x{index}" for index in known.tolist()]
        fitted = Fitted(names, {"indices": known.tolist(), "divisors": divisors.tolist()})
        return fitted, self._matrix(entries, len(table), fitted)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        return self._matrix(self._entries(table), len(table), fitted)

    def surprises(self, table: Table, fitted: Fitted) -> Iterator[Surprise]:
        rows, indices, values = self._entries(table)
        unseen = rows[~np.isin(indices, fitted.state["indices"]) & (values != 0)]
        yield Surprise(self.column, "unseen", np.bincount(unseen, minlength=len(table)) > 0)

    def blank_row(self, fitted: Fitted) -> Matrix:
        return self._matrix(join_rows([]), 1, fitted)

    def _entries(self, table: Table) -> tuple[Rows, Rows, Array]:
        """The row, the index and the value of every stored number in the column."""
        vectors = []
        for row, cell in enumerate(table.column(self.column)):
            if (vector := Vector.of(cell)) is None:
                raise UserError(
                    f"{quoted(cell)} in column {self.column!r} is not a "
                    "sparse vector. Write each index with its value, as in 3:0.5 70:1.",
                    place=table.where(row),
                )
            vectors.append(vector)
        rows, indices, values = join_rows(vectors)
        if len(bad := np.flatnonzero(~np.isfinite(values))):
            raise UserError(
                f"index {indices[bad[0]]} of {self.column!r} is "
                f"{values[bad[0]]}. Sparse data has no missing values: give a number, or 0.",
                place=table.where(int(rows[bad[0]])),
            )
        return rows, indices, values

    def _matrix(self, entries: tuple[Rows, Rows, Array], height: int, fitted: Fitted) -> Matrix:
        from scipy.sparse import csr_array

        rows, indices, values = entries
        known = np.array(fitted.state["indices"], np.int64)
        seen = np.isin(indices, known) & (values != 0)
        features = np.searchsorted(known, indices[seen])
        scaled = values[seen] * self.weight / np.array(fitted.state["divisors"])[features]
        return csr_array((scaled, (rows[seen], features)), (height, len(known)))
