"""Copies a debugger, so that a stop of a lesson is worked out once and can be visited often."""

import copy
from dataclasses import replace

from ..commands.row_editing import EditedRun
from ..debugger import Debugger
from ..findings.verdicts import Verdict, notes_on
from ..runs import Run


def fork(debugger: Debugger) -> Debugger:
    """Nothing that is done to the copy touches the original. Data and past states are shared."""
    copies: dict[Run, Run] = {}
    other = debugger.fork([_fork_run(run, copies) for run in debugger.runs])
    # The panes work out again whatever else was kept. These two are made only by their commands.
    other.keep("suspects", other.timeline, debugger.kept("suspects", debugger.timeline))
    other.keep("slices", other.moment, debugger.kept("slices", debugger.moment))
    return other


def _fork_run(run: Run, copies: dict[Run, Run]) -> Run:
    if run in copies:
        return copies[run]
    copies[run] = other = copy.copy(run)
    other.timeline = run.timeline.fork()
    if isinstance(other, EditedRun):
        other.parent = _fork_run(other.parent, copies)
    # The doctor's trials are runs too, and `cure` hands one of them to the user.
    old, new = notes_on(run), notes_on(other)
    new.trials = {key: _fork_run(trial, copies) for key, trial in old.trials.items()}
    for kind, verdict in old.verdicts.items():
        cure = verdict.cure and replace(verdict.cure, run=_fork_run(verdict.cure.run, copies))
        new.verdicts[kind] = Verdict(cure, list(verdict.failed))
    return other
