"""Finds the header among rows of cells, or names the columns by their positions."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

from ....engine.data.parse_numbers import cell_text, is_missing, number
from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError, suggest
from .building import build
from .grid import HEAD, Cells, Grid, filled, is_number
from .request import Request, numbered_columns

ROW_NAME = "row name"


def find_header(grid: Grid, request: Request) -> int | None:
    """The first row that holds the wanted names, unless it is a title above a wider one."""
    rows = grid.rows[:HEAD]
    if request.header in grid.lines:
        at = grid.lines.index(request.header)
        if request.target_index is not None or request.is_met_by(map(cell_text, grid.rows[at])):
            return at
    if not rows or (request.header is not None and request.labelled):
        return None
    usual = sorted(map(filled, rows))[len(rows) // 2]
    positional = request.target_index is not None and max(request.target_index, 1) < usual
    # Rows of data often hold a 1, so a number is first taken for a position, and a word for a name.
    if not (positional and plain_name(request.target or "").isdigit()):
        holders = (at for at, row in enumerate(rows) if request.is_met_by(map(cell_text, row)))
        top = next(holders, None)
        if top is not None and (not positional or looks_like_header(rows[top:], True)):
            return next((at for at in chain([top], holders) if filled(rows[at]) >= usual), top)
    if not positional or request.columns:
        return None
    first = next(at for at, row in enumerate(rows) if 2 * filled(row) > usual)
    wide = [at for at in range(first, len(rows)) if len(rows[at]) >= usual - 1]
    return wide[0] if looks_like_header(rows[wide[0] :], False) else None


def looks_like_header(rows: Sequence[Cells], in_doubt: bool) -> bool:
    """Whether the first row is unlike the others. With no evidence, the answer is `in_doubt`."""
    top, *body = [[cell_text(cell).strip() for cell in row] for row in rows]
    counted = [int(cell) for cell in top if re.fullmatch(r"[0-9]{1,9}", cell)]
    if len(counted) > 2 and all(b == a + 1 for a, b in pairwise(counted)):
        return True  # These are years, or the 0, 1, 2 that pandas writes.
    alike = unlike = False
    shift = max(0, min(map(len, body), default=0) - len(top))  # R gives row names no header.
    for index, cell in enumerate(top, shift):
        below = [row[index] for row in body if index < len(row) and not is_missing(row[index])]
        if is_missing(cell) or not below:
            continue
        if sum(map(is_number, below)) > 0.9 * len(below):
            if not is_number(cell):
                return True
            alike = True
        elif cell in below:
            alike = True
        elif len(set(below)) <= len(below) / 2:
            unlike = True
    return not alike and (unlike or in_doubt)


def by_position(grid: Grid, width: int, request: Request) -> Table:
    """Number the columns of a table that has no header. Later files get the same names."""
    request.found.settled["columns"] = names = numbered_columns(width)
    table = build(names, grid, request)
    if request.header is None:
        table.notes.append(
            f"{request.source} has no header, so its columns are named by their positions. "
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
            "position, as in --target 1 or --target last, or name them all in order, "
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
        if request.target_index is None or request.target_index >= width or request.header:
            raise no_header(grid.rows, request)
        return by_position(grid, width, request)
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
