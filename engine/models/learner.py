"""What the debugger asks of a model. A learner never changes: all progress is in a State.

Three methods are enough for the timeline, breakpoints, saving and the panes about predictions:
`start`, `advance` and `scores`. The rest are capabilities, which a learner may leave out. Panes and
commands ask for the capability that they need, and never for a kind of learner.

    parameters      the weights pane, `set`, `print`, `export`
    loss            the loss curve; with parameters, `contour`
    probabilities   confidence
    explain         the reasons in `why`
    tracer          stepping, `blame`, and the panes that look inside a network
    language        `generate`, and the panes about a text's tokens
"""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from ..arrays import Array, Rows
from ..data.dataset import Dataset
from ..data.inputs import Inputs
from ..data.metrics import Metrics
from ..errors import UserError
from ..features.origins import Origin, origins
from .explaining.average_row import average_row, is_table
from .explaining.explanation import Explanation
from .judging import default_monitor, headline_of
from .language.model import LanguageModel
from .parameters import Parameters
from .settings import Model, Train
from .state import State
from .threshold import dataset_with_threshold
from .tracer import Trace, Tracer
from .training.batches import Batches

Watch = Callable[[Trace], None]
CURVE_TIME = 2000  # microseconds


class Learner:
    title: ClassVar[str] = "this model"  # as a sentence would name it
    # The keys of [model] and [train] that it reads, beyond those that every learner does.
    keys: ClassVar[tuple[str, ...]] = ()
    scores_are_votes: ClassVar[bool] = False  # If not, probabilities come from them by softmax.

    # Rough times in microseconds, for an update and for scoring one row. They are estimates from
    # shapes, never measurements, so metrics are recorded at the same steps on every machine.
    step_cost: float = 20
    row_cost: float = 1

    parameters = Parameters()
    loss_name: str | None = None  # set it if `losses` is defined
    tracer: Tracer | None = None
    language: LanguageModel | None = None

    def __init__(self, dataset: Dataset, model: Model, train: Train) -> None:
        self.dataset, self.model, self.train = dataset, model, train
        if train.monitor not in (None, *(metrics := ("loss", *dataset.task.metric_names))):
            message = f"this task has no {train.monitor}. Use one of {', '.join(metrics)}."
            raise UserError(message, key="train.monitor")
        self.batches = Batches.of(dataset, train)
        self.dataset = dataset_with_threshold(self, model.threshold)

    def start(self) -> State:
        raise NotImplementedError

    def advance(self, state: State, stop: int, train: Train, watch: Watch | None = None) -> Array:
        """Make updates in place, and give each one's batch loss; or none, if there is no loss.

        `train` may differ from `self.train` by edits to the run. A learner with a tracer shows
        `watch` each pass, just before its update. If a value stops being finite, this raises
        Diverged, and the state is spoilt.
        """
        raise NotImplementedError

    def scores(self, state: State, inputs: Inputs, rows: Rows) -> Array:
        """(rows, scores), for any inputs, such as those of typed text. The task reads them."""
        raise NotImplementedError

    # Capabilities

    def losses(self, scores: Array, rows: Rows) -> Array | None:
        """The loss of each of these rows of the dataset, given their scores."""
        return None

    @property
    def gives_probabilities(self) -> bool:
        return False

    def probabilities(self, scores: Array) -> Array:
        """(rows, classes or candidates). Only for a learner that `gives_probabilities`."""
        raise NotImplementedError

    def explain(self, state: State, inputs: Inputs, row: int) -> Explanation:
        """The prediction alone. A learner that can give reasons adds them to this."""
        task, scores = self.dataset.task, self.scores(state, inputs, np.array([row]))
        answer, confidence = task.predict(scores)[0], self.confidence(scores)
        return Explanation(
            prediction=task.name(answer),
            confidence=None if confidence is None else float(confidence[0]),
            score=float(scores.max()),
            towards=task.name(answer if scores.shape[1] > 1 else 1) if task.chooses else "",
        )

    def stored_rows(self, state: State) -> Rows | None:
        """The examples that it needs in order to predict, if it needs any."""
        return None

    def last_step(self, train: Train) -> int:
        return train.epochs * self.batches.per_epoch

    @property
    def description(self) -> str:
        return self.model.kind

    # What follows from the above

    @cached_property
    def curve_rows(self) -> int:
        """How many rows of a split are quick to score. The curves follow a sample of so many.

        A saved run brings its own number, so that its curves go on with the rows that they had.
        """
        return int(CURVE_TIME / self.row_cost)

    @cached_property
    def average_row(self) -> Array | None:
        """The features that a table's rows are explained against. A saved model brings its own."""
        return average_row(self.dataset) if self.tracer and is_table(self.dataset) else None

    @cached_property
    def origins(self) -> list[Origin]:
        """The features, grouped by the columns that they come from."""
        return origins(self.dataset.pipeline)

    @property
    def size(self) -> int:
        return self.parameters.size

    @cached_property
    def headline(self) -> str:
        """The one metric that is shown when there is room for one."""
        return headline_of(self.dataset)

    @cached_property
    def monitor(self) -> str:
        """The metric that picks its best epoch. To compare several runs, see `common_metrics`."""
        chosen = self.train.monitor
        return chosen if chosen and chosen in self.metric_names else default_monitor(self)

    @property
    def metric_names(self) -> tuple[str, ...]:
        return ("loss",) * bool(self.loss_name) + self.dataset.task.metric_names

    def confidence(self, scores: Array) -> Array | None:
        """For each row, the probability of the answer that is given."""
        if not self.gives_probabilities:
            return None
        return self.probabilities(scores)[np.arange(len(scores)), self.dataset.task.predict(scores)]

    def with_threshold(self, threshold: float | None) -> Learner:
        """A learner that trains exactly as this one does, and reads its scores another way."""
        other = copy.copy(self)
        other.model = replace(self.model, threshold=threshold)
        other.dataset = dataset_with_threshold(self, threshold)
        return other

    def fingerprint(self, state: State) -> str:
        return hashlib.sha256(state.weights.astype("<f8").tobytes()).hexdigest()

    def measure(self, state: State, rows: Rows, quickly: bool = False) -> Metrics:
        """`quickly` leaves out the metrics that take a sort."""
        if self.language:
            return self.language.totals(state.weights, self.dataset.inputs, rows).metrics()
        return self.measure_scores(self.scores(state, self.dataset.inputs, rows), rows, quickly)

    @np.errstate(all="ignore")  # A diverged model is measured too.
    def measure_scores(self, scores: Array, rows: Rows, quickly: bool = False) -> Metrics:
        losses, dataset = self.losses(scores, rows), self.dataset
        loss = {} if losses is None else {"loss": float(losses.sum()) / len(rows)}
        measure = dataset.task.measure_quickly if quickly else dataset.task.measure
        return loss | measure(scores, dataset.labels[rows])
