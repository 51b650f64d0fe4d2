"""Fits a lattice of values to a pane, with its axes and with marks at given points."""

from collections.abc import Sequence

import numpy as np
from rich.segment import Segment

from ...engine.arrays import Array
from ..terminal.palette import Palette
from ..text import brief
from .lines import Lines, cell, seg

Bounds = Sequence[tuple[float, float]]


def resample(field: Array, height: int, width: int) -> Array:
    """The first two axes, stretched by linear interpolation."""
    for axis, size in enumerate((height, width)):
        places = ((np.arange(size) + 0.5) / size * (field.shape[axis] - 1)).astype(np.float32)
        low = places.astype(np.intp)
        high = np.minimum(low + 1, field.shape[axis] - 1)
        mix = (places - low).reshape(-1, *[1] * (field.ndim - 1 - axis))
        field = field.take(low, axis) * (1 - mix) + field.take(high, axis) * mix
    return field


def enlarge(image: Array, height: int, width: int) -> Array:
    """With hard edges, so that pixels stay pixels."""
    rows, columns = (
        np.arange(size) * have // size
        for size, have in zip((height, width), image.shape, strict=True)
    )
    return image[np.ix_(rows, columns)]


def cells_of(points: Array, bounds: Bounds, rows: int, columns: int) -> list[tuple[int, int]]:
    """The (row, column) of each point; one that is outside, or unknown, gets no valid cell."""
    (left, right), (low, high) = bounds
    shares = np.column_stack(
        ((high - points[:, 1]) / (high - low), (points[:, 0] - left) / (right - left))
    )
    places = np.floor(np.nan_to_num(shares, nan=-1).clip(-1, 2) * (rows - 1e-9, columns - 1e-9))
    return [(row, column) for row, column in places.astype(int).tolist()]


def margin_for(names: Sequence[str], bounds: Bounds) -> int:
    return max(min(len(names[1]), 7), *(len(brief(value, 2)) for value in bounds[1])) + 1


def with_axes(
    picture: Lines, columns: int, names: Sequence[str], bounds: Bounds, palette: Palette
) -> Lines:
    """Adds `margin_for` columns at the left, and one line below."""
    margin, (left, right), (low, high) = (
        margin_for(names, bounds),
        *([brief(v, 2) for v in pair] for pair in bounds),
    )
    labels = {
        len(picture) // 2: (names[1], palette.text),
        0: (high, palette.dim),
        len(picture) - 1: (low, palette.dim),
    }
    lines = [
        [
            cell(labels.get(row, ("",))[0], margin - 1, labels.get(row, ("", None))[1], "right"),
            Segment(" "),
            *line,
        ]
        for row, line in enumerate(picture)
    ]
    middle = cell(names[0], columns - len(left) - len(right), palette.text, "centre")
    return [
        *lines,
        [Segment(" " * margin), seg(left, palette.dim), middle, seg(right, palette.dim)],
    ]
