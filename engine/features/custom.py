"""Features from the user's own function, which turns a row into named values."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from msgspec import field

from .. import limits
from ..arrays import Matrix
from ..data.ragged import csr, lengths_of, offsets
from ..data.table import Table
from ..errors import UserError
from ..spec import Positive
from .measured import require_room
from .tabular.category import DENSE_FEATURES
from .template import Fitted, Resources, Template, Training, index_of


class Custom(Template, frozen=True, kw_only=True, tag="custom"):
    """Your own Python function, from a row to named values."""

    function: str  # This is the name that it was given through --plugin or the Python API.
    # The function is passed these columns, or by default all but the target.
    columns: list[str] = field(default_factory=list)
    weight: Positive = 1.0

    @property
    def label(self) -> str:
        return f"custom {self.function}"

    def reads(self) -> list[str]:
        return self.columns

    def call(self, table: Table, resources: Resources) -> list[dict[str, float]]:
        function = resources.function(self.function)
        columns = {name: table.column(name) for name in self.columns or table.columns}
        results = []
        for row in range(len(table)):
            try:
                result = function({name: cells[row] for name, cells in columns.items()})
                results.append(checked(result))
            except Exception as error:
                raise UserError(
                    f"the function {self.function!r} failed with {type(error).__name__}: {error}",
                    place=table.where(row),
                ) from error
            if row % 10_000 == 0:
                resources.progress(f"calling {self.function}", row, len(table))
        return results

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        results = self.call(table, resources)
        names = sorted({name for row in training.rows.tolist() for name in results[row]})
        limits.require(len(names), limits.FEATURES, "features", f"Make fewer in {self.label}.")
        return Fitted(names), self.encode(results, names)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        return self.encode(self.call(table, resources), fitted.names)

    def encode(self, results: list[dict[str, float]], names: list[str]) -> Matrix:
        indices = {name: index_of(names, name) for name in set().union(*results)}
        rows = [
            sorted(
                (index, value)
                for name, value in result.items()
                if (index := indices[name]) is not None
            )
            for result in results
        ]
        columns = np.array([index for row in rows for index, _ in row], int)
        values = np.array([value for row in rows for _, value in row], float) * self.weight
        if len(names) > DENSE_FEATURES:
            return csr(values, columns, offsets(lengths_of(rows)), len(names))
        require_room(len(rows), len(names), self.label)
        matrix = np.zeros((len(rows), len(names)))
        matrix[np.repeat(np.arange(len(rows)), lengths_of(rows)), columns] = values
        return matrix


def checked(result: object) -> dict[str, float]:
    """The function's result as named floats, if that is what it is."""
    if not isinstance(result, Mapping):
        raise TypeError(f'it must return a dict such as {{"long": 1}}, not {result!r:.40}.')
    values = {str(name): float(value) for name, value in result.items()}
    for name, value in values.items():
        if not math.isfinite(value):
            raise ValueError(f"{name!r} is {value}. Return a finite number, or leave it out.")
    return values
