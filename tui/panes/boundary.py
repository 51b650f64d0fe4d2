"""The decision boundary over two inputs, or the fitted curve over one."""

import numpy as np

from ...engine.debugger.views.boundary import BoundaryView
from ..terminal import picture
from ..text import brief
from ..widgets.chart import Series, draw_chart
from ..widgets.fields import cells_of, margin_for, resample, with_axes
from ..widgets.lines import Line, Lines, joined, seg
from ..widgets.pane import Pane

CROWDING = 0.2  # the most of the map that examples may cover


class Widget(Pane[BoundaryView]):
    def title(self, name: str) -> str:
        return name if self.view.classes and len(self.view.names) == 2 else "fit"

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        if view.classes:
            parts = [
                [seg(f"{palette.marker(n)} {name}", palette.series(n))]
                for n, name in enumerate(view.classes)
            ]
            parts += [[seg("✗ wrong", palette.title)]] * self._marks_mistakes
        elif len(view.names) == 2:
            low, high = (
                brief(value, 2)
                for value in (view.truth.min(initial=np.inf), view.truth.max(initial=-np.inf))
            )
            parts = [
                [seg(f"{palette.heat_glyph(-1)} {low}", palette.negative)],
                [seg(f"{palette.heat_glyph(1)} {high}", palette.positive)],
            ] * bool(len(view.truth))
        else:
            parts = [[seg("━ model", palette.train)], [seg("● examples", palette.validation)]]
        return joined(parts, "  ", width)

    @property
    def _marks_mistakes(self) -> bool:
        """A few examples show their class, and the colour behind them says whether it is right."""
        return len(self.view.truth) > 12 and 0 < float(self.view.wrong.mean()) < 0.25

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        if len(view.names) == 1:
            return self._curve(width, height)
        rows, columns = height - 1, width - margin_for(view.names, view.bounds) - 1
        if rows < 1 or columns < 1:
            return []
        field, shown = (
            resample(view.field, 2 * rows, columns),
            slice(max(12, int(rows * columns * CROWDING))),
        )
        places = cells_of(view.points[shown], view.bounds, rows, columns)
        if view.classes:
            inks = [(palette.marker(n), palette.series(n)) for n in view.truth[shown].tolist()]
            wrong = view.wrong[shown] & self._marks_mistakes
            marks = dict(zip(places, inks, strict=True))
            marks |= {places[i]: ("✗", inks[i][1]) for i in np.flatnonzero(wrong)}
        else:
            low, high = (view.truth.min(), view.truth.max()) if len(view.truth) else (-1, 1)
            middle, reach = (high + low) / 2, (high - low) / 2 or 1
            levels = ((view.truth[shown] - middle) / reach).tolist()
            marks = {
                place: (palette.heat_glyph(level), palette.text)
                for place, level in list(zip(places, levels, strict=True))[::2]
            }
        (chosen,) = cells_of(view.selected[None], view.bounds, rows, columns)
        marks[chosen] = marks.get(chosen, ("+",))[0], palette.badge
        if view.classes:
            count = len(view.classes)
            best = field.argmax(axis=2) if count > 2 else field[..., 1] >= field[..., 0]
            lines = picture.regions(
                palette, best, (field.max(axis=2) * count - 1) / (count - 1), marks
            )
        else:
            lines = picture.signed(palette, (field[..., 0] - middle) / reach, marks)
        return with_axes(lines, columns, view.names, view.bounds, palette)

    def _curve(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        x, curves = np.linspace(*view.bounds[0], view.field.shape[1]), view.field[0].T
        if view.classes:  # each class's chance, with its examples along the top or the bottom
            two = len(view.classes) == 2
            series = [Series(x, curves[n], palette.series(n)) for n in range(two, len(curves))]
            for n in range(len(curves)):
                at = view.points[view.truth == n, 0]
                series.append(
                    Series(
                        at,
                        np.full(len(at), n if two else 1),
                        palette.series(n),
                        "points",
                        palette.marker(n),
                    )
                )
            span = 0.0, 1.0
        else:
            dots = Series(
                view.points[:width, 0], view.truth[:width], palette.validation, "points", "●"
            )
            series = [Series(x, curves[0], palette.train), dots]
            low, high = view.truth.min(initial=0), view.truth.max(initial=0)
            span = low - 0.15 * (high - low), high + 0.15 * (high - low)
        return draw_chart(
            series,
            width,
            height,
            palette,
            x_range=view.bounds[0],
            y_range=span,
            x_label=view.names[0],
        )
