"""Rows and named columns, kept as they were given and read as text or numbers on demand."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np

from .arrays import Array, Rows
from .cells import Column, Fault, Mark, Reading, cell_text, read_labels, read_numbers, shown_mark
from .errors import UserError, suggest
from .times import Order, read_times

Kind = Literal["numbers", "times"]
_COMPLAINTS = {
    Fault.NOT_A_NUMBER: "is not a number. Correct the cell, or empty it if the value is missing.",
    Fault.INFINITE: "is infinite. Correct the cell, or empty it if the value is missing.",
    Fault.OTHER_UNIT: "does not have the unit of the column's other numbers. Use one unit.",
    Fault.OTHER_MARK: "does not use the column's decimal mark. "
    "Correct the cell, or name the mark with --set data.decimal=, or --set data.decimal=.",
    Fault.WHICH_MARK: "could hold decimals or thousands. "
    "Name the decimal mark with --set data.decimal=, or --set data.decimal=.",
    Fault.NOT_A_TIME: "is not a date or time like the column's others. Write it as 2024-01-31.",
    Fault.WHICH_ORDER: "could start with the day or the month. "
    "Say which with --set data.dates=day-first or --set data.dates=month-first.",
}


def plain_name(name: str) -> str:
    """Column names match whatever their case, spaces and quotes."""
    return unicodedata.normalize("NFC", "".join(name.strip().strip("\"'").split()).casefold())


def quoted(cell: Any) -> str:
    """A cell as a message shows it: short, and with no control characters."""
    text = cell_text(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


class Table:
    """Columns of equal length. They are not to be changed, since their readings are kept."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        source: str = "the data",
        lines: Array | None = None,
        *,
        decimal: Mark | None = None,
        dates: Order | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.columns = dict(columns)
        self.source = source
        self.lines = lines  # each row's line in its file, for messages
        self.decimal: Mark | None = decimal
        self.dates: Order | None = dates
        self.notes = list(notes)  # what the reader passed over, to tell the user
        # Rows taken from other tables are read by those tables, each in its own spelling.
        self._parts: list[tuple[Table, Rows]] = []
        self._readings: dict[tuple[Kind, str], Reading] = {}
        self._labels: dict[str, list[str | None]] = {}

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]], source: str = "the data") -> Table:
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: [row.get(name) for row in rows] for name in names}, source)

    @classmethod
    def stack(cls, tables: Sequence[Table]) -> Table:
        """The rows of several tables in turn, under the first one's columns."""
        columns = {
            name: list(
                chain.from_iterable(
                    table.column(name) if table.has(name) else [None] * len(table)
                    for table in tables
                )
            )
            for name in tables[0].columns
        }
        stacked = tables[0]._derive(columns, [(table, np.arange(len(table))) for table in tables])
        stacked.notes = [note for table in tables for note in table.notes]
        return stacked

    def take(self, rows: Rows) -> Table:
        listed = rows.tolist()
        columns = {
            name: cells[rows] if isinstance(cells, np.ndarray) else [cells[i] for i in listed]
            for name, cells in self.columns.items()
        }
        return self._derive(columns, [(self, rows)])

    def without(self, name: str) -> Table:
        hidden = self.resolve(name)
        columns = {known: cells for known, cells in self.columns.items() if known != hidden}
        return self._derive(columns, [(self, np.arange(len(self)))])

    def _derive(self, columns: Mapping[str, Column], parts: list[tuple[Table, Rows]]) -> Table:
        table = Table(columns, self.source, decimal=self.decimal, dates=self.dates)
        table.notes, table._parts = self.notes, parts
        lines = [part.lines[rows] for part, rows in parts if part.lines is not None]
        table.lines = np.concatenate(lines) if len(lines) == len(parts) else None
        return table

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def has(self, name: str) -> bool:
        return name in self.columns or plain_name(name) in self._names

    def resolve(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        if name in self.columns:
            return name
        if plain_name(name) in self._names:
            return self._names[plain_name(name)]
        raise UserError(f"{self.source} has no column {name!r}. {suggest(name, self.columns)}")

    @cached_property
    def _names(self) -> dict[str, str]:
        return {plain_name(name): name for name in reversed(self.columns)}

    def column(self, name: str) -> Column:
        return self.columns[self.resolve(name)]

    def row(self, index: int) -> dict[str, Any]:
        return {name: cells[index] for name, cells in self.columns.items()}

    def where(self, row: int) -> str:
        """A row's place, as a message names it."""
        for part, rows in self._parts:
            if row < len(rows):
                return part.where(int(rows[row]))
            row -= len(rows)
        if self.lines is None:
            return f"{self.source}, row {row + 1}"
        return f"{self.source}, line {self.lines[row]}"

    def texts(self, name: str) -> list[str]:
        """A column as text; a missing cell is empty."""
        return [cell if type(cell) is str else cell_text(cell) for cell in self.column(name)]

    def labels(self, name: str) -> list[str | None]:
        """A column as class names, each in one spelling; a missing cell is None."""
        name = self.resolve(name)
        if name not in self._labels:
            if len(self._parts) == 1:
                part, rows = self._parts[0]
                part.labels(name)
                self._labels[name] = [part._labels[name][row] for row in rows.tolist()]
            else:
                self._labels[name] = read_labels(self.texts(name))
        return self._labels[name]

    def numbers(self, name: str) -> Array:
        """A column as floats; a missing cell is nan, and any other text is an error."""
        return self._checked("numbers", name)

    def times(self, name: str) -> Array:
        """A column as seconds since 1970; a missing cell is nan, and numbers pass through."""
        return self._checked("times", name)

    def _checked(self, kind: Kind, name: str) -> Array:
        values, faults = self.reading(kind, name)
        if faults.any():
            row = int(np.flatnonzero(faults)[0])
            cell, complaint = quoted(self.column(name)[row]), _COMPLAINTS[Fault(faults[row])]
            raise UserError(f"{self.where(row)}: {cell} in column {name!r} {complaint}")
        return values.copy()

    def reading(self, kind: Kind, name: str) -> Reading:
        """A column's values with each cell's fault, for callers that can do without a few."""
        key = (kind, self.resolve(name))
        if key not in self._readings:
            self._readings[key] = self._gather(*key) if self._parts else self._read(*key)
        return self._readings[key]

    def _gather(self, kind: Kind, name: str) -> Reading:
        values, faults = [], []
        for part, rows in self._parts:
            absent = not part.has(name)
            whole = Reading.of(np.full(len(part), np.nan)) if absent else part.reading(kind, name)
            values.append(whole.values[rows])
            faults.append(whole.faults[rows])
        return Reading(np.concatenate(values), np.concatenate(faults))

    def _read(self, kind: Kind, name: str) -> Reading:
        cells = self.columns[name]
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub":
            return Reading.of(cells.astype(float))
        if kind == "numbers":
            return read_numbers(cells, self.decimal or shown_mark(cells, self._mark))
        sample = read_numbers(cells[:200], ".")
        if np.isfinite(sample.values).sum() > np.count_nonzero(sample.faults):
            return self.reading("numbers", name)
        return read_times(cells, self.dates)

    def _mark(self) -> Mark | None:
        """The decimal mark of the table as a whole, for a column that does not prove its own."""
        marks: set[Mark | None] = {shown_mark(cells[:1000]) for cells in self.columns.values()}
        marks.discard(None)
        return marks.pop() if len(marks) == 1 else None
