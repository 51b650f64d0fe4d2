"""The loss, or another metric, along the run."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...data.metrics import Metrics
from ...debugger.debugger import Debugger
from ...debugger.timeline.history import Record
from ...debugger.work import Work
from ..pane import Pane, always
from ..scoring import record_now

SHORTEST_AXIS = 10  # The horizontal axis covers at least this many steps.
EXPLOSION = 1e4  # A loss that grows so many times over can only be followed on a log axis.
NOTABLE = 3  # A batch's loss is drawn if it is so many times the curve's value beside it.
# If it is so many times both the first loss and the median, the axis makes room for it.
SPIKE = 30


@dataclass(frozen=True)
class LossContent:
    metric: str
    other_metric: str  # the one that `toggle accuracy` would show
    curves: dict[str, tuple[Array, Array]]  # by split: steps and values
    worst_batches: tuple[Array, Array]  # steps and losses, where they stand out from the curve
    spiked: bool
    now: dict[str, Metrics]
    sampled: bool  # whether the curves follow only a sample of the rows
    step: int
    reach: int  # where the axis ends
    log: bool


def metric_shown(debugger: Debugger, accuracy: bool) -> str:
    """A learner with no loss always shows another metric."""
    learner, chosen = debugger.learner, debugger.display.curve
    if learner.loss_name and not accuracy:
        return "loss"
    return chosen if chosen in learner.metric_names else learner.headline


def curve(records: Mapping[int, Record], split: str, metric: str) -> tuple[Array, Array]:
    steps = sorted(step for step in records if metric in records[step].get(split, ()))
    return np.array(steps), np.array([records[step][split][metric] for step in steps])


def explodes(losses: Array) -> bool:
    return bool(len(losses) and losses[0] > 0 and (losses > EXPLOSION * losses[0]).any())


def content(debugger: Debugger) -> Work[LossContent]:
    timeline, step, display = debugger.timeline, debugger.state.step, debugger.display
    history, metric = timeline.history, metric_shown(debugger, display.accuracy)
    now = yield from record_now(debugger, metric)
    records = (yield from timeline.records_of(metric)) | {step: now}
    if display.playing:  # The curve beyond the cursor would give the outcome away.
        records = {at: record for at, record in records.items() if at <= step}
    # The axis doubles as the run grows, so early updates can be seen and the curve seldom jumps.
    reach = max(timeline.planned_end, 1)
    while reach // 2 >= max(timeline.frontier, SHORTEST_AXIS):
        reach //= 2
    curves = {split: curve(records, split, metric) for split in now}
    _, values = curves["train"]
    worst = history.worst_batches_with(debugger.state) if metric == "loss" else {}
    worst_batches = _notable(worst, *curves["train"])
    spiked = bool((worst_batches[1] > SPIKE * abs(max(values[0], np.median(values)))).any())
    return LossContent(
        metric=metric,
        other_metric=metric_shown(debugger, not display.accuracy),
        curves=curves,
        worst_batches=worst_batches,
        spiked=spiked,
        now=now,
        sampled=any(
            len(rows) < len(debugger.dataset.splits[s]) for s, rows in history.rows.items()
        ),
        step=step,
        reach=reach,
        # A loss that explodes turns the log axis on by itself, and `toggle log` then turns it off.
        log=metric == "loss" and display.log != (explodes(values) or spiked),
    )


def _notable(worst: dict[int, float], steps: Array, values: Array) -> tuple[Array, Array]:
    """The batches whose loss is far above the curve, both just before them and just after."""
    at, losses = np.array(list(worst), np.intp), np.array(list(worst.values()))
    at, losses = at[at < steps[-1]], losses[at < steps[-1]]
    after = steps.searchsorted(at, "right")
    # A [graph]'s loss may be negative, and a multiple of that would lie below the curve.
    notable = losses > NOTABLE * np.abs(np.maximum(values[after - 1], values[after]))
    return at[notable], losses[notable]


PANE = Pane(content, always)
