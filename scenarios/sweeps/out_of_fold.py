"""A prediction for each row, by the model of the fold that held that row out."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...engine.arrays import Array
from ...engine.debugger.runs import Run
from ...engine.models.learner import Learner
from ..exports.exporting import Row, answer_columns, predicted_rows, printed_labels
from ..predicting import Predictions, Predictor
from ..trainer import Trainer
from .sweeps import folds_report, train_folds


@dataclass(frozen=True, kw_only=True)
class OutOfFold(Predictions):
    """In the data's order. A row with no target, or too early for any fold by time, is left out."""

    examples: list[int]  # each row's number, counted from 1
    folds: list[int]  # the fold that held it out
    # These are the labels as they are printed. Each fold's model has a precision of its own.
    rounded: list[Any] = field(repr=False)
    report: dict[str, Any] = field(repr=False)  # what `cross_validate` gives


def cross_predict(trainer: Trainer, folds: int, executor: Executor | None = None) -> OutOfFold:
    """Cross-validate, and keep what each fold's model predicts for its test rows."""
    outcomes = train_folds(trainer, folds, executor)
    held_out, parts, rounded = [], [], []
    for outcome in outcomes:
        problem = outcome.run.problem(trainer.problem.data_cache)
        model = Predictor.of(Run(problem, start=outcome.run.memo()))
        held_out.append(rows := model.learner.dataset.splits["test"])
        parts.append(model.predict_examples(rows))
        rounded += printed_labels(model.learner, parts[-1])
    rows = np.concatenate(held_out)
    order = np.argsort(rows)

    def joined(arrays: list[Any]) -> Array | None:
        return None if arrays[0] is None else np.concatenate(arrays)[order]

    labels = [label for part in parts for label in part.labels]
    fold_of = np.repeat(np.arange(1, folds + 1), list(map(len, held_out)))
    return OutOfFold(
        labels=[labels[index] for index in order],
        confidence=joined([part.confidence for part in parts]),
        probabilities=joined([part.probabilities for part in parts]),
        classes=parts[0].classes,
        examples=(rows[order] + 1).tolist(),
        folds=fold_of[order].tolist(),
        rounded=[rounded[index] for index in order],
        report=folds_report(trainer, outcomes),
    )


def out_of_fold_rows(learner: Learner, found: OutOfFold, probabilities: bool) -> Iterator[Row]:
    table = learner.dataset.table.take(np.array(found.examples) - 1)
    leading = [("example", found.examples), ("fold", found.folds)]
    answers = answer_columns(learner, replace(found, labels=found.rounded), probabilities)
    return predicted_rows(table, answers, leading)
