"""Compares many variants of a scenario: a grid of settings, or the folds of the data."""

from __future__ import annotations

import itertools
import math
import shlex
import statistics
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from ...engine import limits
from ...engine.data.metrics import merit
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.parsing.values import show_changes
from ...engine.debugger.runs import Run
from ...engine.errors import UserError
from ...engine.figures import counted
from ...engine.models.catalog import learner_of
from ...engine.models.expression import ExpressionLearner
from ...engine.models.judging import Yardstick, common_metrics
from ...engine.models.unused_keys import unused_keys
from ..files.access import named_files
from ..problem import Problem
from ..reports.evaluation import over_folds
from ..runs.runfile import StoredRun
from ..trainer import Trainer
from .parallel import train_each

MOST_RUNS = 10_000
SEEDS = ("train.seed", "data.seed")


@dataclass(frozen=True)
class Outcome:
    settings: dict[str, Any]
    report: dict[str, Any]
    run: StoredRun = field(repr=False)
    yardstick: Yardstick = field(repr=False)


@dataclass(frozen=True)
class Standing:
    """One choice of settings, over all of its seeds."""

    settings: dict[str, Any]
    mean: float | None  # None if a run diverged
    spread: float | None  # the standard deviation, given two seeds or more
    runs: list[Outcome]


@dataclass(frozen=True)
class Sweep:
    problem: Problem = field(repr=False)
    metric: str  # such as "validation.accuracy"
    ranking: list[Standing]  # the best first
    interrupted: bool

    def open(self) -> Trainer:
        """Every finished run in one trainer, with the best in use."""
        runs = []
        for outcome in (outcome for standing in self.ranking for outcome in standing.runs):
            problem = outcome.run.problem(self.problem.data_cache)
            runs.append(Run(problem, show_changes(outcome.settings), outcome.run.memo()))
        if not runs:
            raise UserError("No run finished.")
        debugger = Debugger(runs)
        debugger.show(view="runs")
        return Trainer(debugger)


class SweepFailed(UserError):
    """One run could not be trained. `finished` has those that were."""

    def __init__(self, error: UserError, finished: Sweep) -> None:
        super().__init__(error.message, error.key, error.place)
        self.finished = finished


def sweep(
    trainer: Trainer,
    vary: Mapping[str, Sequence[Any]],
    executor: Executor | None = None,
    jobs: int | None = None,
) -> Sweep:
    """Train every combination: on all cores, on `jobs` of them, or through `executor`.

    Ctrl+C ends it early, with the runs that have finished.
    """
    for key, values in vary.items():
        if isinstance(values, str) or not len(values):
            raise UserError("give a list of values to try.", key=key)
    count = math.prod(map(len, vary.values()))
    limits.require(count, MOST_RUNS, "runs", "Vary fewer values.")
    grid = [dict(zip(vary, values, strict=True)) for values in itertools.product(*vary.values())]
    outcomes: dict[int, Outcome] = {}
    try:
        with (
            suppress(KeyboardInterrupt),
            closing(_train_all(trainer, grid, executor, jobs)) as runs,
        ):
            for index, outcome in runs:
                outcomes[index] = outcome
    except UserError as error:
        raise SweepFailed(error, _ranked(trainer, outcomes, count)) from None
    return _ranked(trainer, outcomes, count)


def _ranked(trainer: Trainer, outcomes: dict[int, Outcome], count: int) -> Sweep:
    done = [outcomes[index] for index in sorted(outcomes)]
    split = "validation" if all(outcome.report["validation"] for outcome in done) else "train"
    yardsticks = [outcome.yardstick for outcome in done]
    metric, *ties = common_metrics(yardsticks or [Yardstick.of(trainer.debugger.learner)])
    ranking = _rank(done, split, metric, ties)
    return Sweep(trainer.problem, f"{split}.{metric}", ranking, interrupted=len(done) < count)


def cross_validate(
    trainer: Trainer, folds: int, executor: Executor | None = None
) -> dict[str, Any]:
    """The first fold's report, with each split's means over the folds, and every fold's own.

    If the model was left to a search, each fold chooses its own, whatever the trainer's was.
    """
    return folds_report(trainer, train_folds(trainer, folds, executor))


def train_folds(trainer: Trainer, folds: int, executor: Executor | None) -> list[Outcome]:
    trainer.problem.changed({"data.folds": folds})  # This refuses a number out of range.
    grid = [{"data.folds": folds, "data.fold": fold + 1} for fold in range(folds)]
    with closing(_train_all(trainer, grid, executor)) as results:
        return [outcome for _, outcome in sorted(results, key=lambda pair: pair[0])]


def folds_report(trainer: Trainer, outcomes: list[Outcome]) -> dict[str, Any]:
    reports = [outcome.report for outcome in outcomes]
    found = reports[0] | over_folds(reports)
    for split in ("train", "validation", "test", "baseline"):
        if parts := [each[split] for each in reports if each[split]]:
            found[split] = {name: _mean([part[name] for part in parts]) for name in parts[0]}
            found[split]["rows"] = round(statistics.fmean(part["rows"] for part in parts))
    chosen = [_kept(each["candidates"]) for each in reports]
    if searched := any(chosen):
        found["notes"] = [_choices(chosen), *found["notes"]]
    return found | {
        "fold_candidates": chosen if searched else None,
        "diverged": next(filter(None, (each["diverged"] for each in reports)), None),
        "train_seconds": sum(each["train_seconds"] for each in reports),
        "files": trainer.access.names(),
        "folds": [each["test"] for each in reports],
    }


def _kept(candidates: list[dict[str, Any]] | None) -> str:
    """A fold that had nothing to choose among has no name for its model."""
    return next((each["name"] for each in candidates or () if each["kept"]), "")


def _choices(chosen: list[str]) -> str:
    counts = Counter(name or "linear" for name in chosen).most_common()
    listed = "; ".join(f"{name} in {counted(count, 'fold')}" for name, count in counts)
    return (
        f"Each fold chose its own model, without seeing its test rows: {listed}. To test one "
        f"model in every fold: --set {shlex.quote(f'candidate={counts[0][0]}')}"
    )


def _rank(outcomes: list[Outcome], split: str, metric: str, ties: list[str]) -> list[Standing]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(repr(_without_seeds(outcome)), []).append(outcome)
    ranking = []
    for runs in groups.values():
        reports = [run.report for run in runs]
        values: list[Any] = [None if r["diverged"] else r[split].get(metric) for r in reports]
        mean = _mean(values)
        spread = statistics.stdev(values) if mean is not None and len(values) > 1 else None
        ranking.append(Standing(_without_seeds(runs[0]), mean, spread, runs))

    def order(standing: Standing) -> list[float]:
        if standing.mean is None:
            return [math.inf]
        losses = [_mean([run.report[split][name] for run in standing.runs]) or 0 for name in ties]
        return [-merit(metric, standing.mean), *losses]

    return sorted(ranking, key=order)


def _without_seeds(outcome: Outcome) -> dict[str, Any]:
    return {key: value for key, value in outcome.settings.items() if key not in SEEDS}


def _mean(values: list[Any]) -> float | None:
    return None if None in values else statistics.mean(values)


def _why_unused(problem: Problem, key: str) -> str | None:
    scenario = problem.scenario
    kind = ExpressionLearner if scenario.graph else learner_of(scenario.model.kind)
    return unused_keys(kind, scenario.model, scenario.train).get(".".join(key.split(".")[:2]))


def _train_all(
    trainer: Trainer, grid: list[dict[str, Any]], executor: Executor | None, jobs: int | None = None
) -> Generator[tuple[int, Outcome]]:
    """Yield each variant's index in the grid and its outcome, as it finishes."""
    problem, edited = trainer.problem, trainer.debugger.run.edited_settings()
    trainer.access.allow(named_files(grid), problem.document.folder)
    for name in named_files(grid):  # so that the report names those that other processes read
        problem.data_cache.resources.permit(name)
    # Every variant's keys are checked before any is trained.
    variants = [problem.changed(edited | changes) for changes in grid]
    for key in (key for key in grid[0] if key.startswith(("model.", "train."))):
        if all(_why_unused(variant, key) for variant in variants):
            reason = _why_unused(variants[0], key)
            raise UserError(f"varying it would change nothing, since {reason}.", key=key)
    # The rows that chose the model are other folds' test rows, so each fold must choose afresh.
    search = "data.fold" in grid[0] and bool(problem.search or problem.candidates())
    unchosen = {"candidate": None} if search else {}
    documents = [variant.document.changed(unchosen) for variant in variants]
    with closing(train_each(documents, problem.data_cache, executor, jobs, search)) as results:
        for done, (index, result) in enumerate(results, 1):
            yield index, Outcome(grid[index], *result)
            problem.data_cache.resources.progress("Training", done, len(grid))
