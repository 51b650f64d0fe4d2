"""The border round a pane or a dialog, which also carries its title and its keys."""

from collections.abc import Sequence

from rich.segment import Segment

from ..terminal.palette import Palette
from .lines import Line, Lines, fit, joined, length, seg

Keys = Sequence[tuple[str, str]]  # a key, and what it does
Scroll = tuple[int, int, int]  # the first row shown, how many are, and how many there are


def key_hints(keys: Keys, palette: Palette, width: int) -> Line:
    parts = ([seg(key, palette.key), seg(f" {does}", palette.dim)] for key, does in keys)
    return joined(parts, "  ", width)


def bordered(
    body: Lines,
    width: int,
    height: int,
    palette: Palette,
    title: str,
    *,
    heading: Sequence[Segment] = (),
    corner: Sequence[Segment] = (),
    keys: Keys = (),
    lit: bool = False,
    scroll: Scroll | None = None,
) -> Lines:
    """`heading` follows the title, and `corner` goes at the top right if there is room."""
    # A lit border is heavy as well as bright, so that it shows with no colour.
    top_left, top_right, low_left, low_right, across, down = "┏┓┗┛━┃" if lit else "╭╮╰╯─│"
    ink = palette.accent if lit else palette.border
    inner, rows = width - 2, height - 2

    def edge(left: str, start: Line, end: Line, right: str) -> Line:
        start, end = _spaced(start, inner), _spaced(end, inner)
        if length(start) + length(end) >= inner:
            end = []
        rule = across * (inner - length(start) - length(end))
        return [Segment(left, ink), *start, Segment(rule, ink), *end, Segment(right, ink)]

    name = [seg(title, palette.key if lit else palette.title)]
    if heading:
        name += [Segment("  "), *heading]
    lines = [edge(top_left, name, list(corner), top_right)]
    side, thumb = Segment(down, ink), _thumb(scroll, rows)
    for row in range(rows):
        inside = fit(body[row] if row < len(body) else [], inner)
        lines.append([side, *inside, Segment("█", ink) if row in thumb else side])
    return [*lines, edge(low_left, key_hints(keys, palette, inner - 2), [], low_right)]


def _spaced(label: Line, room: int) -> Line:
    if not label:
        return []
    return [Segment(" "), *fit(label, min(length(label), room - 2)), Segment(" ")]


def _thumb(scroll: Scroll | None, rows: int) -> range:
    """The rows of the border that the scroll bar covers."""
    first, shown, total = scroll or (0, 0, 0)
    if total <= shown:
        return range(0)
    size = max(1, rows * shown // total)
    start = round((rows - size) * min(first / (total - shown), 1))
    return range(start, start + size)
