"""The examples of a run: their cells, features, labels and split."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Rows
from ..errors import UserError
from ..features.pipeline import Pipeline
from .inputs import Inputs
from .table import Table
from .tasks import AnyTask

SPLITS = ("train", "validation", "test")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Everything here has an entry for each row of the table, whether or not it is in a split."""

    table: Table
    pipeline: Pipeline
    inputs: Inputs
    task: AnyTask
    labels: Array
    # Every name in SPLITS is a key, though a split may have no rows.
    splits: dict[str, Rows]
    # These say how much each row counts in the loss. Their mean over the training rows is 1.
    row_weights: Array | None = None

    @cached_property
    def split_of(self) -> Array:
        """For each row, the index of its split in SPLITS, or -1 if it is in none."""
        split_of = np.full(len(self.labels), -1, np.int8)
        for number, name in enumerate(SPLITS):
            split_of[self.splits[name]] = number
        return split_of

    @cached_property
    def examples(self) -> Rows:
        return np.flatnonzero(self.split_of >= 0)

    def example(self, text: str) -> int:
        """The index of the row that a user typed. Users count rows from 1."""
        number = text.strip().removeprefix("#")
        if not (number.isdecimal() and len(number) < 12 and 1 <= int(number) <= len(self.labels)):
            raise UserError(
                f"There is no example {text.strip()!r}. Give a number from 1 to {len(self.labels)}."
            )
        if self.split_of[int(number) - 1] < 0:
            raise UserError(f"Row {number} has no target, so it is not an example.")
        return int(number) - 1

    def caption(self, row: int) -> str:
        """A row's inputs on one line."""
        one = self.table.take(np.array([row]))
        cells = [" ".join(one.texts(name)[0][:400].split()) for name in self.pipeline.reads[:8]]
        return (" | " if any("," in cell for cell in cells) else ", ").join(cells)
