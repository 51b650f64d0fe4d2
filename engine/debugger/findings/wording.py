"""Findings and their cures as they are read: in the pane, in a report, and as JSON."""

import math
from typing import Any, NamedTuple

from ...data.metric_names import OF_ANSWERS, spoken
from ...data.metrics import merit
from ...figures import brief
from ..explain.rows.suspects import can_rank
from ..runs import Run
from .catalog import KINDS
from .finding import Finding
from .phrases import listed
from .verdicts import Cure, verdict_on


class Outcome(NamedTuple):
    text: str  # what came of trying its remedies; it is empty until they are tried
    is_cured: bool


def nothing_found(run: Run) -> str:
    rows = " `suspects` and `slices` look at the rows." * can_rank(run.timeline.learner)
    return f"No findings: none of the checks sees a fault in this run.{rows}"


def outcome_of(run: Run, kind: str) -> Outcome:
    if (verdict := verdict_on(run, kind)) is None:
        return Outcome("", False)
    if cure := verdict.cure:
        outcome = f"Cure: {cure.remedy}. {effect(kind, cure)}"
    elif verdict.failed:
        outcome = f"No cure worked. Tried: {'; '.join(map(str, verdict.failed))}."
    else:
        outcome = "No change of settings can cure this."
    return Outcome(outcome.strip(), cure is not None)


def effect(kind: str, cure: Cure) -> str:
    """Such as "Validation accuracy 61.2% → 93.4%."."""
    split = "Training" if cure.split == "train" else "Validation"
    before, after = (_figure(cure.metric, value) for value in (cure.before, cure.after))
    said = f"{split} {spoken(cure.metric)} {before} → {after}."
    if not (why := KINDS[kind].why_lower):
        return said
    if merit(cure.metric, cure.after) < merit(cure.metric, cure.before):
        return f"{said} It is worse because {why}. This is the score to expect on new rows."
    return f"{said} The scores can now be trusted, since {why}."


def as_text(run: Run, findings: list[dict[str, Any]]) -> str:
    """The findings of a report, each with what came of its remedies if they were tried."""
    lines = []
    for number, finding in enumerate(findings, 1):
        began = "" if finding["step"] is None else f", from step {finding['step']}"
        lines.append(f"Finding {number} ({finding['kind']}{began}): {finding['message']}")
        if outcome := outcome_of(run, finding["kind"]).text:
            lines.append(f"  {outcome}")
    return "\n".join(lines)


def in_brief(findings: tuple[Finding, ...]) -> str:
    """A sentence for the message line, which sends the user on to the pane."""
    if not findings:
        return ""
    names = listed([KINDS[finding.kind].cause or finding.kind for finding in findings])
    problems = "problems" if findings[1:] else "a problem"
    return f"Found {problems}: {names}. Type `:doctor` to look for a cure."


def as_json(run: Run, finding: Finding) -> dict[str, Any]:
    verdict, cure = verdict_on(run, finding.kind), None
    if verdict and (found := verdict.cure):
        before, after = (x if math.isfinite(x) else None for x in (found.before, found.after))
        cure = {
            "set": found.settings,
            "metric": found.metric,
            "before": before,
            "after": after,
        }
    return {"kind": finding.kind, "message": finding.message, "step": finding.step, "cure": cure}


def _figure(metric: str, value: float) -> str:
    if not abs(value) < 1e12:
        return "out of range"
    return f"{value:.1%}" if metric in OF_ANSWERS else brief(value, 3)
