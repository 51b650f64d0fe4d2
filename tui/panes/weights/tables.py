"""Weights with their names: a layer as a table of numbers, or as lists of the strongest."""

import re
from collections import Counter

import numpy as np
from rich.segment import Segment

from ....engine.views.weights.weights import Matrix
from ...drawing import tiles
from ...drawing.lines import Line, Lines, abridged, cell, clamp, over, seg, width_of
from ...drawing.text import number
from ...terminal.palette import Palette

Cell = tuple[int, int]  # a row and a column, as drawn
NUMBER, ROOMY_NUMBER, WIDEST_COLUMN = 6, 9, 16  # columns for a weight and its arrow
_HEAD = re.compile(r"([^:=]+):\S")  # the part before the colon, as in `text:dull`
WIDEST_UNIT, ROOMY_NAME = 10, 20  # characters of a name


def arrow(move: float) -> str:
    if move > 0:
        return "▲"
    return "▼" if move < 0 else " "


def _without_column(names: list[str], room: int) -> list[str]:
    """Where it crowds out the words, the commonest column's name is left off."""
    heads = [found[1] if (found := _HEAD.match(name)) else "" for name in names]
    known = set(heads)
    # `text chars:ull` is of the same column as `text:dull`.
    columns = [
        first if (first := head.rpartition(" ")[0]) in known and first else head for head in heads
    ]
    counts = Counter(filter(None, columns))
    commonest = max(counts, key=counts.__getitem__, default="")
    if not commonest or room - len(commonest) > ROOMY_NAME:
        return names
    return [
        # A pattern is known by its CW, so it needs no prefix.
        name[len(commonest) + 1 :].removeprefix("pattern:") if column == commonest else name
        for name, column in zip(names, columns, strict=True)
    ]


class Grid:
    """A layer laid out with a row for each unit; or, if it is turned, for each input."""

    tall = 1  # lines for each row

    def __init__(self, layer: Matrix, turned: bool, palette: Palette) -> None:
        self.layer, self.turned, self.palette = layer, turned, palette
        self.values = layer.values.T if turned else layer.values
        self.moves = layer.moves.T if turned else layer.moves
        self.row_names = layer.inputs if turned else layer.units
        self.column_names = layer.units if turned else layer.inputs
        self.rows, self.columns = self.values.shape

    def weight(self, row: int, column: int) -> tuple[int, int] | None:
        """The unit and the input of the weight that is drawn in this cell."""
        return (column, row) if self.turned else (row, column)


class Table(Grid):
    """Numbers, if they fit either way round. If not, each weight is one glyph."""

    def __init__(self, layer: Matrix, label: int, width: int, palette: Palette) -> None:
        longest = max(map(width_of, layer.inputs))
        wide_label = min(longest + 2, width - NUMBER * len(layer.units))
        each = (width - label) // len(layer.inputs)
        upright, can_turn = each >= NUMBER, wide_label >= min(label, WIDEST_UNIT)
        names_fit = longest < min(each, WIDEST_COLUMN) - 1
        turned = layer.is_given or (can_turn and not (upright and names_fit))
        super().__init__(layer, turned, palette)
        self.has_numbers = upright or turned
        self._scale, self._width = layer.scale, width
        if turned:
            roomy = min(ROOMY_NUMBER * self.columns, width * 2 // 3)
            label = min(wide_label, width - roomy)
        if layer.is_given:  # several of these stand in one column
            label = max(label, WIDEST_UNIT)
        if turned and longest > label - 2:
            self.row_names = _without_column(self.row_names, label - 2)
        self._label = label
        self._size = 1
        if self.has_numbers:
            wish = clamp(max(map(width_of, self.column_names)) + 2, ROOMY_NUMBER, WIDEST_COLUMN)
            self._size = clamp((width - label) // self.columns, NUMBER, wish)

    def enlarge(self, tall: int) -> None:
        """Give each weight a tile of so many lines, and a width to match if there is room."""
        self.tall = tall
        widest = min(4 * tall + 3, tiles.WIDEST)
        self._size = clamp((self._width - self._label) // self.columns, self._size, widest)

    def head(self) -> Line:
        """Nothing for the inputs of a [graph], which lead to no unit."""
        layer, dim = self.layer, self.palette.dim
        if layer.is_given:
            return []
        if not self.has_numbers:
            return [seg(f" {layer.name}: a mark for each of {layer.shape[0]} inputs", dim)]
        align = "centre" if self.tall > 1 else "right"
        names = (cell(f" {name}", self._size - 1, dim, align) for name in self.column_names)
        return [cell("", self._label), *(part for name in names for part in (name, Segment(" ")))]

    def lines(self, row: int, chosen: int | None) -> Lines:
        if self.tall == 1:
            return [self._line(row, chosen)]
        palette, size = self.palette, self._size - 1
        name = f" {abridged(self.row_names[row], self._label - 2)}"
        lines = [[cell(text, self._label, palette.text)] for text in tiles.label(name, self.tall)]
        for column, value in enumerate(self.values[row].tolist()):
            text = number(value, min(size, NUMBER), sign=True)
            # In a narrow tile the number keeps its digits, and the arrow stands in the gap.
            gap = arrow(self.moves[row, column])
            if size > NUMBER:
                text, gap = text + gap, " "
            chosen_here = column == chosen
            parts = tiles.tile([text], value / self._scale, size, self.tall, palette, chosen_here)
            for line, part, mark in zip(lines, parts, tiles.label(gap, self.tall), strict=True):
                line += [*part, Segment(mark or " ", palette.key)]
        return lines

    def _line(self, row: int, chosen: int | None) -> Line:
        palette, size = self.palette, self._size
        line = [
            cell(f" {abridged(self.row_names[row], self._label - 2)}", self._label, palette.dim)
        ]
        fits = max((self._width - self._label) // size, 1)
        first = max((chosen or 0) + 1 - fits, 0)
        digits = clamp(size - 2, NUMBER - 1, NUMBER + 1)
        for column, value in enumerate(self.values[row, first : first + fits].tolist(), first):
            style = palette.badge if column == chosen else palette.heat(value / self._scale)
            if self.has_numbers:
                line += [
                    Segment(" " * (size - digits - 1)),
                    cell(number(value, min(digits, NUMBER), sign=True), digits, style, "right"),
                    Segment(arrow(self.moves[row, column]), palette.key),
                ]
            else:
                line.append(Segment(palette.heat_glyph(value / self._scale), style))
        return line

    def column_at(self, x: int) -> int:
        return (x - self._label) // self._size


class Lists(Grid):
    """One unit's strongest weights: the positive on the left, and the negative on the right.

    If two columns would cut many names short, both signs share one column, in order of size.
    """

    FIGURE = 7  # columns before a name
    FEW = 0.1  # the share of names that may be cut

    def __init__(
        self, layer: Matrix, sides: tuple[str, str], most: int, width: int, palette: Palette
    ) -> None:
        super().__init__(layer, False, palette)
        self._sides, self._width, self._scale = sides, width, layer.scale
        values = layer.values[0]
        later = np.isin(np.arange(len(values)), layer.fragments)
        order = np.lexsort((-np.abs(values), later))
        self._inputs = [order[values[order] > 0].tolist(), order[values[order] < 0].tolist()]
        room = width // 2 - self.FIGURE - 1
        self._names = _without_column(layer.inputs, room)
        is_cut = np.array([width_of(name) > room for name in self._names])
        if room < ROOMY_NAME and is_cut[~later].sum() > self.FEW * (~later).sum():
            self._inputs = [order[np.abs(values[order]) > 0].tolist()]
        self.rows, self.columns = clamp(max(map(len, self._inputs)), 1, most), len(self._inputs)
        self._size = width // self.columns

    def weight(self, row: int, column: int) -> tuple[int, int] | None:
        """Where one list is the shorter, the other stands in for it."""
        for inputs in (self._inputs[column], *self._inputs):
            if row < len(inputs):
                return 0, inputs[row]
        return None

    def head(self) -> Line:
        positive, negative = self._sides
        if self.columns == 1:
            positive, negative = f"+ {positive}", f"- {negative}"
        return [
            cell(f" {positive}", self._width // 2, self.palette.positive),
            seg(f" {negative}", self.palette.negative),
        ]

    def lines(self, row: int, chosen: int | None) -> Lines:
        if not any(self._inputs):
            return [[seg(f" All {self.layer.shape[0]:,} are 0.", self.palette.dim)]]
        line: Line = []
        for inputs in self._inputs:
            entry = self._entry(inputs[row]) if row < len(inputs) else [cell("", self._size)]
            if (
                chosen is not None
                and row < len(inputs)
                and self.weight(row, chosen) == (0, inputs[row])
            ):
                entry = over(entry, self.palette.selected)
            line += entry
        return [line]

    def column_at(self, x: int) -> int:
        return min(x // self._size, self.columns - 1)

    def _entry(self, source: int) -> Line:
        layer, palette = self.layer, self.palette
        value, name = layer.values[0, source], self._names[source]
        if "=" in name:  # a category's value stands last
            name = abridged(name, self._size - self.FIGURE - 1)
        return [
            Segment(" "),
            cell(number(value, 5, sign=True), 5, palette.heat(value / self._scale), "right"),
            Segment(arrow(layer.moves[0, source]), palette.key),
            cell(f" {name}", self._size - self.FIGURE, palette.text),
        ]
