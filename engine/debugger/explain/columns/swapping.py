"""Asks what a model would say if rows held other rows' values in one column.

Every value comes from a real row, so none has to be made up, written out or parsed again.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....arrays import Array, Matrix, Rows, beside, stream
from ....data.dataset import Dataset
from ....data.inputs import as_inputs
from ....data.table import Table
from ....features.template import Fitted, Template
from ....models.learner import Learner
from ....models.state import State
from ...timeline.measuring import rows_per_slice
from ...work import Work

REMADE_ROWS = 200  # A template is slower than a model, so it is given only so many rows at a time.


@dataclass(frozen=True, eq=False)
class Swap:
    column: str
    copied: Rows  # the features that come from this column alone
    # A template that combines it with other columns, as in x1*x2, makes its features again.
    remade: tuple[tuple[Template, Fitted, slice], ...] = ()

    def scores(self, learner: Learner, state: State, rows: Rows, donors: Rows) -> Work[Array]:
        """The scores of `rows`, each with the column's value of the donor in the same position."""
        size = rows_per_slice(learner)
        size, found = min(size, REMADE_ROWS) if self.remade else size, []
        for start in range(0, len(rows), size):
            some = slice(start, start + size)
            x = self._features(learner.dataset, rows[some], donors[some])
            found.append(learner.scores(state, as_inputs(x), np.arange(len(rows[some]))))
            yield start / len(rows)
        return np.concatenate(found)

    def _features(self, dataset: Dataset, rows: Rows, donors: Rows) -> Matrix:
        x = dataset.inputs.block(rows)
        x = _with_columns(x, self.copied, dataset.inputs.block(donors)[:, self.copied])
        for template, fitted, part in self.remade:
            table = self._cells(dataset.table, template.reads(), rows, donors)
            block = template.transform(table, fitted, dataset.pipeline.resources)
            x = _with_columns(x, np.arange(part.start, part.stop), block)
        return x

    def _cells(self, table: Table, names: list[str], rows: Rows, donors: Rows) -> Table:
        cells = {}
        for name in names:
            whole = table.column(name)
            cells[name] = [whole[row] for row in (donors if name == self.column else rows).tolist()]
        return Table(cells, table.source).with_settings(table.decimal, table.dates, table.spelling)


def swaps(learner: Learner) -> dict[str, Swap]:
    """A swap for each column that the model has features of, in the data's order."""
    parts = list(learner.dataset.pipeline.parts())
    own, combined = {}, {}
    for origin in learner.origins:
        if len(origin.columns) <= 1:
            own[origin.name] = origin.features
            combined.setdefault(origin.name, {})
            continue
        makers = np.searchsorted([part.stop for _, _, part in parts], origin.features, "right")
        for name in origin.columns:
            combined.setdefault(name, {}).update({n: parts[n] for n in np.unique(makers).tolist()})
    none = np.zeros(0, np.intp)
    return {
        name: Swap(name, own.get(name, none), tuple(combined[name].values()))
        for name in dict.fromkeys([*learner.dataset.pipeline.reads, *own])
        if name in combined
    }


def sample(rows: Rows, count: int) -> Rows:
    """At most so many of the rows, in a random order. It is the same at every step of a run."""
    return stream(0, "swapping").choice(rows, min(count, len(rows)), replace=False)


def _with_columns(x: Any, features: Rows, block: Any) -> Matrix:
    """x with some of its columns replaced. A dense x is changed in place."""
    if isinstance(x, np.ndarray):
        x[:, features] = block
        return x
    # A sparse matrix is slow to write into, so the new columns go on the end and are picked out.
    picked = np.arange(x.shape[1])
    picked[features] = x.shape[1] + np.arange(len(features))
    both: Any = beside([x, block])
    return both[:, picked]
