"""Trains many variants of a scenario in parallel: a grid of settings, or the folds of the data."""

from __future__ import annotations

import itertools
import math
import os
import signal
import statistics
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..engine import limits
from ..engine.debugger.debugger import Debugger
from ..engine.debugger.runs import Run
from ..engine.debugger.typed import show_value
from ..engine.debugger.work import finish
from ..engine.errors import UserError
from ..engine.table import Table
from .document import Document
from .problem import Problem, Workshop
from .report import report
from .runfile import StoredRun, store_run
from .supplies import Function, Supplier
from .trainer import Trainer

MOST_RUNS = 10_000
SEEDS = ("train.seed", "data.seed")


@dataclass(frozen=True)
class Job:
    """All that another process or machine needs to train one variant."""

    sweep: str
    document: Document
    table: Table | None
    functions: Mapping[str, Function]


@dataclass(frozen=True)
class Outcome:
    settings: dict[str, Any]
    report: dict[str, Any]
    run: StoredRun = field(repr=False)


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
            stored, base = outcome.run, self.problem
            document = Document(stored.name, stored.scenario, base.document.folder)
            note = ", ".join(f"{key} = {show_value(v)}" for key, v in outcome.settings.items())
            runs.append(
                Run(Problem(document, base.workshop, None, stored.data_hash), note, stored.memo())
            )
        if not runs:
            raise UserError("No run finished.")
        debugger = Debugger(runs)
        debugger.show(view="runs")
        return Trainer(debugger)


def sweep(
    trainer: Trainer,
    vary: Mapping[str, Sequence[Any]],
    executor: Executor | None = None,
    jobs: int | None = None,
) -> Sweep:
    """Train every combination, on all cores, `jobs` of them, or `executor`. Ctrl+C keeps the done."""
    count = math.prod(map(len, vary.values()))
    limits.require(count, MOST_RUNS, "runs", "Vary fewer values.")
    grid = [dict(zip(vary, values, strict=True)) for values in itertools.product(*vary.values())]
    outcomes: dict[int, Outcome] = {}
    try:
        with closing(_train_all(trainer.problem, grid, executor, jobs)) as results:
            for place, outcome in results:
                outcomes[place] = outcome
    except KeyboardInterrupt:
        pass
    done = [outcomes[place] for place in sorted(outcomes)]
    learner = trainer.debugger.learner
    split = "validation" if all(outcome.report["validation"] for outcome in done) else "train"
    metric = learner.train.monitor or learner.dataset.task.headline
    return Sweep(
        trainer.problem, f"{split}.{metric}", _rank(done, split, metric), len(done) < count
    )


def cross_validate(
    trainer: Trainer, folds: int, executor: Executor | None = None
) -> dict[str, Any]:
    """The first fold's report, with each split's means over the folds, and every fold's own."""
    grid = [
        {"data.folds": folds, "data.fold": fold + 1} for fold in range(min(folds, MOST_RUNS) or 1)
    ]
    with closing(_train_all(trainer.problem, grid, executor)) as results:
        reports = [outcome.report for _, outcome in sorted(results, key=lambda pair: pair[0])]
    found = dict(reports[0])
    for split in ("train", "validation", "test"):
        if parts := [each[split] for each in reports if each[split]]:
            columns = {name: [part[name] for part in parts] for name in parts[0]}
            found[split] = {
                n: None if None in v else statistics.fmean(v) for n, v in columns.items()
            }
            found[split]["rows"] = round(found[split]["rows"])
    return found | {
        "diverged": next(filter(None, (each["diverged"] for each in reports)), None),
        "train_seconds": sum(each["train_seconds"] for each in reports),
        "folds": [each["test"] for each in reports],
    }


def _rank(outcomes: list[Outcome], split: str, metric: str) -> list[Standing]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        chosen = {key: value for key, value in outcome.settings.items() if key not in SEEDS}
        groups.setdefault(repr(chosen), []).append(outcome)
    ranking = []
    for runs in groups.values():
        values: list[Any] = [
            None if r.report["diverged"] else r.report[split].get(metric) for r in runs
        ]
        chosen = {key: value for key, value in runs[0].settings.items() if key not in SEEDS}
        mean = None if None in values else statistics.fmean(values)
        spread = statistics.stdev(values) if mean is not None and len(values) > 1 else None
        ranking.append(Standing(chosen, mean, spread, runs))

    def merit(standing: Standing) -> tuple[float, float]:
        if standing.mean is None:
            return math.inf, 0
        loss = statistics.fmean(run.report[split]["loss"] or 0 for run in standing.runs)
        return standing.mean if metric == "loss" else -standing.mean, loss

    return sorted(ranking, key=merit)


def _train_all(
    problem: Problem,
    grid: list[dict[str, Any]],
    executor: Executor | None,
    cores: int | None = None,
) -> Iterator[tuple[int, Outcome]]:
    """Each variant's place in the grid and its outcome, as they finish."""
    workshop, name = problem.workshop, uuid4().hex
    # Every variant's keys are checked before any is trained.
    jobs = [
        Job(name, problem.changed(changes).document, workshop.table, workshop.supplier.functions)
        for changes in grid
    ]
    _WORKSHOPS[name] = workshop  # a forked process then starts with the features already made
    pool = executor or ProcessPoolExecutor(
        min(len(jobs), cores or os.cpu_count() or 1), initializer=_start
    )
    local = executor is None and _forks()
    futures = {
        pool.submit(_train, Job(name, job.document, None, {}) if local else job): place
        for place, job in enumerate(jobs)
    }
    try:
        while futures:
            workshop.supplier.progress("Training", len(jobs) - len(futures), len(jobs))
            # Dask's futures and the standard ones both serve here.
            for future in wait(futures, return_when="FIRST_COMPLETED").done:
                place = futures.pop(future)
                yield place, Outcome(grid[place], *future.result())
    finally:
        _WORKSHOPS.pop(name, None)
        for future in futures:
            future.cancel()
        if executor is None:
            for process in list(getattr(pool, "_processes", {}).values()) if futures else ():
                process.terminate()
            pool.shutdown()


_WORKSHOPS: dict[str, Workshop] = {}  # by sweep, so that a process reads the data only once
_LATEST: list[Problem] = []  # keeps the last variant's features alive for the next


def _forks() -> bool:
    import multiprocessing

    return multiprocessing.get_start_method() == "fork"


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    for workshop in _WORKSHOPS.values():
        workshop.supplier.on_progress = None


def _train(job: Job) -> tuple[dict[str, Any], StoredRun]:
    if job.sweep not in _WORKSHOPS:
        _WORKSHOPS.clear()
        _WORKSHOPS[job.sweep] = Workshop(
            Supplier(Path(job.document.folder), job.functions), job.table
        )
    problem = Problem(job.document, _WORKSHOPS[job.sweep])
    run = Run(problem)
    timeline, start = run.timeline, time.perf_counter()
    finish(timeline.complete())
    seconds = time.perf_counter() - start
    _LATEST[:] = [problem]
    return report(run) | {"train_seconds": seconds}, store_run(run)
