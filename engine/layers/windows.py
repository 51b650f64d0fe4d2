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
from msgspec import Struct

from ..arrays import Array, Rows

# The location of whatever is beyond an edge. As an index, it picks a last row of zeros.
OUTSIDE = -1


@dataclass(frozen=True)
class Windows:
    """Every position that a window takes in one batch."""

    locations: Rows  # (locations in a window, windows)
    source: tuple[int, ...]  # the shape of the input, without its units
    shape: tuple[int, ...]  # and of the output

    def gather(self, x: Array) -> Array:
        """(locations in a window, windows, units): what each window sees."""
        seen = self._listed(x).take(self.locations, 0)
        return seen.reshape(len(seen), prod(seen.shape[1:-1]), x.shape[-1])

    def as_rows(self, x: Array) -> Array:
        """The same as a matrix, with a row for each window."""
        raise NotImplementedError

    def scatter(self, parts: Array) -> Array:
        """The reverse of gather, for gradients: a location gets a part from each that saw it."""
        raise NotImplementedError

    def unpack(self, results: Array) -> Array:
        """From a row for each window to the shape of the output."""
        raise NotImplementedError

    def pack(self, out: Array) -> Array:
        """From the shape of the output to a row for each window."""
        raise NotImplementedError

    def total_by_row(self, values: Array) -> Array:
        """Given a number for each window, their sum in each example."""
        return self.unpack(values[:, None]).reshape(self.shape[0], -1).sum(axis=1)

    @cached_property
    def overhang(self) -> bool:
        return bool((self.locations == OUTSIDE).any())

    def _listed(self, x: Array) -> Array:
        """x with its locations along the first axis, and then zeros if any window needs them."""
        flat = self._flat(x)
        if self.overhang:
            return np.concatenate((flat, np.zeros((1, *flat.shape[1:]), x.dtype)))
        return flat

    def _flat(self, x: Array) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class TextWindows(Windows):
    """Each text has windows of its own, for its real tokens alone."""

    real: Rows  # the output's location for each window. The rest of it is padding.

    def as_rows(self, x: Array) -> Array:
        seen = self._listed(x).take(self.locations.T, 0)
        return seen.reshape(-1, len(self.locations) * x.shape[-1])

    def scatter(self, parts: Array) -> Array:
        sums = np.zeros((prod(self.source) + 1, parts.shape[-1]), parts.dtype)
        for locations, part in zip(self.locations, parts, strict=True):
            sums[locations] = sums.take(locations, 0) + part
        return sums[:OUTSIDE].reshape(*self.source, -1)

    def unpack(self, results: Array) -> Array:
        out = np.zeros((prod(self.shape), results.shape[1]), results.dtype)
        out[self.real] = results
        return out.reshape(*self.shape, -1)

    def pack(self, out: Array) -> Array:
        return self._flat(out).take(self.real, 0)

    def _flat(self, x: Array) -> Array:
        return x.reshape(-1, x.shape[-1])


class ImageWindows(Windows):
    """All images have the same windows, so here a location is one pixel of the whole batch.

    Results are laid out so in memory too: a pixel of every row, then the next pixel. numpy then
    copies and compares long runs, where it would be slow on short ones. Only the speed shows it.
    """

    def as_rows(self, x: Array) -> Array:
        if x.shape[-1] == 1:  # The transpose is as good for a product, and far quicker to make.
            return self.gather(x)[:, :, 0].T
        seen = self._listed(x).reshape(-1, x.shape[-1]).take(self._by_window, 0)
        return seen.reshape(len(seen), -1)

    def scatter(self, parts: Array) -> Array:
        seen_by, unseen = self._seen_by
        found = parts.reshape(self.locations.size, -1).take(seen_by, 0)
        found[unseen] = 0
        return _as_images(found.sum(axis=0) if len(found) > 1 else found, self.source)

    def unpack(self, results: Array) -> Array:
        return _as_images(results, self.shape)

    def pack(self, out: Array) -> Array:
        return by_location(out).reshape(-1, out.shape[-1])

    def _flat(self, x: Array) -> Array:
        return by_location(x)

    @cached_property
    def _by_window(self) -> Rows:
        """(windows, locations in each), where each image's pixels have numbers of their own."""
        rows = self.source[0]
        return (
            (self.locations.T[:, None] * rows + np.arange(rows)[:, None])
            .reshape(-1, len(self.locations))
            .copy()
        )

    @cached_property
    def _seen_by(self) -> tuple[Rows, tuple[Rows, ...]]:
        """For each pixel, a column of the parts that came from it; and the gaps in that table."""
        size, count = self.locations.shape
        seen = np.full((size, prod(self.source[1:]) + 1), OUTSIDE)
        seen[np.arange(size)[:, None], self.locations] = np.arange(size * count).reshape(size, -1)
        # Gaps sort first. Where windows do not overlap, only the last row has anything else.
        seen = np.sort(seen[:, :OUTSIDE], axis=0)
        seen = seen[(seen != OUTSIDE).any(axis=1)]
        return seen, np.nonzero(seen == OUTSIDE)


def by_location(x: Array) -> Array:
    """Images or sequences as (locations, rows, units)."""
    return x.reshape(len(x), -1, x.shape[-1]).swapaxes(0, 1)


def _as_images(by_pixel: Array, shape: tuple[int, ...]) -> Array:
    rows, height, width = shape
    return by_pixel.reshape(height, width, rows, -1).transpose(2, 0, 1, 3)


class Window(Struct, frozen=True):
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
        locations = np.where(inside, at + row * tokens, OUTSIDE)
        return TextWindows(locations, (rows, tokens), (rows, longest), row * longest + position)

    def reach(self, positions: Array) -> Rows:
        """(positions, size): what it covers along a side, which may run past either end."""
        return np.add.outer(np.arange(self.size), positions * self.stride - self.padding).T


@lru_cache(maxsize=16)
def _over_images(window: Window, rows: int, height: int, width: int) -> Windows:
    down = window.reach(np.arange(window.count(height)))[:, None, :, None]
    across = window.reach(np.arange(window.count(width)))[None, :, None, :]
    inside = (down >= 0) & (down < height) & (across >= 0) & (across < width)
    locations = np.where(inside, down * width + across, OUTSIDE)
    return ImageWindows(
        locations.reshape(-1, window.size**2).T.copy(),
        (rows, height, width),
        (rows, *locations.shape[:2]),
    )


def real_tokens(x: Array, lengths: Array) -> Array:
    """(rows, tokens): false where a row has been padded to the length of the longest."""
    return np.arange(x.shape[1]) < lengths
