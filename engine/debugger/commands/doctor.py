"""Commands that name what is wrong with a run, and cure it."""

from ...errors import UserError
from ...views.examples.dependence import choices
from ...views.layout import panes
from ..debugger import Debugger
from ..findings import wording
from ..findings.catalog import KINDS
from ..findings.doctor import treat, treat_all
from ..findings.examination import examine, known_findings, require_findings_shown
from ..findings.finding import Finding
from ..parsing.values import read_count
from ..work import Work, part
from .command import Reply, command


@command("doctor")
def doctor(debugger: Debugger, argument: str) -> Work[Reply]:
    """Train to the end, list what is wrong with the run, and try each cure as a run of its own."""
    run = debugger.run
    findings = yield from part(_finish_and_examine(debugger), 0, 0.25)
    if not findings:
        return Reply(wording.nothing_found(run))
    try:
        yield from part(treat_all(run), 0.25, 0.75)
    finally:  # If it is interrupted, what has been found so far is still worth seeing.
        _show(debugger, "examples")
    return Reply(output=lambda: wording.as_text(run, [wording.as_json(run, f) for f in findings]))


def _numbers(debugger: Debugger) -> list[str]:
    return [str(number) for number, _ in enumerate(known_findings(debugger.run), 1)]


@command("finding N", _numbers)
def go_to_finding(debugger: Debugger, argument: str) -> Work[Reply]:
    """Show finding N: go to the step where it began, and open the pane that has its evidence."""
    require_findings_shown(run := debugger.run)
    finding = _numbered((yield from part(examine(run), 0, 0)), read_count(argument))
    if finding.step is not None:
        yield from debugger.move(debugger.timeline.seek(finding.step))
    pane, said = KINDS[finding.kind].pane, ""
    if finding.rows:
        debugger.show(example=finding.rows[0], tried=None, filter="")
    if finding.rows and pane == "examples":
        debugger.show(filter=" or ".join(f"example = {row + 1}" for row in finding.rows))
        said = "Only these examples are listed. `filter` alone brings back the rest."
    if pane == "dependence":
        curves = choices(debugger) if pane in panes(debugger) else ()
        column = next((name for name in finding.columns if name in curves), "")
        debugger.show(column=column)
        pane = pane if column else "examples"
    _show(debugger, pane)
    return Reply(said, output=lambda: finding.message)


@command("cure N", _numbers)
def cure(debugger: Debugger, argument: str) -> Work[Reply]:
    """Apply the cure of finding N, as a new run beside the old one."""
    number, run, old = read_count(argument), debugger.run, debugger.current + 1
    step = debugger.state.step
    try:
        findings = yield from part(_finish_and_examine(debugger), 0, 0.25)
        finding = _numbered(findings, number)
        if not (found := (yield from part(treat(run, finding), 0.25, 0.75)).cure):
            outcome = wording.outcome_of(run, finding.kind).text
            raise UserError(f"Finding {number}, {finding.kind}: {outcome}")
    except UserError:  # It had to train to find that out, but a refusal must change nothing.
        if step != debugger.state.step:
            yield from debugger.move(part(debugger.timeline.seek(step), 1, 0))
        raise
    debugger.switch(found.run)
    debugger.show(view="runs", panes=(), focus="", zoom=False)
    said = [
        f"Run {debugger.current + 1}: {found.remedy}.",
        wording.effect(finding.kind, found),
        wording.in_brief((yield from part(examine(found.run), 1, 0))) or f"Run {old} is kept.",
    ]
    return Reply(" ".join(filter(None, said)))


def _finish_and_examine(debugger: Debugger) -> Work[tuple[Finding, ...]]:
    """A trial is compared with a whole run. If this one is whole already, the cursor stays."""
    require_findings_shown(debugger.run)
    timeline = debugger.timeline
    if timeline.frontier < timeline.end:
        yield from debugger.move(timeline.complete())
    return (yield from part(examine(debugger.run), 1, 0))


def _numbered(findings: tuple[Finding, ...], number: int) -> Finding:
    if not findings:
        raise UserError("This run has no findings.")
    if not 1 <= number <= len(findings):
        choices = f"Give a number from 1 to {len(findings)}." if findings[1:] else "Give 1."
        raise UserError(f"There is no finding {number}. {choices}")
    return findings[number - 1]


def _show(debugger: Debugger, evidence: str) -> None:
    """Of three panes, the last has the lower row to itself, which gives the sentences room."""
    wanted = ("loss", evidence, "examples", "graph", "why")
    able = [pane for pane in dict.fromkeys(wanted) if pane in panes(debugger)]
    debugger.show(panes=(*able[:2], "findings"), focus="findings", zoom=False)
