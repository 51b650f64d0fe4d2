"""A map of a plane, with shading, level lines, paths, points and axes.

    sheet = Map(palette, ["x1", "x2"], [(-1, 1), (-1, 1)], width, height)
    sheet.shade(picture.signed, sheet.sample(field))
    sheet.borders(sheet.sample_dots(field) > 0, palette.title)
    sheet.path(corners, palette.warning)
    sheet.mark(points, ("●", palette.positive))
    return sheet.lines()

A field is an array of samples that covers the bounds, with its top row first. Points have the shape
(count, 2). Marks lie on top of paths, and paths on top of borders, unless a mark is put `under`.
"""

from collections.abc import Callable, Sequence

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ...engine.arrays import Array
from ..terminal.palette import Palette
from .axis import Axis, linear_axis
from .braille import ACROSS, DOWN
from .cells import Cells
from .fields import Bounds, cells_of, resample
from .lines import Lines, cell, indent, length, overlay, seg, width_of
from .plotting import Frame, Layer, plot

TALL = 2  # A cell is about twice as tall as it is wide.
# If one axis spans so many times the other, they are taken to be in different units, such as years
# and dollars. Equal scale would then mean nothing, and leave a sliver.
UNLIKE = 3
LONGEST_NAME = 7  # A longer name for the upright axis goes below, beside the other axis's.

Mark = tuple[str, Style]  # a glyph that is one column wide, and its style


class Map:
    """As large as fits, with a unit as long across as up. `equal=False` fills the room instead.

    With no `names` it has no axes, and with `equal=False` too it takes exactly the cells given.
    """

    def __init__(
        self,
        palette: Palette,
        names: Sequence[str] | None,
        bounds: Bounds,
        width: int,
        height: int,
        *,
        equal: bool = True,
    ) -> None:
        self.palette, self._names, self.bounds = palette, names, bounds
        self._margin = margin_for(names, bounds) if names else 0
        self._height = height = max(height - bool(names), 1)
        self.rows, self.columns = height, max(width - self._margin - bool(names), 1)
        (left, right), (low, high) = bounds
        if equal and 1 / UNLIKE < (shape := (right - left) / (high - low)) < UNLIKE:
            self.rows = max(min(self.rows, round(self.columns / shape / TALL)), 1)
            self.columns = max(min(self.columns, round(self.rows * shape * TALL)), 1)
        self.spare = max(width - self._margin - self.columns, 0)  # the columns that are left over
        self._corner = 0, 0  # the row and the column of the canvas's top left, once it is drawn
        self._paint: Callable[..., Lines] | None = None
        self._layers: list[Layer] = []
        self._borders: list[tuple[Array, Style]] = []
        self.marks: dict[tuple[int, int], Mark] = {}  # by row and column
        self._under: dict[tuple[int, int], Mark] = {}

    def sample(self, field: Array) -> Array:
        """A field at the size that `shade` takes."""
        return resample(field, 2 * self.rows, self.columns)

    def sample_dots(self, field: Array) -> Array:
        """A field at the size that `borders` takes."""
        return resample(field, DOWN * self.rows, ACROSS * self.columns)

    def shade(self, paint: Callable[..., Lines], *fields: Array) -> None:
        """`paint` is one of the functions of `picture`, and the fields are its arguments."""
        self._paint = lambda marks: paint(self.palette, *fields, marks)

    def borders(self, regions: Array, style: Style, *, thick: bool = False) -> None:
        """Lines wherever two neighbouring dots differ: between classes, or between levels."""
        dots = np.zeros(regions.shape, bool)
        across, down = regions[:, 1:] != regions[:, :-1], regions[1:] != regions[:-1]
        dots[:, 1:] = across
        dots[1:] |= down
        if thick:
            dots[:, :-1] |= across
            dots[:-1] |= down
        self._borders.append((dots, style))

    def path(self, points: Array, style: Style) -> None:
        """Straight lines from point to point, cut off at the edges. A NaN leaves a gap."""
        across, up = (
            Axis(*limits, []).shares(values) * dots - 0.5
            for limits, values, dots in zip(
                self.bounds, points.T, (self.columns * ACROSS, self.rows * DOWN), strict=True
            )
        )
        self._layers.append(Layer(across, up, style))

    def mark(self, points: Array, marks: Mark | list[Mark], *, under: bool = False) -> None:
        """One mark for all the points, or one for each. Those `under` never break a line."""
        cells = self.cells_of(points)
        each = marks if isinstance(marks, list) else [marks] * len(cells)
        (self._under if under else self.marks).update(zip(cells, each, strict=True))

    def cells_of(self, points: Array) -> list[tuple[int, int]]:
        return cells_of(np.reshape(points, (-1, 2)), self.bounds, self.rows, self.columns)

    def point_at(self, column: int, row: int) -> tuple[float, float] | None:
        """The point under a cell of the lines that were last drawn, such as a clicked one."""
        down, across = row - self._corner[0] + 0.5, column - self._corner[1] + 0.5
        if not (0 < down < self.rows and 0 < across < self.columns):
            return None
        (left, right), (low, high) = self.bounds
        return left + (right - left) * across / self.columns, high - (high - low) * down / self.rows

    def lines(self, key: Lines | None = None) -> Lines:
        """The map, in the middle of its room. `key` goes at its right, if it `has_room_for` it."""
        names, palette = self._names, self.palette
        if names:
            cells = _axes(self.rows, self.columns, names, self.bounds, self._layers, palette)
        elif self._layers:
            cells = plot(Frame(self.columns, self.rows, 0, [], []), self._layers, palette)
        else:
            cells = Cells(self.columns, self.rows)
        marks = self._under | self._lines_in(cells) | self.marks
        lines = self._paint(marks) if self._paint else self._unshaded(marks)
        aside = max((length(line) + 2 for line in key or ()), default=0)
        left, top = max(self.spare - aside, 0) // 2, (self._height - self.rows) // 2
        if names:
            lines = _joined(cells, lines, names, self.bounds, palette, self.spare - left)
        for line, words in zip(lines[: self.rows], key or (), strict=False):
            line += [Segment("  "), *words]
        self._corner = top, left + self._margin
        return [*([] for _ in range(top)), *(indent(lines, left) if left else lines)]

    def has_room_for(self, key: Lines) -> bool:
        return len(key) <= self.rows and all(length(line) + 2 <= self.spare for line in key)

    def _lines_in(self, cells: Cells) -> dict[tuple[int, int], Mark]:
        """The paths, which plotext has drawn in `cells`, with the borders beneath them."""
        left = cells.glyphs.shape[1] - self.columns
        for dots, style in reversed(self._borders):
            cells.underlay(dots, left, style)
        glyphs, inks = cells.glyphs[: self.rows, left:], cells.inks[: self.rows, left:]
        inked = glyphs != " "
        found = np.argwhere(inked).tolist(), glyphs[inked].tolist(), inks[inked].tolist()
        return {
            (row, column): (glyph, cells.styles[ink] or self.palette.text)
            for (row, column), glyph, ink in zip(*found, strict=True)
        }

    def _unshaded(self, marks: dict[tuple[int, int], Mark]) -> Lines:
        cells = Cells(self.columns, self.rows)
        for (row, column), (glyph, style) in marks.items():
            if 0 <= row < self.rows and 0 <= column < self.columns:
                cells.put(row, column, glyph, cells.ink(style))
        return cells.lines()


def margin_for(names: Sequence[str], bounds: Bounds) -> int:
    """The columns that the upright axis takes, with its labels."""
    labels = [label for _, label in _ticks(bounds[1], 5, 4)]
    return max([width_of(_side_name(names)), *map(len, labels)]) + 1


def with_axes(
    body: Lines, columns: int, names: Sequence[str], bounds: Bounds, palette: Palette
) -> Lines:
    """Axes for a picture that was drawn elsewhere: `margin_for` columns, and one line below."""
    cells = _axes(len(body), columns, names, bounds, [], palette)
    return _joined(cells, body, names, bounds, palette, 0)


def _ticks(limits: tuple[float, float], size: int, most: int) -> list[tuple[float, str]]:
    """Round ticks, placed along so many dots. There are two at least, to give the scale."""
    axes = (linear_axis(*limits, spans) for spans in range(max(most, 2), 12))
    ticks = next((axis.ticks for axis in axes if len(axis.ticks) > 1), [])
    shares = Axis(*limits, []).shares([value for value, _ in ticks]).tolist()
    return [
        (min(share * size, size - 0.01) - 0.5, label)
        for share, (_, label) in zip(shares, ticks, strict=True)
    ]


def _axes(
    rows: int,
    columns: int,
    names: Sequence[str],
    bounds: Bounds,
    layers: list[Layer],
    palette: Palette,
) -> Cells:
    margin = margin_for(names, bounds) - 1
    x_ticks = _ticks(bounds[0], columns * ACROSS, min(columns // 7, 4))
    y_ticks = _ticks(bounds[1], rows * DOWN, min(rows // 3, 4))
    y_ticks = [(at, label) for at, label in y_ticks if len(label) <= margin]
    return plot(Frame(columns, rows, margin, x_ticks, y_ticks), layers, palette)


def _joined(
    cells: Cells, body: Lines, names: Sequence[str], bounds: Bounds, palette: Palette, spare: int
) -> Lines:
    """The picture within its axes, and their names. `spare` columns are free at its right."""
    margin, rows = margin_for(names, bounds), len(body)
    sides = cells.lines(slice(margin))[:rows]
    taken = np.flatnonzero(cells.glyphs[:rows, margin - 2] != " ")
    if side := _side_name(names):
        # A name right beside a label could be read as a part of it.
        clear = np.abs(np.arange(rows)[:, None] - taken).min(axis=1, initial=2)
        row = max(range(rows), key=lambda row: (clear[row], -abs(2 * row + 2 - rows)))
        sides = overlay(sides, [[cell(side, margin - 1, palette.text, "right")]], 0, row)
    name = names[0] if side else f"↑ {names[1]}  → {names[0]}"
    labels = "".join(cells.glyphs[rows].tolist())
    start = max(len(labels) + min(spare - width_of(name), 1), 0)
    if labels[max(start - 1, 0) :].strip():  # The labels in its way are left out, whole.
        labels = labels[:start].rpartition(" ")[0]
    below = [cell(labels.rstrip(), start, palette.dim), seg(name, palette.text)]
    return [*([*side, *line] for side, line in zip(sides, body, strict=True)), below]


def _side_name(names: Sequence[str]) -> str:
    return names[1] if width_of(names[1]) <= LONGEST_NAME else ""
