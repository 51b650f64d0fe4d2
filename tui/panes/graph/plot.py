"""Functions beside their slopes."""

from ....engine.views.graph.plot import PlotContent
from ...drawing.chart import Series, draw_chart
from ...drawing.figures import key_entry
from ...drawing.lines import Line, Lines, beside, joined, seg
from ..pane import Action, Pane

WIDE, TALL = 56, 12  # in a narrow pane that is this tall, the slopes go below the values


class PlotPane(Pane[PlotContent]):
    KEYS = (("enter", "plot another"),)

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        parts = [[key_entry(n, curve.name, palette)] for n, curve in enumerate(content.curves, 1)]
        if len(content.examples):
            parts.append([seg("marks are examples", palette.dim)])
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        return [":plot "] if key == "enter" else None

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        values, slopes, dots = [], [], []
        for n, curve in enumerate(content.curves, 1):
            style, marker = palette.series(n), palette.marker(n)
            # With no examples on it, a curve wears its own mark.
            glyph = None if len(content.examples) or len(content.curves) == 1 else marker
            label = curve.name if len(content.curves) > 1 else ""
            values.append(Series(content.x, curve.values, style, glyph=glyph, label=label))
            slopes.append(Series(content.x, curve.slopes, style, glyph=glyph))
            dots.append(Series(content.examples, curve.at_examples, style, "points", marker))

        if width < WIDE and height >= TALL:
            top = height * 3 // 5
            above = self._chart("value", values + dots, width, top)
            return above + self._chart("slope", slopes, width, height - top)
        left = width * 3 // 5 if width >= WIDE else width // 2 + 2
        charts = [
            self._chart("value", values + dots, left, height),
            self._chart("slope", slopes, width - left, height),
        ]
        return beside(charts, [left, width - left])

    def _chart(self, name: str, series: list[Series], width: int, height: int) -> Lines:
        chart = draw_chart(series, width, height - 1, self.palette, rule=0)
        return [[seg(f" {name} by {self.content.axis}", self.palette.dim)], *chart]
