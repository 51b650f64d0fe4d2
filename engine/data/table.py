"""Rows and named columns, kept as they were given and read as text or numbers on demand."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import chain
from operator import not_
from typing import Any, NoReturn

import numpy as np

from .. import limits
from ..arrays import Array, Rows
from ..errors import UserError, suggest
from .columns import Column, ColumnValues, as_texts
from .formats import ColumnParser, Format, ParseAs, ParsedColumn, error_message, needs_format
from .label_spelling import read_labels
from .parse_dates import Order
from .parse_numbers import Mark, read_numbers, shown_mark
from .spelling import Spelling, quoted


def plain_name(name: str) -> str:
    """The form in which column names are compared: without case, spaces or quotes."""
    return unicodedata.normalize("NFC", "".join(name.strip().strip("\"'").split()).casefold())


class Table:
    """Columns of equal length. Do not change them: what is parsed from them is cached."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        source: str = "the data",
        lines: Array | None = None,
        *,
        decimal: Mark | None = None,
        dates: Order | None = None,
        spelling: Spelling | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.columns = dict(columns)
        self.source = source
        self.lines = lines  # Messages use these to name each row's line in its file.
        self.rows_before = 0  # With no lines, they count from the rows above it in its file.
        self.decimal: Mark | None = decimal
        self.dates: Order | None = dates
        self.spelling: Spelling | None = spelling
        self.aliases: dict[str, str] = {}  # These are other names for columns, such as "last".
        self.notes = list(notes)  # These tell the user what was skipped in the file.
        # A table made by `take` or `stack` leaves parsing to the tables that its rows came from,
        # because each file has its own format, and a few rows may be too few to show it.
        self._parts: list[tuple[Table, Rows]] = []
        self._parse_cache: dict[tuple[ParseAs, str, Format | None], ParsedColumn] = {}
        self._learned: dict[str, Format] = {}  # The formats that `read_as` imposes.
        self._distinct: dict[str, set[str]] = {}
        self._labels: dict[str, list[str | None]] = {}
        self._shown_marks: set[Mark | None] = set()  # Copies share this, so it is found once.

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]], source: str = "the data") -> Table:
        names = dict.fromkeys(name for row in rows for name in row)
        if (cells := len(rows) * len(names)) > 10_000_000:
            # Rows that share few keys would make a huge table that is over 99% empty.
            cure = "Give every row the same columns."
            limits.require(cells, 100 * sum(map(len, rows)), f"cells in {source}", cure)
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

    def with_settings(
        self, decimal: Mark | None, dates: Order | None, spelling: Spelling | None
    ) -> Table:
        """The same cells, to be read afresh under a scenario's settings."""
        table = copy(self)
        table.decimal, table.dates = decimal or self.decimal, dates or self.dates
        table.spelling, table._parse_cache, table._labels = spelling, {}, {}
        table._parts = [
            (p.with_settings(decimal, dates, spelling), rows) for p, rows in self._parts
        ]
        return table

    def read_as(self, formats: Mapping[str, Format]) -> Table:
        """The same cells, with these columns read as a model's training rows were."""
        table = copy(self)
        table._learned = {self.resolve(name): format for name, format in formats.items()}
        return table

    def _derive(self, columns: Mapping[str, Column], parts: list[tuple[Table, Rows]]) -> Table:
        """A table with these settings, whose rows come from `parts`."""
        table = Table(columns, self.source, decimal=self.decimal, dates=self.dates)
        table.spelling, table.aliases = self.spelling, self.aliases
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
        aliases = {alias: name for alias, name in self.aliases.items() if name in self.columns}
        return aliases | {plain_name(name): name for name in reversed(self.columns)}

    def column(self, name: str) -> Column:
        return self.columns[self.resolve(name)]

    def row(self, index: int) -> dict[str, Any]:
        return {name: cells[index] for name, cells in self.columns.items()}

    def where(self, row: int) -> str:
        """A row's file and line, for an error message."""
        for part, rows in self._parts:
            if row < len(rows):
                return part.where(int(rows[row]))
            row -= len(rows)
        if self.lines is None:
            return f"{self.source}, row {self.rows_before + row + 1}"
        return f"{self.source}, line {self.lines[row]}"

    def texts(self, name: str) -> list[str]:
        """A column as text; a missing cell is empty."""
        return as_texts(self.column(name))

    def distinct(self, name: str) -> set[str]:
        """The different texts of a column."""
        if (name := self.resolve(name)) not in self._distinct:
            try:
                found: set[Any] = set(self.columns[name])
            except TypeError:  # A cell is unhashable, as a list is.
                found = {None}
            # A set merges True with 1, though their texts differ, so any cell that is not text
            # means converting the whole column first.
            all_text = all(type(cell) is str for cell in found)
            self._distinct[name] = found if all_text else set(self.texts(name))
        return self._distinct[name]

    def blanks(self, name: str) -> Array:
        """A mask of the rows in which a column holds nothing, or only spaces."""
        return np.fromiter(map(not_, map(str.strip, self.texts(name))), bool, len(self))

    def labels(self, name: str) -> list[str | None]:
        """A column as class names, each in one spelling; a missing cell is None."""
        name = self.resolve(name)
        if name not in self._labels:
            if len(self._parts) == 1:
                part, rows = self._parts[0]
                part.labels(name)
                self._labels[name] = [part._labels[name][row] for row in rows.tolist()]
            else:
                others = [cells for other, cells in self.columns.items() if other != name]
                self._labels[name] = read_labels(self.texts(name), self.spelling, others)
        return self._labels[name]

    def numbers(self, name: str) -> Array:
        """A column as floats; a missing cell is nan, and any other text is an error."""
        return self._checked("numbers", name)

    def times(self, name: str) -> Array:
        """A column as seconds since 1970; a missing cell is nan, and numbers pass through."""
        return self._checked("times", name)

    def _checked(self, kind: ParseAs, name: str) -> Array:
        values, faults = self.values_and_faults(kind, name)
        if faults.any():
            self.refuse(name, int(np.flatnonzero(faults)[0]), faults)
        return values.copy()

    def refuse(self, name: str, row: int, faults: Array) -> NoReturn:
        """Raise the error that says what is wrong with one cell, and what to do."""
        cell, learned = self.column(name)[row], self._learned.get(self.resolve(name))
        message = error_message(int(faults[row]), cell, learned)
        raise UserError(f"{quoted(cell)} in column {name!r} {message}", place=self.where(row))

    def values_and_faults(self, kind: ParseAs, name: str) -> ColumnValues:
        """A column's values and faults, for callers that can do without the faulty cells."""
        return self.parsed(kind, name).reading

    def parsed(self, kind: ParseAs, name: str) -> ParsedColumn:
        """A column's values and faults, with its format and notes on what was assumed."""
        name = self.resolve(name)
        return self._parse(kind, name, self._learned.get(name))

    def _parse(self, kind: ParseAs, name: str, learned: Format | None) -> ParsedColumn:
        """Parse a column, or take the result from the cache."""
        if learned and (known := self._parse_cache.get((kind, name, learned))):
            return known
        if self._parts and learned:
            return self._gather(kind, name, learned)
        own = self._parse_cache.get((kind, name, None))
        if own and learned and own.format.agrees_with(learned):
            # The column is written as it was learned, so it need not be parsed again.
            return own
        if (key := (kind, name, learned)) not in self._parse_cache:
            self._parse_cache[key] = self._gather(*key) if self._parts else self._read(*key)
        return self._parse_cache[key]

    def _gather(self, kind: ParseAs, name: str, learned: Format | None) -> ParsedColumn:
        """Parse the column in each table that the rows came from, and join those rows' results."""
        found: list[ParsedColumn] = []
        for part, rows in self._parts:
            if part.has(name):
                whole = part._parse(kind, part.resolve(name), learned)
                if found and not learned and needs_format(whole.reading, found[0].format):
                    whole = part._parse(kind, part.resolve(name), found[0].format)
            else:
                whole = ParsedColumn(ColumnValues.of(np.full(len(part), np.nan)), Format())
            found.append(whole._replace(reading=ColumnValues(*(a[rows] for a in whole.reading))))
        values, faults = map(np.concatenate, zip(*(each.reading for each in found), strict=True))
        notes = tuple(note for each in found for note in each.notes)
        return ParsedColumn(ColumnValues(values, faults), found[0].format, notes)

    def _read(self, kind: ParseAs, name: str, learned: Format | None) -> ParsedColumn:
        """Parse this table's own cells."""
        cells = self.columns[name]
        parser = ColumnParser(cells, f"column {name!r} of {self.source}", learned, self.spelling)
        if kind == "numbers":
            return parser.numbers(self.decimal, self._table_mark)
        if kind == "times":
            # A column of times may hold plain numbers, which pass through unchanged.
            sample = read_numbers(cells[:200], ".")
            if np.isfinite(sample.values).sum() > np.count_nonzero(sample.faults):
                return self._parse("numbers", name, learned)
        return parser.dates(self.dates)

    def _table_mark(self) -> Mark | None:
        """The decimal mark of the table as a whole, for a column that does not prove its own."""
        if not self._shown_marks:
            self._shown_marks.update(shown_mark(cells[:1000]) for cells in self.columns.values())
        marks = self._shown_marks - {None}
        return marks.pop() if len(marks) == 1 else None
