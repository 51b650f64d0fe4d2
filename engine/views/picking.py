"""Ways to pick, out of many rows or weights, the few that a pane has room or time for."""

import numpy as np

from ..arrays import Array, Rows, evenly
from ..layers.weights import LayerWeights
from ..models.learner import Learner

SCANNED = 500_000  # how many values can be gone through between two yields
SHORT = 16  # Up to this many features are all shown, in their own order, even those that are 0.
FEWEST_ROWS = 8  # A sample has at least this many rows, however slow the model is.


def affordable(learner: Learner, most: int, microseconds: float) -> Rows:
    """Evenly spaced training rows that can be scored in about this time."""
    count = min(most, int(microseconds / learner.row_cost))
    return evenly(learner.dataset.splits["train"], max(count, FEWEST_ROWS))


def feature_layer(learner: Learner) -> LayerWeights | None:
    """The first layer, if it has a row of weights for each feature. A filter, say, does not."""
    layers, names = learner.parameters.layers, learner.dataset.pipeline.names
    # There may be a million names, so they are compared only if they are not the very same list.
    return (
        layers[0] if layers and (layers[0].inputs is names or layers[0].inputs == names) else None
    )


def strongest(values: Array, count: int) -> Rows:
    """The indices of the largest values above 0, largest first."""
    indices = np.flatnonzero(values > 0)
    if len(indices) > count:
        indices = np.sort(indices[np.argpartition(-values[indices], count)[:count]])
    return indices[np.argsort(-values[indices], kind="stable")]


def by_size(values: Array, count: int) -> Rows:
    """The indices of the values furthest from 0. If those are too few, zeros make up the count."""
    indices = strongest(np.abs(values), count)
    if len(indices) == count:
        return indices
    return np.concatenate((indices, np.flatnonzero(values == 0)[: count - len(indices)]))


def telling(values: Array, count: int) -> Rows:
    """The indices of a row's features that are worth listing."""
    return np.arange(len(values)) if len(values) <= SHORT else strongest(np.abs(values), count)
