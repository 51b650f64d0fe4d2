"""A table with some cells replaced and some rows added, which shares the rest with its source."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .columns import Column, ColumnValues
from .formats import Format, ParseAs, ParsedColumn
from .table import Table


class EditedTable(Table):
    """Only the new cells are parsed, and they are read in the format of the source's column."""

    def __init__(self, source: Table, cells: Mapping[str, Mapping[int, Any]], size: int) -> None:
        """`cells` has the new ones by column and row. Added rows need a cell in every column."""
        columns = {
            name: _with_cells(old, cells[name], size) if name in cells else old
            for name, old in source.columns.items()
        }
        super().__init__(columns, source.source, decimal=source.decimal, dates=source.dates)
        self.spelling, self.aliases, self.notes = source.spelling, source.aliases, source.notes
        self._unedited, self._cells = source, cells

    def where(self, row: int) -> str:
        is_edited = any(row in cells for cells in self._cells.values())
        return f"example {row + 1}, as edited" if is_edited else self._unedited.where(row)

    def labels(self, name: str) -> list[str | None]:
        is_edited = self.resolve(name) in self._cells
        return super().labels(name) if is_edited else self._unedited.labels(name)

    def _parse(self, kind: ParseAs, name: str, learned: Format | None) -> ParsedColumn:
        old = self._unedited._parse(kind, name, learned)
        if name not in self._cells:
            return old
        if (key := (kind, name, learned)) not in self._parse_cache:
            cells = self._cells[name]
            typed = Table({name: list(cells.values())}, "the edits", spelling=self.spelling)
            typed.decimal, typed.dates = self.decimal, self.dates
            new = typed._parse(kind, name, learned or old.format)
            arrays = [np.resize(array, len(self)) for array in old.reading]
            for array, values in zip(arrays, new.reading, strict=True):
                array[list(cells)] = values
            self._parse_cache[key] = old._replace(reading=ColumnValues(*arrays))
        return self._parse_cache[key]


def _with_cells(old: Column, cells: Mapping[int, Any], size: int) -> Column:
    # An array of numbers stays one, since a list of them would take four times the memory.
    if isinstance(old, np.ndarray) and old.dtype.kind in "fiu":
        new = np.array([np.nan if cell is None else cell for cell in cells.values()])
        if new.dtype.kind in "fi":
            with np.errstate(all="ignore"):
                fits = np.array_equal(new.astype(old.dtype), new, equal_nan=True)
            array = np.resize(old if fits else old.astype(float), size)
            array[list(cells)] = new
            return array
    column = [*old, *[None] * (size - len(old))]
    for row, cell in cells.items():
        column[row] = cell
    return column
