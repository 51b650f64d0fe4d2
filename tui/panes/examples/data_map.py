"""The map of rows. Easy ones lie at the top, doubtful labels low down, and ambiguous ones right."""

from ....engine.views.examples.data_map import MapContent
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, joined, seg
from ..pane import EXAMPLE_KEYS, Action, Pane

TRUSTED, DOUBTED, SELECTED = "·", "✗", "●"


class MapPane(Pane[MapContent | None]):
    KEYS = (("←→", "example"),)

    def heading(self, width: int) -> Line:
        if not (content := self.content):
            return []
        palette = self.palette
        parts = [
            [seg(f"↑ {'confidence' if content.chooses else 'residual'}", palette.dim)],
            [seg(DOUBTED, palette.warning), seg(" doubted", palette.dim)],
            [seg(SELECTED, palette.badge), seg(" selected", palette.dim)],
        ]
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        return [EXAMPLE_KEYS[key]] if key in EXAMPLE_KEYS else None

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if not content:
            return self.note("`:suspects` maps the rows by how the run treated them.", width)
        layers = [
            (content.points[~content.doubted], palette.train, TRUSTED),
            (content.points[content.doubted], palette.warning, DOUBTED),
            (content.selected, palette.badge, SELECTED),
        ]
        series = [Series(at[:, 0], at[:, 1], ink, "points", glyph) for at, ink, glyph in layers]
        return draw_chart(
            series,
            width,
            height,
            palette,
            x_range=(0, float(content.points[:, 0].max()) or 1),
            y_range=(0, 1) if content.chooses else None,
            x_label="variability",
        )
