"""Two scatter plots of a regression. A perfect model's dots all lie on the dashed line."""

import numpy as np

from ....engine.arrays import Array
from ....engine.data.metric_names import show_metric
from ....engine.views.examples.fit import FitContent
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, apart, seg
from ..pane import EXAMPLE_KEYS, Action, Pane
from .judged import split_heading


class _Scatter(Pane[FitContent]):
    KEYS = (("enter", "list the worst"), ("←→", "example"))

    def press(self, key: str) -> Action | None:
        if key == "enter":
            return ["sort loss", f"filter {self.content.split}", "select first"]
        return [EXAMPLE_KEYS[key]] if key in EXAMPLE_KEYS else None

    def scatter(
        self, caption: str, x: Array, y: Array, ideal: Series, width: int, height: int
    ) -> Lines:
        content, palette = self.content, self.palette
        if not np.isfinite(content.predicted).any():
            return self.note("The predictions have overflowed.", width)
        series = [Series(x, y, palette.validation, "dots"), ideal]
        remark = seg("sampled " if content.sampled else "", palette.dim)
        if (index := content.selected) is not None:
            series.append(Series([x[index]], [y[index]], palette.accent, "points", "●"))
            remark = seg(f"● #{content.rows[index] + 1} ", palette.accent)
        head = apart([seg(f" {caption}", palette.dim)], [remark], width)
        return [head, *draw_chart(series, width, height - 1, palette)]


class FitPane(_Scatter):
    def heading(self, width: int) -> Line:
        metrics = self.content.metrics
        figures = [
            f"{name} {show_metric(name, metrics[name], 3)}" for name in ("r2", "mae", "rmse")
        ]
        return split_heading(self.content.split, figures, width, self.palette)

    def draw(self, width: int, height: int) -> Lines:
        actual, predicted = self.content.actual, self.content.predicted
        ends = [actual.min(), actual.max()]
        ideal = Series(ends, ends, self.palette.text, "dashed")
        return self.scatter("predicted ↑  actual →", actual, predicted, ideal, width, height)


class ResidualsPane(_Scatter):
    def heading(self, width: int) -> Line:
        metrics = self.content.metrics
        mae, bias = (show_metric("mae", metrics[name], 3) for name in ("mae", "bias"))
        return split_heading(
            self.content.split, [f"mean {bias}", f"mae {mae}"], width, self.palette
        )

    def draw(self, width: int, height: int) -> Lines:
        actual, predicted = self.content.actual, self.content.predicted
        known = predicted[np.isfinite(predicted)]
        ends = [known.min(), known.max()] if len(known) else []
        ideal = Series(ends, [0] * len(ends), self.palette.text, "dashed")
        caption = f"{'predicted − actual' if width > 50 else 'error'} ↑  predicted →"
        return self.scatter(caption, predicted, predicted - actual, ideal, width, height)
