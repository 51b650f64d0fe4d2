"""Tries every candidate, on all the cores, and keeps the simplest that is not clearly worse."""

from __future__ import annotations

import multiprocessing
import sys
import threading
import time
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import replace

from ...engine.debugger.candidates import Candidates, Stage, Tried
from ...engine.debugger.work import SLICE, Work, finish, part
from ...engine.errors import UserError
from ..parallel.blas import one_blas_thread
from ..parallel.processes import Jobs, usable_cores
from ..problem import Problem
from ..resources.guarded_ops import PluginFault
from .outcome import Outcome
from .trying import Result, folds, judging_metric, try_out

# A fork starts at once, with the rows already read, but is safe only on Linux.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


class Search:
    def __init__(self, problem: Problem) -> None:
        """`problem` is one whose model is still to be chosen."""
        self._candidates = problem.candidates()
        self._problems = [problem.as_candidate(each) for each in self._candidates]
        self._problem, self._started = problem, time.perf_counter()
        self._stages: list[Stage] = ["waiting"] * len(self._problems)
        self._results: dict[int, Result] = {}
        held_out = folds(problem)
        rows = sum(map(len, held_out)) or len(problem.examples.splits["validation"])
        headline = problem.learner.headline
        self._blank = Candidates((), judging_metric(problem), headline, rows, bool(held_out))

    @classmethod
    def of(cls, problem: Problem) -> Search | None:
        """None if there is nothing to choose, or no rows to choose by."""
        if not problem.candidates():
            return None
        _ = problem.learner  # A fault in the scenario shows here, and not once for each candidate.
        search = cls(problem)
        return search if search._blank.rows else None

    @property
    def candidates(self) -> Candidates:
        """How far it has come."""
        tried = []
        for index, candidate in enumerate(self._candidates):
            name, result = candidate.name, self._results.get(index)
            tried.append(Tried(name, self._stages[index], result.metrics if result else None))
        return replace(self._blank, tried=tuple(tried))

    def run(self, in_background: bool = False) -> Work[None]:
        """Closing this skips what is left. `in_background`, it only ever looks in on the work."""
        cores = min(usable_cores(), len(self._problems))
        # A process or thread that the user has started is one of several already.
        is_main = threading.current_thread() is threading.main_thread()
        if in_background or (cores > 1 and is_main and not multiprocessing.parent_process()):
            yield from self._in_processes(cores, in_background)
            return
        share = 1 / len(self._problems)
        for index, problem in enumerate(self._problems):
            self._note(index, (yield from part(_tried(problem), index * share, share)))

    def _in_processes(self, cores: int, in_background: bool) -> Work[None]:
        # The largest start first, so that the small ones fill the gaps and all end together.
        order = list(range(len(self._problems)))[::-1]
        documents = [self._problems[index].document for index in order]
        cure = "To do without the search: --set candidate=linear"
        with (
            Jobs(_try_to_the_end, documents, self._problem.data_cache) as jobs,
            jobs.in_processes(cores, cure, START_METHOD, gently=in_background) as futures,
        ):
            left = dict(zip(futures, order, strict=True))
            while left:
                for index in list(left.values())[:cores]:
                    self._stages[index] = "training"
                yield 1 - len(left) / len(order)
                patience = 0 if in_background else 30 * SLICE / 1e6
                for future in wait(left, patience, FIRST_COMPLETED).done:
                    self._note(left.pop(future), future.result())

    def _note(self, index: int, result: Result | None) -> None:
        self._stages[index] = "done" if result else "failed"
        if result:
            self._results[index] = result

    def choice(self) -> Problem:
        """The choice among the candidates that have been tried. If none has, the simplest."""
        results, chosen = self._results, 0
        if results:
            best = max(results.values(), key=lambda result: result.merit)
            chosen = min(i for i, each in results.items() if not each.is_clearly_worse_than(best))
        self._stages = [each if each in ("done", "failed") else "skipped" for each in self._stages]
        problem = self._problems[chosen]
        _ = problem.examples  # The data cache keeps the rows only while some problem holds them.
        setups = tuple(map(problem.as_candidate, self._candidates))
        problem.search = Outcome(
            replace(self.candidates, chosen=chosen, setups=setups),
            results[chosen].run if results else None,
            time.perf_counter() - self._started,
        )
        return problem


@one_blas_thread()
def searched(problem: Problem) -> Problem:
    """The problem with its model chosen, if that was left open."""
    if not (search := Search.of(problem)):
        return problem
    work = search.run()
    try:
        for share in work:
            problem.data_cache.resources.progress("Choosing a model", int(share * 1000), 1000)
    finally:
        work.close()
    return search.choice()


def _tried(problem: Problem) -> Work[Result | None]:
    """A candidate that is past one of the limits only drops out."""
    try:
        return (yield from try_out(problem))
    except PluginFault:
        raise
    except UserError:
        return None


def _try_to_the_end(problem: Problem) -> Result | None:
    return finish(_tried(problem))
