"""Puts rows that the students have not seen in the place of a homework's test rows.

Setting `data.test_file` would not do. The old test rows would then be trained on, and so the
model that is marked would not be the one that the student saw.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from ...engine.errors import UserError
from ..data.data_cache import Examples
from ..problem import Problem


class HiddenTest:
    def __init__(self, homework: Problem, path: Path) -> None:
        if not homework.scenario.data.file or homework.examples.task.ranks:
            raise UserError("Hidden test rows need a homework with a table or text in data.file.")
        self.path = path
        # Hand-ins that keep the homework's rows share these, and the features made of them.
        self._examples: dict[Examples, Examples] = {}
        self.homework = self.of(homework)

    def of(self, problem: Problem) -> Problem:
        """The same problem, which trains to the same weights, but for its test rows."""
        shown = problem.examples
        unset = dict.fromkeys(("data.test", "data.folds", "data.fold"))
        document = problem.resolved.changed(unset | {"data.test_file": str(self.path)})
        if shown not in self._examples:
            both = Problem(document, problem.data_cache).examples
            if new := set(both.task.class_names) - set(shown.task.class_names):
                raise UserError(
                    f"{self.path.name} has the class {min(new)!r}, which the homework's data "
                    "lacks. Correct those rows, or remove them."
                )
            self._examples[shown] = replace(
                both,
                splits=shown.splits | {"test": both.splits["test"]},
                blocks={},
                datasets=WeakValueDictionary(),
            )
        examples = self._examples[shown]
        edits = _renumbered_edits(problem, len(examples.raw_data.table))
        return _OnExamples(Problem(document.changed(edits), problem.data_cache), examples)


class _OnExamples(Problem):
    def __init__(self, problem: Problem, examples: Examples) -> None:
        super().__init__(problem.document, problem.data_cache)
        self._given = examples

    @property
    def examples(self) -> Examples:
        return self._given


def _renumbered_edits(problem: Problem, rows: int) -> dict[str, Any]:
    """Added rows are numbered on from the last row, which is now the last of the hidden ones."""
    data, shown = problem.scenario.data, problem.examples
    size, gone = len(shown.raw_data.table), set((shown.splits["test"] + 1).tolist())

    def moved(number: int) -> int:
        return number + (rows - size) * (number > size)

    def by_number(edits: dict[str, Any]) -> dict[str, Any]:
        return {str(moved(int(n))): edit for n, edit in edits.items() if int(n) not in gone}

    return {
        "data.drop": [moved(number) for number in data.drop if number not in gone],
        "data.relabel": by_number(data.relabel),
        "data.move": by_number(data.move),
    }
