"""Cuts lines of text into cells, at a separator that has been chosen or is being tried."""

import csv
import gc
import re
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from ....engine.errors import UserError
from .checks import require_cells
from .grid import HEAD, Cells, Grid, filled, misfit
from .request import Request

SEPARATORS = ("\t", ";", ",", "|")
SPACES = " "  # This stands for any run of white space. The last column takes the rest of the line.
_RUN = 4096  # rows


def split_head(lines: list[str], separator: str, request: Request) -> Grid:
    """Cut only the first rows, and leniently, to see whether a separator suits them."""
    if separator == SPACES:
        words = _quoted_words if _is_quoted(lines, request) else str.split
        return Grid.of(map(words, lines[: 2 * HEAD]))
    return _parse(lines[: 10 * HEAD], 0, separator, spaced=True, strict=False, most=HEAD)[0]


def split_rows(lines: list[str], start: int, separator: str, width: int, request: Request) -> Grid:
    """Cut the lines from index `start` on into rows, which should have `width` cells."""
    require_cells(len(lines) * width, request.source)
    if separator != SPACES:
        grid = _split_at_separator(lines, start, separator, width, request)
    elif not start and _is_quoted(lines, request):
        grid = Grid.of(map(_quoted_words, lines))
    else:
        grid = split_on_spaces(lines, width, start)
    return with_blank_lines(grid) if width == 1 and not request.labelled else grid


def split_on_spaces(lines: list[str], width: int, start: int = 0) -> Grid:
    grid = Grid([], [])
    for line_number, line in enumerate(lines[start:], start + 1):
        if row := line.split(None, width - 1):
            grid.rows.append([*row, ""] if (len(row), width) == (1, 2) else row)
            grid.lines.append(line_number)
    return grid


def with_blank_lines(grid: Grid) -> Grid:
    """In a file of one column, a blank line between rows is an empty cell."""
    ends = [at + "".join(row).count("\n") for at, row in zip(grid.lines, grid.rows, strict=True)]
    gaps = [range(end + 1, start) for end, start in zip(ends, grid.lines[1:], strict=False)]
    if len(gaps) > 2 and all(gaps):  # The file is only double-spaced.
        return grid
    rows = dict(zip(grid.lines, grid.rows, strict=True)) | dict.fromkeys(chain(*gaps), ("",))
    return Grid([rows[line] for line in sorted(rows)], sorted(rows))


def _is_quoted(lines: list[str], request: Request) -> bool:
    """Whether the first line is quoted names between spaces, as R writes them."""
    return not request.raw and bool(re.fullmatch(r'"[^"]*"( +"[^"]*")+\s*', lines[0]))


def _quoted_words(line: str) -> list[str]:
    words = re.findall(r'"((?>(?:[^"\\]|\\.|"")*))"|(\S+)', line)
    return [plain or re.sub(r'[\\"]"', '"', inner) for inner, plain in words]


def _split_at_separator(
    lines: list[str], start: int, separator: str, width: int, request: Request
) -> Grid:
    """Follow CSV's rules for quotes if the file keeps them. If not, a quote is ordinary text."""
    source, found = request.source, request.found
    parse = partial(_parse, lines, start, empty_rows=not request.labelled, goes_on=request.goes_on)
    spaced = f"{separator} " in lines[start]
    grid, broken = parse("," if width == 1 else separator, spaced=spaced, strict=True)
    # The header is one name short if the rows have names.
    header = (*[" "] * (width - len(grid.rows[0])), *grid.rows[0]) if grid.rows else ()
    # In a file that is read in parts, an earlier part may have broken the rules already.
    earlier, found.quoting = found.quoting, "strict"
    sound = earlier == "strict" and broken is None and misfit(header, grid.rows[1:]) is None
    if sound and (separator != "\t" or width == 1 or not _spans_lines(grid)):
        return grid
    if width == 1:
        found.quoting = "literal"
        return split_on_spaces(lines, 1, start)
    # In TSV, two stray quotes on different lines would otherwise swallow the rows between them.
    literal = Grid.of(line.split(separator) if at >= start else () for at, line in enumerate(lines))
    may_be_literal = earlier != "loose" and not lines[start].startswith('"')
    if may_be_literal and misfit(literal.rows[0], literal.rows) is None:
        found.quoting = "literal"
        return literal
    if broken is None and earlier != "loose":
        return grid
    lenient, _ = parse(separator, spaced=True, strict=False)
    if not _spans_lines(lenient):
        found.quoting = "loose"
        return lenient
    raise UserError(
        "a quote opens a cell but does not close it. "
        'Close it, and write any quote inside the cell twice ("").',
        place=f"{source}, line {broken or next(_spanning_lines(lenient))}",
    )


def _spans_lines(grid: Grid) -> bool:
    return any(_spanning_lines(grid))


def _spanning_lines(grid: Grid) -> Iterator[int]:
    return (line for row, line in zip(*grid, strict=True) if "\n" in "".join(row))


def _parse(
    lines: list[str],
    start: int,
    separator: str,
    *,
    spaced: bool,
    strict: bool,
    most: int = -1,
    empty_rows: bool = False,
    goes_on: bool = False,
) -> tuple[Grid, int | None]:
    """Rows by CSV's rules, and the line of the row that broke them, if one did."""
    waiting: list[str] = []
    numbered = enumerate(islice(lines, start, None), start + 1)

    def quoted_lines() -> Iterator[str]:
        """The line that is waiting, and the next ones for as long as a quote stays open."""
        while True:
            if waiting:
                yield waiting.pop() + "\n"
            elif following := next(numbered, None):
                yield following[1] + "\n"
            else:
                return

    reader = csv.reader(quoted_lines(), delimiter=separator, skipinitialspace=spaced, strict=strict)
    # Rows are made only at the end. Made among the cells, their memory could not be given back.
    cells: list[str] = []
    known: dict[str, str] = {}
    widths, starts, broken = array("q"), array("q"), None
    for line, text in numbered:
        if not spaced and '"' not in text:
            row = text.split(separator)  # This is several times as quick as the reader.
        elif spaced or not (row := _with_one_quoted(text, separator)):
            waiting.append(text)
            try:
                row = next(reader)
            except csv.Error as error:
                broken = None if goes_on and "end of data" in str(error) else line
                break
        if row and (row[0].strip() or filled(row) or (empty_rows and text.strip(" "))):
            cells += row
            widths.append(len(row))
            starts.append(line)
            if len(starts) == most:
                break
            if len(starts) % _RUN == 0 and widths[-_RUN:].count(len(row)) == _RUN:
                _share_repeats(cells, len(row), known)
    return Grid(_rows_of(cells, widths), starts.tolist()), broken


def _with_one_quoted(text: str, separator: str) -> list[str]:
    """The cells of a line whose only quotes enclose one cell. Any other line gives none."""
    if len(parts := text.split('"')) != 3:
        return []
    before, after = parts[0].split(separator), parts[2].split(separator)
    return [] if before[-1] or after[0] else [*before[:-1], parts[1], *after[1:]]


def _share_repeats(cells: list[str], width: int, known: dict[str, str]) -> None:
    """In the last run of rows, give equal labels one string. Each would take over 50 bytes."""
    for first in range(len(cells) - _RUN * width, len(cells) - (_RUN - 1) * width):
        if len(set(cells[first : first + 32 * width : width])) <= 16:
            column = cells[first::width]
            cells[first::width] = map(known.setdefault, column, column)


def _rows_of(cells: list[str], widths: Sequence[int]) -> list[Cells]:
    """Once it has seen them, the garbage collector ignores tuples of text, as it cannot lists."""
    each, was_collecting = iter(cells), gc.isenabled()
    gc.disable()  # It would walk all the cells again and again while the rows are made.
    try:
        if widths and widths.count(widths[0]) == len(widths):
            return list(zip(*[each] * widths[0], strict=True))
        return [tuple(islice(each, width)) for width in widths]
    finally:
        if was_collecting:
            gc.enable()
