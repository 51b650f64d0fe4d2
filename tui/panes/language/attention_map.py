"""Heads' maps side by side: a row for each token that asks, and a column for each that it sees."""

from dataclasses import dataclass, replace
from itertools import chain
from math import ceil

from ....engine.views.language.attention import AttentionContent
from ...drawing.bars import sparkline
from ...drawing.lines import Line, Lines, cell, clamp, fit, merged, seg, width_of
from ...terminal.palette import Palette
from .tinted import FAINTEST, tint

GAP = 2  # columns between two maps
FIGURES = 3  # the narrowest cell that holds a percentage
TAIL = 3  # columns
NEXT = "next"


@dataclass(frozen=True)
class MapLayout:
    label: int  # the width of a row's token
    cell: int
    columns: range  # the tokens that are in sight across
    heads: range
    named: bool  # whether each map has its head's name above it
    after: int  # the columns after the last map, which its last label may run into
    has_next: bool  # whether they hold the token that follows each row's

    @property
    def map_width(self) -> int:
        return len(self.columns) * self.cell

    @property
    def width(self) -> int:
        return self.label + 2 + len(self.heads) * (self.map_width + GAP) - GAP + self.after


def map_layout(content: AttentionContent, width: int, height: int) -> MapLayout:
    """As many heads as fit with readable cells; or failing that, a part of one head's map."""
    first, count = content.first, content.maps.shape[1]
    total = len(content.heads)
    longest = max(map(width_of, content.tokens[first : first + count]))
    label = clamp(longest, 1, max(width // 5, 2)) + (longest < 3)
    after = max(min(longest, label), len(NEXT)) + 1 if content.following and width >= 30 else 0
    room = width - label - 2 - after
    if after and room < count * (2 if content.by_words else 1):  # The map itself matters more.
        after = 0
    has_next, after = after > 0, after or TAIL * content.by_words
    room = width - label - 2 - after
    # A word's label has two cells, since the labels take turns on two lines.
    good, widest = (4, clamp(longest + 1, 4, 8)) if content.by_words else (2, 3)
    if (room + GAP) // (count * widest + GAP) * (height // _band_height(content)) >= total:
        good = widest
    fitting = clamp((room + GAP) // (count * good + GAP), 1, total)
    fitting = ceil(total / ceil(total / fitting))  # Eight heads go four by four, not six and two.
    size = clamp(((room + GAP) // fitting - GAP) // count, 2 if longest > 1 else 1, widest)
    across = clamp(room // size, 1, count)
    # A causal head sees nothing after the token that asks, so that token stands at the right.
    ahead = 0 if content.causal[content.head] else across // 2
    start = clamp(content.position + ahead + 1 - across, first, first + count - across)
    columns = range(start, start + across)
    return MapLayout(label, size, columns, range(fitting), fitting > 1, after, has_next)


def _band_height(content: AttentionContent) -> int:
    return content.maps.shape[1] + 3 + content.by_words  # with the names, the labels and a gap


def bands(content: AttentionContent, layout: MapLayout, height: int) -> list[MapLayout]:
    """The row of maps that has the chosen head, with those around it that fit whole."""
    total, across = len(content.heads), len(layout.heads)
    rows = [range(first, min(first + across, total)) for first in range(0, total, across)]
    count = clamp((height + 1) // _band_height(content), 1, len(rows))
    first = min(content.head // across // count * count, len(rows) - count)
    named = layout.named or count > 1
    return [replace(layout, heads=heads, named=named) for heads in rows[first : first + count]]


def map_head(content: AttentionContent, layout: MapLayout, palette: Palette) -> Lines:
    """The heads' names, if there are several maps, and the columns' tokens."""
    margin, across = seg(" " * (layout.label + 2)), layout.map_width
    inner, last = (_labels(content, layout, spare, palette) for spare in (GAP - 1, layout.after))
    lines = [
        [margin, *[*fit(line, across + GAP)] * (len(layout.heads) - 1), *end]
        for line, end in zip(inner, last, strict=True)
    ]
    if layout.has_next:
        lines[-1] = [*fit(lines[-1], layout.width - layout.after), seg(f" {NEXT}", palette.dim)]
    if not layout.named:
        return lines
    names: Line = [margin]
    for head in layout.heads:
        style = palette.key if head == content.head else palette.dim
        if head in content.silent:
            style = palette.warning
        name = content.heads[head] + ", silenced" * (head in content.silent)
        if len(name) + 2 > across:
            name = content.heads[head].removeprefix("head ") + " off" * (head in content.silent)
        names += [cell("▶ " * (head == content.head) + name, across, style), seg(" " * GAP)]
    return [names[:-1], *lines]


def _labels(content: AttentionContent, layout: MapLayout, spare: int, palette: Palette) -> Lines:
    """Long words take turns on two lines. The last is on the upper, with `spare` more room."""
    tokens, size = [content.tokens[at] for at in layout.columns], layout.cell
    if not content.by_words or max(map(width_of, tokens)) < size:
        return [
            [cell(token, size, palette.dim, "centre" if size == 3 else "left") for token in tokens]
        ]
    labels = [[cell(token, 2 * size - 1, palette.dim), seg(" ")] for token in tokens[:-1]]
    labels.append([cell(tokens[-1], size + spare, palette.dim)])
    turns = (len(tokens) - 1) % 2, len(tokens) % 2
    return [[seg(" " * size * turn), *chain(*labels[turn::2])] for turn in turns]


def map_row(content: AttentionContent, layout: MapLayout, token: int, palette: Palette) -> Line:
    asks = token == content.position
    line = [
        seg("▶" if asks else " ", palette.key),
        cell(content.tokens[token], layout.label, palette.key if asks else palette.text, "right"),
    ]
    for head in layout.heads:
        shares, cells = content.maps[head, token - content.first].tolist(), []
        for seen in layout.columns:
            if content.causal[head] and seen > token:
                cells.append((" " * layout.cell, palette.text))
                continue
            share = shares[seen - content.first]
            style = palette.dim if head in content.silent else tint(share, palette)
            if share < FAINTEST:
                style = palette.line
            elif palette.appearance.depth == "none":
                style = palette.title if share >= 0.5 else palette.text
            elif palette.theme.ansi and layout.cell < FIGURES and head not in content.silent:
                style = palette.positive  # A bar needs no background.
            cells.append((_glyphs(share, layout.cell, palette, head in content.silent), style))
        line += [seg(" " * (GAP if head > layout.heads.start else 1)), *merged(cells)]
    if layout.has_next:
        style = palette.title if asks else palette.dim
        line += [seg(" "), cell(content.following[token], layout.after - 1, style)]
    return line


def _glyphs(share: float, size: int, palette: Palette, is_silent: bool) -> str:
    """A percentage if there is room. Otherwise a bar, unless the tint tells the share."""
    if share < FAINTEST:
        return " ·".ljust(size) if size >= FIGURES else "·".ljust(size)
    if size >= FIGURES:
        return f"{100 * share:>2.0f}".ljust(size)
    return (sparkline([min(share, 1)]) if palette.theme.ansi or is_silent else " ") * size
