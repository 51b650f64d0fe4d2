"""Rows of cells, which text files and spreadsheets are cut into before they become a table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ....engine.data.parse_numbers import cell_text, is_missing, number

HEAD = 100  # The format and the header are judged by this many rows at the top of a file.

Cells = Sequence[Any]


class Grid(NamedTuple):
    """Rows of cells, and the line on which each starts. Only rows to predict for may be blank."""

    rows: list[Cells]
    lines: list[int]

    @classmethod
    def of(cls, rows: Iterable[Cells]) -> "Grid":
        kept = [(line, row) for line, row in enumerate(rows, 1) if filled(row)]
        return cls([row for _, row in kept], [line for line, _ in kept])

    def with_gaps(self, start: int) -> "Grid":
        """Put back the blank lines after row `start` as empty rows. Each row must be one line."""
        rows = dict(zip(self.lines, self.rows, strict=True))
        lines = [*self.lines[:start], *range(self.lines[start], self.lines[-1] + 1)]
        return Grid([rows.get(line, ()) for line in lines], lines)


def filled(row: Cells) -> int:
    """A row's width without the empty cells at its end."""
    width = len(row)
    while width and not cell_text(row[width - 1]).strip():
        width -= 1
    return width


def is_number(text: str) -> bool:
    """Either decimal mark will do, since the file's own is not known yet."""
    return bool(number(text, ".") or number(text, ","))


def misfit(header: Cells, rows: Sequence[Cells]) -> int | None:
    """The first row with too many or too few cells. Empty ones at the end do not count."""
    width, named = len(header), filled(header)
    if set(map(len, rows)) == {width}:
        return None
    odd = (at for at, row in enumerate(rows) if len(row) != width)
    odd = (at for at in odd if len(rows[at]) < named or filled(rows[at]) > width)
    return next((at for at in odd if filled(rows[at])), None)


def fits_numbers(word: str) -> bool:
    """Whether a word could stand in a column of numbers, as a value or as a missing one."""
    return is_number(word) or is_missing(word)


def share_fitting(rows: Sequence[Cells], width: int) -> float:
    """The share of rows that have this many cells."""
    return sum(filled(row) <= width <= len(row) for row in rows) / len(rows) if rows else 1.0


def usual_width(rows: Sequence[Cells]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
