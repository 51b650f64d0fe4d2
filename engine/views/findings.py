"""What is wrong with the run, and the cures that the doctor has found. It tries none itself."""

from dataclasses import dataclass

from ..debugger.debugger import Debugger
from ..debugger.findings.examination import HELD_BACK, examine, known_findings
from ..debugger.findings.wording import outcome_of
from ..debugger.work import Work
from .pane import Pane, always


@dataclass(frozen=True)
class FindingRow:
    kind: str
    message: str
    step: int | None
    outcome: str  # what came of trying its remedies; it is empty until they are tried
    is_cured: bool


@dataclass(frozen=True)
class FindingsContent:
    rows: list[FindingRow]
    finished: bool  # Some faults show only once a run has come to its end.
    held_back: str = ""  # why none is listed, in a puzzle


def content(debugger: Debugger) -> Work[FindingsContent]:
    run, timeline = debugger.run, debugger.timeline
    findings = known_findings(run) if debugger.display.playing else (yield from examine(run))
    rows = [FindingRow(f.kind, f.message, f.step, *outcome_of(run, f.kind)) for f in findings]
    return FindingsContent(
        rows, timeline.frontier >= timeline.end, HELD_BACK * run.setup.hides_findings
    )


PANE = Pane(content, always)
