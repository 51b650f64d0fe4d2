"""What the debugger needs from a model. A learner never changes: all progress is in a State."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Rows
from ..dataset import Dataset
from ..errors import UserError
from ..inputs import Inputs
from ..tasks import Metrics
from .batches import Batches
from .settings import Model, Train


@dataclass
class State:
    step: int  # how many updates have been made
    array: Array  # (1 + memories, parameters): the weights, then the optimizer's memory
    # Since the metrics were last recorded: the highest batch loss, after its step.
    worst_batch: tuple[int, float] | None = None

    @property
    def weights(self) -> Array:
        return self.array[0]

    def copy(self) -> State:
        return State(self.step, self.array.copy(), self.worst_batch)

    def become(self, other: State) -> None:
        self.step, self.array, self.worst_batch = other.step, other.array, other.worst_batch


class Diverged(ArithmeticError):
    """An update's loss, or a weight that it left, is infinite or not a number."""


@dataclass(frozen=True)
class Assessment:
    """What a model makes of some rows; each array has an entry for each."""

    scores: Array
    predicted: Array
    losses: Array | None  # None for a model with no loss


class Learner:
    # Rough times in microseconds. They are estimates from shapes, never measurements, so the
    # steps at which metrics are recorded are the same on every machine.
    step_cost: float
    row_cost: float
    size = 0  # how many parameters there are

    def __init__(self, dataset: Dataset, model: Model, train: Train) -> None:
        self.dataset, self.model, self.train = dataset, model, train
        if train.monitor not in (None, "loss", *dataset.task.metric_names):
            choices = " or ".join(sorted({"loss", dataset.task.headline}))
            raise UserError(f"train.monitor: this task has no {train.monitor}. Use {choices}.")
        self.batches = Batches(dataset.splits["train"], train)

    @property
    def description(self) -> str:
        raise NotImplementedError

    def last_step(self, train: Train) -> int:
        return train.epochs * self.batches.per_epoch

    def start(self) -> State:
        raise NotImplementedError

    def advance(self, state: State, stop: int, train: Train) -> Array:
        """Make updates in place, and give each one's batch loss, if there is a loss.

        `train` may differ from `self.train` by edits to the run. If a value stops being finite,
        this raises Diverged, and the state is spoilt.
        """
        raise NotImplementedError

    def scores(self, state: State, inputs: Inputs, rows: Rows) -> Array:
        """Scores for any inputs, such as those of typed text."""
        raise NotImplementedError

    def assess(self, state: State, rows: Rows) -> Assessment:
        """Scores, predictions and losses for rows of the dataset."""
        raise NotImplementedError

    def chances(self, scores: Array) -> Array:
        """(rows, classes or candidates): how likely each answer is held to be."""
        raise NotImplementedError

    def fingerprint(self, state: State) -> str:
        return hashlib.sha256(state.weights.astype("<f8").tobytes()).hexdigest()

    def measure(self, state: State, rows: Rows) -> Metrics:
        found, dataset = self.assess(state, rows), self.dataset
        with np.errstate(all="ignore"):
            loss = {} if found.losses is None else {"loss": float(found.losses.sum()) / len(rows)}
            return loss | dataset.task.measure(found.predicted, dataset.truth[rows])
