"""The border round a pane or a dialog, which also carries its title and its keys."""

from collections.abc import Sequence

from rich.segment import Segment

from ..terminal.palette import Palette
from .lines import Line, Lines, fit, joined, length, seg

Keys = Sequence[tuple[str, str]]  # a key, and what it does


def key_hints(keys: Keys, palette: Palette, width: int) -> Line:
    parts = ([seg(key, palette.key), seg(f" {does}", palette.dim)] for key, does in keys)
    return joined(parts, "  ", width)


def framed(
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
    scroll: tuple[int, int, int] | None = None,
) -> Lines:
    """`corner` goes at the top right. `scroll` is the first row shown, how many, and the total."""
    # A lit border is heavy as well as bright, so that it shows with no colour.
    (top_left, top_right, low_left, low_right, across, down) = "┏┓┗┛━┃" if lit else "╭╮╰╯─│"
    ink, inner = palette.accent if lit else palette.line, width - 2

    def edge(left: str, start: Line, end: Line, right: str) -> Line:
        end = (
            [Segment(" "), *end, Segment(" ")]
            if end and length(start) + length(end) + 5 <= inner
            else []
        )
        start = (
            [Segment(" "), *fit(start, min(length(start), inner - 2)), Segment(" ")]
            if start
            else []
        )
        rule = across * (inner - length(start) - length(end))
        return [Segment(left, ink), *start, Segment(rule, ink), *end, Segment(right, ink)]

    name = [seg(title, palette.key if lit else palette.title)]
    top = edge(
        top_left, [*name, Segment("  "), *heading] if heading else name, list(corner), top_right
    )
    side, rows = Segment(down, ink), height - 2
    thumb = range(0)
    if scroll and scroll[2] > scroll[1]:
        size = max(1, rows * scroll[1] // scroll[2])
        start = round((rows - size) * min(scroll[0] / (scroll[2] - scroll[1]), 1))
        thumb = range(start, start + size)
    middle = [
        [
            side,
            *fit(body[row] if row < len(body) else [], inner),
            Segment("█", ink) if row in thumb else side,
        ]
        for row in range(rows)
    ]
    return [top, *middle, edge(low_left, key_hints(keys, palette, inner - 2), [], low_right)]
