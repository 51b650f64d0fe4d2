"""What every format shares: finding the header among rows of cells, and naming the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ...engine import limits
from ...engine.cells import cell_text, is_missing, number
from ...engine.errors import UserError, suggest
from ...engine.table import Table, plain_name, quoted
from .request import Request

HEAD = 100  # the header is looked for in this many rows
ROW_NAME = "row name"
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


def find_header(grid: Grid, request: Request) -> int | None:
    """The first row that holds the wanted names, unless it is a title above a wider one."""
    rows = grid.rows[:HEAD]
    if request.header in grid.lines:
        at = grid.lines.index(request.header)
        if request.place is not None or request.is_met_by(map(cell_text, grid.rows[at])):
            return at
    if not rows or (request.header is not None and request.labelled):
        return None
    usual = sorted(map(filled, rows))[len(rows) // 2]
    by_place = request.place is not None and max(request.place, 1) < usual
    # Rows of data often hold a 1, so a number is first taken for a place, and a word for a name.
    if not (by_place and plain_name(request.target or "").isdigit()):
        holders = [at for at, row in enumerate(rows) if request.is_met_by(map(cell_text, row))]
        if holders and (not by_place or looks_like_header(rows[holders[0] :], True)):
            return next((at for at in holders if filled(rows[at]) >= usual), holders[0])
    if not by_place or request.columns:
        return None
    first = next(at for at, row in enumerate(rows) if 2 * filled(row) > usual)
    wide = [at for at in range(first, len(rows)) if len(rows[at]) >= usual - 1]
    return wide[0] if looks_like_header(rows[wide[0] :], False) else None


def looks_like_header(rows: Sequence[Cells], in_doubt: bool) -> bool:
    """Whether the first row is unlike the others, as names are unlike values."""
    top, *body = [[cell_text(cell).strip() for cell in row] for row in rows]
    counted = [int(cell) for cell in top if re.fullmatch(r"[0-9]{1,9}", cell)]
    if len(counted) > 2 and all(b == a + 1 for a, b in pairwise(counted)):
        return True  # years, or the 0, 1, 2 that pandas writes
    alike = unlike = False
    shift = max(0, min(map(len, body), default=0) - len(top))  # R writes no name for row names
    for place, cell in enumerate(top, shift):
        below = [row[place] for row in body if place < len(row) and not is_missing(row[place])]
        if is_missing(cell) or not below:
            continue
        if sum(map(_is_number, below)) > 0.9 * len(below):
            if not _is_number(cell):
                return True
            alike = True
        elif cell in below:
            alike = True
        elif len(set(below)) <= len(below) / 2:
            unlike = True
    return not alike and (unlike or in_doubt)


def _is_number(text: str) -> bool:
    return bool(number(text, ".") or number(text, ","))


def usual_width(rows: Sequence[Cells]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def numbered(width: int) -> list[str]:
    return [f"column {place}" for place in range(1, width + 1)]


def by_place(grid: Grid, width: int, request: Request) -> Table:
    """A table with no header. Later files are given the same names."""
    request.found.settled["columns"] = names = numbered(width)
    table = build(names, grid, request)
    if request.header is None:
        table.notes.append(
            f"{request.source} has no header, so its columns are named by their places. "
            f"If line {grid.lines[0]} is the header, set data.header={grid.lines[0]}."
        )
    return table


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
    if request.header:
        return UserError(f"{message[:-1]} on line {request.header}. Correct data.header.")
    if any(number(name, ".") or len(name) > 60 or not name.isprintable() for name in names):
        return UserError(
            f"{message} It seems to have no header: pick one of its {len(nearest)} columns by its "
            "place, as in --target 1 or --target last, or name them all in order, "
            """as in --set 'data.columns=["first", "second"]'."""
            if request.labelled
            else f"{message} It seems to have no header: add one, or name its {len(nearest)} "
            """columns in order, as in --set 'data.columns=["first", "second"]'."""
        )
    return UserError(f"{message} {suggest(missing[0], names)}")


def from_grid(grid: Grid, request: Request) -> Table:
    """The table in rows that are already split into cells."""
    at = find_header(grid, request)
    if at is not None:
        return under_header(grid if request.labelled else grid.with_gaps(at), at, request)
    width = max(map(filled, grid.rows), default=0)
    if not request.columns:
        if request.place is None or request.place >= width or request.header:
            raise no_header(grid.rows, request)
        return by_place(grid, width, request)
    names = next((names for names in request.namings() if len(names) == width), request.columns)
    return build(names, grid, request)


def under_header(grid: Grid, at: int, request: Request, row_names: bool = False) -> Table:
    header, body = grid.rows[at], Grid(grid.rows[at + 1 :], grid.lines[at + 1 :])
    source, notes = request.source, []
    if at and request.header != grid.lines[at]:
        notes.append(
            f"The header of {source} is line {grid.lines[at]}; all above is skipped. "
            "data.header names another line."
        )
    table = build([ROW_NAME, *header] if row_names else header, body, request)
    if row_names and request.labelled and not request.raw:
        del table.columns[ROW_NAME]
        notes.append(
            f"The header of {source} is one name short, so each row's first cell is taken "
            "for its name, and left out. data.raw=true keeps it."
        )
    table.notes[:0] = notes
    return table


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
    words = [text for text in cells if not _is_number(text)]
    if len(words) != 1 or len(cells) < 2 or not _TOTAL.fullmatch(words[0]):
        return False
    return not any(words[0] in row for row in rows[:-1])


def _is_units(rows: Sequence[Cells]) -> bool:
    """Whether the first row has only words that no other has, even in the columns of numbers."""
    top = {at: text for at, cell in enumerate(rows[0]) if not is_missing(text := cell_text(cell))}
    if any(_is_number(text) or re.search(r"(?<![\w^])\d+[.,]?\d", text) for text in top.values()):
        return False
    numeric = 0
    for at, text in top.items():
        below = [cell_text(row[at]) for row in rows[1:] if at < len(row)]
        below = [cell for cell in below if not is_missing(cell)]
        if text in below:
            return False
        numeric += bool(below) and all(map(_is_number, below))
    # One word among numbers is more likely a mistake in a row of data, if the row has other cells.
    return numeric > 1 or numeric == len(top) == 1 < len(rows[0])
