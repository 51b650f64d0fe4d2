"""Pooling keeps the largest value, or the mean, of each window: what was found, but not where."""

from dataclasses import replace
from typing import Literal

import numpy as np

from ..arrays import Array, Rows
from ..spec import Count
from .ops import Op, Rule
from .stages import EncoderLayer, Signal, Stage, slide
from .windows import OUTSIDE, Window, Windows, real_tokens
from .wiring import Wiring


def _windows(window: Window | None, x: Array, lengths: Array | None) -> Windows:
    """With no window, each row has one that covers all of it; an empty text has none."""
    if window:
        return window.over(x, lengths)
    places = np.arange(x[..., 0].size).reshape(len(x), -1)
    if lengths is None:
        return Windows(places, x.shape[:-1], (len(x),))
    real = np.flatnonzero(lengths)
    places = np.where(real_tokens(x, lengths), places, OUTSIDE)[real]
    return Windows(places, x.shape[:-1], (len(x),), real)


def _rivals(windows: Windows, x: Array) -> tuple[Rows, Array]:
    """(places in each, windows), and the values there. Repeating a value leaves a max as it is."""
    places = windows.places.T
    if windows.overhang:
        places = np.where(places == OUTSIDE, places[0], places)
    return places, x.reshape(-1, x.shape[-1]).take(places, 0)


def max_pool(window: Window | None, sequence: bool) -> Op:
    def forward(x: Array, lengths: Array | None = None) -> Array:
        windows = _windows(window, x, lengths)
        return windows.unpack(_rivals(windows, x)[1].max(axis=0))

    def pull(g: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
        """The winner takes the whole gradient. Of equal values, the first wins."""
        windows, units = _windows(window, x, lengths), x.shape[-1]
        places, values = _rivals(windows, x)
        # This is argmax, which is slow along a first axis: count down, and keep the highest match.
        last = len(places) - 1
        countdown = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))[:, None, None]
        first = last - ((values == windows.pack(out)) * countdown).max(axis=0)
        starts = np.arange(places.shape[1])[:, None] * len(places)
        winners = places.T.take(starts + first) * units + np.arange(units)
        sums = np.bincount(winners.ravel(), windows.pack(g).ravel(), x.size)
        return sums.astype(float, copy=False).reshape(x.shape)

    rules = Rule("[{0} is the largest]", pull), *[None] * sequence
    formula = "max of each window of {0}" if window else "max of {0}"
    return Op("max pool", formula, forward, rules, elementwise=False)


def mean_pool(window: Window | None, sequence: bool) -> Op:
    def counts(windows: Windows) -> Array:
        return (windows.places != OUTSIDE).sum(axis=1, keepdims=True)

    def forward(x: Array, lengths: Array | None = None) -> Array:
        windows = _windows(window, x, lengths)
        return windows.unpack(windows.gather(x).sum(axis=1) / counts(windows))

    def pull(g: Array, out: Array, x: Array, lengths: Array | None = None) -> Array:
        """Each value gets an equal share."""
        windows = _windows(window, x, lengths)
        shares = (windows.pack(g) / counts(windows))[:, None]
        if window:
            return windows.scatter(shares.repeat(windows.places.shape[1], axis=1))
        spread = np.zeros((x[..., 0].size + 1, x.shape[-1]))
        spread[windows.places] = shares
        return spread[:OUTSIDE].reshape(x.shape)

    rules = Rule("1 / how many are averaged", pull), *[None] * sequence
    formula = "mean of each window of {0}" if window else "mean of {0}"
    return Op("mean pool", formula, forward, rules, elementwise=False)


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
        op = (max_pool if self.take == "max" else mean_pool)(window, below.form == "sequence")
        node = wiring.apply(f"pool{tag}", op, below.node, *below.extras, units=units)
        return Stage(self, below, replace(shape, node=node), seen * len(units), window=window)
