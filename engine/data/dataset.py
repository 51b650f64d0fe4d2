"""The examples of a run: their cells, features, labels and split."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array, Rows
from ..errors import UserError
from ..features.pipeline import Pipeline
from ..features.text.units import on_one_line
from ..figures import brief_cell
from .inputs import Inputs
from .labels import read_label
from .row_edits import Cell, RowEdits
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
    target: str = ""  # the column that the labels were read from, if there is one
    # Everything above has the edits applied. A dropped row keeps its place, but is in no split.
    edits: RowEdits = field(default_factory=RowEdits)
    unedited: Dataset | None = None
    rescaled: tuple[str, ...] = ()  # columns whose edits made it necessary to fit the features anew

    @property
    def original(self) -> Dataset:
        """The dataset as its source gives it, with no edits."""
        return self.unedited or self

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

    @property
    def judging_split(self) -> str:
        """The split on which models are compared. The test split must stay unseen."""
        return "validation" if len(self.splits["validation"]) else "train"

    @cached_property
    def edited_rows(self) -> Rows:
        """The rows that differ from the source's, including those that were dropped or added."""
        rows = set().union(*self.edits.rows(len(self.original.table)).values())
        return np.array(sorted(rows), np.intp)

    def edited_in(self, split: str) -> int:
        """How many of the source's rows in a split are edited."""
        return int(np.isin(self.edited_rows, self.original.splits[split]).sum())

    def row(self, text: str) -> int:
        """The index of the row that a user typed. Users count rows from 1."""
        number = text.strip().removeprefix("#")
        if not (number.isdecimal() and len(number) < 12 and 1 <= int(number) <= len(self.labels)):
            raise UserError(
                f"There is no example {text.strip()!r}. Give a number from 1 to {len(self.labels)}."
            )
        return int(number) - 1

    def example(self, text: str) -> int:
        """As `row`, for a row that is in one of the splits."""
        row = self.row(text)
        if row in self.edits.drop:
            raise UserError(f"Example {row + 1} was dropped. `undo {row + 1}` brings it back.")
        if self.split_of[row] < 0:
            raise UserError(f"Row {row + 1} has no target, so it is not an example.")
        return row

    def label(self, given: Cell) -> str | float:
        """The label that a user typed: the name of a class, or a number."""
        return read_label(given, self.task, self.original.table, self.target)

    def caption(self, row: int) -> str:
        """A row's inputs on one line."""
        one = self.table.take(np.array([row]))
        if self.task.per_token:
            return on_one_line(one.texts(self.pipeline.reads[0])[0][:400])
        texts = (brief_cell(one.texts(name)[0])[:400] for name in self.pipeline.reads[:8])
        cells = [" ".join(text.split()) for text in texts]
        if self.task.ranks:  # A narrow pane must show the message, and not only its time.
            cells.sort(key=lambda cell: -sum(map(str.isalpha, cell)))
        return (" | " if any("," in cell for cell in cells) else ", ").join(cells)
