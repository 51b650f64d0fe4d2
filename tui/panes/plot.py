"""Functions beside their slopes."""

from ...engine.debugger.views.plot import PlotView
from ..widgets.chart import Series, draw_chart
from ..widgets.lines import Line, Lines, beside, joined, seg
from ..widgets.pane import Action, Pane

WIDE, TALL = 56, 12  # in a narrow pane that is this tall, the slopes go below the values


class Widget(Pane[PlotView]):
    KEYS = (("enter", "plot another"),)

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        parts = [
            [seg(f"{palette.marker(n)} {curve.name}", palette.series(n))]
            for n, curve in enumerate(view.curves, 1)
        ]
        if len(view.examples):
            parts.append([seg("marks are examples", palette.dim)])
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        return [":plot "] if key == "enter" else None

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        values, slopes, dots = [], [], []
        for n, curve in enumerate(view.curves, 1):
            style, marker = palette.series(n), palette.marker(n)
            # With no examples on it, a curve wears its own mark.
            glyph = None if len(view.examples) or len(view.curves) == 1 else marker
            values.append(Series(view.x, curve.values, style, glyph=glyph))
            slopes.append(Series(view.x, curve.slopes, style, glyph=glyph))
            dots.append(Series(view.examples, curve.at_examples, style, "points", marker))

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
        return [[seg(f" {name} by {self.view.axis}", self.palette.dim)], *chart]
