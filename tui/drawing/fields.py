"""Fits a lattice of values to a pane."""

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Array
from ..terminal.palette import Palette
from . import picture
from .lines import Line, seg

Bounds = Sequence[tuple[float, float]]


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


def resample(field: Array, height: int, width: int) -> Array:
    """The first two axes, stretched by linear interpolation."""
    for axis, size in enumerate((height, width)):
        offsets = ((np.arange(size) + 0.5) / size * (field.shape[axis] - 1)).astype(np.float32)
        low = offsets.astype(np.intp)
        high = np.minimum(low + 1, field.shape[axis] - 1)
        mix = (offsets - low).reshape(-1, *[1] * (field.ndim - 1 - axis))
        field = field.take(low, axis) * (1 - mix) + field.take(high, axis) * mix
    return field


def image_size(image: Array, width: float, height: int) -> tuple[int, int]:
    """The rows and columns of half cells at which an image fits so many columns and lines."""
    tall, wide = image.shape
    most = min(2 * height / tall, width / wide)
    zoom = int(most) or most  # whole, unless it has to shrink
    return max(2, int(tall * zoom) // 2 * 2), max(1, int(wide * zoom))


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
