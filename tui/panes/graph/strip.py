"""A small table under the graph, with a column for each token."""

from rich.segment import Segment
from rich.style import Style

from ....engine.views.graph.strips import Strip
from ...drawing.lines import Line, Lines, abridged, cell, clamp, width_of
from ...terminal.palette import Palette
from .numbers import short

NARROWEST, WIDEST = 7, 10  # the width of a column, with the space before it
LONGEST_TITLE = 22


def strip_lines(strip: Strip, width: int, palette: Palette) -> Lines:
    """As many columns as fit around the one in focus. Dots say that there are more."""
    titles = [strip.corner, *(name for name, _ in strip.rows)]
    margin = min(max(map(width_of, titles)), LONGEST_TITLE) + 1
    size = clamp(max(map(width_of, strip.columns)) + 1, NARROWEST, WIDEST)
    fits = clamp((width - margin - 4) // size, 1, len(strip.columns))
    start = clamp(strip.focus - fits // 2, 0, len(strip.columns) - fits)
    before, after = strip.first + start > 0, strip.first + start + fits < strip.total

    def line(title: str, cells: list[str], style: Style, chosen: Style) -> Line:
        shown = (
            cell(abridged(text, size - 1), size, chosen if at == strip.focus else style, "right")
            for at, text in enumerate(cells[start : start + fits], start)
        )
        dots = Segment(" …" * before, palette.dim), Segment(" …" * after, palette.dim)
        return [cell(title, margin, palette.dim), dots[0], *shown, dots[1]]

    lines = [line(strip.corner, strip.columns, palette.accent, palette.badge)]
    for name, values in strip.rows:
        cells = [v if isinstance(v, str) else short(v, NARROWEST) for v in values]
        lines.append(line(name, cells, palette.text, palette.title))
    return lines
