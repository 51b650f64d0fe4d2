"""Pooling keeps the largest value, or the mean, of each window: what was found, but not where."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from ..arrays import Array, Rows
from ..spec import Count
from .ops import Op, Rule
from .stages import EncoderLayer, Signal, Stage, slide
from .windows import OUTSIDE, Window, Windows, real_tokens
from .wiring import Wiring

# Each op takes x, and for a sequence its lengths. An empty text pools to 0.


def _first(matches: Array) -> Rows:
    """Like argmax on the first axis, but quicker: count down, and keep the highest that matches."""
    last = len(matches) - 1
    countdown = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))[:, None, None]
    return last - np.multiply(matches, countdown, order="C").max(axis=0)


def _to_winners(g: Array, places: Rows, x: Array) -> Array:
    """The largest value takes the whole gradient. Of equal ones, that is the first."""
    cells = places * x.shape[-1] + np.arange(x.shape[-1])
    sums = np.bincount(cells.ravel(), g.ravel(), x.size)
    return sums.astype(float, copy=False).reshape(x.shape)


# Over everything


def _in_line(x: Array, lengths: Array | None) -> tuple[Array, Array, Array]:
    """x as (rows, places, units); which places are real; and how many of them each row has."""
    line = x.reshape(len(x), -1, x.shape[-1])
    counts = np.full((len(x), 1), line.shape[1]) if lengths is None else lengths
    return line, real_tokens(line, counts)[:, :, None], counts


def _max_of_all(x: Array, lengths: Array | None = None) -> Array:
    line, real, counts = _in_line(x, lengths)
    return np.where(counts > 0, line.max(axis=1, where=real, initial=-np.inf), 0.0)


def _to_max_of_all(g: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    line, _, counts = _in_line(x, lengths)
    first = _first((line == out[:, None]).swapaxes(0, 1))  # padding is last, so it is never first
    return _to_winners(g * (counts > 0), np.arange(len(x))[:, None] * line.shape[1] + first, x)


def _mean_of_all(x: Array, lengths: Array | None = None) -> Array:
    line, real, counts = _in_line(x, lengths)
    return line.sum(axis=1, where=real) / np.maximum(counts, 1)


def _to_mean_of_all(g: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    _, real, counts = _in_line(x, lengths)
    return (real * (g / np.maximum(counts, 1))[:, None]).reshape(x.shape)


# Through a window


def _rivals(windows: Windows, x: Array) -> tuple[Rows, Array]:
    """(places in each, windows), and the values there. Repeating a value leaves a max as it is."""
    places = windows.places.T
    if windows.overhang:
        places = np.where(places == OUTSIDE, places[0], places)
    return places, x.reshape(-1, x.shape[-1]).take(places, 0)


def _max(window: Window, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    return windows.unpack(_rivals(windows, x)[1].max(axis=0))


def _to_max(window: Window, g: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    places, values = _rivals(windows, x)
    starts = np.arange(places.shape[1])[:, None] * len(places)
    winners = places.T.take(starts + _first(values == windows.pack(out)))
    return _to_winners(windows.pack(g), winners, x)


def _counts(windows: Windows) -> Array:
    return (windows.places != OUTSIDE).sum(axis=1, keepdims=True)


def _mean(window: Window, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    return windows.unpack(windows.gather(x).sum(axis=1) / _counts(windows))


def _to_mean(window: Window, g: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
    windows = window.over(x, lengths)
    shares = windows.pack(g) / _counts(windows)
    return windows.scatter(shares[:, None].repeat(windows.places.shape[1], axis=1))


def pool(take: str, window: Window | None, sequence: bool) -> Op:
    """With no window, it pools over everything."""
    is_max = take == "max"
    if window:
        forward, pull = (
            partial(f, window) for f in ((_max, _to_max) if is_max else (_mean, _to_mean))
        )
    else:
        forward, pull = (_max_of_all, _to_max_of_all) if is_max else (_mean_of_all, _to_mean_of_all)
    slope = "[{0} is the largest]" if is_max else "1 / how many are averaged"
    formula = f"{take} of {'each window of ' if window else ''}{{0}}"
    rule = Rule(slope, pull)
    rules = (rule, None) if sequence else (rule,)  # a sequence comes with its lengths
    return Op(f"{take} pool", formula, forward, rules, elementwise=False)


class Pool(EncoderLayer, frozen=True, kw_only=True, tag="pool"):
    """Shrinks an image or a sequence, or sums up all of it in one vector."""

    takes = ("image", "sequence")

    take: Literal["max", "mean"] = "max"
    size: Count | Literal["all"] = "all"
    stride: Count | None = None  # unset, the size: windows then touch, and do not overlap

    def __post_init__(self) -> None:
        if self.size == "all" and self.stride:
            raise ValueError("`stride` needs a `size`: a pool over everything does not move.")

    def wire(self, wiring: Wiring, below: Signal, tag: str, bias: bool) -> Stage:
        units = below.units
        if self.size == "all":
            window, shape, seen = None, Signal("vector", below.node, units), 1
        else:
            window = Window(self.size, self.stride or self.size)
            shape, seen = (
                slide(wiring, below, window, len(units)),
                self.size ** (len(below.grid) or 1),
            )
        op = pool(self.take, window, below.form == "sequence")
        node = wiring.apply(f"pool{tag}", op, below.node, *below.extras, units=units)
        return Stage(self, below, replace(shape, node=node), seen * len(units), window=window)
