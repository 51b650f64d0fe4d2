"""Commands that name what is wrong with a run, and cure it."""

from ...errors import UserError
from ...views.findings import beside
from ..debugger import Debugger
from ..findings import wording
from ..findings.catalog import KINDS
from ..findings.doctor import treat, treat_all
from ..findings.examination import examine, known_findings
from ..findings.finding import Finding
from ..parsing import read_count
from ..work import Work, part
from .command import Reply, command


@command("doctor")
def doctor(debugger: Debugger, argument: str) -> Work[Reply]:
    """Train to the end, list what is wrong with the run, and try each cure as a run of its own."""
    run = debugger.run
    findings = yield from part(_finish_and_examine(debugger), 0, 0.25)
    if not findings:
        return Reply(wording.NO_FINDINGS)
    try:
        yield from part(treat_all(run), 0.25, 0.75)
    finally:  # If it is interrupted, what has been found so far is still worth seeing.
        _show(debugger, findings[0])
    return Reply(output=lambda: wording.as_text(run, [wording.as_json(run, f) for f in findings]))


def _numbers(debugger: Debugger) -> list[str]:
    return [str(number) for number, _ in enumerate(known_findings(debugger.run), 1)]


@command("cure N", _numbers)
def cure(debugger: Debugger, argument: str) -> Work[Reply]:
    """Apply the cure of finding N, as a new run beside the old one."""
    number, run, old = read_count(argument), debugger.run, debugger.current + 1
    findings = yield from part(_finish_and_examine(debugger), 0, 0.25)
    if not findings:
        raise UserError("This run has no findings, so there is nothing to cure.")
    if not 1 <= number <= len(findings):
        raise UserError(f"There is no finding {number}. Give a number from 1 to {len(findings)}.")
    finding = findings[number - 1]
    if not (found := (yield from part(treat(run, finding), 0.25, 0.75)).cure):
        raise UserError(
            f"Finding {number}, {finding.kind}: {wording.outcome_of(run, finding.kind).text}"
        )
    debugger.switch(found.run)
    debugger.show(view="runs", panes=(), focus="", zoom=False)
    said = [
        f"Run {debugger.current + 1}: {found.remedy}.",
        wording.effect(found),
        KINDS[finding.kind].caveat,
        wording.in_brief((yield from part(examine(found.run), 1, 0))) or f"Run {old} is kept.",
    ]
    return Reply(" ".join(filter(None, said)))


def _finish_and_examine(debugger: Debugger) -> Work[tuple[Finding, ...]]:
    """A trial is compared with a whole run. If this one is whole already, the cursor stays."""
    timeline = debugger.timeline
    if timeline.frontier < timeline.end:
        try:
            yield from timeline.complete()
        finally:
            debugger.settle()
    return (yield from part(examine(debugger.run), 1, 0))


def _show(debugger: Debugger, finding: Finding) -> None:
    """The findings get a whole row, under the loss and the pane that shows the gravest one."""
    debugger.show(panes=beside(debugger, finding), focus="findings", zoom=False)
