"""Trains scenarios to their end: in this process, in several, or through any executor."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, as_completed
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from types import ModuleType
from typing import Any, NamedTuple
from uuid import uuid4

from ...engine.debugger.runs import Run
from ...engine.debugger.work import finish
from ...engine.errors import UserError
from ...engine.models.judging import Yardstick
from ..data.data_cache import DataCache
from ..format.document import Document
from ..problem import Problem
from ..report import report
from ..resources.loader import ResourceLoader
from ..runs.capturing import store_run
from ..runs.runfile import StoredRun

Result = tuple[dict[str, Any], StoredRun, Yardstick]  # the report, the run, how it is judged


class _Inputs:
    """The rows and functions of a data cache. They reach another process as bytes."""

    def __init__(self, data_cache: DataCache) -> None:
        self._data_cache = data_cache

    @cached_property
    def pickled(self) -> bytes:
        import cloudpickle  # plain pickle cannot send a lambda, or a function from a notebook

        resources = self._data_cache.resources
        access = replace(resources.access, ask=None)
        try:
            return cloudpickle.dumps(
                (self._data_cache.table, dict(resources.functions), resources.lexicons, access)
            )
        except (pickle.PicklingError, TypeError) as error:
            raise UserError(
                f"A template function cannot be sent to another process: {error}. "
                "Pass executor=ThreadPoolExecutor(1) to train in this one."
            ) from None

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (self.pickled,)


class _Job(NamedTuple):
    """All that another process or machine needs to train one variant."""

    sweep_id: str
    document: Document
    inputs: Any  # _Inputs, or their bytes


class _SweepCache:
    """What a process keeps between the jobs of one sweep, so that it reads the data only once."""

    def __init__(self, data_cache: DataCache) -> None:
        self.data_cache = data_cache
        # The data cache holds rows and features only weakly, so this keeps them for the next job.
        self.latest: Problem | None = None


_CACHES: dict[str, _SweepCache] = {}


def train_each(
    documents: Sequence[Document],
    data_cache: DataCache,
    executor: Executor | None,
    cores: int | None,
) -> Generator[tuple[int, Result]]:
    """Yield each document's index and result as it finishes. Closing this stops the rest."""
    sweep_id, inputs = uuid4().hex, _Inputs(data_cache)
    cores = min(len(documents), cores or _cores())
    jobs = [_Job(sweep_id, document, inputs) for document in documents]
    _CACHES[sweep_id] = _SweepCache(data_cache)
    try:
        if executor:
            yield from _through(executor, jobs)
        elif cores == 1:
            yield from enumerate(map(_train, jobs))
        else:
            yield from _in_processes(jobs, cores)
    finally:
        _CACHES.pop(sweep_id, None)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a shared machine may allow fewer than it has
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _gather(futures: list[Future[Result]], cure: str) -> Generator[tuple[int, Result]]:
    indices = {future: index for index, future in enumerate(futures)}
    try:
        for future in as_completed(futures):
            yield indices[future], future.result()
    except BrokenExecutor:
        raise UserError(
            f"A process ended before its run did, perhaps for lack of memory. {cure}"
        ) from None


def _through(executor: Executor, jobs: list[_Job]) -> Generator[tuple[int, Result]]:
    futures = [executor.submit(_train, job) for job in jobs]
    cure = 'A script that starts its own processes also needs `if __name__ == "__main__":`.'
    try:
        yield from _gather(futures, cure)
    finally:
        for future in futures:
            future.cancel()


def _in_processes(jobs: list[_Job], cores: int) -> Generator[tuple[int, Result]]:
    context = multiprocessing.get_context()
    forks = context.get_start_method() == "fork"
    # A forked process inherits the cache with its features, so nothing need be sent.
    inputs = b"" if forks else jobs[0].inputs.pickled
    pool = ProcessPoolExecutor(cores, context, _start_process)
    try:
        with nullcontext() if forks else _script_hidden():
            futures = [pool.submit(_train, job._replace(inputs=inputs)) for job in jobs]
        yield from _gather(futures, "Try --jobs 1.")
    except BaseException:
        # Before Python 3.14 there is no public way to stop a job that has started.
        for process in list(getattr(pool, "_processes", {}).values()):
            process.kill()
        raise
    finally:
        pool.shutdown()


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A process that is not forked would first run the user's script again, sweep and all."""
    script = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _start_process() -> None:
    # These signals often go to a whole group of processes, and are for the parent to handle.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    for cache in _CACHES.values():
        cache.data_cache.resources.on_progress = cache.data_cache.resources.access.ask = None
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _train(job: _Job) -> Result:
    if (cache := _CACHES.get(job.sweep_id)) is None:
        _CACHES.clear()  # on another machine, nothing says when the last sweep ended
        table, functions, lexicons, access = pickle.loads(job.inputs)
        resources = ResourceLoader(job.document.folder, functions, None, lexicons, access)
        cache = _CACHES[job.sweep_id] = _SweepCache(DataCache(resources, table))
    problem = Problem(job.document, cache.data_cache)
    run = Run(problem)
    timeline, start = run.timeline, time.perf_counter()
    finish(timeline.complete())
    seconds, cache.latest = time.perf_counter() - start, problem
    yardstick = Yardstick.of(timeline.learner)
    return report(run) | {"train_seconds": seconds}, store_run(run), yardstick
