"""The runs' curves, overlaid."""

from ...engine.debugger.views.curves import CurvesView
from ...engine.debugger.views.loss import SHORTEST_AXIS
from ..widgets.chart import Series, draw_chart
from ..widgets.lines import Line, Lines, joined, seg
from ..widgets.pane import Pane


class Widget(Pane[CurvesView]):
    KEYS = (("l", "log axis"), ("a", "accuracy"))

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        runs = (
            [seg(f"{palette.marker(n + 1)}{n + 1}", palette.series(n + 1))]
            for n in sorted(view.curves)
        )
        return joined([[seg(f"{view.split} {view.metric}", palette.text)], *runs], " ", width)

    def draw(self, width: int, height: int) -> Lines:
        view, palette, series = self.view, self.palette, []
        for run, (steps, values) in view.curves.items():
            kind = "line" if len(steps) > 1 else "points"
            series.append(
                Series(steps, values, palette.series(run + 1), kind, palette.marker(run + 1))
            )
        reach = max(SHORTEST_AXIS, *(steps.max(initial=0) for steps, _ in view.curves.values()))
        return draw_chart(
            series,
            width,
            height,
            palette,
            log=view.log,
            x_range=(0, reach),
            rule=view.step,
            x_label="step",
        )
