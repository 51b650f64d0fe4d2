"""Shapley values: a fair way to share out a change that several steps make together.

A network's columns interact, so what one adds depends on which others came before it. Its Shapley
value is what it adds on average, over every order in which the steps could be taken.
"""

from collections.abc import Callable
from functools import lru_cache
from math import comb

import numpy as np

from ...arrays import Array, stream

Score = Callable[[Array], Array]  # from points, one in each row, to a number for each


def shapley_values(score: Score, start: Array, steps: Array, budget: int) -> Array:
    """Each step's part of score(start + all the steps) − score(start). The parts sum to that.

    About `budget` points are scored. If that is too few to be exact, the orders are sampled.
    """
    parts, moving = np.zeros(len(steps)), np.flatnonzero(steps.any(axis=1))
    if len(moving) >= budget.bit_length():  # There are more subsets of the steps than the budget.
        parts[moving] = _sampled(score, start, steps[moving], budget)
    elif len(moving):
        parts[moving] = _exact(score, start, steps[moving])
    return parts


def _exact(score: Score, start: Array, steps: Array) -> Array:
    taken, weights = _subsets(len(steps))
    scores = score(start + taken.astype(steps.dtype) @ steps)
    return (scores - scores[0]) @ weights


@lru_cache(maxsize=16)
def _subsets(count: int) -> tuple[Array, Array]:
    """(subsets, steps) each: whether a subset has a step, and how its score counts for the step."""
    taken = (np.arange(2**count)[:, None] >> np.arange(count)) & 1
    # In this share of all the orders, a step comes just after one given subset of so many others.
    share = np.array([1 / (count * comb(count - 1, size)) for size in range(count)] + [0])
    sizes = taken.sum(axis=1, keepdims=True)
    # A step adds the score of a subset with it, less the score of that subset without it.
    return taken, np.where(taken, share[sizes - 1], -share[sizes])


def _sampled(score: Score, start: Array, steps: Array, budget: int) -> Array:
    orders = _orders(len(steps), pairs=max(1, budget // (2 * len(steps))))
    points = steps[orders].cumsum(axis=1) + start  # (orders, steps, the width of a point)
    scores = score(points.reshape(-1, len(start))).reshape(orders.shape)
    added = np.diff(scores, axis=1, prepend=score(start[None])[0])
    return np.bincount(orders.ravel(), added.ravel()) / len(orders)


@lru_cache(maxsize=16)
def _orders(count: int, pairs: int) -> Array:
    """Random orders, and each of them reversed, so that no step comes before another more often.

    They are the same on every call, so the parts change along a run only because the model does.
    """
    orders = stream(0, "shapley").random((pairs, count)).argsort(axis=1)
    return np.vstack([orders, orders[:, ::-1]])
