"""A small table under the graph, with a column for each token or class."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style

from ....engine.debugger.explain.stepping.numerals import Numerals
from ....engine.views.graph.strips import Strip
from ...drawing.bars import bar
from ...drawing.lines import Line, Lines, abridged, cell, clamp, width_of
from ...terminal.palette import Palette
from .numbers import EXACT, short

NARROWEST, WIDEST = 7, 10  # the width of a column, with the space before it
LONGEST_TITLE = 22
LONGEST_BAR = 12  # of a probability of 1


def strip_lines(strip: Strip, width: int, numerals: Numerals, palette: Palette) -> Lines:
    """As many columns as fit around the one in focus. Dots say that there are more."""
    titles = [strip.corner, *(name for name, _ in strip.rows)]
    margin = min(max(map(width_of, titles)), LONGEST_TITLE) + 1
    digits = EXACT if numerals.more_digits else NARROWEST - 1 + strip.bars
    size = clamp(max(map(width_of, strip.columns)) + 1, digits + 1, WIDEST)
    # A bar follows each probability, if there is room for that with all of them in sight.
    spare = (width - margin) // strip.total - size - 1
    length = min(spare, LONGEST_BAR) if strip.bars and spare > 2 else 0
    fits = strip.total if length else clamp((width - margin - 4) // size, 1, len(strip.columns))
    start = clamp(strip.focus - fits // 2, 0, len(strip.columns) - fits)
    before, after = strip.first + start > 0, strip.first + start + fits < strip.total

    def line(title: str, cells: Sequence[float | str], style: Style, chosen: Style) -> Line:
        shown = [cell(title, margin, palette.dim), Segment(" …" * before, palette.dim)]
        for at, value in enumerate(cells[start : start + fits], start):
            text = value if isinstance(value, str) else short(value, digits, numerals)
            ink = chosen if at == strip.focus else style
            shown.append(cell(abridged(text, size - 1), size, ink, "right"))
            if length:
                share = float(value) if cells is strip.rows[-1][1] else 0
                shown += [Segment(" "), bar(share, length, palette.accent)]
        return [*shown, Segment(" …" * after, palette.dim)]

    head = line(strip.corner, strip.columns, palette.accent, palette.badge)
    return [head, *(line(*row, palette.text, palette.title) for row in strip.rows)]
