"""What the user has decided about suspect rows. Decisions gather here, to be applied in one run."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ....data.dataset import Dataset
from ....data.row_edits import RowEdits

Verb = Literal["relabel", "drop", "keep"]
Label = str | float  # a class's name, or a number


@dataclass(frozen=True)
class Decision:
    verb: Verb
    old: Label  # the row's label when this was decided
    new: Label | None = None


@dataclass
class Review:
    """It is about the data and not about a run, so it lasts while the user tries other models."""

    decisions: dict[int, Decision] = field(default_factory=dict)  # by row, the latest last

    def decide(self, row: int, decision: Decision) -> None:
        self.decisions.pop(row, None)
        self.decisions[row] = decision

    def unapplied(self, dataset: Dataset) -> dict[int, Decision]:
        """The decisions about rows that this run has just as they were at the time."""
        return {
            row: decision
            for row, decision in self.decisions.items()
            # A row that was added in another run lies beyond this one's table.
            if row < len(dataset.labels)
            and dataset.split_of[row] >= 0
            and label_of(dataset, dataset.labels[row]) == decision.old
        }

    def changes(self, dataset: Dataset) -> dict[int, Decision]:
        """Those of them that would change the data."""
        return {row: made for row, made in self.unapplied(dataset).items() if made.verb != "keep"}

    def edits(self, dataset: Dataset) -> RowEdits:
        """The run's own edits, with the changes added."""
        changes = self.changes(dataset).items()
        labels = {row: made.new for row, made in changes if made.new is not None}
        dropped = [row for row, made in changes if made.verb == "drop"]
        return dataset.edits.relabelling(labels).dropping(dropped)


def label_of(dataset: Dataset, answer: float) -> Label:
    """Unlike the task's name for an answer, this keeps every digit of a number."""
    classes = dataset.task.class_names
    return classes[int(answer)] if classes else float(answer)


def source_key(dataset: Dataset) -> str:
    """The same for any two runs whose source has the same labels, row for row."""
    source = dataset.original
    labels, classes = source.labels[source.examples], source.task.class_names
    if classes:  # Runs may put the classes in different orders.
        labels = np.argsort(np.argsort(classes))[labels]
    return hashlib.sha256(labels.astype("<f8").tobytes()).hexdigest()[:16]
