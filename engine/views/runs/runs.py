"""The list of runs, each at the step where it was left."""

from dataclasses import dataclass

from ...debugger.debugger import Debugger
from ...debugger.timeline.history import Record
from ...debugger.work import Work
from ..pane import Pane, always
from ..scoring import is_recorded, record_now

LONGEST = 300  # the most characters of a note


@dataclass(frozen=True)
class RunRow:
    note: str
    step: int
    metrics: Record


@dataclass(frozen=True)
class RunsContent:
    runs: list[RunRow]
    current: int
    compared: int
    headline: str


def compared(debugger: Debugger) -> int:
    """The run that the one in use is set against: the user's choice, or its neighbour."""
    if debugger.display.compare is not None:
        return debugger.display.compare
    return debugger.current - 1 if debugger.current else min(1, len(debugger.runs) - 1)


def content(debugger: Debugger) -> Work[RunsContent]:
    rows = []
    for number, run in enumerate(debugger.runs):
        edits, step = run.progress.edits, run.progress.state.step
        metrics = yield from _metrics(debugger, number)
        edited = [f"{edit.key} at {edit.step}" for edit in edits if edit.key not in run.note]
        note = run.note or run.setup.name
        if edited:
            note += f"; edited {', '.join(edited)}"
        rows.append(RunRow(note[:LONGEST], step, metrics))
    return RunsContent(rows, debugger.current, compared(debugger), debugger.learner.headline)


def _metrics(debugger: Debugger, number: int) -> Work[Record]:
    run, headline = debugger.runs[number], debugger.learner.headline
    if run is debugger.run:
        return (yield from record_now(debugger))
    memo = run.memo()
    if is_recorded(debugger, number, recorded := memo.records.get(memo.state.step, {}), headline):
        return recorded
    if run.fault:  # It cannot be opened to be measured, so its last record has to do.
        earlier = (step for step in memo.records if step <= memo.state.step)
        return memo.records.get(max(earlier, default=0), {})
    slot, key = f"run {number}", run.timeline.moment
    if known := debugger.kept(slot, key):
        return known
    yield number / len(debugger.runs)
    return debugger.keep(slot, key, (yield from run.timeline.history.details_of(memo.state)))


PANE = Pane(content, always)
