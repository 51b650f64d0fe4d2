"""Text with a row on each line: CSV, TSV and their kin, and `label text` lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import PurePath

from ....engine import limits
from ....engine.data.parse_numbers import is_missing, number
from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError
from .grid import HEAD, Cells, Grid, build, filled, misfit, require_cells
from .header import by_place, find_header, no_header, under_header, usual_width
from .request import Request

SEPARATORS = ("\t", ";", ",", "|")
SPACES = " "  # any run of white space; the last column takes the rest of the line
_NAMED = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_PLAIN_LABEL = re.compile(r"[-+]?\d+|__label__\S+")


def read_delimited(lines: list[str], request: Request) -> Table:
    csv.field_size_limit(limits.FILE_BYTES)
    separator = request.separator
    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0]):  # Excel's way to name the separator
        separator, lines[0] = separator or declared[1], ""
    separators = (_checked(separator),) if separator else (*SEPARATORS, SPACES)
    if not (head := [line for line in lines[: 10 * HEAD] if line.strip()][: 2 * HEAD]):
        raise UserError(f"{request.source} starts with no rows. Remove its empty lines.")

    names = request.columns or ("label", "text")
    known = set(map(plain_name, request.wanted)) <= set(map(plain_name, names))
    if known and len(names) == 2 and SPACES in separators and _are_label_lines(head, request):
        return _label_lines(lines, head, request)
    lines = _without_header_mark(lines, request)
    heads = {mark: _split_head(lines, mark, request) for mark in separators}
    if found := _best_header(heads, lines, request):
        mark, at = found
        grid = heads[mark]
        named = _has_row_names(grid, at, mark, lines)
        body = _split(lines, grid.lines[at] - 1, mark, len(grid.rows[at]) + named, request)
        grid = Grid(grid.rows[:at] + body.rows, grid.lines[:at] + body.lines)
        return under_header(grid, at, request, named)
    if request.place == 0 and SPACES in separators and _are_label_lines(head, request):
        words = [word for line in head for word in line.split()[1:]]
        if 4 * sum(map(_is_number, words)) < len(words):
            return _label_lines(lines, head, request)
    return _headerless(lines, heads, request)


def _label_lines(lines: list[str], head: list[str], request: Request) -> Table:
    """A label and a text on each line; or a label and numbers, if each has as many."""
    rows = [line.split()[1:] for line in head]
    width = usual_width(rows)
    steady = width > 1 and sum(len(row) == width for row in rows) > 0.9 * len(rows)
    as_text = request.columns or request.raw or "text" in request.like
    if as_text or not steady or not all(map(_is_number, chain(*rows))):
        names = request.columns or ("label", "text")
        return build(names, _split_on_spaces(lines, 2), request)
    names = ["label", *(f"x{place}" for place in range(1, width + 1))]
    request.found.settled["columns"] = names
    request.found.replaced.append("text")
    table = build(names, Grid.of(line.split() for line in lines), request)
    table.notes.append(
        f"{request.source} has no header, so each line is read as a label and the numbers x1 to "
        f"x{width}. If the label comes last, use --target last. data.raw=true reads them as text."
    )
    return table


def _is_number(word: str) -> bool:
    return number(word, ".") is not None or is_missing(word)


def _without_header_mark(lines: list[str], request: Request) -> list[str]:
    """numpy.savetxt writes the header as a comment, with any separator: `# a b y`."""
    at = next((at for at, line in enumerate(lines[:HEAD]) if not line.startswith("#")), 0) - 1
    if at < 0 or request.raw:
        return lines
    mark, own = (next((m for m in SEPARATORS if m in lines[n]), None) for n in (at + 1, at))
    names = [name.strip() for name in lines[at].lstrip("# ").split(own)]
    cells, written = lines[at + 1].split(mark), lines[at].split(own)[0]
    if len(names) != len(cells) or not names[0]:
        return lines
    # A column may well be named `# of rooms`.
    known = set(map(plain_name, (*request.wanted, *request.whole)))
    if own and plain_name(names[0]) not in known:
        if plain_name(written) in known or " " in names[0] or not all(map(_is_number, cells)):
            return lines
        request.found.replaced.append(written)
    return [*lines[:at], (mark or " ").join(names), *lines[at + 1 :]]


def _has_row_names(grid: Grid, at: int, mark: str, lines: list[str]) -> bool:
    """As R writes tables: each row starts with a name of its own, which the header lacks."""
    width, rows = len(grid.rows[at]), grid.rows[at + 1 :]
    names = [row[0] for row in rows]
    if any(len(row) != width + 1 for row in rows) or len(set(names)) < len(rows):
        return False
    if all(filled(row) <= width for row in rows):
        return False
    if all(lines[line - 1].startswith('"') for line in grid.lines[at:]):
        return True
    # A decimal comma in each row would also add a cell, and so would a text of two words.
    if mark == SPACES and width < 3 and not all(_is_number(row[1]) for row in rows):
        return False
    return (
        mark == "\t"
        or names == [str(n + 1) for n in range(len(rows))]
        or (mark == SPACES and all(_is_number(row[1]) for row in rows))
    )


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


def _split_head(lines: list[str], mark: str, request: Request) -> Grid:
    if mark == SPACES:
        words = _quoted_words if _is_quoted(lines, request) else str.split
        return Grid.of(map(words, lines[: 2 * HEAD]))
    return _parse(lines[: 10 * HEAD], 0, mark, spaced=True, strict=False, most=HEAD)[0]


def _is_quoted(lines: list[str], request: Request) -> bool:
    """Whether the first line is quoted names between spaces, as R writes them."""
    return not request.raw and bool(re.fullmatch(r'"[^"]*"( +"[^"]*")+\s*', lines[0]))


def _quoted_words(line: str) -> list[str]:
    words = re.findall(r'"((?:[^"\\]|\\.|"")*+)"|(\S+)', line)
    return [plain or re.sub(r'[\\"]"', '"', inner) for inner, plain in words]


def _agreement(rows: Sequence[Cells], width: int) -> float:
    """The share of rows that have this many cells."""
    return sum(filled(row) <= width <= len(row) for row in rows) / len(rows) if rows else 1.0


def _best_header(
    heads: dict[str, Grid], lines: list[str], request: Request
) -> tuple[str, int] | None:
    """The separator under which a row is the header, and that row."""
    ranked = []
    for mark, grid in heads.items():
        if (at := find_header(grid, request)) is None:
            continue
        width = filled(grid.rows[at]) + _has_row_names(grid, at, mark, lines)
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
    if request.header and request.labelled:
        raise no_header(heads[next(iter(heads))].rows, request)
    start = next((at for at, line in enumerate(lines) if not line.startswith("#")), 0)
    if start and not request.raw and not any(line[:1] == "#" for line in lines[start:HEAD]):
        heads = {mark: _split_head(lines[start:], mark, request) for mark in heads}
    else:
        start = 0
    usual = {mark: usual_width(grid.rows) for mark, grid in heads.items()}
    steady = [mark for mark, grid in heads.items() if _agreement(grid.rows, usual[mark]) > 0.8]
    mark = next((mark for mark in steady if usual[mark] > 1), None)
    namings = request.namings()
    for names in namings:
        for other in steady:
            if usual[other] == len(names) > 1:
                grid = _split(lines, start, other, len(names), request)
                return _below_comments(build(names, grid, request), start)
    if mark and not namings and request.place is not None and request.place < usual[mark]:
        grid = _split(lines, start, mark, usual[mark] + (mark == SPACES), request)
        return _below_comments(by_place(grid, usual[mark], request), start)
    prose = not request.labelled and PurePath(source).suffix.lower() not in (".csv", ".tsv")
    if prose and not namings and tuple(map(plain_name, request.wanted)) == ("text",):
        namings = [tuple(request.wanted)]
    if namings and mark in (None, SPACES):
        names = namings[-1]
        if len(names) == 1 or SPACES in heads:
            grid = _split_on_spaces(lines, len(names))
            if len(names) == 1 and not request.labelled:
                grid = _with_blank_lines(grid)
            return build(names, grid, request)
    mark = mark or max(heads, key=lambda mark: (mark != SPACES, usual[mark]))
    if request.columns:
        raise UserError(
            f"{source}: data.columns names {len(request.columns)} columns, but most rows have "
            f"{usual[mark]}. Name each column, or the separator with --set data.separator=..."
        )
    raise no_header(heads[mark].rows, request)


def _below_comments(table: Table, count: int) -> Table:
    if count:
        table.notes.append(
            f"Lines at the top of {table.source} that start with # are skipped: {count:,}. "
            "data.raw=true keeps them."
        )
    return table


def _with_blank_lines(grid: Grid) -> Grid:
    """In a file of one column, a blank line between rows is an empty cell."""
    ends = [at + "".join(row).count("\n") for at, row in zip(grid.lines, grid.rows, strict=True)]
    gaps = [range(end + 1, start) for end, start in zip(ends, grid.lines[1:], strict=False)]
    if len(gaps) > 2 and all(gaps):  # the file is double-spaced
        return grid
    rows = dict(zip(grid.lines, grid.rows, strict=True)) | dict.fromkeys(chain(*gaps), ("",))
    return Grid([rows[line] for line in sorted(rows)], sorted(rows))


def _split_on_spaces(lines: list[str], width: int, start: int = 0) -> Grid:
    grid = Grid([], [])
    for place, line in enumerate(lines[start:], start + 1):
        if row := line.split(None, width - 1):
            grid.rows.append([*row, ""] if (len(row), width) == (1, 2) else row)
            grid.lines.append(place)
    return grid


def _split(lines: list[str], start: int, mark: str, width: int, request: Request) -> Grid:
    """The rows from `start` on."""
    require_cells(len(lines) * width, request.source)
    if mark != SPACES:
        grid = _split_at_marks(lines, start, mark, width, request)
    elif not start and _is_quoted(lines, request):
        grid = Grid.of(map(_quoted_words, lines))
    else:
        grid = _split_on_spaces(lines, width, start)
    return _with_blank_lines(grid) if width == 1 and not request.labelled else grid


def _split_at_marks(lines: list[str], start: int, mark: str, width: int, request: Request) -> Grid:
    """Quotes are the writer's own where CSV's rules cannot hold."""
    source = request.source
    parse = partial(_parse, lines, start, empty_rows=not request.labelled)
    spaced = f"{mark} " in lines[start]
    grid, broken = parse("," if width == 1 else mark, spaced=spaced, strict=True)
    # The header is one name short if the rows have names.
    header = (*[" "] * (width - len(grid.rows[0])), *grid.rows[0]) if grid.rows else ()
    sound = broken is None and misfit(header, grid.rows[1:]) is None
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
    lenient, _ = parse(mark, spaced=True, strict=False)
    if not _spans_lines(lenient):
        return lenient
    raise UserError(
        f"{source}, line {broken}: a quote opens a cell but does not close it. "
        'Close it, and write any quote inside the cell twice ("").'
    )


def _spans_lines(grid: Grid) -> bool:
    return any("\n" in cell for row in grid.rows for cell in row)


def _parse(
    lines: list[str],
    start: int,
    mark: str,
    *,
    spaced: bool,
    strict: bool,
    most: int = -1,
    empty_rows: bool = False,
) -> tuple[Grid, int | None]:
    """Rows by CSV's rules, and the line of the row that broke them, if one did."""
    ended = (line + "\n" for line in lines[start:])
    reader = csv.reader(ended, delimiter=mark, skipinitialspace=spaced, strict=strict)
    grid, line = Grid([], []), start + 1
    try:
        for row in reader:
            if row and (
                row[0].strip() or filled(row) or (empty_rows and lines[line - 1].strip(" "))
            ):
                # Unlike lists, tuples of text cost the garbage collector nothing.
                grid.rows.append(tuple(row))
                grid.lines.append(line)
                if len(grid.rows) == most:
                    break
            line = start + reader.line_num + 1
    except csv.Error:
        return grid, line
    return grid, None
