"""Text with a row on each line, such as CSV or TSV: finds its separator and its header."""

import csv
import re

from ....engine import limits
from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError
from .cutting import SEPARATORS, SPACES, split_head, split_rows
from .decimal_commas import settle_commas
from .grid import HEAD, Grid, filled, fits_numbers, share_fitting
from .header import find_header, under_header
from .headerless import read_headerless
from .label_lines import are_label_lines, read_label_lines
from .request import Request

_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}


def read_delimited(lines: list[str], request: Request) -> Table:
    csv.field_size_limit(limits.FILE_BYTES)
    named = request.separator
    # Excel names the separator on a first line of its own.
    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0]):
        named, lines[0] = named or declared[1], ""
    separators = (_checked(named),) if named else (*SEPARATORS, SPACES)
    if not (head := [line for line in lines[: 10 * HEAD] if line.strip()][: 2 * HEAD]):
        raise UserError(f"{request.source} starts with no rows. Remove its empty lines.")

    names = request.columns or ("label", "text")
    known = set(map(plain_name, request.wanted)) <= set(map(plain_name, names))
    if known and len(names) == 2 and SPACES in separators and are_label_lines(head, request):
        return read_label_lines(lines, head, request)
    lines = _without_header_mark(lines, request)
    heads = {separator: split_head(lines, separator, request) for separator in separators}
    heads, notes = settle_commas(heads, request)
    table = _read_rows(lines, head, heads, request)
    table.notes += notes
    return table


def _read_rows(
    lines: list[str], head: list[str], heads: dict[str, Grid], request: Request
) -> Table:
    if found := _best_header(heads, lines, request):
        separator, at = found
        grid = heads[separator]
        row_names = _has_row_names(grid, at, separator, lines)
        body = split_rows(
            lines, grid.lines[at] - 1, separator, len(grid.rows[at]) + row_names, request
        )
        grid = Grid(grid.rows[:at] + body.rows, grid.lines[:at] + body.lines)
        return under_header(grid, at, request, row_names)
    if request.target_index == 0 and SPACES in heads and are_label_lines(head, request):
        words = [word for line in head for word in line.split()[1:]]
        if 4 * sum(map(fits_numbers, words)) < len(words):
            return read_label_lines(lines, head, request)
    return read_headerless(lines, heads, request)


def _without_header_mark(lines: list[str], request: Request) -> list[str]:
    """numpy.savetxt writes the header as a comment, with any separator: `# a b y`."""
    at = next((at for at, line in enumerate(lines[:HEAD]) if not line.startswith("#")), 0) - 1
    if at < 0 or request.raw:
        return lines
    separator, own = (next((m for m in SEPARATORS if m in lines[n]), None) for n in (at + 1, at))
    names = [name.strip() for name in lines[at].lstrip("# ").split(own)]
    cells, written = lines[at + 1].split(separator), lines[at].split(own)[0]
    if len(names) != len(cells) or not names[0]:
        return lines
    # A column may well be named `# of rooms`.
    known = set(map(plain_name, (*request.wanted, *request.whole)))
    if own and plain_name(names[0]) not in known:
        if plain_name(written) in known or " " in names[0] or not all(map(fits_numbers, cells)):
            return lines
        request.found.replaced.append(written)
    return [*lines[:at], (separator or " ").join(names), *lines[at + 1 :]]


def _has_row_names(grid: Grid, at: int, separator: str, lines: list[str]) -> bool:
    """Whether each row starts with a name that has no column in the header, as R writes them."""
    width, rows = len(grid.rows[at]), grid.rows[at + 1 :]
    names = [row[0] for row in rows]
    if any(len(row) != width + 1 for row in rows) or len(set(names)) < len(rows):
        return False
    if all(filled(row) <= width for row in rows):
        return False
    if all(lines[line - 1].startswith('"') for line in grid.lines[at:]):
        return True
    # A decimal comma in each row would also add a cell, and so would a text of two words.
    if separator == SPACES and width < 3 and not all(fits_numbers(row[1]) for row in rows):
        return False
    return (
        separator == "\t"
        or names == [str(n + 1) for n in range(len(rows))]
        or (separator == SPACES and all(fits_numbers(row[1]) for row in rows))
    )


def _checked(name: str) -> str:
    separator = _NAMED.get(name.casefold(), name)
    if len(separator) != 1 or separator in '"\r\n':
        raise UserError(
            f"{name!r} will not do. Give one character, tab or space.", key="data.separator"
        )
    return separator


def _best_header(
    heads: dict[str, Grid], lines: list[str], request: Request
) -> tuple[str, int] | None:
    """Choose the separator that gives the most convincing header. Give it and the row's index."""
    ranked = []
    for separator, grid in heads.items():
        if (at := find_header(grid, request)) is None:
            continue
        width = filled(grid.rows[at]) + _has_row_names(grid, at, separator, lines)
        fits = share_fitting(grid.rows[at + 1 :], width) > 0.5
        if separator == SPACES and len(heads) > 1:
            # Spaces also part the words of a sentence, so they need more evidence.
            marked = any(other in cell for cell in grid.rows[at] for other in SEPARATORS)
            if marked or width < 2 or not (fits or (at, width) == (0, 2)):
                continue
        elif at and not fits and request.columns:
            continue
        ranked.append(
            (
                (width > 1 and fits, separator != SPACES or fits, -grid.lines[at], width),
                separator,
                at,
            )
        )
    if not ranked:
        return None
    _, separator, at = max(ranked, key=lambda entry: entry[0])
    return separator, at
