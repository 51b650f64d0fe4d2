"""Finds rows under the header that are not data: repeated headers, units and totals."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ....engine.data.parse_numbers import cell_text, is_missing
from .grid import HEAD, Cells, Grid, is_number
from .request import Request

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def without_extra_rows(header: Cells, grid: Grid, request: Request) -> tuple[Grid, list[str]]:
    """Skip the header where joined files repeat it, and a spreadsheet's units and totals."""
    rows, title, source = grid.rows, tuple(header), request.source
    extras: dict[int, str] = {}
    if len(title) > 1 and title in map(tuple, rows):
        extras = {at: "repeats the header" for at, row in enumerate(rows) if tuple(row) == title}
    if len(rows) > 2 and 0 not in extras and not request.raw and _is_units(rows[:HEAD]):
        extras[0] = "holds units, or more names"
    if len(rows) > 2 and _is_total(rows, request.totals_above):
        extras[len(rows) - 1] = "holds totals"
    if not extras:
        return grid, []
    kept = [at for at in range(len(rows)) if at not in extras]
    skipped, notes = {grid.lines[at]: why for at, why in extras.items()}, []
    if request.found.skipped is None:
        notes = skipped_notes(skipped, source)
    else:
        request.found.skipped |= skipped
    return Grid([rows[at] for at in kept], [grid.lines[at] for at in kept]), notes


def skipped_notes(skipped: dict[int, str], source: str) -> list[str]:
    notes = [f"Line {line} of {source} {why}, so it is skipped." for line, why in skipped.items()]
    if len(notes) > 3:
        notes[3:] = [f"So are {len(notes) - 3:,} more such lines."]
    return notes[:-1] + [f"{last} data.keep_rows=true keeps every row." for last in notes[-1:]]


def total_words(cells: Iterable[Any]) -> set[str]:
    """The cells that could mark a row of totals, were they in the last row alone."""
    short = {cell for cell in cells if type(cell) is str and len(cell) <= len("grand totals:")}
    return set(filter(_TOTAL.fullmatch, short))


def _is_total(rows: Sequence[Cells], above: Collection[str]) -> bool:
    """Whether the last row has the word Total, as no other does, and only numbers beside it."""
    cells = [text for cell in rows[-1] if (text := cell_text(cell).strip())]
    words = [text for text in cells if not is_number(text)]
    if len(words) != 1 or len(cells) < 2 or not _TOTAL.fullmatch(words[0]):
        return False
    return words[0] not in above and not any(words[0] in row for row in rows[:-1])


def _is_units(rows: Sequence[Cells]) -> bool:
    """Whether the first row has only words that no other has, even in the columns of numbers."""
    top = {at: text for at, cell in enumerate(rows[0]) if not is_missing(text := cell_text(cell))}
    if any(is_number(text) or re.search(r"(?<![\w^])\d+[.,]?\d", text) for text in top.values()):
        return False
    numeric = 0
    for at, text in top.items():
        below = [cell_text(row[at]) for row in rows[1:] if at < len(row)]
        below = [cell for cell in below if not is_missing(cell)]
        if text in below:
            return False
        numeric += bool(below) and all(map(is_number, below))
    # One word among numbers is more likely a mistake in a row of data, if the row has other cells.
    return numeric > 1 or numeric == len(top) == 1 < len(rows[0])
