"""Pooling keeps the largest value, or the mean, of each window: what was found, but not where."""

from functools import partial
from math import prod
from typing import Literal

import numpy as np

from ..autograd import Array, Op
from ..spec import Count
from .layer import Block, Builder, Layer
from .signal import Form, Signal
from .sliding import slide
from .windows import OUTSIDE, Window, Windows, by_location, real_tokens

# Each op takes x, and for a sequence its lengths. An empty text pools to 0.


def _ranks(values: Array, largest: Array) -> Array:
    """Along the first axis, the largest value takes the whole gradient; of equal ones, the first.

    So those that equal it are numbered from high to low, and the rest get 0. The highest number
    then marks the winner. This is what argmax finds, only sooner.
    """
    count = len(values)
    countdown = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))[:, None, None]
    return np.multiply((values == largest).view(np.uint8), countdown, order="C")


# Over everything


def _real(x: Array, lengths: Array | None) -> Array | bool:
    """Which locations are no padding."""
    return True if lengths is None else real_tokens(x, lengths).T[:, :, None]


def _max_of_all(x: Array, lengths: Array | None = None) -> Array:
    largest = by_location(x).max(axis=0, where=_real(x, lengths), initial=-np.inf)
    return largest if lengths is None else np.where(lengths > 0, largest, 0.0)


def _to_max_of_all(grad: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    line = by_location(x)
    # Padding is last, so never first. A NaN equals nothing, and then the last location stands in.
    first = len(line) - np.maximum(_ranks(line, out).max(axis=0), 1).astype(np.intp)
    spread = np.zeros(x.size, x.dtype)
    if lengths is None:  # It is laid out as images are.
        spread[first * out.size + np.arange(out.size).reshape(out.shape)] = grad
        return spread.reshape(line.shape).swapaxes(0, 1).reshape(x.shape)
    tokens = np.arange(len(x))[:, None] * len(line) + first
    spread[tokens * x.shape[-1] + np.arange(x.shape[-1])] = grad * (lengths > 0)
    return spread.reshape(x.shape)


def _count(x: Array, lengths: Array | None) -> Array | int:
    return prod(x.shape[1:-1]) if lengths is None else np.maximum(lengths, 1).astype(x.dtype)


def _mean_of_all(x: Array, lengths: Array | None = None) -> Array:
    return by_location(x).sum(axis=0, where=_real(x, lengths)) / _count(x, lengths)


def _to_mean_of_all(grad: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    each = np.empty_like(by_location(x))
    np.multiply(grad / _count(x, lengths), _real(x, lengths), out=each)
    return each.swapaxes(0, 1).reshape(x.shape)


# Through a window


def _rivals(windows: Windows, x: Array) -> Array:
    """What each window sees. Only a text can be too short for one, and what it lacks never wins."""
    values = windows.gather(x)
    if windows.overhang:
        values[windows.locations == OUTSIDE] = -np.inf
    return values


def _max(window: Window, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    return windows.unpack(_rivals(windows, x).max(axis=0))


def _to_max(
    window: Window, grad: Array, out: Array, x: Array, lengths: Array | None = None
) -> Array:
    windows = window.over(x, lengths)
    ranks = _ranks(_rivals(windows, x), windows.pack(out))
    parts = (ranks == ranks.max(axis=0)).astype(x.dtype)
    parts *= windows.pack(grad)
    return windows.scatter(parts)


def _counts(windows: Windows, x: Array) -> Array | int:
    if not windows.overhang:
        return len(windows.locations)
    return (windows.locations != OUTSIDE).sum(axis=0, dtype=x.dtype)[:, None]


def _mean(window: Window, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    return windows.unpack(windows.gather(x).sum(axis=0) / _counts(windows, x))


def _to_mean(
    window: Window, grad: Array, out: Array, x: Array, lengths: Array | None = None
) -> Array:
    windows = window.over(x, lengths)
    each = windows.pack(grad) / _counts(windows, x)
    return windows.scatter(each[None].repeat(len(windows.locations), axis=0))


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
