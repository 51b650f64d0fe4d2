"""What the checks know of a run. It is gathered once, from samples, so that findings are cheap.

The labels of test rows never judge a model here: a cure that was chosen by them would flatter it.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ...arrays import Array, Rows, stream
from ...models.settings import Train
from ...models.state import State
from ..runs import Run
from ..timeline.measuring import scored
from ..work import Work, part
from .columns import Columns, read_columns
from .fit import Fit, Scored
from .text_fit import TextFit, text_fit
from .units import LayerHealth, layer_health

TOY = 20  # Fewer training rows than this make a worked example, in which no statistic holds.
SAMPLE = 2000  # the most rows of a split that a check reads
FEWEST_SCORED = 400
SCORING_SHARE = 0.01  # of the training's time, for each split


class Evidence:
    """A run is judged as far as it has been trained, wherever the cursor is.

    So the findings stay as they are while the user goes back to look at how one began.
    """

    # `gather` sets these, and `read_data` sets `columns`.
    state: State  # the model that is judged: the one that the run keeps, or else its latest
    training: Scored
    validation: Scored
    columns: Columns
    text_fit: TextFit | None = None  # for a finished language model, in place of `fit`

    def __init__(self, run: Run) -> None:
        self.run, self.timeline = run, run.timeline
        timeline = self.timeline
        self.learner = timeline.learner
        self.dataset, self.task = self.learner.dataset, self.learner.dataset.task
        self.finished = 0 < timeline.frontier == timeline.planned_end
        self.train: Train = timeline.train_at(timeline.frontier)
        # What a user did to a weight is no fault of the training, so its story starts afterwards.
        self.start = max((e.step for e in timeline.edits if not e.is_setting), default=0)
        self.is_toy = len(self.dataset.splits["train"]) < TOY
        self.has_plain_labels = self.task.has_examples and self.dataset.labels.ndim == 1
        self.descends = "train.rate" in self.learner.keys
        self._curves: dict[str, tuple[Array, Array]] = {}

    def sample(self, split: str, most: int = SAMPLE) -> Rows:
        """In a random order. A shorter sample is the start of a longer one."""
        return self._shuffled[split][:most]

    @cached_property
    def _shuffled(self) -> dict[str, Rows]:
        random = stream(0, "findings")
        return {name: random.permutation(rows) for name, rows in self.dataset.splits.items()}

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.run.setup.settings()

    @property
    def has_real_rows(self) -> bool:
        """A generator draws each row afresh, so nothing can go wrong in how they were gathered."""
        return self.has_plain_labels and not self.is_toy and not self.settings["data.generator"]

    def read_data(self) -> Work[None]:
        self.columns = yield from read_columns(self.dataset, self.sample("train"))

    def gather(self) -> Work[None]:
        timeline = self.timeline
        yield from part(timeline.history.catch_up(), 0, 0)
        self.state = yield from self.state_at(
            timeline.kept_step if self.finished else timeline.frontier
        )
        time = SCORING_SHARE * timeline.frontier * self.learner.step_cost
        most = int(np.clip(time / self.learner.row_cost, FEWEST_SCORED, SAMPLE))
        if self.learner.language:
            if self.finished and not self.is_toy:
                most = max(int(8 * most / max(self.dataset.inputs.active, 8)), TOY)
                samples = self.sample("train", most), self.sample("validation", most)
                self.text_fit = yield from text_fit(self.learner, self.state, *samples)
            most = 0
        self.training = yield from self.scored(self.sample("train", most * self.finished))
        self.validation = yield from self.scored(self.sample("validation", most * self.finished))

    def state_at(self, step: int) -> Work[State]:
        if step == self.timeline.step:
            return self.timeline.state.copy()
        return (yield from self.timeline.state_at(step))

    def scored(self, rows: Rows) -> Work[Scored]:
        scores = np.zeros((0, 1))
        if len(rows):
            scores = yield from scored(self.learner, self.state, rows)
            yield 1.0
        return Scored(rows, self.dataset.labels[rows], scores)

    def curve(self, split: str) -> tuple[Array, Array]:
        """The steps that have a record, and the loss at each. They are empty if it is not known."""
        if split not in self._curves:
            records = self.timeline.history.records
            known = (step for step in records if "loss" in records[step].get(split, ()))
            steps = sorted(step for step in known if step >= self.start)
            losses = [records[step][split]["loss"] for step in steps]
            self._curves[split] = np.array(steps, int), np.array(losses)
        return self._curves[split]

    @cached_property
    def blank_loss(self) -> float | None:
        """The loss of a model whose scores are all 0, if each row has one label."""
        if not (self.has_plain_labels and self.learner.loss_name):
            return None
        learner, rows = self.learner, self.sample("train", 200)
        width = learner.scores(self.state, self.dataset.inputs, rows[:1]).shape[1]
        losses = learner.losses(np.zeros((len(rows), width)), rows)
        return 0.0 if losses is None else float(losses.mean())

    @cached_property
    def fit(self) -> Fit | None:
        """How the model compares with simple rules. Only a finished run is judged by that."""
        if not self.finished or self.is_toy or not self.has_plain_labels:
            return None
        return Fit(self.learner, self.training, self.validation)

    @property
    def struggles(self) -> bool:
        """Whether training went badly. Some oddities, such as idle units, matter only if it did."""
        fit = self.fit or self.text_fit
        return bool(self.timeline.divergence or (fit and fit.falls_short))

    @cached_property
    def layers(self) -> list[LayerHealth]:
        return self.layers_at(self.state)

    def layers_at(self, state: State) -> list[LayerHealth]:
        return [] if self.is_toy else layer_health(self.learner, state, self.sample("train"))

    def onset_in(self, layer: LayerHealth, holds: Callable[[LayerHealth], bool]) -> Work[int]:
        """As `onset`, for something that is true of one of `layers`."""
        index = self.layers.index(layer)
        return self.onset(lambda state: holds(self.layers_at(state)[index]))

    def onset(self, holds: Callable[[State], bool]) -> Work[int]:
        """A step at which something became true that is true of the judged model.

        The search is a bisection. Its steps are powers of 2 apart, as the checkpoints are.
        """
        before = yield from self.state_at(0)
        if holds(before):
            return 0
        for power in reversed(range(self.state.step.bit_length())):
            if (step := before.step + 2**power) < self.state.step:
                state = yield from self.timeline.state_at(step, before.copy())
                before = before if holds(state) else state
        return before.step + 1
