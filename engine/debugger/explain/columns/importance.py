"""Permutation importance: how much worse a model does when one column is shuffled among the rows.

Shuffling keeps the column's values but breaks their link to the target, so the loss in the metric
is what the model gets from that column. Two columns that say the same thing share the credit.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ....arrays import Rows, stream
from ....data.metric_names import LOWER_IS_BETTER
from ....models.learner import Learner
from ....models.state import State
from ...work import Work, part
from .swapping import Swap, sample

FEWEST_ROWS, MOST_ROWS = 200, 2000
# Microseconds, as a learner's row_cost counts them: to shuffle each column once, and for all of it.
ROUND_TIME, TIME = 150_000, 1_500_000
SCORED, MOST_SHUFFLES = 10_000, 10  # Few rows get more shuffles, up to so many scores for a column.


@dataclass(frozen=True)
class Importance:
    metric: str
    split: str
    rows: int  # how many of the split's rows were used
    shuffles: int
    unshuffled: float  # the metric on those rows as they are
    columns: dict[str, float]  # how much worse the metric gets, the most important first
    std: dict[str, float]  # of that, from one shuffle to the next


class Shuffling:
    """The work for one state of a model. If it is interrupted, it carries on where it was."""

    def __init__(self, learner: Learner, swaps: list[Swap], split: str) -> None:
        self._learner, self._swaps, self._split = learner, swaps, split
        cost = learner.row_cost * len(swaps)
        count = int(np.clip(ROUND_TIME / cost, FEWEST_ROWS, MOST_ROWS))
        self._rows = rows = sample(learner.dataset.splits[split], count)
        self.planned = max(
            1, int(min(SCORED / len(rows), TIME / (cost * len(rows)), MOST_SHUFFLES))
        )
        self._unshuffled: dict[str, float] = {}
        self._shuffled: list[dict[str, float]] = []  # each column's metrics, shuffle by shuffle

    @property
    def done(self) -> int:
        """How many times every column has been shuffled."""
        return len(self._shuffled) // len(self._swaps)

    def run(self, state: State, shuffles: int) -> Work[Importance]:
        """Shuffle each column at least so many times."""
        rows, swaps = self._rows, self._swaps
        if not self._unshuffled:
            self._unshuffled = yield from part(self._measure(state, swaps[0], rows), 0, 0)
        while self.done < shuffles:
            donors = stream(0, "importance", self.done).permutation(rows)
            swap = swaps[len(self._shuffled) % len(swaps)]
            share = len(self._shuffled) / (self.planned * len(swaps))
            self._shuffled.append((yield from part(self._measure(state, swap, donors), share, 0)))
        return self._summary()

    def _measure(self, state: State, swap: Swap, donors: Rows) -> Work[dict[str, float]]:
        scores = yield from swap.scores(self._learner, state, self._rows, donors)
        return self._learner.measure_scores(scores, self._rows)

    @np.errstate(all="ignore")  # A diverged model is measured too.
    def _summary(self) -> Importance:
        learner, names = self._learner, [swap.column for swap in self._swaps]
        # AUC has no value on rows of a single class.
        defined = not math.isnan(self._unshuffled[learner.monitor])
        metric = learner.monitor if defined else learner.dataset.task.headline
        values = np.array([found[metric] for found in self._shuffled[: self.done * len(names)]])
        change = values.reshape(self.done, len(names)) - self._unshuffled[metric]
        worse = change if metric in LOWER_IS_BETTER else -change
        means, stds = worse.mean(axis=0), worse.std(axis=0)
        order = np.argsort(-means, kind="stable").tolist()
        return Importance(
            metric=metric,
            split=self._split,
            rows=len(self._rows),
            shuffles=self.done,
            unshuffled=self._unshuffled[metric],
            columns={names[index]: float(means[index]) + 0.0 for index in order},
            std={names[index]: float(stds[index]) for index in order},
        )
