"""Piecewise-linear buckets: a number as how far it has come through each of several ranges.

A weighted sum of these features is a line with a bend at every edge. So a model can give each range
its own slope, and still tell apart two values in one range, which plain buckets cannot.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ...arrays import Array
from ..measured import require_room
from ..template import Fitted, Training
from .buckets import BucketCount, number_text
from .numeric import EachColumn

CACHED_ROWS = 256  # So few rows stay in the processor's cache through every pass.


def quantile_edges(known: Array, count: int) -> list[float]:
    """Edges from the least value to the greatest, with about as many values between each two."""
    values, repeats = np.unique(known, return_counts=True)
    if len(values) < 2:
        return []
    # A value that fills most rows, as 0 often does, would take most of the edges. So no value
    # counts for more than a fair share of the others.
    share = max(1, int(len(known) - repeats.max()) // count)
    levels, weights = np.linspace(0, 1, count + 1), np.minimum(repeats, share)
    edges = np.unique(np.quantile(values, levels, method="inverted_cdf", weights=weights))
    return _readable(edges)


def _readable(edges: Array) -> list[float]:
    """Round each edge, by at most a twentieth of the way to its nearer neighbour."""
    gaps = np.diff(edges / 2)  # Halves cannot overflow.
    nearest = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    decimals = -np.floor(np.log10(np.maximum(nearest / 5, 1e-300))).astype(int)
    return sorted(set(map(round, edges.tolist(), decimals.tolist())))


class Piecewise(EachColumn, frozen=True, kw_only=True, tag="piecewise"):
    """How far a number has come through each range: 0 below it, 1 above it, and a line between."""

    count: BucketCount = 8  # Each column gets at most this many ranges.
    centre: bool = False  # Take each feature's mean from it, which helps a network to learn.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scale != "none":
            raise ValueError("Ranges run from 0 to 1, so they take no `scale`. Try `centre`.")

    @property
    def is_ordered(self) -> bool:
        return True

    def names(self) -> list[str]:
        return self.columns

    def learn(self, values: Array, training: Training) -> Fitted:
        names, edges, means = [], [], []
        for name, column in zip(self.columns, values[training.rows].T, strict=True):
            known = column[~np.isnan(column)]
            edges.append(own := quantile_edges(known, self.count))
            texts = [number_text(edge + 0.0) for edge in own]  # Adding 0 turns -0 into 0.
            names += [f"{name} from {low} to {high}" for low, high in pairwise(texts)]
            if own:
                ramps = _ramps(known[:, None], np.array(own[:-1]), np.array(own[1:]))
                means += ramps.mean(axis=0).tolist()
        return Fitted(names, {"edges": edges, "mean": means})

    def finish(self, values: Array, fitted: Fitted) -> Array:
        require_room(len(values), len(fitted.names), self.label)
        edges, mean = fitted.state["edges"], np.array(fitted.state["mean"])
        low = np.array([edge for own in edges for edge in own[:-1]])
        high = np.array([edge for own in edges for edge in own[1:]])
        columns = np.repeat(np.arange(len(edges)), [len(own[1:]) for own in edges])
        found = np.empty((len(values), len(low)))
        for start in range(0, len(values), CACHED_ROWS):
            rows = slice(start, start + CACHED_ROWS)
            part = _ramps(values[rows].take(columns, axis=1), low, high)
            if np.isnan(values[rows]).any():
                np.copyto(part, mean, where=np.isnan(part))
            if self.centre:
                part -= mean
            np.multiply(part, self.weight, out=found[rows])
        return found


def _ramps(values: Array, low: Array, high: Array) -> Array:
    """20 is 0.25 of the way from 10 to 50, and all the way from 0 to 10."""
    return (np.minimum(np.maximum(values, low), high) - low) / (high - low)
