"""What every format shares: finding the header among rows of cells, and naming the columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...engine import limits
from ...engine.cells import cell_text, number
from ...engine.errors import UserError, suggest
from ...engine.table import Table, plain_name, quoted

HEAD = 100  # the header is looked for in this many rows
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)

Cells = Sequence[Any]


@dataclass(frozen=True)
class Request:
    """What the caller knows about a file."""

    source: str
    wanted: tuple[str, ...]
    columns: tuple[str, ...]
    labelled: bool

    def namings(self) -> list[tuple[str, ...]]:
        """The names that the columns may have if there is no header."""
        wanted = set(map(plain_name, self.wanted))
        inputs = tuple(name for name in self.columns if plain_name(name) in wanted)
        return [names for names in (self.columns, () if self.labelled else inputs) if names]


class Grid(NamedTuple):
    """Rows of cells, none of them blank, and the line on which each starts."""

    rows: list[Cells]
    lines: list[int]

    @classmethod
    def of(cls, rows: Iterable[Cells]) -> "Grid":
        kept = [(line, row) for line, row in enumerate(rows, 1) if filled(row)]
        return cls([row for _, row in kept], [line for line, _ in kept])


def filled(row: Cells) -> int:
    """A row's width without the empty cells at its end."""
    width = len(row)
    while width and not cell_text(row[width - 1]).strip():
        width -= 1
    return width


def require_rows(count: int, source: str) -> None:
    limits.require(count, limits.ROWS, f"rows in {source}", "Use a sample of its rows.")


def find_header(rows: Sequence[Cells], request: Request) -> int | None:
    """The first row that holds the wanted names, unless it is a title above a wider one."""
    wanted = set(map(plain_name, request.wanted or request.columns))
    rows = rows[:HEAD]
    holders = [at for at, row in enumerate(rows) if wanted <= set(_plain_names(row))]
    widths = sorted(map(filled, rows))
    wide = (at for at in holders if filled(rows[at]) >= widths[len(widths) // 2])
    return next(wide, holders[0] if holders else None)


def _plain_names(row: Cells) -> list[str]:
    return [plain_name(cell_text(cell)) for cell in row]


def no_header(rows: Sequence[Cells], request: Request) -> UserError:
    """The message for a file in which no row holds the wanted names."""
    wanted = set(map(plain_name, request.wanted))
    widest = max(map(filled, rows[:HEAD]), default=0)
    nearest = max(
        rows[:HEAD],
        key=lambda row: (len(wanted & set(_plain_names(row))), 2 * filled(row) > widest),
        default=(),
    )
    present = _plain_names(nearest)
    missing = [name for name in request.wanted if plain_name(name) not in present] or [""]
    names = [text for cell in nearest if (text := cell_text(cell).strip())]
    more = f" (nor {', '.join(map(repr, missing[1:6]))})" if missing[1:] else ""
    message = f"{request.source} has no column {missing[0]!r}{more}."
    if any(number(name, ".") or len(name) > 60 or not name.isprintable() for name in names):
        return UserError(
            f"{message} It seems to have no header: name its {len(nearest)} columns in order, "
            """as in --set 'data.columns=["first", "second"]'."""
        )
    return UserError(f"{message} {suggest(missing[0], names)}")


def from_grid(grid: Grid, request: Request) -> Table:
    """The table in rows that are already split into cells."""
    at = find_header(grid.rows, request)
    if at is not None:
        return under_header(grid, at, request.source)
    if not request.columns:
        raise no_header(grid.rows, request)
    width = max(map(filled, grid.rows), default=0)
    names = next((names for names in request.namings() if len(names) == width), request.columns)
    return build(names, grid, request.source)


def under_header(grid: Grid, at: int, source: str) -> Table:
    table = build(grid.rows[at], Grid(grid.rows[at + 1 :], grid.lines[at + 1 :]), source)
    if at:
        table.notes.insert(
            0, f"The header of {source} is line {grid.lines[at]}; all above is skipped."
        )
    return table


def build(header: Cells, grid: Grid, source: str) -> Table:
    """Columns from rows. A row that does not fit the header is an error, never a guess."""
    require_rows(len(grid.rows), source)
    grid, notes = _without_extras(header, grid, source)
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
    return next((at for at in odd if len(rows[at]) < named or filled(rows[at]) > width), None)


def require_distinct(names: Iterable[str], source: str) -> None:
    seen = set()
    for name in names:
        if plain_name(name) in seen:
            raise UserError(f"{source} has two columns named {quoted(name)}. Rename one of them.")
        seen.add(plain_name(name))


def _without_extras(header: Cells, grid: Grid, source: str) -> tuple[Grid, list[str]]:
    """Skip the header where joined files repeat it, and a spreadsheet's last row of totals."""
    rows, title = grid.rows, tuple(header)
    extras: dict[int, str] = {}
    if len(title) > 1:
        extras = {at: "repeats the header" for at, row in enumerate(rows) if tuple(row) == title}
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
    return Grid([rows[at] for at in kept], [grid.lines[at] for at in kept]), notes


def _is_total(rows: Sequence[Cells]) -> bool:
    """Whether the last row has the word Total, as no other does, and only numbers beside it."""
    cells = [text for cell in rows[-1] if (text := cell_text(cell).strip())]
    words = [text for text in cells if not (number(text, ".") or number(text, ","))]
    if len(words) != 1 or len(cells) < 2 or not _TOTAL.fullmatch(words[0]):
        return False
    return not any(words[0] in row for row in rows[:-1])
