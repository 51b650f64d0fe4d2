"""Layers too large for numbers, as heat maps side by side: units down, and inputs across."""

from math import ceil

import numpy as np

from ....engine.figures import brief
from ....engine.views.weights.weights import Matrix
from ...drawing import picture, tiles
from ...drawing.fields import has_halves, scale_key
from ...drawing.lines import (
    Line,
    Lines,
    apart,
    beside,
    cell,
    clamp,
    first_fitting,
    indent,
    joined,
    seg,
    width_of,
)
from ...terminal.palette import Palette
from .tables import Cell, Grid, arrow

GAP = 2
NARROWEST, WIDEST_CELL = 3, 5  # columns for a map, and for one weight
FAINT = 1 / 6  # of the scale. Where shades are glyphs, less than this is a blank.
ARROWS = 0.01  # the share of the weights, those that moved most, that get an arrow
ALWAYS_A_KEY = 12  # in a pane this high, the colour key is shown even if it hides some weights


class HeatMaps:
    def __init__(
        self, layers: list[Matrix], width: int, height: int, palette: Palette, key: bool = True
    ) -> None:
        self.palette, self._width = palette, width
        # A lone output unit stands on end, beside the units that it reads.
        self.grids = [
            Grid(
                layer,
                index > 0 and len(layer.units) == 1 and len(layer.inputs) > NARROWEST,
                palette,
            )
            for index, layer in enumerate(layers)
        ]
        most, lines = max(grid.rows for grid in self.grids), max(height - 1, 1)
        # With half blocks, one line of text can hold two rows of weights.
        self._per_line = 2 if most > lines and has_halves(palette) else 1
        spare = lines - ceil(most / self._per_line)
        # Glyphs, unlike colours, cannot be read at all without the key.
        needs_key = height >= (ALWAYS_A_KEY if has_halves(palette) else ALWAYS_A_KEY // 2)
        self.has_key, self._has_names = key and (spare > 0 or needs_key), spare > key
        self._rows = (lines - 1 if self.has_key else lines) * self._per_line

        room = width - 1 - GAP * (len(layers) - 1)
        self._least = [NARROWEST] * len(layers)  # the fewest columns that each map takes
        self._labels = [0 if g.turned else max(map(width_of, g.row_names)) + 1 for g in self.grids]
        if self._per_line > 1 or self._total(1) > room:
            self._labels = [0] * len(layers)
        self._zoom = next((n for n in range(WIDEST_CELL, 1, -1) if self._total(n) <= room), 1)
        # Narrow maps are padded to fit their layers' names, if that costs no weights their room.
        self._least = [max(len(layer.name), NARROWEST) for layer in layers]
        if self._total(self._zoom) > room:
            self._least = [NARROWEST] * len(layers)
        # If they cannot all be seen whole, the widest are cut, and scroll with the cursor.
        limits = range(min(max(grid.columns for grid in self.grids), room), NARROWEST, -1)
        self._columns = next((n for n in limits if self._total(self._zoom, n) <= room), NARROWEST)
        # Few rows are stretched to fill the pane, but by no more than the columns are.
        self._tall = clamp((lines - 2) // most, 1, self._zoom)
        self._corners = [(0, 0)] * len(layers)  # the first row and column of each that are shown

    def lines(self, chosen: int, cursor: Cell | None) -> Lines:
        """`cursor` is in the layer `chosen`."""
        blocks = [
            self._block(index, cursor if index == chosen else None)
            for index in range(len(self.grids))
        ]
        lines = beside(blocks, self._widths(self._zoom, self._columns), GAP)
        return indent([*lines, self.key()] if self.has_key else lines)

    def cell_at(self, x: int, y: int) -> tuple[int, int, int] | None:
        """The layer, the row and the column under a click."""
        left = 1
        for index, width in enumerate(self._widths(self._zoom, self._columns)):
            if left <= x < left + width:
                top, first = self._corners[index]
                column = (x - left - self._labels[index]) // self._zoom
                return index, top + (y - 1) * self._per_line // self._tall, first + column
            left += width + GAP
        return None

    def _widths(self, zoom: int, most: int | None = None) -> list[int]:
        return [
            max(label + min(grid.columns, most or grid.columns) * zoom, least)
            for grid, label, least in zip(self.grids, self._labels, self._least, strict=True)
        ]

    def _total(self, zoom: int, most: int | None = None) -> int:
        return sum(self._widths(zoom, most))

    def _block(self, index: int, cursor: Cell | None) -> Lines:
        grid, palette, label = self.grids[index], self.palette, self._labels[index]
        row, column = cursor or (0, 0)
        top, first = max(row + 1 - self._rows, 0), max(column + 1 - self._columns, 0)
        self._corners[index] = top, first
        window = np.s_[top : top + self._rows, first : first + self._columns]
        values, moves = grid.values[window], grid.moves[window]

        marks = {}
        for largest in np.argsort(-np.abs(moves), axis=None)[: 1 + int(moves.size * ARROWS)]:
            y, x = divmod(int(largest), moves.shape[1])
            if moves[y, x]:
                marks[self._spot(y, x)] = arrow(moves[y, x]), palette.title
        if cursor:
            marks[self._spot(row - top, column - first)] = "◆", palette.badge
        field = values / grid.layer.scale
        field = field.repeat(2 * self._tall // self._per_line, axis=0).repeat(self._zoom, axis=1)
        if len(field) % 2:
            field = np.vstack((field, np.zeros_like(field[:1])))
        if not has_halves(palette):
            # With no colour behind them, tiny values would leave a layer without an outline.
            dots = [(y, x) for y, x in np.argwhere(np.abs(field[::2]) < FAINT).tolist()]
            marks = dict.fromkeys(dots, ("·", palette.dim)) | marks
        lines = picture.signed(palette, field, marks)

        if label:
            names = (
                text for name in grid.row_names[top:] for text in tiles.label(name, self._tall)
            )
            named = zip(names, lines, strict=False)
            lines = [[cell(name, label, palette.dim), *line] for name, line in named]
        if self._has_names and not grid.turned:
            lines.append([cell("", label), *self._column_names(grid.column_names[window[1]])])
        size = max(label + field.shape[1], self._least[index])
        return [[cell(_title(grid, values.size, size), size, palette.dim)], *lines]

    def _spot(self, row: int, column: int) -> Cell:
        line = row * self._tall // self._per_line + (self._tall - 1) // 2
        return line, column * self._zoom + (self._zoom - 1) // 2

    def _column_names(self, names: list[str]) -> Line:
        """All the names if they fit, or else the first and the last, or else none."""
        dim, width = self.palette.dim, len(names) * self._zoom
        if max(map(width_of, names[:-1]), default=0) < self._zoom >= width_of(names[-1]):
            return [cell(name, self._zoom, dim, "centre") for name in names]
        if width_of(f"{names[0]} … {names[-1]}") <= width:
            return apart([seg(f"{names[0]} …", dim)], [seg(names[-1], dim)], width)
        return []

    def key(self) -> Line:
        dim, scale = self.palette.dim, brief(self.grids[0].layer.scale, 2)
        parts = [scale_key(self.palette, f"−{scale}", f"+{scale}"), [seg("units ↓ inputs →", dim)]]
        moved = [[seg("▲▼ moved most", dim)]] * any(grid.moves.any() for grid in self.grids)
        return joined([*parts, *moved], "  ", self._width - 1)


def _title(grid: Grid, shown: int, width: int) -> str:
    """The fullest title that fits. It says so if only a part of the layer is in sight."""
    name, (inputs, units) = grid.layer.name, grid.layer.shape
    part = ", in part" if shown < max(grid.values.size, inputs * units) else ""
    dots = "…" if part else ""
    titles = (
        f"{name}: {inputs} inputs, {units} units{part}",
        f"{name} {inputs}→{units}{part}",
        f"{name}{part}",
        f"{name}{dots}",
        short_name(name),
    )
    return first_fitting(titles, width)


def short_name(name: str) -> str:
    """Shorten to h2 for "hidden 2", ln for "layer-norm", and out for "output"."""
    words = name.replace("-", " ").split()
    if len(words) == 1:
        return name[:NARROWEST]
    return "".join(word if word.isdigit() else word[0] for word in words)
