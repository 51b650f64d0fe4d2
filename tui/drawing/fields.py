"""Fits a lattice of values to a pane, with its axes and with marks at given points."""

from collections.abc import Sequence

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment

from ...engine.arrays import Array
from ...engine.figures import brief
from ..terminal.palette import Palette
from . import picture
from .lines import Line, Lines, cell, seg, width_of

Bounds = Sequence[tuple[float, float]]
LONGEST_NAME = 7  # a longer name for the upright axis goes below, beside the other axis's


def has_halves(palette: Palette) -> bool:
    """Whether a line of text can show two rows of a picture."""
    return not (palette.theme.ansi or palette.appearance.ascii)


def scaled(values: Array) -> Array:
    """The values divided by the largest size among them, so that they lie in -1..1."""
    return values / (np.abs(values).max() or 1)


def scale_key(palette: Palette, low: str, high: str) -> Line:
    """The colours, or the glyphs, of `picture.signed` from one end to the other."""
    (swatch,) = picture.signed(palette, np.tile(np.linspace(-1, 1, 7), (2, 1)))
    return [seg(f"{low} ", palette.dim), *swatch, seg(f" {high}", palette.dim)]


def sparkline(shares: Array) -> str:
    """A bar for each value from 0 to 1."""
    bars = "▁▂▃▄▅▆▇█"
    return "".join(bars[round(share * (len(bars) - 1))] for share in shares.tolist())


def resample(field: Array, height: int, width: int) -> Array:
    """The first two axes, stretched by linear interpolation."""
    for axis, size in enumerate((height, width)):
        offsets = ((np.arange(size) + 0.5) / size * (field.shape[axis] - 1)).astype(np.float32)
        low = offsets.astype(np.intp)
        high = np.minimum(low + 1, field.shape[axis] - 1)
        mix = (offsets - low).reshape(-1, *[1] * (field.ndim - 1 - axis))
        field = field.take(low, axis) * (1 - mix) + field.take(high, axis) * mix
    return field


def enlarge(image: Array, height: int, width: int) -> Array:
    """Stretch an image with hard edges, so that pixels stay pixels.

    Where it has to shrink instead, pixels are averaged. Skipping some would lose thin strokes.
    """
    for axis, size in enumerate((height, width)):
        starts = np.arange(size) * image.shape[axis] // size
        counts = np.diff(starts, append=image.shape[axis]).clip(1)
        image = np.add.reduceat(image, starts, axis) / np.expand_dims(counts, 1 - axis)
    return image


def cells_of(points: Array, bounds: Bounds, rows: int, columns: int) -> list[tuple[int, int]]:
    """The (row, column) of each point; one that is outside, or unknown, gets no valid cell."""
    (left, right), (low, high) = bounds
    down, across = (high - points[:, 1]) / (high - low), (points[:, 0] - left) / (right - left)
    shares = np.nan_to_num(np.column_stack((down, across)), nan=-1).clip(-1, 2)
    cells = np.floor(shares * (rows - 1e-9, columns - 1e-9))  # the far edge is inside
    return [(row, column) for row, column in cells.astype(int).tolist()]


def margin_for(names: Sequence[str], bounds: Bounds) -> int:
    return max(map(cell_len, (_side_name(names), *map(_end, bounds[1])))) + 1


def with_axes(
    body: Lines, columns: int, names: Sequence[str], bounds: Bounds, palette: Palette
) -> Lines:
    """Adds `margin_for` columns at the left, and one line below."""
    margin = margin_for(names, bounds)
    (left, right), (low, high) = (map(_end, pair) for pair in bounds)
    labels = [("", palette.dim)] * len(body)
    labels[len(body) // 2] = _side_name(names), palette.text
    labels[0], labels[-1] = (high, palette.dim), (low, palette.dim)
    lines = [
        [cell(text, margin - 1, style, "right"), Segment(" "), *line]
        for (text, style), line in zip(labels, body, strict=True)
    ]
    below = names[0] if _side_name(names) else f" ↑ {names[1]}   → {names[0]} "
    middle = cell(below, columns - len(left) - len(right), palette.text, "centre")
    return [
        *lines,
        [Segment(" " * margin), seg(left, palette.dim), middle, seg(right, palette.dim)],
    ]


def _side_name(names: Sequence[str]) -> str:
    return names[1] if width_of(names[1]) <= LONGEST_NAME else ""


def _end(value: float) -> str:
    """Two digits, or three if that is exact."""
    return brief(value, 3 if float(f"{value:.3g}") == value else 2)
