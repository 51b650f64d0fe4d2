"""Trains scenarios to their end: in this process, in several, or through any executor."""

import time
from collections.abc import Generator, Sequence
from concurrent.futures import Executor, as_completed
from typing import Any

from ...engine.debugger.runs import Run
from ...engine.debugger.work import finish
from ...engine.models.judging import Yardstick
from ..data.data_cache import DataCache
from ..format.document import Document
from ..parallel.processes import Jobs, usable_cores
from ..problem import Problem
from ..reports.report import report
from ..runs.capturing import store_run
from ..runs.runfile import StoredRun
from ..search.search import searched

Result = tuple[dict[str, Any], StoredRun, Yardstick]  # the report, the run, how it is judged


def train_each(
    documents: Sequence[Document],
    data_cache: DataCache,
    executor: Executor | None,
    cores: int | None,
    search: bool = False,
) -> Generator[tuple[int, Result]]:
    """Yield each document's index and result as it finishes. Closing this stops the rest.

    With `search`, each chooses its own model.
    """
    cores = min(len(documents), cores or usable_cores())
    with Jobs(_search_and_train if search else _train, documents, data_cache) as jobs:
        if not executor and cores == 1:
            yield from enumerate(jobs.in_this_process())
            return
        started = jobs.through(executor) if executor else jobs.in_processes(cores, "Try --jobs 1.")
        with started as futures:
            indices = {future: index for index, future in enumerate(futures)}
            for future in as_completed(futures):
                yield indices[future], future.result()


def _search_and_train(problem: Problem) -> Result:
    chosen = searched(problem)
    found, run, yardstick = _train(chosen)
    # The notes on this one choice would mislead in a report that stands for several.
    own = set(chosen.notes) - set(problem.notes)
    found["notes"] = [note for note in found["notes"] if note not in own]
    found["train_seconds"] += chosen.search.seconds if chosen.search else 0.0
    return found, run, yardstick


def _train(problem: Problem) -> Result:
    run = Run(problem)
    timeline, start = run.timeline, time.perf_counter()
    finish(timeline.complete())
    seconds, yardstick = time.perf_counter() - start, Yardstick.of(timeline.learner)
    return report(run) | {"train_seconds": seconds}, store_run(run), yardstick
