"""Tries each finding's remedies as real runs, and keeps as cures only those that worked."""

import math
from typing import Any

from ...data.metrics import Metrics, merit
from ...errors import UserError
from ...models.judging import Yardstick, common_metrics
from ..runs import Run
from ..work import Work, as_work, part
from .catalog import KINDS
from .evidence import Evidence
from .examination import examine, quietly
from .finding import Finding, Remedy
from .verdicts import Cure, Notes, Verdict, notes_on


def treat_all(run: Run) -> Work[None]:
    findings = yield from part(examine(run), 0, 0)
    for done, finding in enumerate(findings):
        yield from part(treat(run, finding), done / len(findings), 1 / len(findings))


def treat(run: Run, finding: Finding) -> Work[Verdict]:
    """The run must have been trained to its end, since the trials are compared with that."""
    notes = notes_on(run)
    if finding.kind not in notes.verdicts:
        notes.verdicts[finding.kind] = yield from quietly(_try_remedies(run, finding, notes))
        if len(notes.verdicts) >= len((yield from examine(run))):
            notes.trials.clear()  # The cures hold their own runs, and the rest can be freed.
    return notes.verdicts[finding.kind]


def _try_remedies(run: Run, finding: Finding, notes: Notes) -> Work[Verdict]:
    evidence, verdict, kind = Evidence(run), Verdict(), KINDS[finding.kind]
    yield from part(evidence.gather(), 0, 0)
    remedies = yield from part(as_work(kind.remedies(evidence, finding)), 0, 0)
    old = {found.kind for found in (yield from examine(run))}
    for done, remedy in enumerate(remedies):
        try:
            settings = _settings(run, remedy)
            if (key := repr(settings)) not in notes.trials:
                notes.trials[key] = Run(run.setup.changed(settings), f"cure: {remedy}")
            trial = notes.trials[key]
            timeline = trial.timeline
        except UserError:  # It does not suit this model, which is one way to fail.
            continue
        yield from part(timeline.complete(), done / len(remedies), 0.9 / len(remedies))
        left = {f.kind for f in (yield from part(examine(trial), (done + 0.9) / len(remedies), 0))}
        timeline.checkpoints.shrink()
        cure = _measured(evidence, finding, remedy, trial)
        if finding.kind in left or timeline.divergence or not _helps(evidence, finding, cure):
            verdict.failed.append(remedy)
            continue
        best = verdict.cure
        if not best or (best.metric == cure.metric and _gain(best.metric, best.after, cure.after)):
            verdict.cure = cure
        # A remedy that brings a fault of its own may yet be beaten by the next.
        if left <= old:
            break
    return verdict


def _settings(run: Run, remedy: Remedy) -> dict[str, Any]:
    """All that must be added to the run's source to get the trial, even in another process."""
    edits = sorted(run.timeline.edits, key=lambda edit: edit.step)
    edited = {edit.key: edit.value for edit in edits if edit.is_setting}
    return run.setup.pinned() | edited | remedy.changes


def _measured(evidence: Evidence, finding: Finding, remedy: Remedy, trial: Run) -> Cure:
    old, new = evidence.learner, trial.timeline.learner
    split = old.dataset.judging_split
    before = old.measure(evidence.state, old.dataset.splits[split])
    after = new.measure(trial.timeline.state, new.dataset.splits[split])
    metric = _metric(evidence, finding, trial, before, after)
    settings = _settings(evidence.run, remedy)
    return Cure(remedy, settings, split, metric, before[metric], after[metric], trial)


def _metric(
    evidence: Evidence, finding: Finding, trial: Run, before: Metrics, after: Metrics
) -> str:
    """The one that runs are ranked by; or the next, if the two runs tie in that."""
    old, new = evidence.learner, trial.timeline.learner
    names = list(common_metrics([Yardstick.of(old), Yardstick.of(new)]))
    own = KINDS[finding.kind].metric
    if own in (names if own == "loss" else before):
        return own
    # The headline is the figure that users know, so it is quoted whenever it tells the same story.
    name, headline = next((n for n in names if before[n] != after[n]), names[0]), old.headline
    gains = [_gain(each, before[each], after[each]) for each in (name, headline)]
    return headline if gains[0] == gains[1] and before[headline] != after[headline] else name


def _helps(evidence: Evidence, finding: Finding, cure: Cure) -> bool:
    if KINDS[finding.kind].why_lower or evidence.timeline.divergence:
        return math.isfinite(cure.after)
    return _gain(cure.metric, cure.before, cure.after)


def _gain(metric: str, before: float, after: float) -> bool:
    return merit(metric, after) > merit(metric, before)
