"""The loss, or the accuracy, along the run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.learner import Learner
from ...tasks import Metrics
from ..debugger import Debugger
from ..history import Record
from ..work import Work
from .listing import metrics_now
from .pane import Pane, always


@dataclass(frozen=True)
class LossView:
    metric: str
    curves: dict[str, tuple[Array, Array]]  # by split: steps and values
    now: dict[str, Metrics]
    sampled: bool  # the curves follow only some of the rows
    step: int
    reach: int  # where the axis ends
    log: bool


def metric_shown(debugger: Debugger, learner: Learner) -> str:
    return (
        learner.dataset.task.headline if debugger.display.accuracy or not learner.size else "loss"
    )


def curve(records: Mapping[int, Record], split: str, metric: str) -> tuple[Array, Array]:
    steps = sorted(step for step in records if metric in records[step].get(split, ()))
    return np.array(steps), np.array([records[step][split][metric] for step in steps])


def look(debugger: Debugger) -> Work[LossView]:
    timeline, step = debugger.timeline, debugger.state.step
    history, metric = timeline.history, metric_shown(debugger, debugger.learner)
    now: Record = {}
    for split in history.rows:
        now[split] = yield from metrics_now(debugger, split)
    records = history.records | {step: now}
    # The axis grows by halves, so that the first updates can be seen and the curve seldom jumps.
    reach = max(timeline.planned_end, 1)
    while reach // 2 >= max(timeline.frontier, 10):
        reach //= 2
    return LossView(
        metric,
        {split: curve(records, split, metric) for split in now},
        now,
        any(len(rows) < len(debugger.dataset.splits[s]) for s, rows in history.rows.items()),
        step,
        reach,
        debugger.display.log and metric == "loss",
    )


PANE = Pane(look, always)
