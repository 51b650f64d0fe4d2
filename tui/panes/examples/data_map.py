"""The map of rows. Easy ones lie at the top, doubtful labels low down, and ambiguous ones right."""

from math import ceil

from ....engine.views.examples.data_map import MapContent
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, joined, seg
from ..pane import EXAMPLE_KEYS, Action, Pane

SELECTED = "●"
DOTS = 3  # how many rows are drawn for each cell of the pane


class MapPane(Pane[MapContent | None]):
    KEYS = (("←→", "example"),)

    def heading(self, width: int) -> Line:
        if not (content := self.content):
            return []
        palette = self.palette
        parts = [
            [seg(f"↑ {'confidence' if content.chooses else 'residual'}", palette.dim)],
            [seg("doubted", palette.warning)],
            [seg(SELECTED, palette.badge), seg(" selected", palette.dim)],
        ]
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        return [EXAMPLE_KEYS[key]] if key in EXAMPLE_KEYS else None

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if not content:
            return self.note("`:suspects` maps the rows by how the run treated them.", width)
        # A larger pane can hold more dots before they run together.
        sample = slice(None, None, ceil(len(content.points) / max(DOTS * width * height, 1)))
        (x, y), doubted = content.points[sample].T, content.doubted[sample]
        series = [
            Series(x[~doubted], y[~doubted], palette.train, "dots"),
            Series(x[doubted], y[doubted], palette.warning, "dots"),
            Series(
                content.selected[:, 0], content.selected[:, 1], palette.badge, "points", SELECTED
            ),
        ]
        return draw_chart(
            series,
            width,
            height,
            palette,
            x_range=(0, max([*x, *content.selected[:, 0]]) or 1),
            y_range=(0, 1) if content.chooses else None,
            x_label="variability",
        )
