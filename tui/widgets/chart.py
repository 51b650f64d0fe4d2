"""Line and point charts, and the only place that calls plotext.

plotext aborts the process on a NaN or a far-away point, so it only ever gets a few whole
positions inside its canvas. It traces the lines; the axes, labels and colours are made here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from operator import itemgetter
from threading import Thread
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from ..terminal.axis import Axis, linear_axis, log_axis
from ..terminal.palette import Palette
from .braille import ACROSS, DOWN, merged

Range = tuple[float, float]
_Grid = list[list[tuple[str, Style]]]

_HUGE = 1e300  # Values stop here, so that their differences stay finite.
_MOST_STRETCHES = 4  # of a line that keeps leaving the range
_GLYPH_SPACING = 9
_EVEN_BELOW = 16  # rows; with more, a label that is one row out does not show


@dataclass(frozen=True)
class Series:
    """Points are drawn as `glyph`. A line wears its glyph, if it has one, every few columns."""

    x: ArrayLike
    y: ArrayLike
    style: Style
    kind: Literal["line", "points", "dashed"] = "line"
    glyph: str | None = None


def preload() -> None:
    """Import plotext in the background. It is slow, so call this just after the first frame."""
    Thread(target=import_module, args=("plotext",), name="preload").start()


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
) -> list[list[Segment]]:
    """`height` lines of `width` cells, the last holding the x labels. Later series lie on top.

    `rule` is an upright line at some x, and `cursor` is one with a marker below it.
    Values that are not finite are left out, as is what lies outside a range.
    On a log axis, zero and below lie along the bottom.
    """
    rows = height - 1
    x_range, y_range = _usable(x_range), _usable(y_range)
    data = [_finite(one, x_range) for one in series]
    ys, y_axis = _y_axis([y for _, y in data], y_range, log, rows)
    margin = max([4, *(len(label) for _, label in y_axis.ticks)])
    columns = width - margin - 1
    if rows < 1 or columns < 2:
        return [[Segment(" " * width, palette.text)] for _ in range(height)]
    x_axis = _x_axis([x for x, _ in data], x_range, columns)

    grid: _Grid = [[(" ", palette.text)] * columns for _ in range(rows)]
    cursor_column = _upright(grid, x_axis, cursor, palette)
    _upright(grid, x_axis, rule, palette)
    for index, (one, (x, _), y) in enumerate(zip(series, data, ys, strict=True)):
        across = x_axis.place(x, columns * ACROSS)
        up = y_axis.place(y, rows * DOWN)
        inside = (y >= y_axis.low) & (y <= y_axis.high)
        if one.kind == "points":
            _draw_points(grid, across[inside], up[inside], one)
        else:
            for stretch in _stretches(inside):
                _draw_line(grid, across[stretch], up[stretch], one, index)

    labels = _y_labels(y_axis, rows)
    lines = [
        [
            Segment(labels.get(row, "").rjust(margin), palette.dim),
            Segment("┤" if row in labels else "│", palette.line),
            *merged(cells),
        ]
        for row, cells in enumerate(grid)
    ]
    return [*lines, _x_labels(x_axis, margin + 1, columns, cursor_column, x_label, palette)]


def _usable(limits: Range | None) -> Range | None:
    if limits is None or not np.isfinite(limits).all():
        return None
    low, high = np.clip(sorted(limits), -_HUGE, _HUGE).tolist()
    return low, high


def _finite(series: Series, x_range: Range | None) -> tuple[NDArray, NDArray]:
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    low, high = x_range or (-_HUGE, _HUGE)
    keep = np.isfinite(y) & (x >= low) & (x <= high)
    if not keep.all():
        x, y = x[keep], y[keep]
    return x, y.clip(-_HUGE, _HUGE)


def _extent(arrays: Sequence[NDArray]) -> Range | None:
    ends = [float(end) for values in arrays if len(values) for end in (values.min(), values.max())]
    return (min(ends), max(ends)) if ends else None


def _x_axis(xs: list[NDArray], limits: Range | None, columns: int) -> Axis:
    low, high = limits or _extent(xs) or (0, 1)
    steps = high - low >= 10 or all((x == np.rint(x)).all() for x in [np.array([low, high]), *xs])
    spans = min(columns // 9, 8)
    axis = linear_axis(low, high, spans, grow=False, whole=steps)
    if len(axis.ticks) < 2:  # one label gives no scale
        return linear_axis(low, high, max(spans, 2) + 2, grow=False, whole=steps)
    return axis


def _y_axis(
    ys: list[NDArray], limits: Range | None, log: bool, rows: int
) -> tuple[list[NDArray], Axis]:
    """The values as they are plotted, and their axis."""
    spans, grow = min(rows // 2, 6), limits is None
    every = [*ys, np.array(limits or [])]
    positive = _extent([y[y > 0] for y in every]) if log else None
    if positive is None:
        if limits:
            return ys, _even_axis(*limits, rows)
        return ys, linear_axis(*(_extent(ys) or (0, 1)), spans, grow=True)
    floor = max(positive[0] / 10, 1 / _HUGE)
    *ys, ends = (np.log10(np.maximum(y, floor)) for y in every)
    return ys, log_axis(*(_extent([ends]) or _extent(ys) or (0, 1)), spans, grow=grow)


def _even_axis(low: float, high: float, rows: int) -> Axis:
    """With few rows, rounding would space the labels unevenly. So the top is raised a little,
    until there is a whole number of rows from one label to the next."""
    most, top_row = min(rows // 2, 6), (rows * DOWN - 1) / DOWN
    plain, even = linear_axis(low, high, most, grow=False), []
    for spans in range(most, 1, -1):
        axis = linear_axis(low, high, spans, grow=False)
        if len(axis.ticks) > 1:
            step = axis.ticks[1][0] - axis.ticks[0][0]
            apart = int(step / (axis.high - axis.low) * top_row)
            if apart > 1:
                even.append(replace(axis, high=axis.low + step / apart * top_row))
    return min(even, key=lambda axis: axis.high, default=plain) if rows < _EVEN_BELOW else plain


def _upright(grid: _Grid, axis: Axis, x: float | None, palette: Palette) -> int | None:
    """Draws a dotted line at x, if that is in sight, and gives its column."""
    if x is None or not axis.low <= x <= axis.high:
        return None
    column = _column(axis, x, len(grid[0]))
    for line in grid:
        line[column] = ("┊", palette.line)
    return column


def _stretches(inside: NDArray) -> list[slice]:
    """The runs of points that are in range, each with its neighbours, which stop at the edge."""
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2).tolist()
    if len(edges) > _MOST_STRETCHES:  # each costs a call of plotext
        edges = [(edges[0][0], edges[-1][1])]
    return [slice(max(start - 1, 0), end + 1) for start, end in edges]


def _column(axis: Axis, x: float, columns: int) -> int:
    return int(axis.place(x, columns * ACROSS)) // ACROSS


def _draw_points(grid: _Grid, across: NDArray, up: NDArray, series: Series) -> None:
    taken = np.zeros((len(grid), len(grid[0])), bool)
    taken[-1 - up // DOWN, across // ACROSS] = True
    for row, column in np.argwhere(taken).tolist():
        grid[row][column] = (series.glyph or "•", series.style)


def _draw_line(grid: _Grid, across: NDArray, up: NDArray, series: Series, index: int) -> None:
    corners = _corners(across, up)
    if len(corners) == 1:
        _draw_points(grid, across[:1], up[:1], series)
        return
    for column, cells in _trace(corners, len(grid[0]), len(grid)):
        # Gaps fall only where the line is flat, so they never hide a spike.
        if series.kind == "dashed" and column % 2 and len(cells) == 1:
            continue
        for row, dots in cells:
            under = grid[row][column][0]
            both = chr(ord(dots) | ord(under)) if "\u2800" <= under <= "\u28ff" else dots
            grid[row][column] = (both, series.style)
        if series.glyph and (column - 2 * index) % _GLYPH_SPACING == 0:
            grid[cells[len(cells) // 2][0]][column] = (series.glyph, series.style)


def _corners(across: NDArray, up: NDArray) -> tuple[tuple[int, int], ...]:
    """The few points that give the same picture: the ends, and each column's lowest and highest."""
    if (across[1:] < across[:-1]).any():
        order = across.argsort(kind="stable")
        across, up = across[order], up[order]
    count = len(across)
    starts = np.unique(across.searchsorted(np.arange(0, across[-1] + 1, ACROSS)))
    ranked = up * count + np.arange(count)  # The height, with the index in its low digits.
    extremes = np.minimum.reduceat(ranked, starts), np.maximum.reduceat(ranked, starts)
    keep = np.unique(np.concatenate([*extremes, [0, count - 1]]) % count)
    points = np.column_stack([across[keep], up[keep]])
    points = points[np.append(True, np.diff(points, axis=0).any(axis=1))]
    # plotext charges by the point, so drop those that lie on the way to the next.
    right, rise = np.diff(points, axis=0).T
    turns = np.ones(len(points), bool)
    turns[1:-1] = (right[:-1] * rise[1:] != right[1:] * rise[:-1]) | (rise[:-1] * rise[1:] < 0)
    return tuple(map(tuple, points[turns].tolist()))


@lru_cache(maxsize=32)
def _trace(
    corners: tuple[tuple[int, int], ...], columns: int, rows: int
) -> list[tuple[int, list[tuple[int, str]]]]:
    """A line through these dots: for each column that it crosses, the rows and their braille."""
    import plotext

    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(columns, rows)
    figure.axes(False)
    for name, dots in ("x", columns * ACROSS), ("y", rows * DOWN):
        ruler = figure.ruler(name)
        ruler.lim(-0.5, dots - 0.5)
        ruler.alignment(lim="edge")
        ruler.ticks([])
    across, up = map(list, zip(*corners, strict=True))
    figure.draw(figure.signal(across, up, marker="braille").lines().density("full"))
    lines = figure.build().string(colorless=True).splitlines()
    inked = (
        (column, [(row, dots) for row, dots in enumerate(cells) if dots != " "])
        for column, cells in enumerate(zip(*lines, strict=True))
    )
    return [(column, cells) for column, cells in inked if cells]


def _y_labels(axis: Axis, rows: int) -> dict[int, str]:
    """By row. Where ticks share a row, the outermost wins."""
    ticks = [*axis.ticks[1:-1], *axis.ticks[:1], *axis.ticks[-1:]]
    ups = axis.place(np.array([at for at, _ in ticks]), rows * DOWN).tolist()
    return {rows - 1 - up // DOWN: label for up, (_, label) in zip(ups, ticks, strict=True)}


def _x_labels(
    axis: Axis, left: int, columns: int, cursor: int | None, name: str, palette: Palette
) -> list[Segment]:
    """The last line. The cursor's marker comes first, then whatever has room beside it."""
    width = left + columns
    wanted = [] if cursor is None else [(left + cursor, "▲", palette.accent)]
    if name:
        wanted.append((0 if cell_len(name) < left else width - cell_len(name), name, palette.dim))
    for at, label in axis.ticks:
        start = left + _column(axis, at, columns) - len(label) // 2
        wanted.append((min(start, width - len(label)), label, palette.dim))
    placed: list[tuple[int, int, Segment]] = []
    for start, text, style in wanted:
        end = start + cell_len(text)
        if start >= 0 and all(end < other[0] or start > other[1] for other in placed):
            placed.append((start, end, Segment(text, style)))
    line, position = [], 0
    for start, end, segment in sorted(placed, key=itemgetter(0)):
        line += [Segment(" " * (start - position), palette.dim), segment]
        position = end
    return [*line, Segment(" " * (width - position), palette.dim)]
