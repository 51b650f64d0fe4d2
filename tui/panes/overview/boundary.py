"""The decision boundary over two inputs, or the fitted curve over one."""

import numpy as np

from ....engine.arrays import Array
from ....engine.figures import brief
from ....engine.views.overview.boundary import BoundaryContent
from ...drawing import picture
from ...drawing.chart import Series, draw_chart
from ...drawing.fields import cells_of, has_halves, margin_for, resample, scale_key, with_axes
from ...drawing.lines import Line, Lines, joined, seg
from ..pane import Pane

CROWDING = 0.2  # the most of the map that examples may cover
FEW = 12  # up to so many examples get no crosses, as the colour behind shows which are wrong
MANY_MISTAKES = 0.25  # with more than this share, crosses would hide the classes
HEADROOM = 0.15  # above and below the examples on a fitted curve
TRIED = "?"  # marks typed input, which has no label


class BoundaryPane(Pane[BoundaryContent]):
    def title(self, name: str) -> str:
        return name if self.content.classes and len(self.content.names) == 2 else "fit"

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        if content.classes:
            parts = [self._class_key(n) for n in range(len(content.classes))]
            if len(content.names) == 1:
                parts.append([seg("lines are probabilities", palette.dim)])
            elif self._marks_mistakes():
                parts.append([seg("✗ wrong", palette.title)])
        elif len(content.names) == 2:
            low, high = (brief(value, 2) for value in self._label_range())
            marks = f"examples: {palette.heat_glyph(-1)} low, {palette.heat_glyph(1)} high"
            parts = [scale_key(palette, low, high), [seg(marks, palette.dim)]]
        else:
            parts = [[seg("━ model", palette.train)], [seg("● examples", palette.validation)]]
        if content.selected_label is None:
            parts.append([seg(TRIED, palette.badge), seg(" yours", palette.dim)])
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        content = self.content
        if len(content.names) == 1:
            return (
                self._probabilities(width, height) if content.classes else self._fit(width, height)
            )
        rows, columns = height - 1, width - margin_for(content.names, content.bounds) - 1
        if rows < 1 or columns < 1:
            return []
        field = resample(content.field, 2 * rows, columns)
        count = max(FEW, int(rows * columns * CROWDING))
        cells = cells_of(content.points[:count], content.bounds, rows, columns)
        (chosen,) = cells_of(content.selected[None], content.bounds, rows, columns)
        paint = self._regions if content.classes else self._levels
        return with_axes(
            paint(field, cells, chosen), columns, content.names, content.bounds, self.palette
        )

    def _class_key(self, n: int) -> Line:
        palette = self.palette
        key = [seg(f"{palette.marker(n)} {self.content.classes[n]}", palette.series(n))]
        if has_halves(palette) or len(self.content.names) == 1:
            return key
        # Here a region is a fill of some glyph, not a colour.
        (fill,) = picture.regions(palette, np.full((2, 2), n), np.ones((2, 2)))
        return [*key, seg(" "), *fill]

    def _marks_mistakes(self) -> bool:
        return (
            len(self.content.labels) > FEW and 0 < float(self.content.wrong.mean()) < MANY_MISTAKES
        )

    def _label_range(self) -> tuple[float, float]:
        labels = self.content.labels
        return (labels.min(), labels.max()) if len(labels) else (-1, 1)

    def _regions(
        self, field: Array, cells: list[tuple[int, int]], chosen: tuple[int, int]
    ) -> Lines:
        content, palette, count = self.content, self.palette, len(self.content.classes)
        labels = content.labels[: len(cells)].tolist()
        marks = {
            cell: (palette.marker(n), palette.series(n))
            for cell, n in zip(cells, labels, strict=True)
        }
        if self._marks_mistakes():
            for i in np.flatnonzero(content.wrong[: len(cells)]).tolist():
                marks[cells[i]] = "✗", palette.series(labels[i])
        own = content.selected_label
        marks[chosen] = TRIED if own is None else palette.marker(int(own)), palette.badge
        # Of two classes, a tie goes to the second.
        best = field.argmax(axis=2) if count > 2 else field[..., 1] >= field[..., 0]
        strength = (field.max(axis=2) * count - 1) / (count - 1)  # 0 where all are equally likely
        return picture.regions(palette, best, strength, marks)

    def _levels(self, field: Array, cells: list[tuple[int, int]], chosen: tuple[int, int]) -> Lines:
        content, palette, (low, high) = self.content, self.palette, self._label_range()
        middle, reach = (high + low) / 2, (high - low) / 2 or 1

        def glyph(value: float) -> str:
            return palette.heat_glyph((value - middle) / reach)

        # These marks hide the colour that they are compared with, so there are fewer of them.
        shown = zip(cells[: max(FEW, len(cells) // 2)], content.labels.tolist(), strict=False)
        marks = {cell: (glyph(value), palette.text) for cell, value in shown}
        own = content.selected_label
        marks[chosen] = TRIED if own is None else glyph(own), palette.badge
        return picture.signed(palette, (field[..., 0] - middle) / reach, marks)

    def _probabilities(self, width: int, height: int) -> Lines:
        """Each class's probability. Examples lie along the top, and of two classes, the bottom."""
        content, palette = self.content, self.palette
        curves, two = content.field[0].T, len(content.classes) == 2
        drawn = [1] if two else range(len(curves))
        series = [Series(self._axis(), curves[n], palette.series(n)) for n in drawn]
        for n in range(len(curves)):
            at = content.points[content.labels == n, 0]
            heights = np.full(len(at), n if two else 1)
            series.append(Series(at, heights, palette.series(n), "points", palette.marker(n)))
        return self._chart(series, (0, 1), width, height)

    def _fit(self, width: int, height: int) -> Lines:
        content, palette, (low, high) = self.content, self.palette, self._label_range()
        low, high = min(low, 0), max(high, 0)
        span = low - HEADROOM * (high - low), high + HEADROOM * (high - low)
        curve = Series(self._axis(), content.field[0, :, 0], palette.train)
        dots = Series(
            content.points[:width, 0], content.labels[:width], palette.validation, "points", "●"
        )
        return self._chart([curve, dots], span, width, height)

    def _axis(self) -> Array:
        return np.linspace(*self.content.bounds[0], self.content.field.shape[1])

    def _chart(
        self, series: list[Series], span: tuple[float, float], width: int, height: int
    ) -> Lines:
        content = self.content
        return draw_chart(
            series,
            width,
            height,
            self.palette,
            x_range=content.bounds[0],
            y_range=span,
            cursor=content.selected[0] if content.selected_label is None else None,
            x_label=content.names[0],
        )
