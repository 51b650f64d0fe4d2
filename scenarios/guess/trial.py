"""Lets held-out rows choose between two readings of a table. Test rows never take part."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Array, Matrix, Rows, beside
from ...engine.data.inputs import as_matrix
from ...engine.data.table import Table
from ...engine.features.template import Template, Training
from ...engine.features.text.sharing import Shared, sharing
from ..resources.loader import ResourceLoader
from .columns import sample_of

TRAINING, VALIDATION = 2_400, 800  # the most rows of each that a trial of features reads
ENOUGH = 400  # fewer validation rows would choose by luck, so folds of all the rows are used
FOLDS = 4
LETTERS = 600  # a trial reads only this much of each text
CLASSES = 8  # a trial predicts only this many of the commonest classes
CLEARLY = 2.0  # a gain of this many standard errors is unlikely to be luck


def is_clearly_lower(errors: Array, others: Array, margin: float = CLEARLY) -> bool:
    """Whether one reading's errors are below another's, row for row, by more than luck."""
    gains = others - errors
    return len(gains) > 1 and bool(gains.mean() > margin * gains.std() / len(gains) ** 0.5 + 1e-12)


class Trial:
    """Fits ridge regression on a sample, which takes a moment and needs no learning rate."""

    def __init__(
        self,
        table: Table,
        labels: Array,
        classify: bool,
        train: Rows,
        validation: Rows,
        in_time_order: bool = False,
    ) -> None:
        """`labels` has a class number or a value for each row of the table."""
        self.table, self.labels, self.classify = table, labels, classify
        self.train, self.validation, self.in_time_order = train, validation, in_time_order
        self._resources = ResourceLoader(Path())
        self._blocks: dict[str, Any] = {}
        self._tokens: Shared = {}
        self._errors: dict[str, Array] = {}

    def prefers(
        self, features: Sequence[Template], others: Sequence[Template], margin: float = CLEARLY
    ) -> bool:
        return is_clearly_lower(self.errors(features), self.errors(others), margin)

    def errors(self, features: Sequence[Template]) -> Array:
        """The squared error of each held-out row."""
        if (key := repr(features)) not in self._errors:
            rows, folds = self._sample
            y = self._targets(rows)
            # A large constant stands in for the bias, which the penalty then barely touches.
            x = beside([np.full((len(rows), 1), 10.0), *map(self._block, features)])
            residuals = [x[held] @ _ridge(x[~held], y[~held]) - y[held] for held in folds]
            self._errors[key] = np.square(np.vstack([y[:0], *residuals])).sum(axis=1)
        return self._errors[key]

    def value_errors(self, values: Array) -> tuple[Array, Array, Array]:
        """Held-out squared errors of three means of the target.

        They are the mean of all rows, of the rows with the same value in a column, and of the rows
        with the next lower and higher values.

        `values` numbers a column's values in rising order, for every row of the table. This reads
        every row if it must, since a sample would miss the repeats of a value.
        """
        count = int(values.max()) + 1
        rows, folds = self._held_out(max(TRAINING, 20 * count), max(VALIDATION, 5 * count))
        values, y = values[rows], self._targets(rows)
        squares: list[Array] = [np.zeros((3, 0))]
        for held in folds:
            known, asked = values[~held], values[held]
            centred = y - y[~held].mean(axis=0)
            sums = np.column_stack([np.bincount(known, a, count) for a in centred[~held].T])
            seen = np.bincount(known, minlength=count)[:, None]
            # Adding 1 to each count shrinks a mean of few rows towards the overall mean.
            own, nearby = sums / (seen + 1), _either_side(sums) / (_either_side(seen) + 1)
            predictions = np.array([0 * own[asked], own[asked], nearby[asked]])
            squares.append(np.square(predictions - centred[held]).sum(axis=2))
        overall, by_value, by_neighbours = np.hstack(squares)
        return overall, by_value, by_neighbours

    def _held_out(self, most_train: int, most_validation: int) -> tuple[Rows, list[Array]]:
        """Some rows, and a mask of those that are held out in each round."""
        validation = sample_of(self.validation, most_validation)
        rows = np.concatenate([sample_of(self.train, most_train), validation])
        if len(validation) >= ENOUGH or (self.in_time_order and len(validation)):
            return rows, [np.arange(len(rows)) >= len(rows) - len(validation)]
        fold = np.random.default_rng(0).permutation(len(rows)) % FOLDS
        return rows, [fold == number for number in range(FOLDS if len(rows) >= FOLDS else 0)]

    @cached_property
    def _sample(self) -> tuple[Rows, list[Array]]:
        return self._held_out(TRAINING, VALIDATION)

    @cached_property
    def _sampled_table(self) -> Table:
        """Long texts are cut short, so that a trial stays quick."""
        table = self.table.take(self._sample[0])
        for name, cells in table.columns.items():
            if isinstance(cells, list):
                table.columns[name] = [c[:LETTERS] if type(c) is str else c for c in cells]
        return table

    def _block(self, template: Template) -> Matrix:
        """A template's features, which are made only once however it is weighted."""
        weight = getattr(template, "weight", None)
        plain = template if weight is None else replace(template, weight=1.0)
        if (key := repr(plain)) not in self._blocks:
            # Templates are shown no labels, so they can be fitted once for all the folds.
            everything = Training(np.arange(len(self._sampled_table)))
            with sharing(kept=self._tokens):
                _, block = plain.fit(self._sampled_table, everything, self._resources)
            self._blocks[key] = as_matrix(block)
        return self._blocks[key] * (weight or 1.0)

    def _targets(self, rows: Rows) -> Array:
        """(rows, outputs): a column for each common class, or one for the value."""
        labels = self.labels[rows]
        if self.classify:
            counts = np.bincount(labels)
            common = np.argsort(-counts, kind="stable")[: CLASSES if len(counts) > 2 else 1]
            return (labels[:, None] == common) * 1.0
        labels = np.clip(labels, *np.quantile(labels, [0.01, 0.99]))  # so no outlier decides
        return ((labels - labels.mean()) / (labels.std() or 1))[:, None]


def _ridge(x: Matrix, y: Array) -> Array:
    if isinstance(x, np.ndarray):
        return np.linalg.solve(x.T @ x + np.eye(x.shape[1]), x.T @ y)
    from scipy.sparse.linalg import lsqr

    return np.column_stack([lsqr(x, target, damp=1.0, iter_lim=30)[0] for target in y.T])


def _either_side(values: Array) -> Array:
    """For each row, the sum of the one before it and the one after it."""
    padded = np.pad(values, [(1, 1), (0, 0)])
    return padded[:-2] + padded[2:]
