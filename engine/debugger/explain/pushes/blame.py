"""Which examples made a weight? The run is replayed, and each one's pushes are added up."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array, Rows
from ....models.parameters import Weight
from ....models.tracer import Tracer
from ...timeline.timeline import Timeline
from ...work import Work
from .pushes import Pushes, find_pushes
from .row_gradients import RowGradients


def blame(timeline: Timeline, tracer: Tracer, weight: Weight) -> Work[Pushes]:
    return find_pushes(timeline, OneWeight(tracer, weight))


class OneWeight:
    """A `Subject` that is a weight itself, so its only slope is 1."""

    is_linear = True

    def __init__(self, tracer: Tracer, weight: Weight) -> None:
        self.support: Rows | slice = np.array([weight.index])
        self.keep = RowGradients(tracer, weight).of

    def size_of(self, kept: Array) -> int:
        return 2 * kept.nbytes  # The rows' numbers are kept too.

    def measure(self, weights: Array) -> tuple[Array, Array]:
        return weights[:, 0].astype(float), np.ones((1, 1), weights.dtype)

    def by_row(self, kept: Sequence[Array], rows: Sequence[Rows], leverage: Array) -> Array:
        return np.concatenate(kept) * leverage[:, 0].repeat([len(each) for each in rows])
