"""The metrics along a run.

Which steps get them depends on how far the run has come, and on the shapes of the model and the
data. It never depends on a clock, or on how long the run is planned to be.

Records leave `model.threshold` out of account, so that it has no say in which weights are kept.
Nor do they hold the metrics that take a sort, unless one is the monitor. A curve that needs either
is drawn from `details`, which are worked out only once they have been asked for.

A record that would hold up a key is owed: a copy of its state waits, and `catch_up` measures it
when there is time. Reading `records` first makes all that are owed, so no result depends on when.
"""

import copy
import math
from bisect import bisect_right

import numpy as np

from ...arrays import Array, Rows, stream
from ...data.dataset import Dataset
from ...data.metric_names import OF_ANSWERS, OF_ORDER
from ...data.metrics import Metrics, merit
from ...models.learner import Learner
from ...models.state import State
from ..work import SLICE, Work, finish
from .measuring import scored, totalled

Record = dict[str, Metrics]  # by split

# Times are in microseconds, as a learner estimates them.
FEWEST_ROWS = {"train": 400, "validation": 5000}  # in the sample that a curve follows
FEWEST_TOKENS = {"train": 2500, "validation": 5000}  # the same, where each token is an answer
OVERHEAD = 90  # of measuring a split, however small
SHARE = 0.03  # of the training's time, which records may take
EARLY_TIME = 15_000  # for extra records of the first updates, which change the most
SMOOTH = 200  # a gap of this fraction of the run so far is too small to see on a curve
EVERY_EPOCH = 1000  # with validation rows, the end of each of the first so many is recorded
MOST_OWED, OWED_BYTES = 8, 32 * 2**20  # how many records may wait, and the size of their states


class History:
    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._recorder = learner.with_threshold(None)
        self._records: dict[int, Record] = {}
        self._owed: dict[int, State] = {}
        self._paying: Work[None] | None = None  # It is kept here, so that it outlives a caller.
        self.details: dict[int, Record] = {}  # every metric, at the threshold
        self._latest: dict[int, Record] = {}  # the last one asked for at a step that is not due
        self.keeps_details = False  # whether each new record brings its details along
        # A record is of one moment, so a spike between two would pass unseen. Each stretch's
        # highest batch loss is therefore kept too, by the step that its update started from.
        self.worst_batches: dict[int, float] = {}
        splits = learner.dataset.splits
        fewest, most_fraction = FEWEST_ROWS, 7
        if learner.language:  # Its loss falls furthest in the first updates, however long the run.
            each, most_fraction = learner.dataset.inputs.active, 1
            fewest = {name: math.ceil(tokens / each) for name, tokens in FEWEST_TOKENS.items()}
        self.rows = {
            name: _sample(learner.dataset, name, max(least, learner.curve_rows))
            for name, least in fewest.items()
            if len(splits[name])
        }
        cost = sum(OVERHEAD + len(rows) * learner.row_cost for rows in self.rows.values())
        self._is_slow = cost > SLICE
        self._affordable_gap = cost / (SHARE * learner.step_cost)
        # Early gaps are a fixed fraction of the step, so it takes about log(gap) / fraction
        # records to reach the affordable gap. The fraction is chosen to fit the time for them.
        doublings = 1 + math.log(min(max(self._affordable_gap, 1), 10_000))
        self._early_fraction = min(doublings * cost / EARLY_TIME, most_fraction)
        self._due = [0]

    @property
    def records(self) -> dict[int, Record]:
        """By step. A caller that must not block does `catch_up` first."""
        if self._owed:
            finish(self.catch_up())
        return self._records

    @property
    def made(self) -> int:
        """How many records there are so far, without those that are owed."""
        return len(self._records)

    @property
    def is_behind(self) -> bool:
        return bool(self._owed)

    @property
    def is_far_behind(self) -> bool:
        held = sum(state.array.nbytes for state in self._owed.values())
        return len(self._owed) >= MOST_OWED or held >= OWED_BYTES

    def catch_up(self) -> Work[None]:
        """Make the records that are owed. If it is dropped, the next call carries on from there."""
        while self._owed:
            self._paying = self._paying or self.record(next(iter(self._owed.values())))
            if (share := next(self._paying, None)) is None:
                self._paying = None
            else:
                yield share

    def next_due(self, step: int) -> int:
        """The first step after this one that gets a record."""
        while self._due[-1] <= step:
            self._due.append(self._following(self._due[-1]))
        return self._due[bisect_right(self._due, step)]

    def last_due(self, step: int) -> int:
        """The latest step that gets a record, up to and including this one."""
        self.next_due(step)
        return self._due[bisect_right(self._due, step) - 1]

    def _following(self, step: int) -> int:
        per_epoch = self._learner.batches.per_epoch
        gap = int(max(1, min(step * self._early_fraction, self._affordable_gap), step / SMOOTH))
        epoch_end = step - step % per_epoch + per_epoch
        if "validation" in self.rows and step < EVERY_EPOCH * per_epoch:
            return min(step + gap, epoch_end)
        # The best epoch is chosen among the records, so they fall on epochs' ends where they can.
        reach = step + gap
        return reach if reach < epoch_end else reach - reach % per_epoch

    def measure(self, state: State) -> Record:
        """The record of a state, whether or not its step is due."""
        return finish(self.record_of(state))

    def record_of(self, state: State) -> Work[Record]:
        """The same, in slices. The latest is kept, so that a save can have it made beforehand."""
        yield from self.catch_up()
        if self._has_monitor(step := state.step):
            return self._records[step]
        if step not in self._latest:
            self._latest = {step: (yield from self._measured(state, in_detail=False))[0]}
        return self._latest[step]

    def measure_in_detail(self, state: State) -> Record:
        return finish(self.details_of(state))

    def details_of(self, state: State) -> Work[Record]:
        return self.details.get(state.step) or (yield from self._measured(state, in_detail=True))[1]

    def _measured(self, state: State, in_detail: bool) -> Work[tuple[Record, Record]]:
        """A state's record, and its details if they are wanted."""
        learner, record, details = self._learner, {}, {}
        for name, rows in self.rows.items():
            if learner.language:
                record[name] = details[name] = (yield from totalled(learner, state, rows)).metrics()
                continue
            scores = yield from scored(learner, state, rows)
            sorts = learner.monitor in OF_ORDER and name == "validation"
            record[name] = self._recorder.measure_scores(scores, rows, quickly=not sorts)
            if in_detail:
                details[name] = learner.measure_scores(scores, rows)
        return record, details

    def known(self, step: int, metric: str) -> Record | None:
        """A step's record or details, if either has this metric as the model's answers give it."""
        record = self.records.get(step)
        return record if self._serves(record, metric) else self.details.get(step)

    def _serves(self, record: Record | None, metric: str) -> bool:
        if not record or (metric in OF_ANSWERS and self._learner.model.threshold is not None):
            return False
        return all(metric in found for found in record.values())

    def follow(self, metric: str) -> list[int]:
        """Keep details if a curve of this metric needs them. Give the steps that it lacks."""
        self.keeps_details = not self._serves(self.records.get(0), metric)
        return [step for step in sorted(self.records) if not self.known(step, metric)]

    def lacking_monitor(self) -> list[int]:
        """A saved run may have been recorded under another monitor."""
        return [step for step in sorted(self.records) if not self._has_monitor(step)]

    def _has_monitor(self, step: int) -> bool:
        record, monitor = self._records.get(step), self._learner.monitor
        return record is not None and monitor in record.get("validation", [monitor])

    def _lacks(self, step: int) -> bool:
        return not self._has_monitor(step) or (self.keeps_details and step not in self.details)

    def record(self, state: State) -> Work[None]:
        """Make whatever a step lacks. A record that was read from a file stays as it is."""
        step, in_detail = state.step, self.keeps_details
        if self._lacks(step):
            record, details = yield from self._measured(state, in_detail)
            if not self._has_monitor(step):
                self._records[step] = record
            if in_detail:
                self.details[step] = details
        self._owed.pop(step, None)

    def note_losses(self, state: State, losses: Array) -> None:
        """Take in the batch losses of the updates that have just led to a state."""
        if len(losses):
            worst = int(losses.argmax())
            if state.worst_batch is None or losses[worst] > state.worst_batch[1]:
                state.worst_batch = state.step - len(losses) + worst, float(losses[worst])

    def note(self, state: State, is_end: bool) -> None:
        """Record the metrics, or owe them, if this step is due."""
        due = self.last_due(state.step) == state.step
        if due or is_end:
            if not self._is_slow:
                finish(self.record(state))
            elif self._lacks(state.step) and state.step not in self._owed:
                self._owed[state.step] = state.copy()
            self.worst_batches.update([state.worst_batch] if state.worst_batch else [])
        if due:
            state.worst_batch = None

    def worst_batches_with(self, state: State) -> dict[int, float]:
        """Also that of the stretch that the state is in, as far as it has come."""
        return self.worst_batches | dict([state.worst_batch] if state.worst_batch else [])

    def restore(
        self, records: dict[int, Record], worst_batches: dict[int, float], state: State
    ) -> None:
        """Take up a saved run's history, and the stretch in which its state lies."""
        self._records |= records
        self._owed = {at: owed for at, owed in self._owed.items() if at not in records}
        self.worst_batches |= worst_batches
        start = self.last_due(state.step)
        within = [pair for pair in worst_batches.items() if start <= pair[0] < state.step]
        state.worst_batch = max(within, key=lambda pair: pair[1], default=None)

    def before(self, step: int) -> "History":
        """What still holds after an edit at this step."""
        kept = copy.copy(self)
        kept._records = {at: record for at, record in self._records.items() if at < step}
        kept._owed = {at: state for at, state in self._owed.items() if at < step}
        kept._paying, kept._latest = None, {}
        kept.details = {at: record for at, record in self.details.items() if at < step}
        kept.worst_batches = {at: loss for at, loss in self.worst_batches.items() if at < step}
        return kept

    def read_by(self, learner: Learner) -> None:
        self._learner, self.details, self.keeps_details = learner, {}, False
        self._paying, self._latest = None, {}  # Its details would be those of the old threshold.

    def best(self) -> int | None:
        """The end of the best validation epoch so far. The lower loss settles a tie."""
        finish(self.catch_up())
        return self.best_on_record()

    def best_on_record(self) -> int | None:
        """The same without the records that are owed, for what is shown and must not wait."""
        learner = self._learner

        def merits(step: int) -> tuple[float, ...]:
            found = self._records[step]["validation"]
            return tuple(merit(name, found.get(name, 0.0)) for name in (learner.monitor, "loss"))

        per_epoch = learner.batches.per_epoch
        ends = [step for step in sorted(self._records) if step and step % per_epoch == 0]
        judged = ends and "validation" in self.rows and all(map(self._has_monitor, ends))
        return max(ends, key=merits) if judged else None


def with_worst_batches(
    records: dict[int, Record], worst_batches: dict[int, float]
) -> dict[int, Record]:
    """Each record with `train.worst_batch_loss`: the highest since the record before, if known."""
    steps, worst = sorted(records), dict.fromkeys(records, math.nan)
    for start, loss in worst_batches.items():
        if (index := bisect_right(steps, start)) < len(steps):
            worst[steps[index]] = float(np.fmax(loss, worst[steps[index]]))
    if "loss" not in records[steps[0]]["train"]:
        return records
    return {
        step: records[step] | {"train": records[step]["train"] | {"worst_batch_loss": worst[step]}}
        for step in steps
    }


def _sample(dataset: Dataset, split: str, most: int) -> Rows:
    """It is drawn from the unedited rows, so that a run with edits follows the same ones."""
    rows, unedited = dataset.splits[split], dataset.original.splits[split]
    if len(rows) <= most or len(unedited) <= most:
        return rows
    drawn = np.intersect1d(
        stream(0, "curve").choice(unedited, most, replace=False), rows, assume_unique=True
    )
    return drawn if len(drawn) else rows[:most]
