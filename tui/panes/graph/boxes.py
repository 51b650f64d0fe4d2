"""One node of the diagram: its name on top, its values inside, its gradients beneath.

    ╭── h ──╮    ╭ V to h1 ─────╮
    │    0.5│    │    0.5  -0.25│     a = 3
    │  0.731│    ╰┬─────────────╯        4
    ╰sigmoid╯     │-0.731 -1.462
      -2.924
       1.462

A network's weights lie flat above the node that uses them. With no room for a box, a given number
is written plainly.
"""

from typing import Literal, NamedTuple

from rich.style import Style

from ....engine.debugger.explain.stepping.numerals import Numerals
from ....engine.views.graph.diagram import Box
from ...drawing.lines import abridged, clamp, width_of
from ...terminal.palette import Palette
from .grid import Grid
from .numbers import short

Form = Literal["upright", "flat", "plain"]
Lit = Literal["", "value", "gradient"]  # what the substep is about, if it is about this box
FLAT_ROWS = 4
LONGEST_NAME = 16


class Sizes(NamedTuple):
    """How much room things may take across the diagram."""

    number: int  # columns
    formula: int  # A longer one gives way to its op's name.
    flat: int  # how many values a flat box shows
    padding: int  # on each side of what a box holds, and of an edge's label


class Shape:
    def __init__(self, box: Box, form: Form, rows: int, sizes: Sizes, numerals: Numerals) -> None:
        self.box, self.form, self._padding = box, form, min(sizes.padding, 1)
        self.shown = min(box.count, sizes.flat if form == "flat" else rows)
        start = clamp(box.anchor + 1 - self.shown, box.first, box.count - self.shown)
        self.window = slice(start - box.first, start - box.first + self.shown)
        self.anchor = box.anchor - start
        self.entry = 0  # the column of its top at which an arrow comes in, if one does
        self._values, self._gradients = (
            [short(number, sizes.number, numerals) for number in numbers[self.window]]
            for numbers in (box.values, box.gradients)
        )
        if box.is_asked:
            self._gradients = ["?"]
        self._cell = steady(max(map(len, self._values + self._gradients), default=1), sizes.number)
        self._name = abridged(box.name, LONGEST_NAME)
        name = width_of(self._name)
        is_short = width_of(box.formula) <= max(sizes.formula, self._cell, name + 1)
        self._caption = box.formula if is_short else box.op
        if form == "plain":
            self.width = name + len(" = ") + self._cell + 1
        elif form == "flat":
            self.width = max((self._cell + 1) * self.shown + self._padding, name + 2) + 2
        else:
            held = max(self._cell, width_of(self._caption), name + 1) + 2 * self._padding
            self.width = max(held + (held - name) % 2 * self._padding, 3) + 2

    def draw(self, grid: Grid, row: int, left: int, palette: Palette, lit: Lit) -> None:
        """`row` is that of its first value."""
        box, right = self.box, left + self.width - 1
        edge = palette.key if lit else palette.dim if box.shows_values else palette.line
        ink = palette.accent if box.is_weight else palette.title
        name = palette.key if lit else ink if box.shows_values else palette.dim
        longest = max(map(len, self._values + self._gradients), default=0)
        if self.form == "plain":
            title = f"{self._name} = "
            grid.write(row, right - len(self._values[0]) - width_of(title), title, name)
            self._numbers(grid, [(row, right)], [(row + 1, right)], palette, lit)
            return

        is_flat, (across, down, *corners) = self.form == "flat", "━┃┏┓┗┛" if lit else "─│╭╮╰╯"
        bottom = row + (1 if is_flat else max(self.shown, 1))
        grid.write(row - 1, left, corners[0] + across * (self.width - 2) + corners[1], edge)
        grid.write(bottom, left, corners[2] + across * (self.width - 2) + corners[3], edge)
        for y in range(row, bottom):
            grid.write(y, left, down + " " * (self.width - 2) + down, edge)
        self._centred(grid, row - 1, left, self._name, name, self.entry)
        self._centred(grid, bottom, left, self._caption, palette.dim)
        if self.shown < box.count:
            grid.write(bottom - 1, right, "…", palette.text)

        def ends(top: int, texts: list[str]) -> list[tuple[int, int]]:
            if is_flat:
                return [(top, left + 1 + (self._cell + 1) * (n + 1)) for n in range(self.shown)]
            size = len(texts[0]) if len(texts) == 1 else longest  # A vector's numbers line up.
            return [(top + n, left + (self.width + size + 1) // 2) for n in range(self.shown)]

        values, gradients = ends(row, self._values), ends(bottom + 1, self._gradients)
        self._numbers(grid, values, gradients, palette, lit)

    def _centred(
        self, grid: Grid, row: int, left: int, text: str, style: Style, entry: int = 0
    ) -> None:
        low, high = 1 + (entry == 1), self.width - 1 - (entry > 1)
        if text:
            text = f" {text} " if width_of(text) + 2 <= high - low else text
            start = clamp((self.width - width_of(text) + 1) // 2, low, high - width_of(text))
            grid.write(row, left + start, text, style)

    def _numbers(
        self,
        grid: Grid,
        values: list[tuple[int, int]],
        gradients: list[tuple[int, int]],
        palette: Palette,
        lit: Lit,
    ) -> None:
        """Each number ends just before the row and column that are given for it."""
        box = self.box
        has_gradients = box.shows_gradients or box.is_asked
        for kind, shows, texts, ends, style in (
            ("value", box.shows_values, self._values, values, palette.title),
            ("gradient", has_gradients, self._gradients, gradients, palette.warning),
        ):
            for unit, (text, (row, end)) in enumerate(zip(texts * shows, ends, strict=False)):
                is_chosen = lit == kind and unit == self.anchor
                grid.write(row, end - len(text), text, palette.badge if is_chosen else style)


def extent(box: Box, form: Form, rows: int) -> tuple[int, int]:
    """The rows that a box takes above its first value, and below it."""
    if form == "plain":
        return 0, 1
    shown = clamp(box.count, 1, rows)
    return 1, shown + shown * bool(box.gradients)


def steady(length: int, most: int) -> int:
    """A number that is not round gets all its room, so that nothing shifts as training runs."""
    return max(length, most) if length > 4 else length
