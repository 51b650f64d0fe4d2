"""A lattice of made-up inputs, for models that read one or two numbers."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Array, Rows
from ..data.dataset import Dataset
from ..data.inputs import Inputs
from ..data.table import Table
from ..debugger.timeline.measuring import scored
from ..debugger.work import Work
from ..errors import UserError
from ..models.learner import Learner
from ..models.state import State

_OF_NUMBERS = ("number", "product", "sine", "log", "buckets")


@dataclass(frozen=True)
class Grid:
    names: list[str]  # the column along the horizontal axis, then the one along the vertical
    bounds: list[tuple[float, float]]
    shape: tuple[int, int]  # (height, width), with the top row first
    inputs: Inputs
    points: Array  # (examples, columns): where the table's own rows lie

    @property
    def rows(self) -> Rows:
        return np.arange(self.shape[0] * self.shape[1])

    def scores(self, learner: Learner, state: State) -> Work[Array]:
        return scored(learner, state, self.rows, self.inputs, fewest=64)


def can_map(dataset: Dataset) -> bool:
    numeric = all(template.kind in _OF_NUMBERS for template, _ in dataset.pipeline.blocks)
    return numeric and len(dataset.pipeline.reads) in (1, 2) and grid(dataset, 2, 2) is not None


@lru_cache(maxsize=6)
def grid(dataset: Dataset, height: int, width: int) -> Grid | None:
    names = dataset.pipeline.reads
    shape = (height, width) if len(names) == 2 else (1, 2 * width)
    # A template such as log may refuse the margin around the data.
    for margin in (0.25 if len(dataset.labels) < 20 else 0.05, 0.0):
        try:
            points = np.column_stack([dataset.table.numbers(name) for name in names])
            bounds = [_bounds(column, margin) for column in points.T]
            bounds = _steady(bounds, points, dataset)
            axes = [np.linspace(*bounds[0], shape[1]), np.linspace(*bounds[-1], shape[0])[::-1]]
            columns = {
                name: axis.ravel() for name, axis in zip(names, np.meshgrid(*axes), strict=False)
            }
            return Grid(names, bounds, shape, dataset.pipeline.transform(Table(columns)), points)
        except UserError:
            continue
    return None


def _bounds(values: Array, margin: float) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    pad = (high - low) * margin if high > low else max(abs(low), 1.0)
    return low - pad, high + pad


def _steady(
    bounds: list[tuple[float, float]], points: Array, dataset: Dataset
) -> list[tuple[float, float]]:
    """The unedited data's bounds if they still suit, so that an edit does not shift the map."""
    if dataset.original is dataset or not (before := grid(dataset.original, 2, 2)):
        return bounds
    lows, highs = np.transpose(before.bounds)
    is_outside = ((points < lows) | (points > highs)).any()
    has_shrunk = (np.ptp(bounds, axis=1) < (highs - lows) / 2).any()  # A wild value was put right.
    return bounds if is_outside or has_shrunk else before.bounds
