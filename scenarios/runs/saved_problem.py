"""Functions are never saved, so a saved run checks that those it is given are the same ones."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...engine.data.dataset import Dataset
from ...engine.debugger.timeline.timeline import Timeline
from ...engine.errors import UserError
from ...engine.features.custom import Custom
from ...engine.features.template import Fitted
from ...engine.models.learner import Learner
from ..data.data_cache import DataCache
from ..format.document import Document
from ..problem import Problem
from ..resources.function_hashes import comparable

if TYPE_CHECKING:
    from .runfile import RunFile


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
    ) -> None:
        super().__init__(document, data_cache, fitted, data_hash)
        self.saved_sum = saved_sum

    @cached_property
    def learner(self) -> Learner:
        learner = Problem.learner.func(self)
        if self.saved_sum is not None and abs(_sum(learner.dataset) - self.saved_sum) > 1e-8:
            raise FunctionChanged.of(self)
        return learner


def function_names(problem: Problem) -> list[str]:
    return list(dict.fromkeys(_functions(problem).values()))


def _functions(problem: Problem) -> dict[int, str]:
    """By the numbers of the templates that call them."""
    templates = enumerate(problem.written.features, 1)
    return {n: t.function for n, t in templates if isinstance(t, Custom) and t.enabled}


def custom_sum(problem: Problem) -> float | None:
    """For a run file. A saved run that has not been opened keeps the one that it came with."""
    if isinstance(problem, SavedProblem) and "learner" not in vars(problem):
        return problem.saved_sum
    return _sum(problem.learner.dataset) if function_names(problem) else None


def require_same_functions(problem: SavedProblem, file: RunFile) -> None:
    """By what they give for the training data, so that a tidier function is still the same."""
    if not function_names(problem):
        return
    learner = problem.learner
    if problem.saved_sum is None:  # a file in format 1 has only its metrics to go by
        memo = file.run.memo()
        now = Timeline(learner, memo.edits).history.measure(memo.state)["train"]
        for name, value in file.metrics["train"].items():
            if value is not None and not math.isclose(value, now.get(name, value), rel_tol=1e-6):
                raise FunctionChanged.of(problem)


def check_model(file: RunFile, data_cache: DataCache) -> None:
    """For predicting, which must work without the training data: so the code is compared first."""
    from .matching import allow_matching

    problem, resources = file.problem(file.run, data_cache), data_cache.resources
    names = [name for name in function_names(problem) if name in resources.functions]
    for name in names:
        resources.function(name)
    pairs = [(file.functions.get(name, ""), resources.function_hashes[name]) for name in names]
    if all(saved == now for saved, now in pairs):
        return
    try:
        allow_matching(file, data_cache)
        require_same_functions(problem, file)
    except FunctionChanged:
        raise
    except UserError:  # the data is gone, or may not be read
        if any(saved != now and comparable(saved, now) for saved, now in pairs):
            raise FunctionChanged.of(problem) from None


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
