"""Where backpropagation starts: the slope of the batch's loss with respect to each row's.

The batch's loss is the mean over its rows, so that slope is 1/rows, times any class weight.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..arrays import Array, Rows
from ..dataset import Dataset
from ..errors import UserError, suggest
from ..tasks import Classify
from .settings import Train


def row_shares(dataset: Dataset, train: Train, loss: str) -> Callable[[Rows], Array]:
    """How to get the gradient at the last node, for a batch's rows."""
    outputs = 1 if loss == "cross-entropy" else len(dataset.task.units(loss))
    weights = dataset.row_weights
    if train.class_weights is not None:
        by_class = _class_weights(dataset, train.class_weights)[dataset.truth]
        weights = by_class if weights is None else weights * by_class
    if weights is None:
        return lambda rows: _even(len(rows), outputs)
    column = weights[:, None]
    return lambda rows: _even(len(rows), outputs) * column.take(rows, 0)


@lru_cache(maxsize=8)
def _even(rows: int, outputs: int) -> Array:
    return np.full((rows, outputs), 1 / rows)


def _class_weights(dataset: Dataset, chosen: str | dict[str, float]) -> Array:
    task = dataset.task
    if not isinstance(task, Classify):
        raise UserError("train.class_weights: this task has no classes. Remove the key.")
    if isinstance(chosen, str):  # "balanced": each class counts the same in all
        counts = np.bincount(dataset.truth[dataset.splits["train"]], minlength=len(task.classes))
        return counts.sum() / max(np.count_nonzero(counts), 1) / np.maximum(counts, 1)
    for name in chosen:
        if name not in task.classes:
            hint = suggest(name, task.classes)
            raise UserError(f"train.class_weights: no class {name!r}. {hint}")
    return np.array([chosen.get(name, 1.0) for name in task.classes])
