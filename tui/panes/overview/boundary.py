"""The decision boundary over two inputs, or the fitted curve over one."""

from collections.abc import Callable

import numpy as np

from ....engine.arrays import Array
from ....engine.figures import brief
from ....engine.views.overview.boundary import BoundaryContent
from ...drawing import picture
from ...drawing.chart import Series, draw_chart
from ...drawing.fields import has_halves, scale_key
from ...drawing.figures import class_marks, key_entry
from ...drawing.lines import Line, Lines, joined, seg
from ...drawing.maps import Map, Mark
from ..pane import Pane

CROWDING = 0.3  # the most of the map that examples may cover
FEW = 12  # up to so many examples get no crosses, as the colour behind shows which are wrong
MANY_MISTAKES = 0.25  # with more than this share, crosses would hide the classes
HEADROOM = 0.15  # above and below the examples on a fitted curve
LARGE = 12  # On a map with so many rows, a cross may interrupt the line.
TINY = 1e-37  # about the smallest probability that float32 holds
TRIED = "?"  # marks typed input, which has no label


class BoundaryPane(Pane[BoundaryContent]):
    GROW = (1.0, 1.3)  # A map at equal scale can only grow by getting taller.
    _key_beside = False  # whether the key had room beside the map, or is left to the heading

    def title(self, name: str) -> str:
        return name if self.content.classes and len(self.content.names) == 2 else "fit"

    def heading(self, width: int) -> Line:
        return [] if self._key_beside else joined(self._key(), "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        content, self._key_beside = self.content, False
        if len(content.names) == 1:
            return (
                self._probabilities(width, height) if content.classes else self._fit(width, height)
            )
        sheet, key = self._sheet(width, height), self._key()
        self._key_beside = sheet.has_room_for(key)
        return sheet.lines(key if self._key_beside else None)

    def _sheet(self, width: int, height: int) -> Map:
        content = self.content
        sheet = Map(self.palette, content.names, content.bounds, width, height)
        (self._regions if content.classes else self._levels)(sheet, self._count(sheet))
        if not np.isnan(content.selected).any():
            own = content.selected_label
            glyph = TRIED if own is None else self._marks(np.array([own]))[0][0]
            sheet.mark(content.selected, (glyph, self.palette.badge))
        return sheet

    def _count(self, sheet: Map) -> int:
        """How many examples to mark. In regression, a mark hides the colour it should match."""
        room = int(sheet.rows * sheet.columns * CROWDING)
        return max(FEW, room if self.content.classes else room // 3)

    def _marks(self, labels: Array) -> list[Mark]:
        palette = self.palette
        if self.content.classes:
            return class_marks(labels.astype(int).tolist(), palette)
        return [
            (palette.heat_glyph(share), palette.text) for share in self._shares(labels).tolist()
        ]

    def _shares(self, values: Array) -> Array:
        """Numbers on the scale that takes the examples' labels from -1 to 1."""
        low, high = self._label_range()
        return (2 * values - low - high) / (high - low)

    def _key(self) -> Lines:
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
        return parts

    def _class_key(self, n: int) -> Line:
        palette = self.palette
        key = [key_entry(n, self.content.classes[n], palette)]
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
        low, high = (labels.min(), labels.max()) if len(labels) else (0, 0)
        return (low, high) if low < high else (low - 1, high + 1)

    def _regions(self, sheet: Map, count: int) -> None:
        content, few = self.content, len(self.content.labels) <= FEW
        # A thick line would hide too many of the examples in a crowd.
        shade_classes(sheet, content.field, thick=sheet.rows >= (LARGE if few else 2 * LARGE))
        shown = _sample(content.labels, len(content.classes), count)
        points, marks = content.points[shown], self._marks(content.labels[shown])
        crossed = content.wrong[shown] & self._marks_mistakes()
        sheet.mark(points, marks, under=not few)
        crosses = [("✗", marks[i][1]) for i in np.flatnonzero(crossed).tolist()]
        sheet.mark(points[crossed], crosses, under=sheet.rows < LARGE)

    def _levels(self, sheet: Map, count: int) -> None:
        content = self.content
        sheet.shade(picture.signed, self._shares(sheet.sample(content.field[..., 0])))
        sheet.mark(content.points[:count], self._marks(content.labels[:count]))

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


def _sample(labels: Array, classes: int, count: int) -> Array:
    """The first `count` examples, and more of any class that would be too rare to make out."""
    least = count // (2 * classes)
    rare = [np.flatnonzero(labels == n)[:least] for n in range(classes)]
    return np.unique(np.concatenate([np.arange(min(count, len(labels))), *rare]))


def shade_classes(sheet: Map, probabilities: Array, *, thick: bool = False) -> None:
    """Each class's region, deeper where it is surer, and the decision boundary as a line."""
    # Logarithms are stretched, not probabilities, so that a straight boundary stays straight.
    logs, count = np.log(np.maximum(probabilities, TINY)), probabilities.shape[2]
    sure = sheet.sample(probabilities).max(axis=2)
    strength = (sure * count - 1) / (count - 1)  # 0 where all are equally likely
    sheet.shade(picture.regions, _winners(logs, sheet.sample), strength)
    sheet.borders(_winners(logs, sheet.sample_dots), sheet.palette.title, thick=thick)


def _winners(logs: Array, sample: Callable[[Array], Array]) -> Array:
    """The likeliest class at each sample. Of two classes, a tie goes to the second."""
    if logs.shape[2] == 2:
        return sample(logs[..., 1] - logs[..., 0]) >= 0
    return sample(logs).argmax(axis=2)
