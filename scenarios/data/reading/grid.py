"""What every format shares: rows of cells, and the table that they make."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ....engine import limits
from ....engine.data.parse_numbers import cell_text, is_missing, number
from ....engine.data.table import Table, plain_name, quoted
from ....engine.errors import UserError
from .request import Request

HEAD = 100  # the header is looked for in this many rows
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)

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
        """With an empty row for each line missing after row `start`. No row may span lines."""
        rows = dict(zip(self.lines, self.rows, strict=True))
        lines = [*self.lines[:start], *range(self.lines[start], self.lines[-1] + 1)]
        return Grid([rows.get(line, ()) for line in lines], lines)


def filled(row: Cells) -> int:
    """A row's width without the empty cells at its end."""
    width = len(row)
    while width and not cell_text(row[width - 1]).strip():
        width -= 1
    return width


def require_rows(count: int, source: str) -> None:
    limits.require(count, limits.ROWS, f"rows in {source}", "Use a sample of its rows.")


def require_cells(count: int, source: str) -> None:
    limits.require(count, limits.CELLS, f"cells in {source}", "Use fewer rows or columns.")


def several_labels(where: str, labels: Sequence[str]) -> UserError:
    return UserError(
        f"{where}: the row has several labels ({', '.join(map(quoted, labels[:3]))}"
        f"{', ...' if labels[3:] else ''}), and a model learns one label for each row. Keep one, "
        "or make a yes-or-no column for each label and train on each in turn."
    )


def is_number(text: str) -> bool:
    return bool(number(text, ".") or number(text, ","))


def build(header: Cells, grid: Grid, request: Request) -> Table:
    """Columns from rows. A row that does not fit the header is an error, never a guess."""
    source = request.source
    require_rows(len(grid.rows), source)
    require_cells(len(grid.rows) * len(header), source)
    grid, notes = (grid, []) if request.keep_rows else _without_extras(header, grid, request)
    rows, width = grid.rows, len(header)
    if (at := misfit(header, rows)) is not None:
        cure = "Quote any cell that holds the separator" if len(rows[at]) > width else "Complete it"
        raise UserError(
            f"{source}, line {grid.lines[at]}: the row that starts {quoted(rows[at][0])} has "
            f"{len(rows[at])} cells, but there are {width} columns. {cure}, or remove the row. "
            "If the separator was mistaken, name it with --set data.separator=..."
        )
    rows = [row if len(row) >= width else [*row, *[""] * (width - len(row))] for row in rows]
    names, columns = [], []
    for place, title in enumerate(header):
        cells = [row[place] for row in rows]
        name = " ".join(cell_text(title).split())
        if name or filled(cells):
            names.append(name or f"column {place + 1}")
            columns.append(cells)
    require_distinct(names, source)
    return Table(dict(zip(names, columns, strict=True)), source, np.array(grid.lines), notes=notes)


def misfit(header: Cells, rows: Sequence[Cells]) -> int | None:
    """The first row with too many or too few cells. Empty ones at the end do not count."""
    width, named = len(header), filled(header)
    odd = (at for at, row in enumerate(rows) if len(row) != width)
    odd = (at for at in odd if len(rows[at]) < named or filled(rows[at]) > width)
    return next((at for at in odd if filled(rows[at])), None)


def require_distinct(names: Iterable[str], source: str) -> None:
    seen = set()
    for name in names:
        if plain_name(name) in seen:
            raise UserError(f"{source} has two columns named {quoted(name)}. Rename one of them.")
        seen.add(plain_name(name))


def _without_extras(header: Cells, grid: Grid, request: Request) -> tuple[Grid, list[str]]:
    """Skip the header where joined files repeat it, and a spreadsheet's units and totals."""
    rows, title, source = grid.rows, tuple(header), request.source
    extras: dict[int, str] = {}
    if len(title) > 1:
        extras = {at: "repeats the header" for at, row in enumerate(rows) if tuple(row) == title}
    if len(rows) > 2 and 0 not in extras and not request.raw and _is_units(rows[:HEAD]):
        extras[0] = "holds units, or more names"
    if len(rows) > 2 and _is_total(rows):
        extras[len(rows) - 1] = "holds totals"
    if not extras:
        return grid, []
    kept = [at for at in range(len(rows)) if at not in extras]
    notes = [
        f"Line {grid.lines[at]} of {source} {why}, so it is skipped." for at, why in extras.items()
    ]
    if len(notes) > 3:
        notes[3:] = [f"So are {len(notes) - 3:,} more such lines."]
    notes[-1] += " data.keep_rows=true keeps every row."
    return Grid([rows[at] for at in kept], [grid.lines[at] for at in kept]), notes


def _is_total(rows: Sequence[Cells]) -> bool:
    """Whether the last row has the word Total, as no other does, and only numbers beside it."""
    cells = [text for cell in rows[-1] if (text := cell_text(cell).strip())]
    words = [text for text in cells if not is_number(text)]
    if len(words) != 1 or len(cells) < 2 or not _TOTAL.fullmatch(words[0]):
        return False
    return not any(words[0] in row for row in rows[:-1])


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
