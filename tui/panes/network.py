"""A small network as a diagram. Solid edges are positive weights, and dotted ones negative."""

from itertools import groupby

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ...engine.debugger.views.network import NetworkView
from ..text import number
from ..widgets.lines import Line, Lines, cell, joined, seg
from ..widgets.pane import Pane

_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])  # a braille character's dots
_FAINT = Style(dim=True)
EDGES = 24  # between two layers; only the strongest are drawn


class Widget(Pane[NetworkView]):
    def heading(self, width: int) -> Line:
        palette = self.palette
        parts = [
            [seg(self.view.name, palette.text)],
            [seg("━ +", palette.positive), seg("  ┄ −", palette.negative)],
        ]
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        view, palette, count = self.view, self.palette, len(self.view.columns)
        named = width >= 13 * count
        labels = [
            [
                (f"{name[:10]} " if named else "") + number(value, 5, True).rjust(5)
                if width >= 8 * count
                else palette.heat_glyph(value)
                for name, value in zip(names, values.tolist(), strict=True)
            ][:height]
            for names, values in view.columns
        ]
        sizes = [max(map(len, column)) for column in labels]
        gap = min(max((width - 2 - sum(sizes)) // (count - 1), 1), 40)
        lefts = np.cumsum(
            [max((width - sum(sizes) - gap * (count - 1)) // 2, 0), *(size + gap for size in sizes)]
        ).tolist()
        rows = [
            [int((n + 0.5) * height / len(column)) for n in range(len(column))] for column in labels
        ]
        cells: dict[tuple[int, int], tuple[str, Style]] = {}
        for layer, weights in enumerate(view.weights):
            self._edges(
                cells,
                weights[:height, :height],
                rows[layer],
                rows[layer + 1],
                lefts[layer] + sizes[layer],
                gap,
            )
        for place, (column, (_, values)) in enumerate(zip(labels, view.columns, strict=True)):
            scale = max(float(np.abs(np.nan_to_num(values)).max()), 1)
            for text, row, value in zip(column, rows[place], values.tolist(), strict=False):
                name, figure = text[:-5], text[-5:]
                label = [
                    (c, palette.badge if place == view.active else palette.title)
                    for c in cell(name, max(sizes[place] - 5, 0), align="right").text
                    if c.isascii() or c.isalpha() and ord(c) < 0x1100
                ]
                label += [(c, palette.heat(value / scale)) for c in figure]
                cells |= {(row, lefts[place] + x): ink for x, ink in enumerate(label)}
        blank = " ", None
        return [
            [
                Segment("".join(c for c, _ in run), style)
                for style, run in groupby(
                    (cells.get((y, x), blank) for x in range(width)), lambda ink: ink[1]
                )
            ]
            for y in range(height)
        ]

    def _edges(
        self,
        cells: dict[tuple[int, int], tuple[str, Style]],
        weights: np.ndarray,
        starts: list[int],
        ends: list[int],
        left: int,
        gap: int,
    ) -> None:
        """Weak edges first, so that a cell takes the colour of its strongest."""
        palette, weights = self.palette, np.nan_to_num(weights)
        dots: dict[tuple[int, int], int] = {}
        figures = {}
        for place in np.argsort(np.abs(weights), axis=None)[-EDGES:].tolist():
            source, unit = divmod(place, weights.shape[1])
            weight = weights[source, unit]
            style = palette.positive if weight > 0 else palette.negative if weight else palette.line
            along = np.linspace(0, 1, max(2 * gap, 4 * abs(ends[unit] - starts[source])))
            along = along if weight > 0 else along[::3]
            xs = (along * (2 * gap - 1)).round().astype(int).tolist()
            ys = (
                (4 * (starts[source] + along * (ends[unit] - starts[source])) + 1.5)
                .astype(int)
                .tolist()
            )
            weak = abs(weight) < 0.3 * np.abs(weights).max()
            for x, y in zip(xs, ys, strict=True):
                spot = y // 4, left + x // 2
                dots[spot] = dots.get(spot, 0) | int(_BITS[y % 4, x % 2])
                cells[spot] = chr(0x2800 + dots[spot]), style + _FAINT if weak else style
            if weights.size <= 8 and gap >= 9:  # there is room to write the weight on its edge
                at = 0.3 if len(starts) >= len(ends) else 0.7
                row = round(starts[source] + at * (ends[unit] - starts[source]))
                spots = [(row, left + int(at * gap) - 2 + x) for x in range(5)]
                if not figures.keys() & set(spots):
                    figures |= {
                        spot: (c, style)
                        for spot, c in zip(spots, number(weight, 5, True), strict=False)
                    }
        cells |= figures
