"""How often the probabilities came true. An honest model's points lie along the diagonal."""

from ....engine.data.curves import BINS, Calibration
from ....engine.views.examples.calibration import CalibrationContent
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, apart, beside, cell, first_fitting, seg
from ..pane import Pane
from .judged import split_heading

FEW = 10  # A bin with fewer rows than this says little, so it is drawn hollow.
TABLE = 24  # the columns of the table that stands beside the chart, if there is room


class CalibrationPane(Pane[CalibrationContent]):
    def heading(self, width: int) -> Line:
        content = self.content
        figures = [f"off by {content.bins.error:.1%}"] if content.bins else []
        return split_heading(content.split, figures, width, self.palette)

    def draw(self, width: int, height: int) -> Lines:
        if not (bins := self.content.bins):
            return self.note("The scores have overflowed, so they give no probabilities.", width)
        if width < 2 * TABLE + 8 or height <= BINS:
            return self._chart(bins, width, height)
        rest = width - TABLE - 2
        return beside([self._chart(bins, rest, height), self._table(bins)], [rest, TABLE], 1)

    def _chart(self, bins: Calibration, width: int, height: int) -> Lines:
        palette, positive = self.palette, self.content.positive
        x, y, sure = bins.predicted, bins.observed, bins.rows >= FEW
        series = [
            Series([0, bins.top], [0, bins.top], palette.line, "dashed"),
            Series(x[sure], y[sure], palette.validation),
            Series(x[~sure], y[~sure], palette.dim, "points", "○"),
            Series(x[sure], y[sure], palette.validation, "points", "●"),
        ]
        what = "right ↑  confidence →" if positive is None else f"observed ↑  p({positive}) →"
        legends = (f"○ under {FEW} rows ", "○ few rows ") * bool((~sure & (bins.rows > 0)).any())
        legend = first_fitting((*legends, ""), width - len(what) - 3)
        span = 0, float(y.max(initial=bins.top, where=bins.rows > 0))
        chart = draw_chart(series, width, height - 1, palette, x_range=(0, bins.top), y_range=span)
        return [apart([seg(f" {what}", palette.dim)], [seg(legend, palette.dim)], width), *chart]

    def _table(self, bins: Calibration) -> Lines:
        lines = [[cell("predicted observed  rows", TABLE, self.palette.dim, "right")]]
        for rows, predicted, observed in zip(*(x[::-1].tolist() for x in bins[1:]), strict=True):
            if rows:
                style = self.palette.text if rows >= FEW else self.palette.dim
                text = f"{predicted:.1%}{observed:>9.1%} {rows:>5}"
                lines.append([cell(text, TABLE, style, "right")])
        return lines
