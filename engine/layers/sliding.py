"""The shape that a sliding window leaves, for convolution and pooling."""

from dataclasses import replace
from math import prod

from .. import limits
from ..autograd import Op
from ..errors import UserError
from .layer import Builder
from .signal import Signal
from .windows import Window


def slide(builder: Builder, below: Signal, window: Window, units: int) -> Signal:
    """`below`, with the grid or the lengths that are left. `units` is how many the layer has."""
    if below.lengths is not None:
        if window.stride == 1 and window.size == 2 * window.padding + 1:
            return below
        count = Op("windows", window.count, [None], "windows in {0} tokens")
        return replace(below, lengths=builder.node("lengths", count, below.lengths))
    if window.size > min(below.grid) + 2 * window.padding:
        raise UserError(
            f"a window of {window.size}x{window.size} does not fit in {below}. "
            "Lower its size, or give a conv layer more padding."
        )
    grid = tuple(int(window.count(side)) for side in below.grid)
    cure = "Use fewer filters, or a longer stride."
    limits.require(prod(grid) * units, limits.FEATURES, "values for one image", cure)
    seen = prod(grid) * window.size**2 * len(below.units)
    limits.require(seen, limits.CELLS, "values in one image's windows", "Lower its size.")
    return replace(below, grid=grid)
