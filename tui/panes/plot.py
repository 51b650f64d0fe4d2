"""Functions beside their slopes."""

from ...engine.debugger.views.plot import PlotView
from ..widgets.chart import Series, draw_chart
from ..widgets.lines import Line, Lines, beside, joined, seg
from ..widgets.pane import Action, Pane


class Widget(Pane[PlotView]):
    KEYS = (("enter", "plot another"),)

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        parts = [
            [seg(f"{palette.marker(n + 1)} {c.name}", palette.series(n + 1))]
            for n, c in enumerate(view.curves)
        ]
        return joined(
            parts + [[seg("marks are examples", palette.dim)]] * bool(len(view.examples)),
            "  ",
            width,
        )

    def press(self, key: str) -> Action | None:
        return [":plot "] if key == "enter" else None

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        values, slopes, dots = [], [], []
        for n, curve in enumerate(view.curves, 1):
            # With no examples on it, a curve wears its own mark.
            glyph = None if len(view.examples) or len(view.curves) == 1 else palette.marker(n)
            values.append(Series(view.x, curve.values, palette.series(n), glyph=glyph))
            slopes.append(Series(view.x, curve.slopes, palette.series(n), glyph=glyph))
            dots.append(
                Series(
                    view.examples, curve.at_examples, palette.series(n), "points", palette.marker(n)
                )
            )

        def chart(name: str, series: list[Series], width: int, height: int) -> Lines:
            drawn = draw_chart(series, width, height - 1, palette, x_label=view.axis, cursor=0)
            return [[seg(f" {name}", palette.dim)], *drawn]

        if width < 56 and height >= 12:
            top = height * 3 // 5
            return chart("value", values + dots, width, top) + chart(
                "slope", slopes, width, height - top
            )
        left = width * 3 // 5 if width >= 56 else width // 2 + 2
        return beside(
            [
                chart("value", values + dots, left, height),
                chart("slope", slopes, width - left, height),
            ],
            [left, width - left],
        )
