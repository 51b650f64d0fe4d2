"""Charts of lines, points and bars: from values of any size to a few positions for plotext."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.segment import Segment
from rich.style import Style

from ..terminal.palette import Palette
from .axis import HUGE, Axis, Range, across_axis, upright_axis
from .braille import ACROSS, DOWN
from .lines import Line, Lines, overlay, seg, width_of
from .plotting import FAR, Frame, Layer, plot

BASELINE_FROM = 12  # A chart with so many lines can spare one for its lower axis.
GLYPH_SPACING = 9  # columns between the glyphs that a line wears
DASH, PERIOD = 1.5, 3.5  # cells from the start of a dash to its end, and to the next dash
BAR = 0.75  # of the distance from one bar to the next
MOST_DASHES = 80  # A longer line gets longer dashes, since plotext takes time for each.


@dataclass(frozen=True)
class Series:
    """Points are drawn as `glyph`. A line wears its glyph, if it has one, every few columns.

    Dots are points in braille, eight to a cell, so that a crowd of them shows its density.
    Bars rise from the bottom. A `label` is shown in a legend, if a corner has room for one.
    """

    x: ArrayLike
    y: ArrayLike
    style: Style
    kind: Literal["line", "points", "dots", "dashed", "bars"] = "line"
    glyph: str | None = None
    label: str = ""


def draw_chart(
    series: Sequence[Series],
    width: int,
    height: int,
    palette: Palette,
    *,
    log: bool = False,
    x_range: Range | None = None,
    y_range: Range | None = None,
    cursor: float | None = None,
    rule: float | None = None,
    x_label: str = "",
    x_ticks: list[tuple[float, str]] | None = None,
) -> Lines:
    """`height` lines of `width` cells, the last holding the x labels. Later series lie on top.

    `rule` is an upright line at some x, and `cursor` is one with a marker below it.
    Values that are not finite are left out, as is what lies outside a range.
    On a log axis, zero and below lie along the bottom.
    """
    baseline = height >= BASELINE_FROM
    rows = height - 1 - baseline
    x_range, y_range = _usable(x_range), _usable(y_range)
    data = [_finite(one, x_range) for one in series]
    ys, y_axis = upright_axis([y for _, y in data], y_range, log, rows)
    margin = max([4, *(len(label) for _, label in y_axis.ticks)])
    columns = width - margin - 1
    if rows < 1 or columns < 2:
        return [[Segment(" " * width, palette.text)] for _ in range(height)]
    x_axis = across_axis([x for x, _ in data], x_range, columns)
    x_axis = x_axis if x_ticks is None else replace(x_axis, ticks=x_ticks)

    bars = [x for one, (x, _) in zip(series, data, strict=True) if one.kind == "bars"]
    reach, breadth = _spacing(x_axis.shares(np.concatenate([[], *bars])), columns)

    def across(x: ArrayLike) -> NDArray:
        return x_axis.shares(x) * reach

    def up(y: ArrayLike) -> NDArray:
        """The ends of the axis lie just above the middles of rows, where the ticks are drawn."""
        return y_axis.shares(y) * max((rows - 1) * DOWN, 1) + DOWN // 2

    layers, clouds, marks = [], [], []
    for x in rule, cursor:
        if x is not None and x_axis.low <= x <= x_axis.high:
            heights = np.arange(rows) * DOWN
            layers.append(Layer(np.full(rows, across(x)), heights, palette.line, "points", "┊"))
    if cursor is not None and x_axis.low <= cursor <= x_axis.high:
        marks.append((margin + 1 + int(across(cursor) + 0.5) // ACROSS, seg("▲", palette.accent)))
    for index, (one, (x, _), y) in enumerate(zip(series, data, ys, strict=True)):
        if one.kind == "dots":
            inside = (y >= y_axis.low) & (y <= y_axis.high)
            clouds.append((across(x[inside]), up(y[inside]), one.style))
        elif one.kind == "bars":
            tops = up(y.clip(max=y_axis.high))
            layers.append(Layer(across(x), tops, one.style, "bars", "hd", one.label, breadth))
        elif len(x):
            layers += _layers(one, index, across(x), up(y).clip(-FAR, FAR))
    if name := width_of(x_label):
        start = 0 if name <= margin else width - name
        if start >= 0 and all(not start - 1 <= at <= start + name for at, _ in marks):
            marks.append((start, seg(x_label, palette.dim)))

    lower = _clear_of(marks, _placed(x_axis, across), margin + 1, columns)
    cells = plot(
        Frame(columns, rows, margin, lower, _placed(y_axis, up), baseline), layers, palette
    )
    for x, y, style in reversed(clouds):
        dots = np.zeros((rows * DOWN, columns * ACROSS), bool)
        dots[-1 - (y + 0.5).astype(int), (x + 0.5).astype(int)] = True
        cells.underlay(dots, margin + 1, style)
    lines = cells.lines()
    for start, mark in marks:
        lines = overlay(lines, [[mark]], start, height - 1)
    return lines


def canvas_left(chart: Lines) -> int:
    """The column at which a chart's canvas begins, or 0 if it has none."""
    top: Line = chart[0] if chart else []
    text = "".join(segment.text for segment in top)
    return max(text.find("┤"), text.find("│")) + 1


def _spacing(bars: NDArray, columns: int) -> tuple[float, int]:
    """The length of the lower axis in dots, and a bar's columns.

    The axis is shortened until bars stand a whole number of columns apart.
    """
    reach, gaps = columns * ACROSS - 1, np.diff(np.unique(bars))
    if not len(gaps) or (apart := int(gaps.min() * reach / ACROSS)) < 1:
        return reach, 1 if len(gaps) else max(columns // 4, 1)
    return apart * ACROSS / gaps.min() + 1e-6, max(int(apart * BAR), 1)


def _placed(axis: Axis, position: Callable[[float], NDArray]) -> list[tuple[float, str]]:
    return [(float(position(value)), label) for value, label in axis.ticks]


def _clear_of(
    marks: list[tuple[int, Segment]], ticks: list[tuple[float, str]], left: int, columns: int
) -> list[tuple[float, str]]:
    """The ticks whose labels keep a column away from the marks, and from each other."""
    taken, kept = [(start - left, start - left + mark.cell_length) for start, mark in marks], []
    for at, label in ticks:
        start = int(at + 0.5) // ACROSS - (len(label) - 1) // 2
        start = max(0, min(start, columns - len(label)))
        if all(start + len(label) < first or (start > end or end <= 0) for first, end in taken):
            taken.append((start, start + len(label)))
            kept.append((at, label))
    return kept


def _usable(limits: Range | None) -> Range | None:
    if limits is None or not np.isfinite(limits).all():
        return None
    low, high = np.clip(sorted(limits), -HUGE, HUGE).tolist()
    return low, high


def _finite(series: Series, x_range: Range | None) -> tuple[NDArray, NDArray]:
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    low, high = x_range or (-HUGE, HUGE)
    keep = np.isfinite(y) & (x >= low) & (x <= high)
    if not keep.all():
        x, y = x[keep], y[keep]
    return x, y.clip(-HUGE, HUGE)


def _layers(series: Series, index: int, across: NDArray, up: NDArray) -> Iterator[Layer]:
    style, glyph, label = series.style, series.glyph, series.label
    if series.kind != "points":
        across, up = _corners(across, up)
    if series.kind == "points" or len(across) == 1:
        yield Layer(across, up, style, "points", glyph or "•", label)
        return
    line = _dashes(across, up) if series.kind == "dashed" else (across, up)
    yield Layer(*line, style, label="" if glyph else label)
    if glyph:
        columns = np.arange(2 * index % GLYPH_SPACING, across[-1] / ACROSS, GLYPH_SPACING)
        at = columns[columns * ACROSS >= across[0]] * ACROSS
        at = at if len(at) else across[-1:]
        yield Layer(at, np.interp(at, across, up), style, "points", glyph, label)


def _corners(across: NDArray, up: NDArray) -> tuple[NDArray, NDArray]:
    """The few points that give the same picture: the ends, and each column's lowest and highest."""
    order = across.argsort(kind="stable")
    across, up, count = np.rint(across[order]).astype(int), np.rint(up[order]).astype(int), len(up)
    starts = np.unique(across.searchsorted(np.arange(0, across[-1] + 1, ACROSS)))
    ranked = up * count + np.arange(count)  # The height, with the index in its low digits.
    extremes = np.minimum.reduceat(ranked, starts), np.maximum.reduceat(ranked, starts)
    keep = np.unique(np.concatenate([*extremes, [0, count - 1]]) % count)
    points = np.column_stack([across[keep], up[keep]])
    points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    # plotext takes time for each point, so those in the middle of a straight stretch are dropped.
    right, rise = np.diff(points, axis=0).T
    turns = np.ones(len(points), bool)
    turns[1:-1] = (right[:-1] * rise[1:] != right[1:] * rise[:-1]) | (rise[:-1] * rise[1:] < 0)
    return points[turns, 0], points[turns, 1]


def _dashes(across: NDArray, up: NDArray) -> tuple[NDArray, NDArray]:
    """The line with a NaN in each gap. There is no gap at either end, or at the tip of a spike."""
    rise = np.diff(up)
    # A line far out of sight would use up all the dashes, so a long jump counts for less.
    lengths = np.maximum(np.diff(across) / ACROSS, np.minimum(np.abs(rise) / DOWN, MOST_DASHES))
    along = np.append(0, lengths.cumsum())
    stretch = max(1, along[-1] / (PERIOD * MOST_DASHES))
    opens = np.arange(DASH, along[-1] / stretch - (PERIOD - DASH), PERIOD) * stretch
    closes = opens + (PERIOD - DASH) * stretch
    spiked = (rise[:-1] * rise[1:] < 0) & (np.maximum(abs(rise[:-1]), abs(rise[1:])) > 2 * DOWN)
    tips = along[1:-1][spiked]
    free = tips.searchsorted(opens) == tips.searchsorted(closes)
    opens, closes = opens[free], closes[free]
    inked = opens.searchsorted(along) == closes.searchsorted(along)
    at = np.concatenate([along[inked], opens, closes, (opens + closes) / 2])
    order = at.argsort(kind="stable")
    gaps = np.where(order >= len(at) - len(opens), np.nan, 0)
    return np.interp(at[order], along, across) + gaps, np.interp(at[order], along, up)
