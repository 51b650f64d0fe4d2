"""Line and point charts, and the only module that calls plotext.

plotext aborts the process on a NaN or a far-away point, so it only ever gets a few whole
positions inside its canvas. It traces the lines; the axes and colours are added to them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from threading import Thread
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.segment import Segment
from rich.style import Style

from ..terminal.palette import Palette
from .axis import Axis
from .braille import ACROSS, BITS, BLANK, DOWN
from .chart_axes import HUGE, Range, across_axis, column_of, upright_axis, x_labels, y_labels
from .lines import merged

_Grid = list[list[tuple[str, Style]]]

_MOST_STRETCHES = 4  # a line that leaves the range more often is traced in one piece
_GLYPH_SPACING = 9  # columns between the glyphs that a line wears


@dataclass(frozen=True)
class Series:
    """Points are drawn as `glyph`. A line wears its glyph, if it has one, every few columns.

    Dots are points in braille, eight to a cell, so that a crowd of them shows its density.
    """

    x: ArrayLike
    y: ArrayLike
    style: Style
    kind: Literal["line", "points", "dots", "dashed"] = "line"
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
    ys, y_axis = upright_axis([y for _, y in data], y_range, log, rows)
    margin = max([4, *(len(label) for _, label in y_axis.ticks)])
    columns = width - margin - 1
    if rows < 1 or columns < 2:
        return [[Segment(" " * width, palette.text)] for _ in range(height)]
    x_axis = across_axis([x for x, _ in data], x_range, columns)

    grid: _Grid = [[(" ", palette.text)] * columns for _ in range(rows)]
    cursor_column = _upright(grid, x_axis, cursor, palette)
    _upright(grid, x_axis, rule, palette)
    for index, (one, (x, _), y) in enumerate(zip(series, data, ys, strict=True)):
        across = x_axis.offsets(x, columns * ACROSS)
        up = y_axis.offsets(y, rows * DOWN)
        inside = (y >= y_axis.low) & (y <= y_axis.high)
        if one.kind == "points":
            _draw_points(grid, across[inside], up[inside], one)
        elif one.kind == "dots":
            _draw_dots(grid, across[inside], up[inside], one.style)
        else:
            for stretch in _stretches(inside):
                _draw_line(grid, across[stretch], up[stretch], one, index)

    labels = y_labels(y_axis, rows)
    lines = [
        [
            Segment(labels.get(row, "").rjust(margin), palette.dim),
            Segment("┤" if row in labels else "│", palette.line),
            *merged(cells),
        ]
        for row, cells in enumerate(grid)
    ]
    return [*lines, x_labels(x_axis, margin + 1, columns, cursor_column, x_label, palette)]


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


def _upright(grid: _Grid, axis: Axis, x: float | None, palette: Palette) -> int | None:
    """Draws a dotted line at x, if that is in sight, and gives its column."""
    if x is None or not axis.low <= x <= axis.high:
        return None
    column = column_of(axis, x, len(grid[0]))
    for line in grid:
        line[column] = ("┊", palette.line)
    return column


def _stretches(inside: NDArray) -> list[slice]:
    """The runs of points that are in range, each with its neighbours, which stop at the edge."""
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2).tolist()
    if len(edges) > _MOST_STRETCHES:  # each costs a call of plotext
        edges = [(edges[0][0], edges[-1][1])]
    return [slice(max(start - 1, 0), end + 1) for start, end in edges]


def _draw_points(grid: _Grid, across: NDArray, up: NDArray, series: Series) -> None:
    taken = np.zeros((len(grid), len(grid[0])), bool)
    taken[-1 - up // DOWN, across // ACROSS] = True
    for row, column in np.argwhere(taken).tolist():
        grid[row][column] = (series.glyph or "•", series.style)


def _draw_dots(grid: _Grid, across: NDArray, up: NDArray, style: Style) -> None:
    dots = np.zeros((len(grid), len(grid[0])), int)
    np.bitwise_or.at(
        dots, (-1 - up // DOWN, across // ACROSS), BITS[-1 - up % DOWN, across % ACROSS]
    )
    for row, column in np.argwhere(dots).tolist():
        grid[row][column] = (chr(BLANK + dots[row, column]), style)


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
    # plotext takes time for each point, so those in the middle of a straight stretch are dropped.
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
