"""Calls a function on each of several variants of a scenario, in other processes."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import uuid4

from ...engine.errors import UserError
from ..data.data_cache import DataCache
from ..format.document import Document
from ..problem import Problem
from ..resources.loader import ResourceLoader
from .blas import one_blas_thread

T = TypeVar("T")


class SentCache:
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


def received(inputs: bytes, folder: Path) -> DataCache:
    """The data cache of a process that has been sent `SentCache`."""
    table, functions, lexicons, access = pickle.loads(inputs)
    return DataCache(ResourceLoader(folder, functions, None, lexicons, access), table)


class _Job(NamedTuple):
    """All that another process or machine needs to work on one variant."""

    batch_id: str
    function: Callable[[Problem], Any]
    document: Document
    inputs: Any  # SentCache, or their bytes


class _Cache:
    """What a process keeps between the jobs of one batch, so that it reads the data only once."""

    def __init__(self, data_cache: DataCache) -> None:
        self.data_cache = data_cache
        # The data cache holds rows and features only weakly, so this keeps them for the next job.
        self.latest: Problem | None = None


_CACHES: dict[str, _Cache] = {}


class Jobs(Generic[T]):
    """A job for each document. Use it in a `with` block, and do the jobs in one of three ways."""

    def __init__(
        self, function: Callable[[Problem], T], documents: Sequence[Document], data_cache: DataCache
    ) -> None:
        self._id, self._data_cache, self._inputs = uuid4().hex, data_cache, SentCache(data_cache)
        self._jobs = [_Job(self._id, function, document, self._inputs) for document in documents]

    def __enter__(self) -> Jobs[T]:
        _CACHES[self._id] = _Cache(self._data_cache)
        return self

    def __exit__(self, *error: object) -> None:
        _CACHES.pop(self._id, None)

    def in_this_process(self) -> Iterator[T]:
        return map(_do, self._jobs)

    @contextmanager
    def through(self, executor: Executor) -> Iterator[list[Future[T]]]:
        futures = [executor.submit(_do, job) for job in self._jobs]
        cure = 'A script that starts its own processes also needs `if __name__ == "__main__":`.'
        try:
            with _if_a_process_dies(cure):
                yield futures
        finally:
            for future in futures:
                future.cancel()

    @contextmanager
    def in_processes(
        self, cores: int, cure: str, start_method: str | None = None, gently: bool = False
    ) -> Iterator[list[Future[T]]]:
        """Leaving the block ends any that are unfinished. `gently` lets other work go first."""
        context = multiprocessing.get_context(start_method)
        forks = context.get_start_method() == "fork"
        # A forked process inherits the cache with its features, so nothing need be sent.
        inputs = b"" if forks else self._inputs.pickled
        pool = ProcessPoolExecutor(cores, context, start_process, (gently,))
        try:
            with nullcontext() if forks else script_hidden():
                futures = [pool.submit(_do, job._replace(inputs=inputs)) for job in self._jobs]
            with _if_a_process_dies(cure):
                yield futures
        except BaseException:
            # Before Python 3.14 there is no public way to stop a job that has started.
            for process in list(getattr(pool, "_processes", {}).values()):
                process.kill()
            raise
        finally:
            pool.shutdown()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a shared machine may allow fewer than it has
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def _if_a_process_dies(cure: str) -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise UserError(
            f"A process ended before its run did, perhaps for lack of memory. {cure}"
        ) from None


@contextmanager
def script_hidden() -> Iterator[None]:
    """A process that is not forked would first run the user's script again, sweep and all."""
    script = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def start_process(gently: bool) -> None:
    # These signals often go to a whole group of processes, and are for the parent to handle.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if gently and hasattr(os, "nice"):
        os.nice(10)
    for cache in _CACHES.values():
        cache.data_cache.resources.on_progress = cache.data_cache.resources.access.ask = None
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: _Job) -> Any:
    if (cache := _CACHES.get(job.batch_id)) is None:
        _CACHES.clear()  # on another machine, nothing says when the last batch ended
        cache = _CACHES[job.batch_id] = _Cache(received(job.inputs, job.document.folder))
    problem = Problem(job.document, cache.data_cache)
    with one_blas_thread():
        result, cache.latest = job.function(problem), problem
    return result
