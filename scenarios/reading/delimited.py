"""Text with a row on each line: CSV, TSV and their kin, and `label text` lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from ...engine import limits
from ...engine.errors import UserError
from ...engine.table import Table, plain_name
from .grid import (
    HEAD,
    Cells,
    Grid,
    Request,
    build,
    filled,
    find_header,
    misfit,
    no_header,
    require_rows,
    under_header,
)

SEPARATORS = ("\t", ";", ",", "|")
SPACES = " "  # any run of white space; the last column takes the rest of the line
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_PLAIN_LABEL = re.compile(r"[-+]?\d+|__label__\S+")


def read_delimited(text: str, request: Request, separator: str | None) -> Table:
    csv.field_size_limit(limits.FILE_BYTES)
    require_rows(text.count("\n") - 1, request.source)
    lines = text.split("\n")
    if lines[0].startswith("```"):  # copied from a README, with its fence
        lines = ["" if line.startswith("```") else line for line in lines]
    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0]):  # Excel's way to name the separator
        separator, lines[0] = separator or declared[1], ""
    separators = (_checked(separator),) if separator else (*SEPARATORS, SPACES)
    if not (head := [line for line in lines[: 10 * HEAD] if line.strip()][: 2 * HEAD]):
        raise UserError(f"{request.source} starts with no rows. Remove its empty lines.")

    names = request.columns or ("label", "text")
    known = set(map(plain_name, request.wanted)) <= set(map(plain_name, names))
    if known and len(names) == 2 and SPACES in separators and _are_label_lines(head, request):
        return build(names, _split_on_spaces(lines, 2), request.source)
    heads = {mark: _split_head(lines, mark) for mark in separators}
    if found := _best_header(heads, request):
        mark, at = found
        grid = heads[mark]
        body = _split(lines, grid.lines[at] - 1, mark, len(grid.rows[at]), request.source)
        return under_header(
            Grid(grid.rows[:at] + body.rows, grid.lines[:at] + body.lines), at, request.source
        )
    return _headerless(lines, heads, request)


def _checked(separator: str) -> str:
    mark = _NAMED.get(separator.casefold(), separator)
    if len(mark) != 1 or mark in '"\r\n':
        raise UserError(f"data.separator is {separator!r}. Give one character, tab or space.")
    return mark


def _are_label_lines(head: list[str], request: Request) -> bool:
    """Whether each line is one of a few labels, then white space, then text."""
    pairs = [line.split(None, 1) for line in head]
    if any(re.search('[,;|"]', pair[0]) or "\t" in "".join(pair[1:]).strip() for pair in pairs):
        return False
    counts = Counter(pair[0] for pair in pairs)
    if all(_PLAIN_LABEL.fullmatch(label) for label in counts):
        return any(len(pair) == 2 for pair in pairs)
    if not request.labelled and len(head) < 10 and "\t" not in head[0]:
        return False  # a few plain sentences may well start with the same word
    return counts[pairs[0][0]] > 1 and len(counts) <= max(2, len(pairs) // 8)


def _split_head(lines: list[str], mark: str) -> Grid:
    if mark == SPACES:
        return Grid.of(line.split() for line in lines[: 2 * HEAD])
    return _parse(lines[: 10 * HEAD], 0, mark, spaced=True, strict=False, most=HEAD)[0]


def _agreement(rows: Sequence[Cells], width: int) -> float:
    """The share of rows that have this many cells."""
    return sum(filled(row) <= width <= len(row) for row in rows) / len(rows) if rows else 1.0


def _best_header(heads: dict[str, Grid], request: Request) -> tuple[str, int] | None:
    """The separator under which a row is the header, and that row."""
    ranked = []
    for mark, grid in heads.items():
        if (at := find_header(grid.rows, request)) is None:
            continue
        width = filled(grid.rows[at])
        fits = _agreement(grid.rows[at + 1 :], width) > 0.5
        if mark == SPACES and len(heads) > 1:
            # Spaces also part the words of a sentence, so they need more evidence.
            marked = any(other in cell for cell in grid.rows[at] for other in SEPARATORS)
            if marked or width < 2 or not (fits or (at, width) == (0, 2)):
                continue
        elif at and not fits and request.columns:
            continue
        ranked.append(
            ((width > 1 and fits, mark != SPACES or fits, -grid.lines[at], width), mark, at)
        )
    if not ranked:
        return None
    _, mark, at = max(ranked, key=lambda entry: entry[0])
    return mark, at


def _headerless(lines: list[str], heads: dict[str, Grid], request: Request) -> Table:
    source = request.source
    usual = {mark: _usual_width(grid.rows) for mark, grid in heads.items()}
    steady = [mark for mark, grid in heads.items() if _agreement(grid.rows, usual[mark]) > 0.8]
    mark = next((mark for mark in steady if usual[mark] > 1), None)
    namings = request.namings()
    for names in namings:
        for other in steady:
            if usual[other] == len(names) > 1:
                return build(names, _split(lines, 0, other, len(names), source), source)
    prose = not request.labelled and PurePath(source).suffix.lower() not in (".csv", ".tsv")
    if prose and not namings and tuple(map(plain_name, request.wanted)) == ("text",):
        namings = [request.wanted]
    if namings and mark in (None, SPACES):
        names = namings[-1]
        if len(names) == 1 or SPACES in heads:
            return build(names, _split_on_spaces(lines, len(names)), source)
    mark = mark or max(heads, key=lambda mark: (mark != SPACES, usual[mark]))
    if request.columns:
        raise UserError(
            f"{source}: data.columns names {len(request.columns)} columns, but most rows have "
            f"{usual[mark]}. Name each column, or the separator with --set data.separator=..."
        )
    raise no_header(heads[mark].rows, request)


def _usual_width(rows: Sequence[Cells]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def _split_on_spaces(lines: list[str], width: int, start: int = 0) -> Grid:
    grid = Grid([], [])
    for place, line in enumerate(lines[start:], start + 1):
        if row := line.split(None, width - 1):
            grid.rows.append([*row, ""] if (len(row), width) == (1, 2) else row)
            grid.lines.append(place)
    return grid


def _split(lines: list[str], start: int, mark: str, width: int, source: str) -> Grid:
    """The rows from `start` on. Quotes are the writer's own where CSV's rules cannot hold."""
    if mark == SPACES:
        return _split_on_spaces(lines, width, start)
    spaced = f"{mark} " in lines[start]
    grid, broken = _parse(lines, start, "," if width == 1 else mark, spaced=spaced, strict=True)
    sound = broken is None and misfit(grid.rows[0], grid.rows) is None
    if sound and (mark != "\t" or width == 1 or not _spans_lines(grid)):
        return grid
    if width == 1:
        return _split_on_spaces(lines, 1, start)
    # In TSV, two stray quotes on different lines would otherwise swallow the rows between them.
    literal = Grid.of(line.split(mark) if at >= start else () for at, line in enumerate(lines))
    if not lines[start].startswith('"') and misfit(literal.rows[0], literal.rows) is None:
        return literal
    if broken is None:
        return grid
    lenient, _ = _parse(lines, start, mark, spaced=True, strict=False)
    if not _spans_lines(lenient):
        return lenient
    raise UserError(
        f"{source}, line {broken}: a quote opens a cell but does not close it. "
        'Close it, and write any quote inside the cell twice ("").'
    )


def _spans_lines(grid: Grid) -> bool:
    return any("\n" in cell for row in grid.rows for cell in row)


def _parse(
    lines: list[str], start: int, mark: str, *, spaced: bool, strict: bool, most: int = -1
) -> tuple[Grid, int | None]:
    """Rows by CSV's rules, and the line of the row that broke them, if one did."""
    ended = (line + "\n" for line in lines[start:])
    reader = csv.reader(ended, delimiter=mark, skipinitialspace=spaced, strict=strict)
    grid, line = Grid([], []), start + 1
    try:
        for row in reader:
            if row and (row[0].strip() or filled(row)):
                # Unlike lists, tuples of text cost the garbage collector nothing.
                grid.rows.append(tuple(row))
                grid.lines.append(line)
                if len(grid.rows) == most:
                    break
            line = start + reader.line_num + 1
    except csv.Error:
        return grid, line
    return grid, None
