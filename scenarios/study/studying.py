"""Sets a scenario up for a student, who is told which changes `grade` would leave out."""

from __future__ import annotations

import secrets
from dataclasses import replace
from weakref import WeakKeyDictionary

import msgspec

from ...engine.debugger.debugger import Debugger
from ...engine.debugger.lessons.drill import Drill
from ...engine.debugger.lessons.drill_graphs import DrillTable
from ...engine.debugger.lessons.goals import Goals
from ...engine.debugger.lessons.puzzle import Puzzle, hinted_goals
from ...engine.debugger.lessons.study import Study
from ...engine.debugger.lessons.tour import Tour
from ...engine.debugger.runs import Run
from ...engine.errors import UserError
from ...engine.toml_text import parse_toml
from ..marking.changes import Changes
from ..problem import Problem
from ..runs.capturing import store_run
from ..runs.runfile import problem_of


def exercise_goals(problem: Problem) -> Goals | None:
    exercise = problem.scenario.exercise
    if exercise.task:
        return Puzzle(exercise, Refusals(problem), problem.show_findings)
    if not (pairs := hinted_goals(exercise)):
        return None
    return Goals(pairs, stays_met=False, may_change=exercise.may_change, refused=Refusals(problem))


def study_of(debugger: Debugger, tour: Tour | None) -> Study:
    """Of several runs, the first is the exercise as it was set, and the rest are attempts at it."""
    problem = problem_of(debugger.run)
    first = problem_of(debugger.runs[0])
    is_attempt = first.written.exercise == problem.written.exercise
    goals = exercise_goals(first if is_attempt else problem)
    return Study(problem.scenario.title or problem.name, tour, goals)


def drill_of(problem: Problem, reached: int = 1) -> Drill | None:
    """`reached` is the student's level. A seed overrules it, so that a class gets one graph."""
    if not (table := problem.written.drill):
        return None

    def opened(table: DrillTable) -> Debugger:
        return Debugger([Run(problem.changed({"drill": table}))])

    if table.seed is None:
        return Drill(table.level or reached, secrets.randbelow(100_000), opened)
    return Drill(table.level or 1, table.seed, opened)


class Refusals:
    def __init__(self, opened: Problem) -> None:
        self._homework = _as_written(opened)
        self._known: WeakKeyDictionary[Run, tuple[object, list[str]]] = WeakKeyDictionary()

    def __call__(self, run: Run) -> list[str]:
        """This is asked after every key, so it is worked out only when something has changed."""
        key = run.setup, run.timeline.edits
        if run not in self._known or self._known[run][0] != key:
            self._known[run] = key, self._of(run)
        return self._known[run][1]

    def _of(self, run: Run) -> list[str]:
        is_as_set = run.setup is self._homework
        if is_as_set and not run.timeline.edits:
            return []
        changes = Changes(self._homework, store_run(run, hashed=not is_as_set))
        try:
            changes.edits(self._homework if is_as_set else changes.problem())
        except UserError as error:
            return changes.refused or [error.message.removesuffix(".")]
        return changes.refused


def _as_written(problem: Problem) -> Problem:
    """The homework without what `--set` did to it, since that is a change like any other."""
    document = problem.document
    if not (document.overridden and document.text):
        return problem
    values = msgspec.to_builtins(parse_toml(document.text))
    values["exercise"] = document.values["exercise"]  # A teacher may be trying other rules.
    return Problem(replace(document, values=values, overridden=frozenset()), problem.data_cache)
