"""Sorts what a hand-in has changed into what the homework allows and what it does not.

The scenario to train is always built from the homework's own, one allowed value at a time.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import PureWindowsPath
from typing import Any

import msgspec

from ...engine.debugger.lessons.exercise import WEIGHTS
from ...engine.debugger.timeline.edits import IN_PLACE, Edit
from ...engine.errors import UserError
from ..files.access import named_files, with_files_renamed
from ..format.document import Document
from ..format.may_change import FIXED, TABLES
from ..format.schema import READING_KEYS, Scenario
from ..problem import Problem
from ..runs.runfile import StoredRun

_BY_EXAMPLE = ("drop", "relabel", "move")
# These say only where the rows are and how they are written. What they gave is judged by its hash.
_OF_READING = FIXED | {f"data.{key}" for key in (*READING_KEYS, "spelling")}
_OF_DATA = ("data", "features", "graph")


class Changes:
    """`refused` names what has been left out. It is of use even if a later step fails."""

    def __init__(self, homework: Problem, handed: StoredRun | dict[str, Any]) -> None:
        """What is handed in is a run, or the values of a scenario file."""
        self._homework, self._run = homework, None if isinstance(handed, dict) else handed
        self._values = handed if isinstance(handed, dict) else handed.scenario
        self._exercise = homework.written.exercise
        self._files = set(named_files(homework.document.values))
        self._keys: list[str] = []
        self._others: list[str] = []

    @property
    def refused(self) -> list[str]:
        return list(dict.fromkeys(self._keys + self._others))

    @property
    def epochs(self) -> int:
        """How many the hand-in asks for, whether or not it may."""
        return self._theirs(self._homework).train.epochs

    def problem(self) -> Problem:
        """The homework, with the allowed changes to its scenario."""
        homework = self._homework
        # A hand-in has its guesses written out, and some follow from what the student changed, as
        # Adam's rate does. So the guesses are made afresh before the two are compared again.
        changes = self._allowed(homework.scenario, self._theirs(homework))
        changes.pop("features", None)
        guessed = Problem(homework.document.changed(changes), homework.data_cache)
        changes = self._allowed(guessed.scenario, self._theirs(guessed))
        problem = Problem(guessed.resolved.changed(changes), homework.data_cache)
        self._require_no_ignored_column(problem)
        if not self._run:
            if self._values.get("candidate") not in (None, homework.written.candidate):
                self._others.append("candidate")
        elif problem.data_hash == self._run.data_hash:
            self._keys = [key for key in self._keys if key not in _OF_READING]
        elif all(key in _OF_READING - FIXED for key in self._keys if key.startswith(_OF_DATA)):
            self._others.append("the contents of the data")
        # Only format 1 lacks `curve_rows`. Opening it writes out that version's default monitor.
        is_old = self._run and self._run.curve_rows is None
        if is_old and self._values.get("train", {}).get("monitor") == "accuracy":
            self._keys = [key for key in self._keys if key != "train.monitor"]
        return problem

    def edits(self, problem: Problem) -> list[Edit]:
        """The allowed edits along the run, each checked as if it had just been typed."""
        taken = []
        for edit in self._run.edits if self._run else ():
            step, is_setting = max(edit.step, 0), edit.key in IN_PLACE
            if not self._exercise.allows(edit.key if is_setting else WEIGHTS):
                self._others.append(
                    f"{'' if is_setting else 'the weight '}{edit.key} at step {step}"
                )
            elif is_setting:
                train = problem.changed({edit.key: edit.value}).scenario.train
                taken.append(Edit(step, edit.key, getattr(train, edit.key.removeprefix("train."))))
            elif isinstance(edit.value, float) and math.isfinite(edit.value):
                taken.append(Edit(step, edit.key, edit.value, edit.index))
            else:
                raise UserError(f"the weight {edit.key} is set to something that is not a number.")
        return taken

    def _theirs(self, ours: Problem) -> Scenario:
        tables = {
            name: self._values[name] for name in (*TABLES, "features") if name in self._values
        }
        if not self._run:  # What a scenario file leaves to be guessed gets the homework's guess.
            tables = _with_guesses(tables, ours)
        document = Document("", with_files_renamed(tables, self._our_file))
        return self._with_held_out_rows_kept(document.scenario())

    def _allowed(self, ours: Scenario, theirs: Scenario) -> dict[str, Any]:
        self._keys, mine, other = [], dict(_settings(ours)), dict(_settings(theirs))
        merged = {key: self._merged(key, value, other.get(key)) for key, value in mine.items()}
        return {key: value for key, value in merged.items() if value != mine[key]}

    def _merged(self, key: str, ours: Any, theirs: Any) -> Any:
        """Their value as far as it is allowed, and ours elsewhere. None is a missing value."""
        if ours == theirs:
            return ours
        may_change = key not in FIXED and self._exercise.allows(key, theirs)
        if may_change and set(named_files({key: theirs})) <= self._files:
            return theirs
        if may_change or any(name.startswith(f"{key}.") for name in self._exercise.may_change):
            if type(ours) is type(theirs) is list:
                pairs = enumerate(zip_longest(ours, theirs), 1)
                items = (self._merged(f"{key}.{number}", *pair) for number, pair in pairs)
                return [item for item in items if item is not None]
            if _are_tables_of_one_kind(ours, theirs):
                found = {
                    name: self._merged(f"{key}.{name}", ours.get(name), theirs.get(name))
                    for name in ours | theirs
                }
                return {name: value for name, value in found.items() if value is not None}
        self._keys.append(f"{key}, which names a file" if may_change else key)
        return ours

    def _our_file(self, path: str) -> str:
        """A student's copy of one of the homework's files is in some other folder."""
        if path in self._files:
            return path
        name = PureWindowsPath(path).name  # This splits at either kind of slash.
        return next((f for f in sorted(self._files) if PureWindowsPath(f).name == name), path)

    def _with_held_out_rows_kept(self, theirs: Scenario) -> Scenario:
        """Even where rows may be edited, those that the goals are measured on may not."""
        ours, data = self._homework.scenario.data, theirs.data
        for name in _BY_EXAMPLE:
            mine, other = getattr(ours, name), getattr(data, name)
            if mine == other or not self._exercise.allows(f"data.{name}"):
                continue
            held_out = self._held_out()
            fixed, handed = _among(mine, held_out, True), _among(other, held_out, True)
            if fixed != handed:
                self._others.append(f"data.{name} of held-out rows")
            free = _among(other, held_out, False)
            kept = sorted([*fixed, *free]) if name == "drop" else fixed | free
            data = msgspec.structs.replace(data, **{name: kept})
        return msgspec.structs.replace(theirs, data=data)

    def _held_out(self) -> set[int]:
        """The numbers of the test examples, and of the validation ones if a goal is about them."""
        splits = self._homework.examples.splits
        judged = any("validation." in goal.condition for goal in self._exercise.goals)
        return {
            row + 1 for name in ["test", *["validation"] * judged] for row in splits[name].tolist()
        }

    def _require_no_ignored_column(self, problem: Problem) -> None:
        """`data.ignore` only steers the guesses, but a teacher means it for any template."""
        ignored = self._homework.written.data.ignore
        if not ignored or self._exercise.allows("data.ignore"):
            return
        table = problem.examples.raw_data.table
        used = set(problem.learner.dataset.pipeline.reads)
        used -= set(self._homework.learner.dataset.pipeline.reads)
        if problem.scenario.data.weight != self._homework.scenario.data.weight:
            used |= set(filter(None, [problem.scenario.data.weight]))
        read = {table.resolve(name) for name in used if table.has(name)}
        for name in ignored:
            if table.has(name) and table.resolve(name) in read:
                raise UserError(f"it uses the column {name!r}, which the homework leaves out.")


def _with_guesses(tables: dict[str, Any], ours: Problem) -> dict[str, Any]:
    written, resolved = ours.document.values, ours.resolved.values
    found = {"features": resolved["features"]} if ours.guesses_features else {}
    for name in TABLES:
        guesses = {
            k: v for k, v in resolved.get(name, {}).items() if k not in written.get(name, ())
        }
        if guesses and isinstance(table := tables.get(name, {}), dict):
            found[name] = guesses | table
    return tables | found | {"features": tables.get("features") or found.get("features", [])}


def _settings(scenario: Scenario) -> Iterator[tuple[str, Any]]:
    """Every key that bears on training, with the defaults filled in."""
    for name in TABLES:
        if (table := getattr(scenario, name)) is not None:
            for key, value in msgspec.structs.asdict(table).items():
                yield f"{name}.{key}", _plain(value)
    yield "features", _plain(scenario.features)


def _are_tables_of_one_kind(ours: Any, theirs: Any) -> bool:
    are_tables = isinstance(ours, dict) and isinstance(theirs, dict)
    return are_tables and ours.get("kind") == theirs.get("kind")


def _plain(value: Any) -> Any:
    """As a run file holds it, so that a tuple equals the list that it was saved as."""
    return msgspec.json.decode(msgspec.json.encode(value))


def _among(edits: Any, numbers: set[int], inside: bool) -> Any:
    """The edits, in a list or a table, that are of these examples; or else those of the others."""

    def is_wanted(number: int | str) -> bool:
        text = str(number)
        return (text.isdecimal() and len(text) < 12 and int(text) in numbers) == inside

    if isinstance(edits, dict):
        return {number: edit for number, edit in edits.items() if is_wanted(number)}
    return sorted(filter(is_wanted, edits))
