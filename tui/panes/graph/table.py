"""The graph's nodes as a table: their edges, formulas, shapes, values and gradients."""

from rich.segment import Segment
from rich.style import Style

from ....engine.views.graph.graph import GraphContent
from ....engine.views.graph.progress import REACH
from ....engine.views.graph.rows import Row
from ...drawing.lines import Line, cell, clamp, fit, seg
from ...terminal.palette import Palette
from .numbers import EXACT, short
from .rails import rails

SIZES = 9, 8, 7, 6  # the columns that a number may take, with the space before it
WHOLE = 4  # a layer of so few units is shown whole, even if its formulas must be shortened
PLENTY = 8  # once so many of a wide layer's values fit, further room goes to more digits
SHAPES_FROM = 100  # in a pane this wide, even a plain network's shapes are shown
NARROWEST_TEXT = 14
MORE = " …"


class GraphTable:
    def __init__(self, content: GraphContent, width: int, palette: Palette) -> None:
        self.content, self.palette, rows = content, palette, content.rows
        self._tracks = rails([(row.node, row.inputs) for row in rows])
        self._rail = max(map(len, self._tracks)) + 1
        self._shape = 0
        if content.has_encoder or (width >= SHAPES_FROM and content.example):
            self._shape = max(len("shape"), *(len(row.shape) for row in rows)) + 1

        # What is left goes to the text and to two columns of numbers, each with a gutter.
        free, count = width - 3 - self._rail - self._shape, max(row.count for row in rows)
        needed = SIZES[-1] * count if count <= WHOLE else SIZES[-1] * (WHOLE - 1) + len(MORE)
        limit = max(free - 2 * needed, NARROWEST_TEXT)
        if content.token:  # Among a text's many units, the formulas say more than a third value.
            shortest = max(len(row.short_text) for row in rows)
            limit = max(limit, min(shortest, free - 2 * (2 * SIZES[-1] + len(MORE))))
        self._texts = [row.text if len(row.text) <= limit else row.short_text for row in rows]
        self._text = min(max(map(len, self._texts)), limit)
        room = (free - self._text) // 2
        self._size = self._number_size(room, count)
        self._room = min(room, self._size * count + 2 * len(MORE))

    def head(self) -> Line:
        dim = self.palette.dim
        return [
            cell("", 1 + self._rail + self._text),
            cell(" shape", self._shape, dim),
            cell(" " + "value ↓".rjust(self._size), 1 + self._room, dim),
            seg(" " + "gradient ↑".rjust(self._size), dim),
        ]

    def line(self, index: int, after_gap: bool = False) -> Line:
        """`after_gap` says that the rows just above it are out of sight."""
        content, palette, row = self.content, self.palette, self.content.rows[index]
        ink = palette.accent if row.is_weight else palette.text
        backward = content.phase == "backward"
        return [
            seg({content.source: "↑", content.node: "▶"}.get(row.node, " "), palette.key),
            cell("┊" if after_gap else self._tracks[index], self._rail, palette.dim),
            cell(self._texts[index], self._text, palette.dim if row.values is None else ink),
            cell(f" {row.shape}", self._shape, palette.dim),
            *self._numbers(row, row.values, palette.text, lit=not backward),
            *self._numbers(row, row.gradients, palette.warning, lit=backward),
        ]

    def _number_size(self, room: int, count: int) -> int:
        """The most digits with which whole rows can be seen."""
        if self.content.numerals.more_digits:
            return min(EXACT + 1, max(room, SIZES[-1]))
        otherwise = SIZES[1] if room >= PLENTY * SIZES[1] else SIZES[-1]
        return next((size for size in SIZES if count * size <= room), otherwise)

    def _numbers(self, row: Row, numbers: list[float] | None, style: Style, lit: bool) -> Line:
        """As many of the numbers as fit. Dots at either end say that there are more."""
        room, size, dim = self._room, self._size, self.palette.dim
        if numbers is None:
            return [cell("", 1 + room)]
        fits = row.count if row.count * size <= room else (room - len(MORE)) // size
        fits = clamp(fits, 1, 2 * REACH)
        start = clamp(row.anchor + 1 - fits, row.first, row.count - fits)
        line = [Segment("…" if start else " ", dim)]
        for unit, value in enumerate(numbers[start - row.first :][:fits], start):
            chosen = lit and row.is_focus and unit == row.anchor
            line.append(
                cell(self._written(value), size, self.palette.badge if chosen else style, "right")
            )
        if start + fits < row.count:
            line.append(Segment(MORE, dim))
        return fit(line, 1 + room)

    def _written(self, value: float) -> str:
        return short(value, self._size - 1, self.content.numerals)
