"""Runs every check on a run, and remembers what they found."""

from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from ...data.dataset import Dataset
from ...errors import UserError
from ..runs import Run
from ..timeline.timeline import Timeline
from ..work import T, Work, as_work, part
from .finding import Finding

HELD_BACK = "This puzzle holds its findings back until its last hint. `:hint` gives the next one."


class _Examination(Struct, frozen=True):
    reached: tuple[int, bool]  # how far the run had come, and whether it had diverged
    findings: tuple[Finding, ...]


_OF_RUNS: WeakKeyDictionary[Timeline, _Examination] = WeakKeyDictionary()
_OF_DATA: WeakKeyDictionary[Dataset, dict[str, Finding | None]] = WeakKeyDictionary()


def examine(run: Run) -> Work[tuple[Finding, ...]]:
    """The findings, gravest first, of the run as far as it has been trained."""
    if not is_examined(run):
        timeline = run.timeline
        reached = _reached(timeline)
        _OF_RUNS[timeline] = _Examination(reached, (yield from quietly(_check_all(run))))
    return known_findings(run)


def known_findings(run: Run) -> tuple[Finding, ...]:
    """Those of the last examination, which takes no time. The run may have gone on since."""
    known = _OF_RUNS.get(run.timeline)
    return known.findings if known else ()


def is_examined(run: Run) -> bool:
    if run.setup.hides_findings:  # Nothing is checked, so nothing can show the puzzle's answer.
        return True
    known = _OF_RUNS.get(run.timeline)
    return known is not None and known.reached == _reached(run.timeline)


def require_findings_shown(run: Run) -> None:
    if run.setup.hides_findings:
        raise UserError(HELD_BACK)


def cause_of_divergence(findings: tuple[Finding, ...]) -> Finding | None:
    from .catalog import KINDS

    return next((found for found in findings if KINDS[found.kind].cause), None)


def divergence_message(run: Run) -> Work[str]:
    """Where the run diverged and why, for a place where its findings are not in sight."""
    assert run.timeline.divergence
    where, cause = run.timeline.divergence.message, cause_of_divergence((yield from examine(run)))
    return f"{where} {cause.message} `:doctor` tries cures." if cause else where


def quietly(work: Work[T]) -> Work[T]:
    """A broken model's numbers overflow, and the checks expect that. The caller's code may not."""
    while True:
        try:
            with np.errstate(all="ignore"):
                share = next(work)
        except StopIteration as done:
            return done.value
        yield share


def _reached(timeline: Timeline) -> tuple[int, bool]:
    return timeline.frontier, timeline.divergence is not None


def _check_all(run: Run) -> Work[tuple[Finding, ...]]:
    # These are imported late, since the process that draws needs none of them.
    from .catalog import KINDS
    from .evidence import Evidence

    evidence, found = Evidence(run), []
    of_data = _OF_DATA.setdefault(evidence.dataset, {})
    unchecked = [kind for kind in KINDS.values() if kind.of_data and kind.name not in of_data]
    if unchecked and evidence.has_real_rows:
        yield from part(evidence.read_data(), 0, 0.1)
        for kind in unchecked:
            of_data[kind.name] = yield from part(as_work(kind.check(evidence)), 0.1, 0)
    yield from part(evidence.gather(), 0.1, 0.4)
    for done, kind in enumerate(KINDS.values()):
        share = 0.5 + 0.5 * done / len(KINDS)
        if any(kind.name in KINDS[cause.kind].explains for cause in found):
            continue
        check = of_data.get(kind.name) if kind.of_data else kind.check(evidence)
        if finding := (yield from part(as_work(check), share, 0)):
            could_follow = any(kind.name in KINDS[cause.kind].brings_about for cause in found)
            if not (could_follow and (finding.step or 0) > evidence.start):
                found.append(finding)
        yield share
    return tuple(found)
