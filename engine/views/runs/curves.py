"""Several runs' curves, laid over each other."""

from dataclasses import dataclass

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.timeline.history import Record
from ...debugger.work import Work
from ..overview.loss import curve, metric_shown, records_of
from ..pane import Pane, always
from ..scoring import is_recorded, judging_split, metrics_now
from .runs import compared

MOST = 6  # the most runs whose curves are drawn


@dataclass(frozen=True)
class CurvesContent:
    split: str
    metric: str
    other_metric: str  # the one that `toggle accuracy` would show
    curves: dict[int, tuple[Array, Array]]  # by run, with the one in use last
    step: int
    log: bool


def content(debugger: Debugger) -> Work[CurvesContent]:
    split = judging_split(debugger.dataset)
    metric, name = metric_shown(debugger, debugger.display.accuracy), debugger.run.setup.name
    # Runs of other scenarios have other data, so they appear only when asked for.
    related = [number for number, run in enumerate(debugger.runs) if run.setup.name == name]
    related.sort(key=lambda number: abs(number - debugger.current))
    chosen = [*dict.fromkeys([debugger.current, compared(debugger), *related])][:MOST]
    records = {}
    for number in reversed(chosen):
        records[number] = yield from _records(debugger, number, metric)
    now = {debugger.state.step: {split: (yield from metrics_now(debugger, split, metric))}}
    # The cursor may lie between two recorded steps, so its own point is added.
    records[debugger.current] = now | records[debugger.current]
    curves = {number: curve(found, split, metric) for number, found in records.items()}
    log = debugger.display.log and metric == "loss"
    other = metric_shown(debugger, not debugger.display.accuracy)
    return CurvesContent(split, metric, other, curves, step=debugger.state.step, log=log)


def _records(debugger: Debugger, number: int, metric: str) -> Work[dict[int, Record]]:
    """Opening a saved run may be slow, so that is done only if its records will not do."""
    run = debugger.runs[number]
    records = run.memo().records
    if is_recorded(debugger, number, records.get(0, {}), metric) or run.fault:
        return records
    if metric not in run.timeline.learner.metric_names:
        return {}
    return (yield from records_of(run.timeline, metric))


PANE = Pane(content, always)
