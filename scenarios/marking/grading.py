"""Opens a homework, and marks a class's hand-ins on all cores."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...engine.autograd import Op
from ...engine.debugger.breakpoints.conditions import failure
from ...engine.debugger.runs import Run
from ...engine.errors import UserError
from ..files.access import Access, Ask, named_files, real, with_linked
from ..files.paths import located
from ..format.document import Document
from ..parallel.processes import SentCache, received, usable_cores
from ..problem import Problem
from ..resources.loader import Code, Progress
from ..runs.runfile import is_run_file
from ..trainer import load
from .budget import Budget, Stopped, within_budget
from .hand_in import mark_hand_in
from .hidden_test import HiddenTest


class Mark(NamedTuple):
    file: str
    mark: float
    out_of: float
    reason: str  # empty if every goal was met and no change was left out


def grade(
    homework: str | Path,
    runs: Iterable[str | Path] | str | Path,
    *,
    test_file: str | Path | None = None,
    templates: Code | None = None,
    ops: Iterable[Op] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
    allow: Iterable[str | Path] | str | Path = (),
    ask: Ask | None = None,
) -> list[Mark]:
    """Mark each run file against a scenario's `[exercise]`. The marks are in the files' order.

    `test_file` holds rows that take the place of the test rows, and leave the training as it was.
    The other arguments are those of `load`, and are for the homework alone.
    """
    if is_run_file(homework):
        raise UserError(
            f"{homework} is a run file, and its goals cannot be trusted. "
            "Give the homework's scenario first, and then the hand-ins."
        )
    trainer = load(homework, templates=templates, ops=ops, progress=progress, allow=allow, ask=ask)
    problem = trainer.problem
    hidden_path = None if test_file is None else real(Path(test_file))
    problem.data_cache.resources.access.allow(filter(None, [hidden_path]))
    sent = _Homework(problem, hidden_path)
    _check_goals(Run(sent.hidden.homework, "") if sent.hidden else trainer.debugger.run, problem)
    _shut_in(problem, hidden_path)
    files = [str(run) for run in ([runs] if isinstance(runs, str | Path) else runs)]
    exercise = problem.written.exercise
    out_of = _tidy(math.fsum(goal.marks for goal in exercise.goals))
    work = [partial(_mark, sent, Path(file).absolute()) for file in files]
    budget = Budget(exercise.seconds, exercise.megabytes)
    found: dict[int, Mark] = {}
    with closing(within_budget(work, budget, max(jobs or usable_cores(), 1))) as results:
        for index, result in results:
            marks, reason = (
                (0, f"Stopped: {result.why}.") if isinstance(result, Stopped) else result
            )
            found[index] = Mark(files[index], _tidy(marks), out_of, reason)
            if progress:
                progress("Marking", len(found), len(files))
    return [found[index] for index in range(len(files))]


def _check_goals(run: Run, problem: Problem) -> None:
    """A fault in the homework is the teacher's to mend, and must not show as a class of zeros."""
    goals, document = problem.written.exercise.goals, problem.document
    if not goals:
        raise UserError(
            "it has no goals to mark. Add an [[exercise.goals]] table with a condition.",
            place=document.label or problem.name,
        )
    _ = run.timeline  # Its own faults have their own places.
    for number, goal in enumerate(goals, 1):
        try:
            failure(run, goal.condition)
        except UserError as error:
            key = f"exercise.goals.{number}.condition"
            raise document.locate(UserError(str(error), key=key)) from None


def _shut_in(problem: Problem, hidden_path: Path | None) -> None:
    """From now on, only the files that the homework names can be read, and not its whole folder."""
    resources, document = problem.data_cache.resources, problem.document
    named = [real(located(name, document.folder)) for name in named_files(document.values)]
    named += filter(None, [hidden_path])
    permitted = filter(resources.access.permits, (p for path in named for p in with_linked(path)))
    resources.access, resources.on_progress = Access(list(permitted)), None


class _Homework:
    """A forked process inherits the problem with its features made. Any other makes it again."""

    def __init__(self, problem: Problem, hidden_path: Path | None) -> None:
        self.problem, self._inputs = problem, SentCache(problem.data_cache)
        self.hidden = HiddenTest(problem, hidden_path) if hidden_path else None

    def __reduce__(self) -> tuple[Any, ...]:
        hidden_path = self.hidden and self.hidden.path
        return _rebuilt, (self.problem.document, self._inputs.pickled, hidden_path)


def _rebuilt(document: Document, inputs: bytes, hidden_path: Path | None) -> _Homework:
    return _Homework(Problem(document, received(inputs, document.folder)), hidden_path)


def _mark(homework: _Homework, path: Path) -> tuple[float, str]:
    return mark_hand_in(homework.problem, path, homework.hidden)


def _tidy(marks: float) -> float:
    """3 rather than 3.0, and 0.3 rather than 0.30000000000000004."""
    return int(marks) if marks == int(marks) else round(marks, 6)
