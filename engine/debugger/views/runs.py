"""The list of runs, each at the step where it was left."""

from dataclasses import dataclass

from ..debugger import Debugger
from ..history import Record
from ..work import Work
from .listing import metrics_now
from .pane import Pane, always


@dataclass(frozen=True)
class RunRow:
    note: str
    step: int
    metrics: Record


@dataclass(frozen=True)
class RunsView:
    runs: list[RunRow]
    current: int
    compared: int
    headline: str


def compared(debugger: Debugger) -> int:
    """The run that the one in use is set against: the user's choice, or its neighbour."""
    if debugger.display.compare is not None:
        return debugger.display.compare
    return debugger.current - 1 if debugger.current else min(1, len(debugger.runs) - 1)


def look(debugger: Debugger) -> Work[RunsView]:
    rows = []
    for number, run in enumerate(debugger.runs):
        memo = run.memo()
        step, metrics = memo.state.step, {}
        if run is debugger.run:
            for split in run.timeline.history.rows:
                metrics[split] = yield from metrics_now(debugger, split)
        elif not (
            metrics := memo.records.get(step)
            or debugger.kept(f"run {number}", (run.timeline, step))
        ):
            metrics = debugger.keep(
                f"run {number}", (run.timeline, step), run.timeline.history.measure(memo.state)
            )
            yield number / len(debugger.runs)
        edits = [f"{edit.key} at {edit.step}" for edit in memo.edits if edit.key not in run.note]
        note = (run.note or run.setup.name) + (f"; edited {', '.join(edits)}" if edits else "")
        rows.append(RunRow(note[:300], step, metrics))
    return RunsView(rows, debugger.current, compared(debugger), debugger.dataset.task.headline)


PANE = Pane(look, always)
