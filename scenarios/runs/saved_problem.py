"""The problem of a saved run, which checks that its custom features still have the same values.

A run file never holds code, so the functions of custom templates are given anew when it is opened.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TypeGuard

import numpy as np

from ...engine.data.dataset import Dataset
from ...engine.errors import UserError
from ...engine.features.custom import Custom
from ...engine.features.template import Fitted
from ...engine.models.learner import Learner
from ..data.data_cache import DataCache
from ..format.document import Document
from ..format.migrations import curve_rows_in_format_1
from ..problem import Problem


class FunctionChanged(UserError):
    @classmethod
    def of(cls, problem: Problem) -> FunctionChanged:
        number, name = next(iter(_functions(problem).items()))
        names = function_names(problem)
        return cls(
            f"The template function {' or '.join(map(repr, names))} has changed since this run "
            "was saved, so the weights no longer fit it. Put the old one back, or start a new run "
            f"from this one with --set features.{number}.function={name}"
        )


class SavedProblem(Problem):
    def __init__(
        self,
        document: Document,
        data_cache: DataCache,
        fitted: Sequence[Fitted] | None,
        data_hash: str | None,
        saved_sum: float | None,
        curve_rows: int | None,
    ) -> None:
        super().__init__(document, data_cache, fitted, data_hash)
        self.saved_sum, self.curve_rows = saved_sum, curve_rows

    @cached_property
    def learner(self) -> Learner:
        learner = Problem.learner.func(self)
        if self.saved_sum is not None and abs(_sum(learner.dataset) - self.saved_sum) > 1e-8:
            raise FunctionChanged.of(self)
        stored = self.curve_rows
        learner.curve_rows = curve_rows_in_format_1(learner) if stored is None else stored
        return learner


def is_unopened(problem: Problem) -> TypeGuard[SavedProblem]:
    return isinstance(problem, SavedProblem) and "learner" not in vars(problem)


def curve_rows(problem: Problem) -> int | None:
    return problem.curve_rows if is_unopened(problem) else problem.learner.curve_rows


def function_names(problem: Problem) -> list[str]:
    return list(dict.fromkeys(_functions(problem).values()))


def _functions(problem: Problem) -> dict[int, str]:
    """The names of the custom functions, keyed by the numbers of the templates that call them."""
    templates = enumerate(problem.written.features, 1)
    return {n: t.function for n, t in templates if isinstance(t, Custom) and t.enabled}


def custom_sum(problem: Problem) -> float | None:
    """The checksum of the custom features. A saved run that was never opened keeps its old one."""
    if is_unopened(problem):
        return problem.saved_sum
    return _sum(problem.learner.dataset) if function_names(problem) else None


def _sum(dataset: Dataset) -> float:
    """A weighted sum of the custom features. Unlike a hash, it forgives differences of rounding.

    Each feature is divided by its own size, so that a large one cannot drown a small one.
    """
    total, rows = 0.0, np.arange(len(dataset.table))
    for template, _, part in dataset.pipeline.parts():
        if isinstance(template, Custom):
            x = dataset.inputs.block(rows)[:, part]
            sizes = abs(x).sum(axis=0) + 1e-12
            features = np.cos(rows) @ x / sizes + np.log(sizes)
            total += float(features @ (2 + np.cos(np.arange(len(features)))))
    return total
