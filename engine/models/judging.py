"""Chooses the metric that shows a model, the one that picks its best epoch, and the one that
compares it with others.

Accuracy will not do where one class has most of the rows. A model that always names that class
scores well, and a much better one scores about the same.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.metric_names import OF_ANSWERS, OF_ORDER
from ..data.tasks import Task
from .traits import LearnerTraits

LOPSIDED = 0.6  # A target is lopsided if one class has more than this share of the training rows.
FEWEST_ROWS = 20  # Fewer than this make a worked example, such as the truth table of AND.


def is_lopsided(dataset: Dataset) -> bool:
    dataset = dataset.original  # Editing a row must not change how the run is judged.
    rows = dataset.splits["train"]
    if len(dataset.task.class_names) < 2 or len(rows) < FEWEST_ROWS:
        return False
    return bool(np.bincount(dataset.labels[rows]).max() > LOPSIDED * len(rows))


def headline_of(dataset: Dataset) -> str:
    return "balanced_accuracy" if is_lopsided(dataset) else dataset.task.headline


def default_monitor(learner: LearnerTraits) -> str:
    dataset = learner.dataset
    return "loss" if has_telling_loss(learner) and is_lopsided(dataset) else _loss_free(dataset)


def has_telling_loss(learner: LearnerTraits) -> bool:
    """Whether the better of two classifiers has the lower loss.

    The log loss rewards a good order and honest probabilities together, but the hinge loss may be
    least for a constant answer. And a loss is reported without weights, so it would mark down
    a model that was trained with some.
    """
    weighted = learner.train.class_weights is not None or learner.dataset.row_weights is not None
    return bool(learner.loss_name) and learner.gives_probabilities and not weighted


def undefined_metrics(task: Task, labels: Array) -> tuple[str, ...]:
    """Those that cannot judge any model on these labels, since they are all the same."""
    if "r2" in task.metric_names:
        return () if np.ptp(labels) else ("r2",)
    return (*OF_ORDER, "recall") if len(task.class_names) == 2 and not np.ptp(labels) else ()


def _loss_free(dataset: Dataset) -> str:
    """A metric that tells models apart whatever they were trained to lower."""
    is_of_two = len(dataset.task.class_names) == 2
    return "auc" if is_of_two and is_lopsided(dataset) else headline_of(dataset)


class Yardstick(Struct, frozen=True):
    """What it takes to compare one run with others. It is small, so a sweep can send it back."""

    monitor: str
    loss_free: str
    headline: str
    defined: tuple[str, ...]  # the metrics that have a value on the rows that it is judged by
    loss_unit: Any  # Two losses can be compared only if these are equal.
    threshold: float | None

    @classmethod
    def of(cls, learner: LearnerTraits) -> Yardstick:
        dataset, task = learner.dataset, learner.dataset.task
        rows = dataset.splits[dataset.judging_split]
        undefined, loss = undefined_metrics(task, dataset.labels[rows]), learner.loss_name
        if len(task.class_names) == 2 and loss == "cross-entropy":
            loss = "logistic"  # Of two classes, these are the same number.
        return cls(
            monitor=learner.monitor,
            loss_free=_loss_free(dataset),
            headline=learner.headline,
            defined=tuple(name for name in learner.metric_names if name not in undefined),
            loss_unit=(loss, task.score_unit, learner.train.class_weights),
            threshold=learner.model.threshold,
        )


def common_metrics(yardsticks: Sequence[Yardstick]) -> tuple[str, ...]:
    """The metric by which to rank these runs, and then the loss if that can settle a tie."""
    first = yardsticks[0]
    shared = [name for name in first.defined if all(name in y.defined for y in yardsticks)]
    if any(other.loss_unit != first.loss_unit for other in yardsticks):
        shared = [name for name in shared if name != "loss"]
    wanted = [first.monitor] if all(y.monitor == first.monitor for y in yardsticks) else []
    if any(other.threshold != first.threshold for other in yardsticks):
        # No other kind of metric can see the difference.
        wanted = [name for name in wanted if name in OF_ANSWERS] + [first.headline]
    # Where the runs disagree on whether the target is lopsided, it is safer to take it to be.
    wanted += sorted((y.loss_free for y in yardsticks), key=lambda name: name == "accuracy")
    chosen = next((name for name in [*wanted, *shared] if name in shared), first.monitor)
    return (chosen, "loss") if "loss" in shared and chosen != "loss" else (chosen,)
