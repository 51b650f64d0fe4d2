"""What is wrong with the run, and the cures that the doctor has found. It tries none itself."""

from dataclasses import dataclass

from ..debugger.debugger import Debugger
from ..debugger.findings.catalog import KINDS
from ..debugger.findings.examination import examine, known_findings
from ..debugger.findings.finding import Finding
from ..debugger.findings.wording import outcome_of
from ..debugger.work import Work
from . import layout
from .pane import Pane, always


@dataclass(frozen=True)
class FindingRow:
    kind: str
    message: str
    step: int | None
    outcome: str  # what came of trying its remedies; it is empty until they are tried
    is_cured: bool
    commands: tuple[str, ...]  # those that bring up its evidence


@dataclass(frozen=True)
class FindingsContent:
    rows: list[FindingRow]
    finished: bool  # Some faults show only once a run has come to its end.


def content(debugger: Debugger) -> Work[FindingsContent]:
    run, timeline, rows = debugger.run, debugger.timeline, []
    findings = known_findings(run) if debugger.display.playing else (yield from examine(run))
    for finding in findings:
        commands = [f"view {' '.join(beside(debugger, finding))}", "focus findings"]
        if finding.step is not None:
            commands.append(f"goto {finding.step}")
        if finding.rows:
            commands.append(f"select {finding.rows[0] + 1}")
        outcome, is_cured = outcome_of(run, finding.kind)
        rows.append(
            FindingRow(
                finding.kind, finding.message, finding.step, outcome, is_cured, tuple(commands)
            )
        )
    return FindingsContent(rows, timeline.frontier >= timeline.end)


def beside(debugger: Debugger, finding: Finding) -> tuple[str, ...]:
    """The panes to show for a finding. Of three, the last has the lower row to itself."""
    wanted = ("loss", KINDS[finding.kind].pane, "examples", "graph", "why")
    able = [pane for pane in dict.fromkeys(wanted) if pane in layout.panes(debugger)]
    return (*able[:2], "findings")


PANE = Pane(content, always)
