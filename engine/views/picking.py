"""Ways to pick, out of many rows or weights, the few that a pane has room or time for."""

from math import ceil

import numpy as np

from ..arrays import Array, Rows
from ..models.learner import Learner

SCANNED = 500_000  # values that can be gone through between two yields
SHORT = 16  # features: so few are all shown, in their own order, zeros too
FEWEST_ROWS = 8  # however slow the model


def evenly(rows: Rows, most: int) -> Rows:
    """At most so many, evenly spaced."""
    return rows[:: max(1, ceil(len(rows) / most))]


def affordable(learner: Learner, most: int, microseconds: float) -> Rows:
    """Evenly spaced training rows that can be scored in about this time."""
    count = min(most, int(microseconds / learner.row_cost))
    return evenly(learner.dataset.splits["train"], max(count, FEWEST_ROWS))


def strongest(values: Array, count: int) -> Rows:
    """The places of the largest values above 0, largest first."""
    places = np.flatnonzero(values > 0)
    if len(places) > count:
        places = np.sort(places[np.argpartition(-values[places], count)[:count]])
    return places[np.argsort(-values[places], kind="stable")]


def by_size(values: Array, count: int) -> Rows:
    """The places of the values furthest from 0, and then of the first zeros."""
    places = strongest(np.abs(values), count)
    if len(places) == count:
        return places
    return np.concatenate((places, np.flatnonzero(values == 0)[: count - len(places)]))


def telling(values: Array, count: int) -> Rows:
    """The places of a row's features that are worth listing."""
    return np.arange(len(values)) if len(values) <= SHORT else strongest(np.abs(values), count)
