"""Everything is drawn as lines of styled segments. Text enters only here, and never as markup."""

import re
from collections.abc import Iterable, Sequence
from itertools import cycle, groupby
from typing import Literal

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from .text import printable

Line = list[Segment]
Lines = list[Line]
Align = Literal["left", "right", "centre"]
WORDS_AND_SPACES = re.compile(r"\S+|\s")  # the pieces in which a text can flow
LONGEST = 4000  # characters in one segment
_SPACES = re.compile(" +")
_CONSOLE = Console()  # Rich needs one to wrap a text. Nothing is printed on it.


def clamp(value: int, low: int, high: int) -> int:
    """`low` wins if the two limits cross."""
    return max(low, min(value, high))


def seg(text: str, style: Style | None = None) -> Segment:
    """A text too long for any screen is cut here, before time goes into measuring it."""
    if len(text) > LONGEST:
        text = text[: LONGEST - 1] + "…"
    return Segment(text if text.isprintable() else printable(text), style)


def width_of(text: str) -> int:
    """How many columns the text takes when it is drawn."""
    return cell_len(seg(text).text)


def length(line: Iterable[Segment]) -> int:
    return sum(cell_len(segment.text) for segment in line)


def cell(text: str, width: int, style: Style | None = None, align: Align = "left") -> Segment:
    """Exactly `width` columns: padded, or cut with an ellipsis."""
    # A long text is cut before it is measured, leaving enough for marks that have no width.
    text = seg(text[: 4 * max(width, 0) + 4]).text
    spare = width - cell_len(text)
    if spare < 0:
        cut = Text(text)
        cut.truncate(width, overflow="ellipsis")
        return Segment(cut.plain if width > 0 else "", style)
    before = {"left": 0, "right": spare, "centre": spare // 2}[align]
    return Segment(" " * before + text + " " * (spare - before), style)


def abridged(name: str, width: int) -> str:
    """Cut in the middle, since names that start alike differ at the end."""
    if len(name) <= width or width < 8:
        return name
    tail = (width - 1) // 3
    return f"{name[: width - 1 - tail]}…{name[-tail:]}"


def fit(line: Sequence[Segment], width: int, fill: Style | None = None) -> Line:
    """Exactly `width` columns: padded, or cut with an ellipsis."""
    spare = width - length(line)
    if spare >= 0:
        return [*line, Segment(" " * spare, fill)] if spare else list(line)
    if width < 1:
        return []
    kept = Segment.adjust_line_length(list(line), width - 1)
    return [*kept, Segment("…", kept[-1].style if kept else fill)]


def apart(left: Sequence[Segment], right: Sequence[Segment], width: int) -> Line:
    """Put one part at each end of the line. If they do not fit, the left one is cut."""
    return fit([*fit(left, max(width - length(right), 0)), *right], width)


def joined(parts: Iterable[Sequence[Segment]], gap: str, width: int) -> Line:
    """As many whole parts as fit, in order."""
    line: Line = []
    for part in parts:
        longer = [*line, Segment(gap), *part] if line else list(part)
        if length(longer) > width and line:
            break
        line = longer
    return line


def packed(parts: Iterable[Line], gap: str, width: int) -> Lines:
    """All the parts, on as few lines as they take with none of them split."""
    lines: Lines = []
    for part in parts:
        if lines and length(lines[-1]) + len(gap) + length(part) <= width:
            lines[-1] += [Segment(gap), *part]
        else:
            lines.append(list(part))
    return lines


def first_fitting(wordings: Sequence[str], width: int) -> str:
    """Of several wordings, from the fullest to the shortest, the first that fits; or the last."""
    return next((text for text in wordings if len(text) <= width), wordings[-1])


def merged(cells: list[tuple[str, Style]] | list[tuple[str, Style | None]]) -> list[Segment]:
    """Join neighbouring cells of one style into one segment."""
    runs = (list(run) for _, run in groupby(cells, lambda cell: id(cell[1])))
    return [Segment("".join([glyph for glyph, _ in run]), run[0][1]) for run in runs]


def over(line: Sequence[Segment], style: Style) -> Line:
    """Lay a style, such as that of the selected row, over all that has no background."""

    def styled(own: Style | None) -> Style:
        if own and own.bgcolor and not own.bgcolor.is_default:
            return own  # its ink was chosen for that background
        return own + style if own else style

    return [Segment(text, styled(own)) for text, own, _ in line]


def flow(pieces: Iterable[Segment], width: int, most: int = 10_000) -> Lines:
    """Wrap segments as words. Spaces at a break are dropped, and a long piece is split."""
    lines: Lines = [[]]
    used, width = 0, max(width, 2)
    for piece in pieces:
        for text in chop_cells(piece.text, width) if cell_len(piece.text) > width else [piece.text]:
            size = cell_len(text)
            if used + size > width:
                if len(lines) == most:
                    lines[-1] = fit([*lines[-1], Segment(" " * width)], width)
                    return lines
                lines.append([])
                used = 0
            if used or not text.isspace():
                lines[-1].append(Segment(text, piece.style))
                used += size
    return lines


def wrap(text: str, width: int, style: Style | None = None, code: Style | None = None) -> Lines:
    """Wrap prose. If `code` is given, what stands between backticks gets that style."""
    lines: Lines = []
    for paragraph in text.split("\n"):
        paragraph = _SPACES.sub(" ", paragraph).strip(" ")
        parts = paragraph.split("`") if code and paragraph.count("`") % 2 == 0 else [paragraph]
        inks = cycle((style or "", code or ""))
        prose = Text.assemble(*((seg(part).text, next(inks)) for part in parts))
        for line in prose.wrap(_CONSOLE, max(width, 2)):
            line.rstrip()
            lines.append([part for part in line.render(_CONSOLE) if part.text])
    return lines


def indent(lines: Iterable[Line], columns: int = 1) -> Lines:
    margin = Segment(" " * columns)
    return [[margin, *line] for line in lines]


def beside(blocks: Sequence[Lines], widths: Sequence[int], gap: int = 0) -> Lines:
    """Blocks side by side, each padded to its width."""
    lines: Lines = []
    for row in range(max(map(len, blocks), default=0)):
        line: Line = []
        for index, (block, width) in enumerate(zip(blocks, widths, strict=True)):
            if index and gap:
                line.append(Segment(" " * gap))
            line += fit(block[row] if row < len(block) else [], width)
        lines.append(line)
    return lines


def overlay(lines: Lines, box: Lines, left: int, top: int) -> Lines:
    """A box drawn on top of other lines."""
    covered = list(lines)
    for row, line in enumerate(box[: len(lines) - top], top):
        right = left + length(line)
        parts = list(Segment.divide(lines[row], [left, right, length(lines[row])]))
        covered[row] = [*parts[0], *line, *(parts[2] if len(parts) > 2 else [])]
    return covered
