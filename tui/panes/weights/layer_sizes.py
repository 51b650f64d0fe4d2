"""Gradients and activations on a log axis: a bar for each layer now, and a line through time."""

from itertools import product

import numpy as np

from ....engine.arrays import Array
from ....engine.figures import brief
from ....engine.views.overview.loss import SHORTEST_AXIS
from ....engine.views.weights.layer_sizes import LayerSizesContent
from ...drawing.border import Keys
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, apart, beside, clamp, first_fitting, seg
from ..pane import Action, Pane
from .maps import short_name

WIDE, TALL = 70, 14  # With so many columns, or rows, there is room for two charts that way.
MOST_LINES, ROWS_A_LINE = 9, 3
MARGIN = 6  # about the columns that the upright axis takes
CHARTS = list(product(("gradients", "activations"), ("by layer", "through time")))


class LayersPane(Pane[LayerSizesContent]):
    _first = 0  # the first of the charts that is shown
    _count = 1  # how many of them there is room for

    def heading(self, width: int) -> Line:
        forms = "root mean square in the next batch, on a log axis", "root mean square, log axis"
        return [seg(first_fitting((*forms, "log axis"), width), self.palette.dim)]

    def keys(self) -> Keys:
        what, how = CHARTS[self._next()]
        return [("enter", what if self._count > 1 else f"{what} {how}")] * (self._count < 4)

    def press(self, key: str) -> Action | None:
        if key != "enter":
            return None
        self._first = self._next()
        return ()

    def draw(self, width: int, height: int) -> Lines:
        widths = [width // 2, width - width // 2] if width >= WIDE else [width]
        heights = [height - height // 2, height // 2] if height >= TALL else [height]
        self._count = len(widths) * len(heights)
        self._first -= self._first % self._count
        charts = iter(CHARTS[self._first :])
        columns = [
            [line for tall in heights for line in self._chart(*next(charts), wide - 1, tall)]
            for wide in widths
        ]
        return beside(columns, widths)

    def _next(self) -> int:
        return (self._first + self._count) % len(CHARTS)

    def _chart(self, what: str, how: str, width: int, height: int) -> Lines:
        sizes = self.content.gradients if what == "gradients" else self.content.activations
        title = [seg(f" {what} {how}", self.palette.text)]
        if how == "through time":
            return [title, *self._lines(sizes, width, height - 1)]
        ends = f"{brief(sizes[-1, 0], 1)} → {brief(sizes[-1, -1], 1)}"
        if len(what + how + ends) + 4 <= width:
            title = apart(title, [seg(ends, self.palette.dim)], width)
        return [title, *self._bars(sizes[-1], width, height - 1)]

    def _bars(self, sizes: Array, width: int, height: int) -> Lines:
        names, palette = self.content.names, self.palette
        series = [
            Series([layer], [size], palette.series(layer), "bars")
            for layer, size in enumerate(sizes.tolist())
            if size > 0
        ]
        if (max(map(len, names)) + 2) * len(names) + MARGIN > width:
            names = [short_name(name) for name in names]
        ticks = [(float(layer), name) for layer, name in enumerate(names)]
        return draw_chart(
            series,
            width,
            height,
            palette,
            log=True,
            x_range=(-0.5, len(names) - 0.5),
            y_range=_decades(sizes),
            x_ticks=[ticks[-1], *ticks[:-1]],  # Where labels crowd, the earlier in this list stay.
        )

    def _lines(self, sizes: Array, width: int, height: int) -> Lines:
        """As many layers as can be told apart, evenly spread from the first to the last."""
        names, steps, palette, series = self.content.names, self.content.steps, self.palette, []
        count = clamp(height // ROWS_A_LINE, 2, min(len(names), MOST_LINES))
        for layer in np.linspace(0, len(names) - 1, count).round().astype(int).tolist():
            name = short_name(names[layer])
            glyph = name[-1] if name[-1].isdigit() else name[0]
            # With no colour, two lines that wore the same glyph could not be told apart.
            if all(glyph != other.glyph for other in series):
                series.append(Series(steps, sizes[:, layer], palette.series(layer), glyph=glyph))
        reach = 0, max(steps[-1], SHORTEST_AXIS)
        return draw_chart(series, width, height, palette, log=True, x_range=reach, x_label="step")


def _decades(sizes: Array) -> tuple[float, float]:
    """Powers of ten on both sides, so that the least bar shows and the axis seldom moves."""
    powers = np.log10(sizes[np.isfinite(sizes) & (sizes > 0)])
    if not len(powers):
        return 0, 1
    return 10 ** np.floor(powers.min() - 0.3), 10 ** np.ceil(powers.max())
