"""Cells that no template could use as they are: lists of numbers or labels."""

import re
from collections import Counter
from typing import Any

import numpy as np

from ....engine.arrays import Array
from ....engine.data.parse_numbers import Column, cell_text, is_missing
from ....engine.data.spelling import quoted
from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError
from .checks import require_cells, require_distinct, several_labels
from .grid import HEAD
from .request import Request, whole_of

_UNDO = "data.raw=true leaves them as they are."
_WORDS = {"null": "nan", "none": "nan", "true": "1", "false": "0"}
_MARKS = str.maketrans("[](),;", "      ")
_QUOTED = r""""(?>(?:[^"\\]|\\.)*)"|'(?>(?:[^'\\]|\\.)*)'"""
_LABEL = re.compile(rf"{_QUOTED}|[-+\w.]++")
_LABELS = re.compile(rf"\[\s*+(?>(?:(?:{_LABEL.pattern})[,\s]*+)*)\]")


def convert(table: Table, request: Request, target: str | None) -> Table:
    """The table with a column for each position in its lists."""
    if request.raw:
        return table
    target = table.resolve(target) if target and table.has(target) else None
    whole = set(map(plain_name, (*request.whole, *request.like)))
    widths = Counter(filter(None, (whole_of(plain_name(name)) for name in request.like)))
    columns: list[tuple[str, Column]] = []
    notes = []
    for name, cells in table.columns.items():
        head = _head(cells)
        if name == target:
            if request.labelled and _has_label_lists(cells, head):
                notes.append(f"Each list in {name} is read as its one label. {_UNDO}")
                cells = [_one_label(table, row, cell) for row, cell in enumerate(cells)]
        elif plain_name(name) not in whole and not table.has(f"{name}_1"):
            known = plain_name(name) in widths
            if known or (not request.like and _are_number_lists(head, name, notes)):
                matrix = _matrix(table, name, request, notes)
                parts = [f"{name}_{n}" for n in range(1, len(matrix) + 1)]
                if not known:
                    notes.append(
                        f"The lists in {name} are read as the numbers {parts[0]} to {parts[-1]}. "
                        f"{_UNDO}"
                    )
                request.found.replaced.append(name)
                columns += zip(parts, matrix, strict=True)
                continue
        columns.append((name, cells))
    if not notes and [name for name, _ in columns] == list(table.columns):
        return table
    require_distinct((name for name, _ in columns), table.source)
    return rebuilt(table, dict(columns), notes)


def rebuilt(table: Table, columns: dict[str, Column], notes: list[str]) -> Table:
    """A table with other columns, which keeps this one's lines, notes and settings."""
    fresh = Table(columns, table.source, table.lines, notes=[*table.notes, *notes])
    fresh.decimal, fresh.dates = table.decimal, table.dates
    fresh.rows_before = table.rows_before
    return fresh


def _head(cells: Column) -> list[Any]:
    """The first cells that hold something."""
    if isinstance(cells, np.ndarray):
        return []
    head = []
    for cell in cells:
        if not (cell is None or (isinstance(cell, str) and is_missing(cell))):
            head.append(cell)
            if len(head) == HEAD:
                break
    return head


def _numbers(cell: Any) -> Array | None:
    """The numbers in a list, or in text such as `[0.5, 2]` or `0.5 2`. Nested lists are joined."""
    try:
        if isinstance(cell, list | tuple | np.ndarray):
            return np.array(cell, float).ravel()
        words = cell_text(cell).translate(_MARKS).lower()
        for word, value in _WORDS.items():
            words = words.replace(word, value)
        return None if "_" in words else np.array(words.split(), float)
    except (ValueError, TypeError, OverflowError):
        return None


def _are_number_lists(head: list[Any], name: str, notes: list[str]) -> bool:
    sizes = []
    for cell in head:
        if not isinstance(cell, str | list | tuple | np.ndarray):
            return False
        if (numbers := _numbers(cell)) is None or not _is_list(cell, len(numbers)):
            return False
        sizes.append(len(numbers))
    if not any(sizes):
        return False
    if Counter(filter(None, sizes)).most_common(1)[0][1] < 0.9 * np.count_nonzero(sizes):
        notes.append(
            f"The lists in {name} differ in length, so their numbers are read as words. "
            "To use them as quantities, make the lists equally long."
        )
        return False
    return True


def _is_list(cell: Any, size: int) -> bool:
    """Without brackets, a few whole numbers are more often a telephone number or 1 234 567."""
    if not isinstance(cell, str):
        return True
    cell = cell.strip()
    if cell.startswith("["):
        return cell.endswith("]")  # [0, 10) is a range
    return size >= 8 or (cell.count(".") == size > 1 and cell.count(".") <= len(cell.split()))


def _matrix(table: Table, name: str, request: Request, notes: list[str]) -> Array:
    """A row for each position in the lists. An empty cell gives missing values."""
    rows = {}
    for row, cell in enumerate(table.columns[name]):
        if cell is None or (isinstance(cell, str | float) and is_missing(cell_text(cell))):
            continue
        if (numbers := _numbers(cell)) is None:
            raise UserError(
                f"{quoted(str(cell))} in column {name!r} is not a list of "
                "numbers like the others. Correct it, or empty it if it is missing.",
                place=table.where(row),
            )
        if len(numbers):
            rows[row] = numbers
    parts = [part for part in request.like if whole_of(plain_name(part)) == plain_name(name)]
    least = max((int(part.rpartition("_")[2]) for part in parts), default=0)
    usual = Counter(map(len, rows.values())).most_common(1)
    width = max(least, usual[0][0] if usual else 0)
    if width > least > 0:
        notes.append(f"The lists in {name} have {width:,} numbers; the model uses {least:,}.")
    require_cells(width * len(table), table.source)
    matrix = np.full((len(table), width), np.nan)
    for row, numbers in rows.items():
        if len(numbers) != width:
            raise UserError(
                f"the list in column {name!r} has {len(numbers):,} numbers, "
                f"but {width:,} are expected. Make them equally long, with null for a missing one.",
                place=table.where(row),
            )
        matrix[row] = numbers
    return matrix.T


def _has_label_lists(cells: Column, head: list[Any]) -> bool:
    """Whether the labels are all lists, or any is a list of words. `[deleted]` is just a label."""
    if all(_LABELS.fullmatch(str(cell)) for cell in head):
        return bool(head)
    quoting = (cell for cell in set(map(str, cells)) if cell.startswith(('["', "['")))
    return any(map(_LABELS.fullmatch, quoting))


def _one_label(table: Table, row: int, cell: Any) -> Any:
    if not _LABELS.fullmatch(str(cell)):
        return cell
    labels = [text[1:-1] if text[0] in "'\"" else text for text in _LABEL.findall(str(cell))]
    if len(labels) > 1:
        raise several_labels(table.where(row), labels)
    return "".join(labels)
