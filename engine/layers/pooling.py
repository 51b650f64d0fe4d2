"""Pooling keeps the largest value, or the mean, of each window: what was found, but not where."""

from functools import partial
from typing import Literal

import numpy as np

from ..arrays import Rows
from ..autograd import Array, Op
from ..spec import Count
from .layer import Block, Builder, Layer
from .signal import Form, Signal
from .sliding import slide
from .windows import OUTSIDE, Window, Windows, real_tokens

# Each op takes x, and for a sequence its lengths. An empty text pools to 0.


def _first(matches: Array) -> Rows:
    """The index of the first match along the first axis, as argmax would give, only sooner.

    The matches are numbered from high to low, so the first of them has the highest number.
    """
    last = len(matches) - 1
    countdown = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))[:, None, None]
    return last - np.multiply(matches, countdown, order="C").max(axis=0)


def _to_winners(grad: Array, locations: Rows, x: Array) -> Array:
    """The largest value takes the whole gradient. Of equal ones, that is the first."""
    cells = locations * x.shape[-1] + np.arange(x.shape[-1])
    sums = np.bincount(cells.ravel(), grad.ravel(), x.size)
    return sums.astype(x.dtype, copy=False).reshape(x.shape)


# Over everything


def _in_line(x: Array, lengths: Array | None) -> tuple[Array, Array, Array]:
    """x as (rows, locations, units); which locations are real; and how many each row has."""
    line = x.reshape(len(x), -1, x.shape[-1])
    counts = np.full((len(x), 1), line.shape[1]) if lengths is None else lengths
    return line, real_tokens(line, counts)[:, :, None], counts


def _max_of_all(x: Array, lengths: Array | None = None) -> Array:
    line, real, counts = _in_line(x, lengths)
    return np.where(counts > 0, line.max(axis=1, where=real, initial=-np.inf), 0.0)


def _to_max_of_all(grad: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    line, _, counts = _in_line(x, lengths)
    first = _first((line == out[:, None]).swapaxes(0, 1))  # Padding is last, so never first.
    return _to_winners(grad * (counts > 0), np.arange(len(x))[:, None] * line.shape[1] + first, x)


def _mean_of_all(x: Array, lengths: Array | None = None) -> Array:
    line, real, counts = _in_line(x, lengths)
    return line.sum(axis=1, where=real) / np.maximum(counts, 1).astype(x.dtype)


def _to_mean_of_all(grad: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    _, real, counts = _in_line(x, lengths)
    return (real * (grad / np.maximum(counts, 1).astype(x.dtype))[:, None]).reshape(x.shape)


# Through a window


def _rivals(windows: Windows, x: Array) -> tuple[Rows, Array]:
    """The locations that each window covers, as (locations, windows), and the values there.

    Where a window hangs over the edge, its first location stands in: a repeat cannot change a max.
    """
    locations = windows.locations.T
    if windows.overhang:
        locations = np.where(locations == OUTSIDE, locations[0], locations)
    return locations, x.reshape(-1, x.shape[-1]).take(locations, 0)


def _max(window: Window, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    return windows.unpack(_rivals(windows, x)[1].max(axis=0))


def _to_max(
    window: Window, grad: Array, out: Array, x: Array, lengths: Array | None = None
) -> Array:
    windows = window.over(x, lengths)
    locations, values = _rivals(windows, x)
    starts = np.arange(locations.shape[1])[:, None] * len(locations)
    winners = locations.T.take(starts + _first(values == windows.pack(out)))
    return _to_winners(windows.pack(grad), winners, x)


def _counts(windows: Windows, x: Array) -> Array:
    return (windows.locations != OUTSIDE).sum(axis=1, keepdims=True, dtype=x.dtype)


def _mean(window: Window, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    return windows.unpack(windows.gather(x).sum(axis=1) / _counts(windows, x))


def _to_mean(
    window: Window, grad: Array, out: Array, x: Array, lengths: Array | None = None
) -> Array:
    windows = window.over(x, lengths)
    each = windows.pack(grad) / _counts(windows, x)
    return windows.scatter(each[:, None].repeat(windows.locations.shape[1], axis=1))


def pool(take: str, window: Window | None, sequence: bool) -> Op:
    """With no window, it pools over everything."""
    is_max = take == "max"
    if window:
        pair = (_max, _to_max) if is_max else (_mean, _to_mean)
        forward, backward = (partial(function, window) for function in pair)
    else:
        pair = (_max_of_all, _to_max_of_all) if is_max else (_mean_of_all, _to_mean_of_all)
        forward, backward = pair
    return Op(
        f"{take} pool",
        forward,
        [backward, *[None] * sequence],
        formula=f"{take} of {'each window of ' if window else ''}{{0}}",
        derivatives=["[{0} is the largest]" if is_max else "1 / how many are averaged"],
        elementwise=False,
    )


class Pool(Layer, frozen=True, kw_only=True, tag="pool"):
    """Shrinks an image or a sequence, or sums up all of it in one vector."""

    takes = (Form.IMAGE, Form.SEQUENCE)

    take: Literal["max", "mean"] = "max"
    size: Count | Literal["all"] = "all"
    stride: Count | None = None  # unset, the size: windows then touch, and do not overlap

    @property
    def looks_ahead(self) -> bool:
        return True

    def __post_init__(self) -> None:
        if self.size == "all" and self.stride:
            raise ValueError("`stride` needs a `size`: a pool over everything does not move.")

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        if self.size == "all":
            window, like, seen = None, below.as_vector(), 1
        else:
            window = Window(self.size, self.stride or self.size)
            like = slide(builder, below, window, len(below.units))
            seen = self.size ** (len(below.grid) or 1)
        op = pool(self.take, window, below.form is Form.SEQUENCE)
        out = builder.apply(f"pool{tag}", op, below.node, *below.extras, like=like)
        return Block(self, below, out, window=window, values=seen * len(below.units))
