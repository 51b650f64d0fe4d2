"""Several runs' curves, laid over each other."""

from dataclasses import dataclass

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..overview.loss import curve, metric_shown
from ..pane import Pane, always
from ..scoring import judging_split, metrics_now
from .runs import compared

MOST = 6  # the most runs whose curves are drawn


@dataclass(frozen=True)
class CurvesContent:
    split: str
    metric: str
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
    records = {number: debugger.runs[number].memo().records for number in reversed(chosen)}
    now = {debugger.state.step: {split: (yield from metrics_now(debugger, split))}}
    # The cursor may lie between two recorded steps, so its own point is added.
    records[debugger.current] = now | records[debugger.current]
    curves = {number: curve(found, split, metric) for number, found in records.items()}
    log = debugger.display.log and metric == "loss"
    return CurvesContent(split, metric, curves, step=debugger.state.step, log=log)


PANE = Pane(content, always)
