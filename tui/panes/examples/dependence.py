"""How the prediction moves with one column: a curve, or a bar for each category."""

import numpy as np
from rich.segment import Segment

from ....engine.arrays import Array
from ....engine.views.examples.dependence import DependenceContent
from ...drawing.bars import signed_bar, sparkline
from ...drawing.border import Keys
from ...drawing.chart import Series, canvas_left, draw_chart
from ...drawing.lines import Line, Lines, abridged, cell, clamp, joined, seg, width_of
from ...drawing.same_decimals import SameDecimals
from ...drawing.text import number
from ..pane import SIDEWAYS, Action, ScrollPane

FEW_VALUES = 4  # So few numbers, as in a column of 0 and 1, are listed like categories.
MOST_CLASSES = 4
TALL = 10  # rows: from here on there is room to show where the training rows lie
SHARE, FIGURE, SHORTEST_BAR, LONGEST_BAR = 5, 8, 7, 41  # columns
DATE_UNITS = ("Y", "M", "D", "h", "m", "s")


class DependencePane(ScrollPane[DependenceContent]):
    KEYS = (("←→", "column"), ("↑↓", "scroll"))

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        name = [seg(abridged(content.found.column, width), palette.text)]
        return joined([name, [seg(f"{content.number}/{content.columns}", palette.dim)]], " ", width)

    def keys(self) -> Keys:
        _, shown, total = self.scroll or (0, 0, 0)
        return self.KEYS if total > shown else self.KEYS[:1]

    def press(self, key: str) -> Action | None:
        if key not in SIDEWAYS:
            return super().press(key)
        self._top = 0
        return [f"dependence {SIDEWAYS[key]:+}"]

    def draw(self, width: int, height: int) -> Lines:
        values = self.content.found.values
        if values.dtype.kind == "U" or (count := int((values == values).sum())) <= FEW_VALUES:
            head, *rows = self._table(width)
            return [head, *self.scrolled(rows, height - 1)]
        return self._curves(count, width, height)

    def _movers(self, most: int) -> list[int]:
        """The classes whose probabilities move the most, in their own order."""
        moves = np.ptp(np.nan_to_num(self.content.found.predictions), axis=0)
        return sorted(np.argsort(-moves, kind="stable")[: max(most, 1)].tolist())

    @np.errstate(all="ignore")
    def _figures(self, values: Array) -> list[str]:
        found = self.content.found
        if found.unit == "probability":
            return [f"{value:.1%}" for value in values]
        spread = [float(np.ptp(found.predictions)), found.std]
        texts = list(map(SameDecimals(values.tolist(), spread, found.unit), values.tolist()))
        fits = max(map(len, texts)) < FIGURE
        return texts if fits else [number(value, FIGURE - 1) for value in values]

    def _what(self) -> str:
        found = self.content.found
        if len(found.classes) != 1:
            return found.unit
        return f"p({found.classes[0]})" if found.unit == "probability" else "score"

    def _table(self, width: int) -> Lines:
        content, found, palette = self.content, self.content.found, self.palette
        labels, several = found.labels, len(found.classes) > 1
        name = clamp(max(map(width_of, labels)) + 2, 8, max(width - SHARE - 2 * FIGURE, width // 3))
        fit = (width - name - SHARE) // FIGURE
        if several:
            shown = self._movers(fit)
            title = "p({})" if found.unit == "probability" else "{}"
            titles = [
                each if width_of(each) > FIGURE - 4 else title.format(each)
                for each in found.classes
            ]
            columns = [(titles[index], found.predictions[:, index]) for index in shown]
        else:
            columns = [(self._what(), found.predictions[:, 0])]
            if content.own and fit > 1:
                columns.append((f"#{content.own.example}", content.own.predictions[:, 0]))
        spare = width - name - SHARE - FIGURE * len(columns)
        first = FIGURE + clamp(width_of(columns[0][0]) + 1 - FIGURE, 0, spare)
        sizes = [first] + [FIGURE] * (len(columns) - 1)
        bars = 0 if several else min(spare - (first - FIGURE) - 2, LONGEST_BAR)

        head = [cell(" value", name, palette.dim), cell("rows", SHARE, palette.dim, "right")]
        for (title, _), size in zip(columns, sizes, strict=True):
            head.append(cell(f" {title}", size, palette.dim, "right"))
        lines, changes = [head], self._changes()
        figures = [self._figures(means) for _, means in columns]
        for index, label in enumerate(labels):
            is_own = content.own is not None and content.own.position == index
            style = palette.key if is_own else palette.text
            line = [
                cell(f"{'▸' if is_own else ' '}{abridged(label, name - 1)}", name, style),
                cell(_percent(found.shares[index]), SHARE, palette.dim, "right"),
            ]
            for texts, size in zip(figures, sizes, strict=True):
                line.append(cell(texts[index], size, palette.text, "right"))
            if bars >= SHORTEST_BAR:
                line += [Segment(" "), *signed_bar(changes[index], bars, palette)]
            lines.append(line)
        if (left_out := 1 - found.shares.sum()) > 1e-9:
            lines.append(self.note(f"and others, in {_percent(left_out)} of rows", width)[0])
        return lines

    @np.errstate(all="ignore")
    def _changes(self) -> list[float]:
        """From the mean, between -1 and 1. A column that hardly matters gets short bars."""
        found = self.content.found
        changes = found.predictions[:, 0] - np.average(
            found.predictions[:, 0], weights=found.shares
        )
        return (changes / (max(np.abs(changes).max(), found.std) or 1)).tolist()

    def _curves(self, count: int, width: int, height: int) -> Lines:
        """The first `count` values are known, and one more may be missing."""
        content, found, palette = self.content, self.content.found, self.palette
        x, dated = found.values[:count].astype(float), found.values.dtype.kind == "M"
        series, legend, cursor = [], [[seg(f" {self._what()}", palette.dim)]], None
        if len(found.classes) > 1:
            for index in self._movers(MOST_CLASSES):
                style, glyph = palette.series(len(series)), palette.marker(len(series))
                series.append(Series(x, found.predictions[:count, index], style, glyph=glyph))
                legend.append([seg(f"{glyph} {abridged(found.classes[index], 16)}", style)])
            legend[0] = [seg(f" {found.unit}", palette.dim)]
        else:
            series.append(Series(x, found.predictions[:count, 0], palette.positive))
            legend[0] = [seg(f" ━ {self._what()}", palette.positive)]
            if own := content.own:
                series.insert(0, Series(x, own.predictions[:count, 0], palette.negative, "dashed"))
                legend.append([seg(f"╍ #{own.example}", palette.negative)])
                cursor = x[own.position] if own.position not in (None, count) else None
            if count < len(found.values):
                missing = self._figures(found.predictions[:, 0])[count]
                legend.append([seg(f"missing: {missing}", palette.dim)])
        tall = height >= TALL
        dates = _date_ticks(found.values[0], found.values[count - 1], width - 7) if dated else None
        chart = draw_chart(
            series,
            width - 1,
            height - 1 - tall,
            palette,
            x_range=(x[0], x[-1]),
            y_range=self._y_range(series),
            cursor=cursor,
            x_ticks=dates,
        )
        if tall and (left := canvas_left(chart)):
            crowds = _crowds(x, found.shares[:count], width - 1 - left)
            chart.append([cell("rows ", left, palette.dim, "right"), seg(crowds, palette.line)])
        return [joined(legend, "  ", width), *chart]

    @np.errstate(all="ignore")
    def _y_range(self, series: list[Series]) -> tuple[float, float]:
        """At least the predictions' standard deviation, so that a slight effect looks slight."""
        found, every = self.content.found, np.concatenate([one.y for one in series])
        low, high = float(every.min()), float(every.max())
        margin = max(found.std - (high - low), 0) / 2
        low, high = low - margin, high + margin
        return (max(low, 0), min(high, 1)) if found.unit == "probability" else (low, high)


def _percent(share: float) -> str:
    return "<1%" if share < 0.005 else f"{share:.0%}"


def _crowds(x: Array, shares: Array, columns: int) -> str:
    """A bar under each column of the chart, as tall as the share of the rows that lie there."""
    borders = np.concatenate([x[:1], x[:-1] / 2 + x[1:] / 2, x[-1:]])
    below = np.interp(np.linspace(x[0], x[-1], columns + 1), borders, np.r_[0, shares.cumsum()])
    heights = np.diff(below)
    return sparkline(np.sqrt(heights / heights.max()))


def _date_ticks(first: np.datetime64, last: np.datetime64, columns: int) -> list[tuple[float, str]]:
    """The starts of years, months, days or hours: the longest of which the range holds two."""

    def starts_of(unit: str) -> Array:
        low, high = (end.astype(f"datetime64[{unit}]") for end in (first, last))
        one = np.timedelta64(1, unit)
        return np.arange(low + one * int(low < first), high + one, one)

    unit = next((unit for unit in DATE_UNITS if len(starts_of(unit)) > 1), "s")
    starts = starts_of(unit)
    labels = (starts.astype("datetime64[m]") if unit == "h" else starts).astype(str).tolist()
    labels = [label.replace("T", " ") for label in labels]
    apart = -(-len(starts) // max(columns // (len(labels[0]) + 3), 1))
    seconds = starts.astype("datetime64[s]").astype(float).tolist()
    return list(zip(seconds, labels, strict=True))[::apart]
