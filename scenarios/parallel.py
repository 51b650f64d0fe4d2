"""Trains scenarios to their end: in this process, in several, or through any executor."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from typing import Any, NamedTuple
from uuid import uuid4

from ..engine.debugger.runs import Run
from ..engine.debugger.work import finish
from ..engine.errors import UserError
from ..engine.table import Table
from .capturing import store_run
from .document import Document
from .problem import Problem
from .report import report
from .runfile import StoredRun
from .supplies import Function, Supplier
from .workshop import Workshop

Result = tuple[dict[str, Any], StoredRun]  # the report, and the run


class _Job(NamedTuple):
    """All that another process or machine needs to train one variant."""

    batch: str
    document: Document
    table: Table | None
    functions: Mapping[str, Function]
    lexicons: Mapping[str, Mapping[str, float]]


class _Bench:
    """What a process keeps between the jobs of one batch, so that it reads the data only once."""

    def __init__(self, workshop: Workshop) -> None:
        self.workshop = workshop
        self.latest: Problem | None = None  # it holds the rows and features in the workshop


_BENCHES: dict[str, _Bench] = {}


def train_each(
    documents: Sequence[Document], workshop: Workshop, executor: Executor | None, cores: int | None
) -> Generator[tuple[int, Result]]:
    """Each one's place and result, as they finish. Closing it stops the rest."""
    batch, supplier = uuid4().hex, workshop.supplier
    cores = min(len(documents), cores or _cores())
    needs: Any = workshop.table, supplier.functions, supplier.lexicons
    if executor is None and multiprocessing.get_start_method() == "fork":
        needs = None, {}, {}  # a forked process starts with the bench, and its features made
    jobs = [_Job(batch, document, *needs) for document in documents]
    _BENCHES[batch] = _Bench(workshop)
    try:
        if executor:
            yield from _gather(executor, jobs, cancel=True)
        elif cores == 1:
            yield from enumerate(map(_train, jobs))
        else:
            yield from _in_processes(jobs, cores)
    finally:
        _BENCHES.pop(batch, None)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a shared machine may allow fewer than it has
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _gather(executor: Executor, jobs: list[_Job], cancel: bool) -> Generator[tuple[int, Result]]:
    futures = {executor.submit(_train, job): place for place, job in enumerate(jobs)}
    try:
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenExecutor:
        raise UserError(
            "A process ended while it was training, perhaps for lack of memory. Try --jobs 1."
        ) from None
    finally:
        # A pool of our own is stopped outright, and Python 3.11 trips over futures cancelled then.
        if cancel:
            for future in futures:
                future.cancel()


def _in_processes(jobs: list[_Job], cores: int) -> Generator[tuple[int, Result]]:
    pool = ProcessPoolExecutor(cores, initializer=_start_process)
    try:
        yield from _gather(pool, jobs, cancel=False)
    except BaseException:
        # Before Python 3.14 there is no public way to stop a job that has started.
        for process in list(getattr(pool, "_processes", {}).values()):
            process.terminate()
        raise
    finally:
        pool.shutdown()


def _start_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    for bench in _BENCHES.values():
        bench.workshop.supplier.on_progress = None
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _train(job: _Job) -> Result:
    if (bench := _BENCHES.get(job.batch)) is None:
        _BENCHES.clear()  # on another machine, nothing says when the last batch ended
        supplier = Supplier(job.document.folder, job.functions, None, job.lexicons)
        bench = _BENCHES[job.batch] = _Bench(Workshop(supplier, job.table))
    problem = Problem(job.document, bench.workshop)
    run = Run(problem)
    timeline, start = run.timeline, time.perf_counter()
    finish(timeline.complete())
    seconds, bench.latest = time.perf_counter() - start, problem
    return report(run) | {"train_seconds": seconds}, store_run(run)
