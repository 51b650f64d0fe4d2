"""A column's cells as they were given, and the numbers that parsing them yields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array

Column = Sequence[Any] | Array  # The cells are text, numbers, booleans, dates or None.


class CellFault(IntEnum):
    """Why a cell could not be parsed. formats.py has the error message for each."""

    NONE = 0
    NOT_A_NUMBER = 1
    INFINITE = 2
    OTHER_UNIT = 3
    OTHER_MARK = 4
    AMBIGUOUS_MARK = 5
    NOT_A_TIME = 6
    AMBIGUOUS_ORDER = 7
    OTHER_ZONE = 8


class ColumnValues(NamedTuple):
    """A column as floats, with a CellFault for each cell. A missing or faulty cell is nan."""

    values: Array
    faults: Array

    @classmethod
    def of(cls, values: Array) -> ColumnValues:
        """Wrap floats that need no parsing, among which only an infinity is a fault."""
        infinite = np.isinf(values)
        if not infinite.any():
            return cls(values, infinite.view(np.int8))  # This is all zeros, made with no copy.
        return cls(np.where(infinite, np.nan, values), infinite * np.int8(CellFault.INFINITE))


def cell_text(cell: Any) -> str:
    """A cell as text. A missing one is empty, and the float 3.0 is "3"."""
    if isinstance(cell, str):
        # A subclass of str, such as numpy's, could not be written to a run file.
        return cell if type(cell) is str else str.__str__(cell)
    if cell is None or cell != cell:  # Only markers such as nan and NaT differ from themselves.
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def as_texts(cells: Column) -> list[str]:
    return list(cells) if set(map(type, cells)) == {str} else list(map(cell_text, cells))


def look_up(mapping: Mapping[Any, Any], cells: Column, default: float, dtype: type) -> Array:
    """An array of `mapping.get(cell, default)`, so that a repeated cell is parsed only once."""
    return np.fromiter(map(mapping.get, cells, repeat(default)), dtype, len(cells))


def hashable(cells: Column) -> Column:
    """The cells, with each list, tuple or dict replaced by its text, so that all can be keys."""
    kinds = {kind for kind in set(map(type, cells)) if kind.__hash__ is None or kind is tuple}
    return [str(cell) if type(cell) in kinds else cell for cell in cells] if kinds else cells
