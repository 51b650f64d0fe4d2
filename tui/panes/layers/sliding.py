"""A window on the image, times a filter, gives one pixel of the map. The arrows slide it."""

from itertools import product

import numpy as np
from rich.style import Style

from ....engine.arrays import Array
from ....engine.figures import brief
from ....engine.views.layers.sliding import SlidingContent
from ...drawing import picture
from ...drawing.fields import has_halves, scaled
from ...drawing.lines import (
    Line,
    Lines,
    apart,
    beside,
    clamp,
    indent,
    joined,
    length,
    merged,
    overlay,
    seg,
)
from ...drawing.maps import Mark
from ..pane import Action, Pane
from .inside import feature_map

MOVES = {"left": (0, -1), "right": (0, 1), "up": (-1, 0), "down": (1, 0)}
SIGN = 3  # columns for the × or the → between two pictures
LEAST, SUM = 14, 23  # columns for the arithmetic: at least, and with its full words


class SlidingPane(Pane[SlidingContent]):
    KEYS = (("←→↑↓", "slide"), ("enter", "next filter"))
    EDITS = True

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        row, column = content.position
        gives = f"{content.filters[content.unit]} gives {brief(content.found[row, column], 3)}"
        parts = [
            [seg(gives, palette.key), seg(f" at {row + 1}, {column + 1}", palette.text)],
            [seg(content.name, palette.text)],
        ]
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        content = self.content
        if key == "enter":
            return [f"unit {(content.unit + 1) % len(content.filters) + 1}"]
        if key not in MOVES:
            return None
        # Past the end of a row, it goes on to the next, so that holding a key sweeps the image.
        (row, column), (down, across) = content.position, MOVES[key]
        columns = content.found.shape[1]
        row, column = divmod(
            ((row + down) * columns + column + across) % content.found.size, columns
        )
        return [f"slide {row + 1} {column + 1}"]

    def draw(self, width: int, height: int) -> Lines:
        content, palette, size = self.content, self.palette, len(self.content.weights)
        # To keep an image whole, its caption moves into the top margin, and the bottom one goes.
        is_tight = 1 <= height - len(content.image) < 3
        (top, left), rows = content.corner, max(height - (1 if is_tight else 3), 1)
        pixels = content.image.shape[1] + content.found.shape[1]
        # A pixel is two columns wide and one row tall, or a multiple of that.
        free = width - 4 - 3 * SIGN
        zoom = max(min(rows // len(content.image), (free - 4 * size) // (2 * pixels)), 1)
        middle = clamp((free - 2 * zoom * pixels) // (4 * size), 1, zoom)  # the filter's zoom
        side = 2 * middle * size
        # What is least needed goes first in a narrow pane: the window's copy, and then the filter.
        spare = width - 4 - 2 * zoom * min(pixels, 4 * size)
        count = 2 if spare >= 2 * (side + SIGN) else 1 if spare >= side + SIGN else 0
        between = count * (side + SIGN) + SIGN
        room = max((width - 4 - between) // (2 * zoom), 2)
        across = min(content.image.shape[1], max(room * 3 // 5, room - content.found.shape[1]))

        image, found = scaled(content.image), scaled(content.found)
        given = self._framed(image, content.corner, size, (rows // zoom, across), zoom)
        made = self._framed(found, content.position, 1, (rows // zoom, room - across), zoom)

        def named(name: str, values: Array, shown: Lines, row: int) -> Lines:
            is_cut = (len(shown) - 2) * (length(shown[0]) - 2) < 2 * zoom**2 * values.size
            caption = [seg(name + ", part" * is_cut, palette.dim)]
            if is_tight:  # The frame needs that margin while it is on the first row.
                return overlay(shown, [caption], 1, 0) if row else shown
            return [[seg(" "), *caption], *shown]

        working = self._working(image[top:, left:][:size, :size], count, middle, height)
        blocks = [
            named("image", image, given, top),
            working[:1] + working[1 + is_tight :],
            named("map", found, made, content.position[0]),
        ]
        widths = [2 * zoom * across + 2, between, length(made[0])]
        lines = indent(beside(blocks, widths), max(width - sum(widths), 0) // 2)
        return [*([] for _ in range((height - len(lines)) // 2)), *lines]

    def _working(self, window: Array, count: int, zoom: int, height: int) -> Lines:
        """The last `count` of the window and the filter, with their arithmetic below."""
        content, palette = self.content, self.palette
        side, middle = 2 * zoom * len(window), min(2 + zoom * len(window) // 2, height - 1)

        def sign(glyph: str) -> Lines:
            return [*([] for _ in range(middle)), [seg(f" {glyph}", palette.title)]]

        weights = picture.signed(palette, _enlarged(scaled(content.weights), zoom))
        signs = [seg(" +", palette.positive), seg("−", palette.negative)]
        blocks = [
            sign(" "),
            [
                [seg("window", palette.key)],
                [],
                *feature_map(_enlarged(window, zoom), content.image.min() < 0, palette),
            ],
            sign("×"),
            [[seg("filter", palette.dim), *signs[: 2 * (side > 8)]], [], *weights],
            sign("→"),
        ][4 - 2 * count :]
        widths = [SIGN, side, SIGN, side, SIGN][4 - 2 * count :]
        lines, room = beside(blocks, widths), sum(widths) - 2
        if room < LEAST:
            return lines
        steps = [("sum of products" if room >= SUM else "sum", content.products, palette.text)]
        if content.bias is not None:
            steps.append(("+ bias", content.bias, palette.text))
        steps.append((f"→ {content.activation}", content.found[content.position], palette.key))
        room = min(room, SUM)
        sums = [
            apart([seg(name, palette.dim)], [seg(_figure(value), style)], room)
            for name, value, style in steps
        ]
        return [*lines, [], *indent(sums, (sum(widths) - room) // 2)]

    def _framed(
        self, values: Array, corner: tuple[int, int], size: int, room: tuple[int, int], zoom: int
    ) -> Lines:
        """A picture with a frame round a square of it. A large one is cut to the part nearby."""
        top, left = (
            clamp(at + (size - most) // 2, 0, whole - most)
            for at, most, whole in zip(corner, room, values.shape, strict=True)
        )
        shown = values[top:, left:][: max(room[0], 1), : max(room[1], 1)]
        palette, rows, columns = self.palette, zoom * len(shown), 2 * zoom * shown.shape[1]
        down, across = zoom * (corner[0] - top), 2 * zoom * (corner[1] - left)
        frame = _box(down, across, zoom * size, 2 * zoom * size, "┃━┏┓┗┛", palette.key)
        body = feature_map(_enlarged(shown, zoom), values.min() < 0, palette, frame)
        # The frame runs just outside the square, so the picture gets a margin of one cell. Where a
        # dark pixel is left blank, that margin also shows where the picture ends.
        glyphs = " " * 6 if has_halves(palette) else "│─┌┐└┘"
        edge = _box(0, 0, rows, columns, glyphs, palette.line) | frame
        above, below = (
            merged([edge[row, column] for column in range(-1, columns + 1)]) for row in (-1, rows)
        )
        sides = (
            [seg(*edge[row, -1]), *line, seg(*edge[row, columns])] for row, line in enumerate(body)
        )
        return [above, *sides, below]


def _box(
    top: int, left: int, rows: int, columns: int, glyphs: str, style: Style
) -> dict[tuple[int, int], Mark]:
    """The cells round a rectangle. The glyphs are its side, its top, and then its four corners."""
    ends, sides = (top - 1, top + rows), (left - 1, left + columns)
    box = dict.fromkeys(product(range(top, top + rows), sides), glyphs[0])
    box |= dict.fromkeys(product(ends, range(left, left + columns)), glyphs[1])
    box |= dict(zip(product(ends, sides), glyphs[2:], strict=True))
    return {place: (glyph, style) for place, glyph in box.items()}


def _enlarged(values: Array, zoom: int) -> Array:
    return np.kron(values, np.ones((2 * zoom, 2 * zoom)))


def _figure(value: float) -> str:
    return f"{value:.2f}" if abs(value) < 1000 else brief(value, 2)
