"""A window slides over an image or along a sequence. Convolution and pooling both look through one.

An image is (rows, height, width, units) and a sequence (rows, tokens, units). Call a pixel or a
token a location. Seen as a flat list of locations, each with its units, the two are alike: a
window is just the numbers of the locations in it.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import prod
from typing import Any

import numpy as np

from ..arrays import Array, Rows

OUTSIDE = (
    -1
)  # the location of whatever is beyond an edge. As an index, it picks a last row of zeros.


@dataclass(frozen=True)
class Windows:
    """Every position that a window takes in one batch."""

    locations: Rows  # (windows, locations in each)
    source: tuple[int, ...]  # the shape of the input, without its units
    shape: tuple[int, ...]  # and of the output
    real: Rows | None = None  # the output's location for each window, where the rest is padding

    def gather(self, x: Array) -> Array:
        """(windows, locations in each, units): what each window sees."""
        flat = x.reshape(-1, x.shape[-1])
        if self.overhang:
            flat = np.concatenate((flat, np.zeros_like(flat[:1])))
        return flat.take(self.locations, 0)

    def scatter(self, parts: Array) -> Array:
        """The reverse, for gradients: each location gets the sum from every window that saw it."""
        units = parts.shape[-1]
        if self.real is None:
            # Every batch of images has the same windows, so a table of which of them saw each
            # location is made once and used again.
            flat = np.concatenate((parts.reshape(-1, units), np.zeros((1, units), parts.dtype)))
            return flat.take(self._seen_by, 0).sum(axis=0).reshape(*self.source, units)
        sums = np.zeros((prod(self.source) + 1, units), parts.dtype)
        for locations, part in zip(self.locations.T, parts.swapaxes(0, 1), strict=True):
            sums[locations] = sums.take(locations, 0) + part
        return sums[:OUTSIDE].reshape(*self.source, units)

    def unpack(self, results: Array) -> Array:
        """From a row for each window to the shape of the output."""
        if self.real is None:
            return results.reshape(*self.shape, -1)
        out = np.zeros((prod(self.shape), results.shape[1]), results.dtype)
        out[self.real] = results
        return out.reshape(*self.shape, -1)

    def pack(self, out: Array) -> Array:
        """From the shape of the output to a row for each window."""
        flat = out.reshape(-1, out.shape[-1])
        return flat if self.real is None else flat.take(self.real, 0)

    def total_by_row(self, values: Array) -> Array:
        """Given a number for each window, their sum in each example."""
        return self.unpack(values[:, None]).reshape(self.shape[0], -1).sum(axis=1)

    @cached_property
    def overhang(self) -> bool:
        return bool((self.locations == OUTSIDE).any())

    @cached_property
    def _seen_by(self) -> Rows:
        """(locations in a window, locations of the input): which part, if any, came from there."""
        count, size = self.locations.shape
        seen = np.full((size, prod(self.source) + 1), OUTSIDE)
        seen[np.arange(size), self.locations] = np.arange(count * size).reshape(count, size)
        return np.ascontiguousarray(seen[:, :-1])


@dataclass(frozen=True)
class Window:
    size: int
    stride: int = 1
    padding: int = 0  # zeros added at each edge

    def count(self, length: Any) -> Any:
        """How many positions it takes along a side. A text too short to fill it still gets one."""
        fitting = (length + 2 * self.padding - self.size) // self.stride + 1
        return np.maximum(fitting, 1) * (length > 0)

    def over(self, x: Array, lengths: Array | None) -> Windows:
        if lengths is None:
            return _over_images(self, *x.shape[:3])
        # Windows are made for real tokens alone, so padding costs nothing and changes nothing.
        (rows, tokens), lengths = x.shape[:2], lengths[:, 0]
        longest = int(self.count(tokens))
        row, position = np.nonzero(np.arange(longest) < self.count(lengths)[:, None])
        at = self.reach(position).T
        inside = (at >= 0) & (at < lengths.take(row))
        locations = np.where(inside, at + row * tokens, OUTSIDE).T
        return Windows(locations, (rows, tokens), (rows, longest), row * longest + position)

    def reach(self, positions: Array) -> Rows:
        """(positions, size): what it covers along a side, which may run past either end."""
        return np.add.outer(np.arange(self.size), positions * self.stride - self.padding).T


@lru_cache(maxsize=16)
def _over_images(window: Window, rows: int, height: int, width: int) -> Windows:
    down = window.reach(np.arange(window.count(height)))[:, None, :, None]
    across = window.reach(np.arange(window.count(width)))[None, :, None, :]
    inside = (down >= 0) & (down < height) & (across >= 0) & (across < width)
    firsts = np.arange(rows).reshape(-1, 1, 1, 1, 1) * (height * width)
    locations = np.where(inside, firsts + down * width + across, OUTSIDE)
    return Windows(
        locations.reshape(-1, window.size**2), (rows, height, width), locations.shape[:3]
    )


def real_tokens(x: Array, lengths: Array) -> Array:
    """(rows, tokens): false where a row has been padded to the length of the longest."""
    return np.arange(x.shape[1]) < lengths
