"""A small network as a diagram. Solid edges are positive weights, and dotted ones negative."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np
from rich.style import Style

from ....engine.arrays import Array
from ....engine.views.graph.network import Column, NetworkContent
from ...drawing.figures import sign_style
from ...drawing.lines import Line, Lines, abridged, clamp, joined, seg
from ...drawing.text import number
from ..pane import Pane
from .sketch import Sketch

FIGURE, LONGEST_NAME = 5, 10  # columns
NARROWEST_GAP, WIDEST_GAP = 3, 40
EDGES = 24  # the most that are drawn between two layers; the strongest are chosen
WEAK = 0.3  # an edge with less of the strongest weight is drawn faint
FEW_EDGES = 8  # up to so many edges have their weights written on them, if the gap is wide enough
_FAINT = Style(dim=True)


class Region(NamedTuple):
    """Where a layer's units stand."""

    left: int
    width: int
    rows: list[int]


class NetworkPane(Pane[NetworkContent]):
    def heading(self, width: int) -> Line:
        palette = self.palette
        edges = [seg("━ +", palette.positive), seg("  ┄ −", palette.negative)]
        boxes = [seg("boxes are activations", palette.dim)]
        return joined([[seg(self.content.name, palette.text)], edges, boxes], "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        columns, sketch = self.content.columns, Sketch(width, height)
        most = max(len(column.names) for column in columns)
        # A unit's name stands above its value if there is room; or else beside it, or nowhere.
        stacked = height >= 2 * most
        longest = [min(max(map(len, column.names)), LONGEST_NAME) for column in columns]
        gaps = NARROWEST_GAP * (len(columns) - 1)
        plans = [
            [max(size, FIGURE) if stacked else size + 1 + FIGURE for size in longest],
            [FIGURE] * len(columns),
            [1] * len(columns),
        ]
        sizes = next((plan for plan in plans if sum(plan) + gaps <= width), plans[-1])
        gap = clamp((width - 2 - sum(sizes)) // (len(columns) - 1), 1, WIDEST_GAP)
        margin = max((width - sum(sizes) - gap * (len(columns) - 1)) // 2, 0)
        lefts = accumulate((size + gap for size in sizes), initial=margin)
        regions = [
            Region(left, size, _spread(len(column.names), height))
            for column, left, size in zip(columns, lefts, sizes, strict=False)
        ]
        for index, (column, region) in enumerate(zip(columns, regions, strict=True)):
            self._units(sketch, column, region, stacked, active=index == self.content.active)
            if height >= 3 * most + 1 and region.width >= FIGURE:
                self._biases(sketch, column, region)
        for weights, start, end in zip(self.content.weights, regions, regions[1:], strict=False):
            self._edges(sketch, weights[:height, :height], start, end)
        return sketch.lines()

    def _units(
        self, sketch: Sketch, column: Column, region: Region, stacked: bool, active: bool
    ) -> None:
        palette, ink = self.palette, self.palette.badge if active else self.palette.title
        scale = max(float(np.abs(np.nan_to_num(column.values)).max()), 1)
        for name, value, row in zip(
            column.names, column.values.tolist(), region.rows, strict=False
        ):
            heat = palette.heat(value / scale)
            if region.width < FIGURE:
                sketch.write(row, region.left, palette.heat_glyph(value / scale), heat)
                continue
            figure, spare = number(value, FIGURE, sign=True).rjust(FIGURE), region.width - FIGURE
            if stacked:
                sketch.write(row - 1, region.left, _cut(name, region.width), ink)
                sketch.write(row, region.left, figure.center(region.width), heat)
            else:
                sketch.write(
                    row, region.left, f"{_cut(name, spare - 1)} ".rjust(spare)[:spare], ink
                )
                sketch.write(row, region.left + spare, figure, heat)

    def _biases(self, sketch: Sketch, column: Column, region: Region) -> None:
        for bias, row in zip(column.biases, region.rows, strict=False):
            sketch.write(
                row + 1, region.left - 1, f"b{number(bias, FIGURE, sign=True):>5}", self.palette.dim
            )

    def _edges(self, sketch: Sketch, weights: Array, start: Region, end: Region) -> None:
        """Weak edges are drawn first, so that a cell takes the colour of its strongest."""
        left, weights = start.left + start.width, np.nan_to_num(weights)
        gap, strongest = end.left - left, np.abs(weights).max()
        for edge in np.argsort(np.abs(weights), axis=None)[-EDGES:].tolist():
            source, unit = divmod(edge, weights.shape[1])
            weight, rows = float(weights[source, unit]), (start.rows[source], end.rows[unit])
            style = sign_style(weight, self.palette)
            ink = style + _FAINT if abs(weight) < WEAK * strongest else style
            sketch.line(rows, left, gap, ink, dotted=weight <= 0)
            if weights.size <= FEW_EDGES and gap >= FIGURE + max(weights.size, 4):
                along = 0.3 if len(start.rows) >= len(end.rows) else 0.7  # where they fan out
                row = round(rows[0] + along * (rows[1] - rows[0]))
                column = left + int(along * gap) - FIGURE // 2
                if sketch.is_free(row, column, FIGURE):
                    sketch.write(row, column, number(weight, FIGURE, sign=True), style)


def _spread(count: int, height: int) -> list[int]:
    count = min(count, height)
    return [int((unit + 0.5) * height / count) for unit in range(count)]


def _cut(name: str, width: int) -> str:
    """Names that start alike must still differ, so a long one loses its middle."""
    return abridged(name, width)[:width]
