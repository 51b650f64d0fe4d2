"""A family of faint curves, and among them the one that training has picked."""

import numpy as np

from ....engine.views.overview.family import FamilyContent
from ...drawing.chart import Series, draw_chart
from ...drawing.figures import class_marks, key_entry
from ...drawing.lines import Line, Lines, clamp, joined, seg
from ...drawing.maps import Map
from ..pane import Pane
from .boundary import FEW, TINY

HEADROOM = 0.4  # above and below the examples, so that curves which miss them are seen too


class FamilyPane(Pane[FamilyContent]):
    GROW = (1.0, 1.3)

    def heading(self, width: int) -> Line:
        palette = self.palette
        parts = [[seg("━ now", palette.key)], [seg("⠒ other weights", palette.dim)]]
        classes = [
            key_entry(n, f"{name} ", palette) for n, name in enumerate(self.content.chosen.classes)
        ]
        parts.append(classes or [seg("● examples", palette.validation)])
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        return (self._boundaries if self.content.chosen.classes else self._curves)(width, height)

    def _curves(self, width: int, height: int) -> Lines:
        chosen, palette = self.content.chosen, self.palette
        low, high = min(chosen.labels.min(), 0), max(chosen.labels.max(), 0)
        room = HEADROOM * (high - low)
        others = self.content.others[: clamp(height * 2 // 3, 3, 99), 0]
        series = [
            Series(np.linspace(*chosen.bounds[0], len(curve)), curve, palette.line)
            for curve in others
        ]
        now = chosen.field[0, :, 0]
        across = np.linspace(*chosen.bounds[0], len(now))
        # Drawn twice, a dot apart, the line is thick enough to stand out with no colour.
        dot = (high - low + 2 * room) / (4 * max(height - 2, 1))
        series += [Series(across, now + shift, palette.key) for shift in (-dot / 2, dot / 2)]
        points = chosen.points[:width, 0], chosen.labels[:width]
        return draw_chart(
            [*series, Series(*points, palette.validation, "points", "●")],
            width,
            height,
            palette,
            x_range=chosen.bounds[0],
            y_range=(low - room, high + room),
            x_label=chosen.names[0],
        )

    def _boundaries(self, width: int, height: int) -> Lines:
        chosen, palette = self.content.chosen, self.palette
        sheet = Map(palette, chosen.names, chosen.bounds, width, height)
        for scores in self.content.others[: clamp(sheet.rows // 3, 2, 99)]:
            sheet.borders(sheet.sample_dots(scores) >= 0, palette.line)
        lead = np.diff(np.log(np.maximum(chosen.field, TINY)))[..., 0]
        sheet.borders(sheet.sample_dots(lead) >= 0, palette.key, thick=True)
        labels = chosen.labels[: max(FEW, sheet.rows * sheet.columns // 12)].astype(int).tolist()
        sheet.mark(chosen.points[: len(labels)], class_marks(labels, palette))
        return sheet.lines()
