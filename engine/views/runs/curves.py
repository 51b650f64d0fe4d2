"""Several runs' curves, laid over each other."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.timeline.history import Record
from ...debugger.work import Work
from ...models.training.batches import Batches
from ..overview.loss import curve, explodes, metric_shown
from ..pane import Pane, always
from ..scoring import is_recorded, metrics_now
from .runs import compared

MOST = 6  # the most runs whose curves are drawn


@dataclass(frozen=True)
class CurvesContent:
    split: str
    metric: str
    other_metric: str  # the one that `toggle accuracy` would show
    curves: dict[int, tuple[Array, Array]]  # by run, with the one in use last
    # Updates on batches of different sizes are not the same work, so such runs are compared by the
    # examples that they have seen, unless the user asks for steps.
    batch_sizes: dict[int, int]  # by run; empty unless they differ
    by_examples: bool
    cursor: int  # in steps, or in examples
    log: bool


def content(debugger: Debugger) -> Work[CurvesContent]:
    split = debugger.dataset.judging_split
    metric, name = metric_shown(debugger, debugger.display.accuracy), debugger.run.setup.name
    # Runs of other scenarios have other data, so they appear only when asked for.
    related = [number for number, run in enumerate(debugger.runs) if run.setup.name == name]
    related.sort(key=lambda number: abs(number - debugger.current))
    chosen = [*dict.fromkeys([debugger.current, compared(debugger), *related])][:MOST]
    now = {debugger.state.step: {split: (yield from metrics_now(debugger, split, metric))}}
    records = {}
    for number in reversed(chosen):
        records[number] = yield from _records(debugger, number, metric)
    # The cursor may lie between two recorded steps, so its own point is added.
    records[debugger.current] = now | records[debugger.current]
    curves = {number: curve(found, split, metric) for number, found in records.items()}
    # On a linear axis, one run that explodes would flatten all the others.
    exploded = any(explodes(values) for _, values in curves.values())
    log = metric == "loss" and debugger.display.log != exploded
    other = metric_shown(debugger, not debugger.display.accuracy)
    cursor, batches = debugger.state.step, _unlike_batches(debugger, chosen)
    if by_examples := bool(batches) and not debugger.display.steps:
        cursor = int(batches[debugger.current].seen(np.array([cursor]))[0])
        curves = {n: (batches[n].seen(steps), values) for n, (steps, values) in curves.items()}
    sizes = {number: each.size for number, each in batches.items()}
    return CurvesContent(split, metric, other, curves, sizes, by_examples, cursor, log)


def _unlike_batches(debugger: Debugger, numbers: list[int]) -> dict[int, Batches]:
    """Each run's batches, if their sizes were set differently. Only then are saved runs opened."""
    runs = {number: debugger.runs[number] for number in numbers}
    settings = {run.settings().get("train.batch") for run in runs.values()}
    if len(settings) < 2 or any(run.fault for run in runs.values()):
        return {}
    found = {number: run.timeline.learner.batches for number, run in runs.items()}
    return found if len({each.size for each in found.values()}) > 1 else {}


def _records(debugger: Debugger, number: int, metric: str) -> Work[dict[int, Record]]:
    """Opening a saved run may be slow, so that is done only if its records will not do."""
    run = debugger.runs[number]
    records = run.memo().records
    if is_recorded(debugger, number, records.get(0, {}), metric) or run.fault:
        return records
    if metric not in run.timeline.learner.metric_names:
        return {}
    return (yield from run.timeline.records_of(metric))


PANE = Pane(content, always)
