"""Rows and named columns, kept as they were given and read as text or numbers on demand."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .arrays import Array, Rows
from .errors import UserError, suggest

Column = Sequence[Any] | Array  # cells are text, numbers, booleans or None
MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "?"})


def plain_name(name: str) -> str:
    """Column names match whatever their case, spaces and quotes."""
    return "".join(name.strip().strip("\"'").split()).casefold()


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


class Table:
    def __init__(
        self, columns: Mapping[str, Column], source: str = "the data", lines: Array | None = None
    ) -> None:
        self.columns = dict(columns)
        self.source = source
        self.lines = lines  # each row's line in its file, for messages

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]], source: str = "the data") -> Table:
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: [row.get(name) for row in rows] for name in names}, source)

    @classmethod
    def stack(cls, tables: Sequence[Table]) -> Table:
        """The rows of several tables in turn, under the first one's columns."""
        columns = {
            name: [
                cell
                for table in tables
                for cell in (table.column(name) if table.has(name) else [None] * len(table))
            ]
            for name in tables[0].columns
        }
        return cls(columns, tables[0].source)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def has(self, name: str) -> bool:
        return plain_name(name) in map(plain_name, self.columns)

    def resolve(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        if name in self.columns:
            return name
        for known in self.columns:
            if plain_name(known) == plain_name(name):
                return known
        raise UserError(f"{self.source} has no column {name!r}. {suggest(name, self.columns)}")

    def column(self, name: str) -> Column:
        return self.columns[self.resolve(name)]

    def texts(self, name: str) -> list[str]:
        """A column as text; a missing cell is empty."""
        return [cell if type(cell) is str else cell_text(cell) for cell in self.column(name)]

    def numbers(self, name: str) -> Array:
        """A column as floats; a missing cell is nan, and any other text is an error."""
        cells = self.column(name)
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub":
            return cells.astype(float)
        values = np.full(len(cells), np.nan)
        for row, text in enumerate(self.texts(name)):
            if text.strip().casefold() not in MISSING:
                try:
                    values[row] = float(text)
                except ValueError:
                    raise UserError(
                        f"{self.where(row)}: {text!r} in column {name!r} is not a number."
                    ) from None
        return values

    def row(self, index: int) -> dict[str, Any]:
        return {name: cells[index] for name, cells in self.columns.items()}

    def take(self, rows: Rows) -> Table:
        listed = rows.tolist()
        columns = {
            name: cells[rows] if isinstance(cells, np.ndarray) else [cells[i] for i in listed]
            for name, cells in self.columns.items()
        }
        return Table(columns, self.source, None if self.lines is None else self.lines[rows])

    def where(self, row: int) -> str:
        """A row's place, as a message names it."""
        if self.lines is None:
            return f"{self.source}, row {row + 1}"
        return f"{self.source}, line {self.lines[row]}"
