"""The only module that calls plotext, which draws the axes, ticks, lines, points, bars and legends.

plotext aborts the process on a NaN, or on a line to a point outside its canvas, and that cannot be
caught. So callers give positions in braille dots, and only whole positions inside are passed on.
"""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from threading import Event, Timer
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from rich.style import Style

from ..terminal.palette import Palette
from .braille import ACROSS, DOWN
from .cells import Cells

FAR = 1e9  # dots. Positions stop here, so that their differences stay exact enough.
HEAD_START = 0.05  # seconds for the first frame, before the import competes with it
_CODES = re.compile(r"\x1b\[(?:38;5;(\d+)|(0)|[\d;]+)m")  # an ink, a reset, or any other code
_BLANK, _AXES, _LABELS, _TEXT = range(4)  # the first inks; those of the layers follow
_put_off = Event()

Ticks = Sequence[tuple[float, str]]  # positions in dots, with labels in ASCII


@dataclass(frozen=True)
class Layer:
    """Positions are in dots from the bottom left. A position that is NaN breaks a line."""

    across: NDArray
    up: NDArray
    style: Style
    kind: Literal["line", "points", "bars"] = "line"
    glyph: str = "braille"
    label: str = ""  # its entry in the legend: the program's own words, never a user's
    breadth: int = 1  # a bar's columns


@dataclass(frozen=True)
class Frame:
    """The canvas, in cells, and what stands round it."""

    columns: int
    rows: int
    margin: int  # columns for the labels at the left. The axis takes one more.
    x_ticks: Ticks
    y_ticks: Ticks
    baseline: bool = False  # whether a line of its own is spent on the lower axis


def load_later(then: Callable[[], object]) -> None:
    """Import plotext in a thread, once the first frame is out, and call `then` in that thread.

    The import takes a sixth of a second. Until it is done, plots are left empty.
    """

    def work() -> None:
        try:
            import_module("plotext")
        finally:
            _put_off.clear()
            then()

    if "plotext" not in sys.modules and not _put_off.is_set():
        _put_off.set()
        Timer(HEAD_START, work).start()


def is_ready() -> bool:
    return not _put_off.is_set()


def plot(frame: Frame, layers: Sequence[Layer], palette: Palette) -> Cells:
    """The frame and the layers, the later on top. The last row holds the lower axis's labels."""
    cells = Cells(frame.margin + 1 + frame.columns, frame.rows + frame.baseline + 1)
    if not is_ready():
        return cells
    import plotext

    styles = [None, palette.line, palette.dim, palette.text, *(layer.style for layer in layers)]
    # plotext is given each style's index as its colour, and the palette's styles are put back.
    pixels = [plotext.pixel(index) for index in range(len(styles))]
    size = np.array([frame.columns * ACROSS, frame.rows * DOWN])
    x_ticks, y_ticks = _inside(frame.x_ticks, size[0]), _inside(frame.y_ticks, size[1])
    margin = max((len(label) for _, label in y_ticks), default=0)

    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(margin + 1 + frame.columns, frame.rows + frame.baseline + bool(x_ticks))
    figure.axes(False)
    figure.axes(True, pixel=pixels[_AXES], axis=["x", "y"] if frame.baseline else "y", side=0)
    inked = [np.zeros((0, 2), int)]
    for layer, pixel in zip(layers, pixels[_TEXT + 1 :], strict=True):
        points, joins = _safe(layer, size)
        ends = np.flatnonzero(joins)
        inked += [points, np.linspace(points[ends - 1], points[ends], 16).reshape(-1, 2)]
        if len(points):
            marker = plotext.marker(layer.glyph, pixel)
            first, *others = _signals(figure, layer, points, joins, marker, size[0] - 1)
            for signal in first.label(layer.label or None), *others:
                figure.draw(signal)
    for name, ticks, dots in ("x", x_ticks, size[0]), ("y", y_ticks, size[1]):
        ruler = figure.ruler(name)
        ruler.lim(-0.5, int(dots) - 0.5)
        ruler.alignment(lim="edge")
        ruler.pixel(pixels[_LABELS])
        ruler.ticks([at for at, _ in ticks], [label for _, label in ticks])
    labels = [layer.label for layer in layers if layer.label]
    if corner := _free_corner(labels, np.concatenate(inked), frame):
        figure.legend(True, *corner, pixel=pixels[_LABELS])
    else:
        figure.legend(False)
    _read(figure.build().string(), styles, cells, frame.margin - margin)
    return cells


def _inside(ticks: Ticks, size: int) -> list[tuple[int, str]]:
    return [(int(at + 0.5), label) for at, label in ticks if -0.5 <= at < size - 0.5 and label]


def _signals(
    figure: Any, layer: Layer, points: NDArray, joins: NDArray, marker: Any, last: int
) -> list[Any]:
    across, up = points.T.tolist()
    if layer.kind == "bars":
        # `figure.bar` would round each bar's edges apart, and so give them unequal widths.
        lefts = (points[:, :1] // ACROSS - (layer.breadth - 1) // 2) * ACROSS
        edges = (lefts + np.array([0, layer.breadth * ACROSS - 1])).clip(0, last).tolist()
        return [
            figure.rectangle(sides, (0, top), marker=marker)
            for sides, top in zip(edges, up, strict=True)
        ]
    signal = figure.signal(across, up, marker=marker).density("full")
    for index in np.flatnonzero(joins).tolist():
        signal.line(index)
    return [signal]


def _safe(layer: Layer, size: NDArray) -> tuple[NDArray, NDArray]:
    """Whole positions inside the canvas, and whether each is joined to the one before it."""
    points = np.column_stack([layer.across, layer.up]).astype(float).clip(-FAR, FAR)
    if layer.kind == "line" and len(points) > 1:
        return _clipped(points, size)
    points = points[((points >= -0.5) & (points < size - 0.5)).all(axis=1)]
    points = (points + 0.5).astype(int)
    if layer.kind == "points" and layer.glyph != "braille":  # One glyph fills a cell.
        points -= points % (ACROSS, DOWN)
    points = np.unique(points, axis=0)
    return points, np.zeros(len(points), bool)


@np.errstate(all="ignore")
def _clipped(points: NDArray, size: NDArray) -> tuple[NDArray, NDArray]:
    """The parts of a line that are in sight, by the method of Liang and Barsky."""
    start, move = points[:-1], np.diff(points, axis=0)
    # How far along its move each segment crosses the two edges of each axis.
    low, high = (-0.5 - start) / move, (size - 0.5 - start) / move
    enters = np.minimum(low, high).max(axis=1, initial=0)
    leaves = np.maximum(low, high).min(axis=1, initial=1)
    seen = enters <= leaves  # This is false wherever there is a NaN.
    shares = np.column_stack([enters, leaves])[seen, :, None]
    ends = (start[seen, None] + shares * move[seen, None]).reshape(-1, 2)
    ends = (ends + 0.5).clip(0, size - 1).astype(int)
    joins = np.arange(len(ends)) % 2 == 1
    moved = np.diff(ends, axis=0, prepend=-1).any(axis=1)  # Most begin where the last one ended.
    return ends[moved], joins[moved]


def _free_corner(labels: list[str], points: NDArray, frame: Frame) -> tuple[int, int] | None:
    """The column and the row at which the legend's box would hide nothing, if there are any."""
    wide, tall = max(map(len, labels), default=0) + 6, 2 * len(labels) + 3
    if not labels or 3 * tall > frame.rows or 3 * wide > frame.columns:
        return None
    columns, rows = points[:, 0] // ACROSS, frame.rows - 1 - points[:, 1] // DOWN
    for top in 0, frame.rows - tall:
        for left in frame.columns - wide, 1:
            beside = (columns < left) | (columns >= left + wide)
            if (beside | (rows >= tall if top == 0 else rows < top)).all():
                return left, top
    return None


def _read(text: str, styles: list[Style | None], cells: Cells, left: int) -> None:
    """Copy plotext's output, with the style that each of its colours stands for."""
    inks = [cells.ink(style) for style in styles]
    for row, line in enumerate(text.splitlines()):
        first, *rest = _CODES.split(line)
        column, ink = left + len(first), _BLANK
        for colour, reset, piece in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            ink = int(colour) if colour else _BLANK if reset else ink
            if piece.strip():
                cells.put(row, column, piece, inks[ink])
            column += len(piece)
