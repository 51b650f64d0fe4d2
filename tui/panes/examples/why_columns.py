"""A table's reasons: the way from the average row to this one, column by column."""

import math

from rich.segment import Segment
from rich.style import Style

from ....engine.models.explaining.explanation import ColumnParts
from ....engine.views.examples.why import WhyContent
from ...drawing.bars import signed_bar
from ...drawing.figures import sign_style
from ...drawing.lines import Line, Lines, abridged, apart, cell, clamp, length, seg, width_of
from ...drawing.same_decimals import SameDecimals
from ...drawing.text import number
from ...terminal.palette import Palette

FRAME = 3  # lines besides the parts: the head, the average row and this row
FACTOR, SHORTEST_BAR, LONGEST_BAR = 7, 7, 31  # columns
SHORTEST_NAME, LONGEST_CELL = 8, 24


def column_lines(
    content: WhyContent, found: ColumnParts, count: int, width: int, palette: Palette
) -> Lines:
    """The first `count` columns. The rest are summed into one row, so that the parts add up."""
    names, more = list(found.parts)[:count], len(found.parts) - count + content.more_columns
    parts = [found.parts[name] for name in names]
    rest = found.difference - sum(parts)
    write = SameDecimals([found.average_row, found.this_row], [*parts, rest], found.unit)
    name_width, cell_width = _widths(found, names, width - write.width)
    left = name_width + cell_width
    spare = width - left - write.width
    factors = FACTOR if found.factors and spare >= FACTOR else 0
    bars = min(spare - factors - 1, LONGEST_BAR)
    scale = max(map(abs, [*parts, rest])) or 1

    def line(label: Line, part: float, factor: float | None) -> Line:
        figures = [cell(write(part, True), write.width, sign_style(part, palette), "right")]
        if factors and factor is not None:
            figures.append(cell(f"×{number(factor, 4)}", factors, palette.dim, "right"))
        if bars >= SHORTEST_BAR:
            figures += [Segment(" "), *signed_bar(part / scale, bars, palette)]
        return [*label, *figures]

    def end(label: str, value: float, style: Style) -> Line:
        said = [seg(label, style)]
        if content.has_two_probabilities and math.isfinite(value):
            said.append(seg(f" ({(1 + math.tanh(value / 2)) / 2:.0%})", palette.dim))
        return apart(said, [cell(write(value), write.width, style, "right")], left + write.width)

    lines = [_head(found, width, palette)]
    lines.append(end("average row", found.average_row, palette.text))
    for name, part in zip(names, parts, strict=True):
        label = [
            cell(abridged(name, name_width - 1), name_width, palette.text),
            cell(found.cells[name], cell_width, palette.dim),
        ]
        lines.append(line(label, part, found.factors.get(name)))
    if more:
        shown = math.prod(found.factors.get(name, 1) for name in names)
        factor = found.this_row / (found.average_row * shown or math.nan)
        lines.append(line([cell(f"{more:,} more", left, palette.dim)], rest, factor))
    return [*lines, end("this row", found.this_row, palette.title)]


def _widths(found: ColumnParts, names: list[str], room: int) -> tuple[int, int]:
    """For the names and for the cells. If both do not fit, the longer gives way first."""
    name = max(map(width_of, names), default=0) + 1
    text = min(max((width_of(found.cells[each]) for each in names), default=0), LONGEST_CELL)
    name = min(name, max(room - text, (room + 1) // 2, SHORTEST_NAME))
    return name, clamp(max(text, len("average row (100%)") - name), 0, room - name)


def _head(found: ColumnParts, width: int, palette: Palette) -> Line:
    """Says what the figures count. Each class has the colour of the parts that count for it."""
    if not found.towards:
        return [seg("each column's part", palette.dim)]
    in_words = [
        seg("score for " if found.unit == "score" else f"{found.unit} of ", palette.dim),
        seg(found.towards, palette.positive),
        seg(" against ", palette.dim),
        seg(found.against, palette.negative),
    ]
    if length(in_words) <= width:
        return in_words
    unit = f"{found.unit}: "
    room = width - len(unit) - len("+ ") - len("  - ")
    other = min(width_of(found.against), max(room // 2, room - width_of(found.towards)))
    own = min(width_of(found.towards), room - other)
    return [
        seg(unit, palette.dim),
        cell(f"+ {found.towards}", own + 2, palette.positive),
        cell(f"  - {found.against}", other + 4, palette.negative),
    ]
