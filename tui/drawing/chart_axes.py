"""A chart's two axes: their ranges, and where their labels go."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from rich.segment import Segment

from ..terminal.palette import Palette
from .axis import Axis, linear_axis, log_axis
from .braille import ACROSS, DOWN
from .lines import seg

Range = tuple[float, float]
HUGE = 1e300  # Values stop here, so that their differences stay finite.
_EVEN_BELOW = 16  # in a chart with fewer rows, unevenly spaced labels would be noticed
_SLACK = 1.2  # how much longer an axis may be, for the sake of more labels


def _extent(arrays: Sequence[NDArray]) -> Range | None:
    ends = [float(end) for values in arrays if len(values) for end in (values.min(), values.max())]
    return (min(ends), max(ends)) if ends else None


def across_axis(xs: list[NDArray], limits: Range | None, columns: int) -> Axis:
    low, high = limits or _extent(xs) or (0, 1)
    steps = high - low >= 10 or all((x == np.rint(x)).all() for x in [np.array([low, high]), *xs])
    spans = min(columns // 9, 8)
    axis = linear_axis(low, high, spans, grow=False, whole=steps)
    if len(axis.ticks) < 2:  # one label gives no scale
        return linear_axis(low, high, max(spans, 2) + 2, grow=False, whole=steps)
    return axis


def upright_axis(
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
    floor = max(positive[0] / 10, 1 / HUGE)
    *ys, ends = (np.log10(np.maximum(y, floor)) for y in every)
    return ys, log_axis(*(_extent([ends]) or _extent(ys) or (0, 1)), spans, grow=grow)


def _even_axis(low: float, high: float, rows: int) -> Axis:
    """The top is raised a little, until a whole number of rows lies between two labels."""
    most, top_row = min(rows // 2, 6), (rows * DOWN - 1) / DOWN
    plain, even = linear_axis(low, high, most, grow=False), []
    if rows >= _EVEN_BELOW:
        return plain
    for spans in range(most, 1, -1):
        axis = linear_axis(low, high, spans, grow=False)
        if len(axis.ticks) > 1:
            step = axis.ticks[1][0] - axis.ticks[0][0]
            apart = int(step / (axis.high - axis.low) * top_row)
            if apart > 1:
                even.append(replace(axis, high=axis.low + step / apart * top_row))
    lowest = min((axis.high - axis.low for axis in even), default=0)
    # The first has the most labels, which is worth a little of the height.
    return next((axis for axis in even if axis.high - axis.low <= _SLACK * lowest), plain)


def column_of(axis: Axis, x: float, columns: int) -> int:
    return int(axis.offsets(x, columns * ACROSS)) // ACROSS


def y_labels(axis: Axis, rows: int) -> dict[int, str]:
    """The label for each row. Where ticks share a row, the outermost wins."""
    ticks = [*axis.ticks[1:-1], *axis.ticks[:1], *axis.ticks[-1:]]
    ups = axis.offsets(np.array([at for at, _ in ticks]), rows * DOWN).tolist()
    return {rows - 1 - up // DOWN: label for up, (_, label) in zip(ups, ticks, strict=True)}


def x_labels(
    axis: Axis, left: int, columns: int, cursor: int | None, name: str, palette: Palette
) -> list[Segment]:
    """The last line. The cursor's marker comes first, then whatever has room beside it."""
    width = left + columns
    wanted = [] if cursor is None else [(left + cursor, "▲", palette.accent)]
    if name := seg(name).text:  # it may be a column's name, with control characters in it
        wanted.append((0 if cell_len(name) < left else width - cell_len(name), name, palette.dim))
    for at, label in axis.ticks:
        start = left + column_of(axis, at, columns) - len(label) // 2
        wanted.append((min(start, width - len(label)), label, palette.dim))
    placed: list[tuple[int, int, Segment]] = []
    for start, text, style in wanted:
        end = start + cell_len(text)
        if start >= 0 and all(end < other[0] or start > other[1] for other in placed):
            placed.append((start, end, seg(text, style)))
    line, position = [], 0
    for start, end, segment in sorted(placed, key=itemgetter(0)):
        line += [Segment(" " * (start - position), palette.dim), segment]
        position = end
    return [*line, Segment(" " * (width - position), palette.dim)]
