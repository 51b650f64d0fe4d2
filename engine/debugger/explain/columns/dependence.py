"""Partial dependence: the mean prediction if every row held one value in a column."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....arrays import Array, Rows
from ....figures import brief
from ....models.learner import Learner
from ....models.state import State
from ...work import Work, part
from .column_values import Trials
from .swapping import sample

FEWEST_ROWS, MOST_ROWS = 30, 300
TIME = 50_000  # microseconds, as a learner's row_cost counts them
REPEATS = 28  # One row is tried with so many of a value's donors, which for a date differ.


@dataclass(frozen=True)
class Dependence:
    column: str
    values: Array  # floats, datetime64 or names. A missing number or date comes last.
    shares: Array  # of the training rows that hold each value, or lie nearest to it
    unit: str  # "prediction"; or for classes "probability", or "score" if there are none
    classes: list[str]  # Of two classes, only the positive one is here. A regression has none.
    predictions: Array  # (values, classes), or (values, 1) in a regression
    rows: int  # how many training rows each is the mean of
    std: float  # of those rows' own predictions, to judge the size of a change by

    @property
    def labels(self) -> list[str]:
        """The values, as people write them."""
        values = self.values
        if values.dtype.kind == "f":
            return ["missing" if np.isnan(x) else brief(x, 6) for x in values.tolist()]
        if values.dtype.kind == "M":
            known = values[~np.isnat(values)]
            days = known.astype("datetime64[D]")
            # The time of day is left out unless it is needed to tell two values apart.
            shown = days if len(np.unique(days)) == len(known) else known
            texts = [str(value).replace("T", " ") for value in shown]
            return texts + ["missing"] * (len(values) - len(known))
        return values.tolist()


def dependence(learner: Learner, state: State, column: str, trials: Trials) -> Work[Dependence]:
    count = TIME / (learner.row_cost * len(trials.values))
    rows = sample(learner.dataset.splits["train"], int(np.clip(count, FEWEST_ROWS, MOST_ROWS)))
    as_they_are = yield from part(trials.swap.scores(learner, state, rows, rows), 0, 0)
    predictions = yield from _means(learner, state, trials, rows)
    classes = learner.dataset.task.class_names
    unit = "probability" if learner.gives_probabilities else "score"
    with np.errstate(all="ignore"):
        std = float(_outputs(learner, as_they_are).std(axis=0).max())
    return Dependence(
        column=column,
        values=trials.values,
        shares=trials.shares,
        unit=unit if classes else "prediction",
        classes=classes[1:] if len(classes) == 2 else classes,
        predictions=predictions,
        rows=len(rows),
        std=std,
    )


def own_dependence(learner: Learner, state: State, trials: Trials, row: int) -> Work[Array]:
    """The same for one row alone. In a network it may be quite unlike the mean."""
    repeats = REPEATS if trials.values.dtype.kind == "M" else 1
    return _means(learner, state, trials, np.full(repeats, row))


def _means(learner: Learner, state: State, trials: Trials, rows: Rows) -> Work[Array]:
    donors = np.concatenate([np.resize(some, len(rows)) for some in trials.donors])
    scores = yield from trials.swap.scores(
        learner, state, np.tile(rows, len(trials.donors)), donors
    )
    with np.errstate(all="ignore"):  # A diverged model still has to answer.
        return _outputs(learner, scores).reshape(len(trials.donors), len(rows), -1).mean(axis=1)


def _outputs(learner: Learner, scores: Array) -> Array:
    task = learner.dataset.task
    if not task.chooses:
        return task.predict(scores)[:, None]
    if learner.gives_probabilities:
        probabilities = learner.probabilities(scores)
        return probabilities[:, 1:] if len(task.class_names) == 2 else probabilities
    return np.diff(scores) if scores.shape[1] == 2 else scores
