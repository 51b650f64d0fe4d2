"""The metrics along a run. Which steps get them depends on the scenario alone, never on a clock."""

import math

import numpy as np

from ..arrays import Rows, stream
from ..models.learner import Learner, State
from ..tasks import Metrics

Record = dict[str, Metrics]  # by split

# Times are in microseconds, as a learner estimates them.
SPLIT_TIME = 2000  # for measuring one split; a larger one is followed through a fixed sample
FEWEST_ROWS = {"train": 400, "validation": 5000}  # in such a sample, whatever it costs
OVERHEAD = 90  # of measuring a split, however small
SMOOTH, ROUGH = 400, 32  # records in a curve


class History:
    MOST = 4000  # records; past this every other one goes

    def __init__(self, learner: Learner, end: int) -> None:
        self._learner = learner
        self.records: dict[int, Record] = {}
        splits = learner.dataset.splits
        affordable = int(SPLIT_TIME / learner.row_cost)
        self.rows = {
            name: _sample(splits[name], max(least, affordable))
            for name, least in FEWEST_ROWS.items()
            if len(splits[name])
        }
        self._plan(end)

    def _plan(self, end: int) -> None:
        """Choose the stride: a smooth curve, for a small share of the time that training takes."""
        learner, per_epoch = self._learner, self._learner.batches.per_epoch
        cost = sum(OVERHEAD + len(rows) * learner.row_cost for rows in self.rows.values())
        # Records may take 3% of the training, or 15 ms; or more, if a rough curve needs that.
        training = end * learner.step_cost
        plenty, needed = max(0.03 * training, 15_000), max(0.06 * training, 50_000)
        points = min(SMOOTH, max(plenty / cost, min(ROUGH, needed / cost), 1))
        self._stride = max(1, math.ceil(end / points))
        if self._stride >= per_epoch:
            every_epoch = "validation" in self.rows and end <= 1000 * per_epoch
            self._stride = per_epoch * (1 if every_epoch else math.ceil(self._stride / per_epoch))
        # The first updates change the most, so they get extra records, ever further apart.
        early = range(64) if points >= ROUGH else range(2, 64, 3)
        self._early = [2**n for n in early if 2**n < self._stride] if learner.size else []
        self._end = end

    def next_due(self, step: int) -> int:
        """The first step after this one that gets a record."""
        # A stride shorter than an epoch starts afresh with each one, so that its end is recorded.
        period = max(self._stride, self._learner.batches.per_epoch)
        start = step - step % period
        next_stride = step + self._stride - (step - start) % self._stride
        early = (known for known in self._early if known > step)
        return min(start + period, next_stride, self._end, *early)

    def measure(self, state: State) -> Record:
        if state.step in self.records:
            return self.records[state.step]
        return {name: self._learner.measure(state, rows) for name, rows in self.rows.items()}

    def note(self, state: State) -> None:
        """Record the metrics, if this step is due."""
        if state.step == 0 or self.next_due(state.step - 1) == state.step:
            self.records[state.step] = self.measure(state)
            if len(self.records) > self.MOST:
                self.records = dict(sorted(self.records.items())[::2])

    def best(self) -> int | None:
        """The end of the best validation epoch so far. The lower loss settles a tie."""
        learner = self._learner
        metric = learner.train.monitor or learner.dataset.task.headline

        def merit(step: int) -> tuple[float, ...]:
            found = self.records[step]["validation"]
            loss = found.get("loss", 0.0)
            merits = (-loss if metric == "loss" else found[metric], -loss)
            return tuple(-math.inf if math.isnan(value) else value for value in merits)

        per_epoch = learner.batches.per_epoch
        ends = [step for step in sorted(self.records) if step and step % per_epoch == 0]
        return max(ends, key=merit) if ends and "validation" in self.rows else None


def _sample(rows: Rows, most: int) -> Rows:
    if len(rows) <= most:
        return rows
    return np.sort(stream(0, "curve").choice(rows, most, replace=False))
