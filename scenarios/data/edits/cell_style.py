"""Writes a new cell as its column's other cells are written, so that an export reads alike."""

import re
from typing import Any

import numpy as np

from ....engine.data.columns import cell_text
from ....engine.data.labels import label_value
from ....engine.data.table import Table

_DIGITS = re.compile(r"\d(?:[\d.,' ]*\d)?")


def class_cell(label: str, table: Table, name: str) -> Any:
    """The cell that stands for a class, which may be the number 1 or the text `+1`."""
    cells = table.column(name)
    if label in table.distinct(name) and isinstance(cells[0], str):
        return label
    return cells[table.labels(name).index(label)]


def styled(cell: Any, table: Table, name: str) -> Any:
    """Among text, a number gets the column's decimal mark and unit. Among numbers, it is one."""
    cells = table.column(name)
    sample = next((each for each in cells if cell_text(each).strip()), "")
    if not isinstance(sample, str):
        number = label_value(cell) if isinstance(cell, str) else None
        return (None if cell == "" else cell) if number is None else number
    if type(cell) not in (int, float):
        return cell
    (values, faults), format, _ = table.parsed("numbers", name)
    text = cell_text(cell)
    if faults.any():  # It is a column of words, among which a number is one more.
        return text
    text = text.replace(".", format.mark or ".")
    if format.unit and len(positive := np.flatnonzero(values > 0)):
        with_unit = _DIGITS.sub(text, cell_text(cells[positive[0]]), count=1)
        typed = Table({name: [with_unit]}, spelling=table.spelling).read_as({name: format})
        if typed.values_and_faults("numbers", name).values[0] == cell:
            return with_unit
    return text
