"""Does each job in a process of its own, which is ended if it uses too much time or memory.

A pool would not do: one job that has to be killed would take all the others with it.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import nullcontext
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..parallel.blas import one_blas_thread
from ..parallel.processes import script_hidden, start_process

T = TypeVar("T")
# Processor time is what counts, so that a busy machine costs no one a mark. The clock only ends a
# job that is stuck without computing, after this many times its budget.
PATIENCE = 10
_HAS_TIMER = hasattr(signal, "setitimer")


class Budget(NamedTuple):
    seconds: float
    megabytes: int


class Stopped(NamedTuple):
    """What a job gives in place of its result."""

    why: str


class _Running(NamedTuple):
    position: int
    process: Any
    deadline: float


def within_budget(
    jobs: Sequence[Callable[[], T]], budget: Budget, cores: int
) -> Generator[tuple[int, T | Stopped]]:
    """Yield each job's index and result as it finishes. Closing this stops the rest."""
    context: Any = multiprocessing.get_context()
    forks = context.get_start_method() == "fork"
    waiting = list(enumerate(jobs))[::-1]
    running: dict[Any, _Running] = {}
    # Starting a process that is not forked takes a few seconds, which are not the job's own.
    allowed = budget.seconds * (PATIENCE if _HAS_TIMER else 1) + 10 * (not forks)
    try:
        while waiting or running:
            while waiting and len(running) < cores:
                index, job = waiting.pop()
                receiver, sender = context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(job, budget, sender))
                with nullcontext() if forks else script_hidden():
                    process.start()
                running[receiver] = _Running(index, process, time.monotonic() + allowed)
                sender.close()  # The pipe now closes when the process ends, however it does.
            soonest = min(each.deadline for each in running.values())
            ready = wait(list(running), max(soonest - time.monotonic(), 0))
            for receiver, (index, process, deadline) in list(running.items()):
                if receiver in ready or deadline <= time.monotonic():
                    result = _result(receiver, process, budget)
                    _end(receiver, running.pop(receiver).process)
                    yield index, result
    finally:
        for receiver, each in running.items():
            _end(receiver, each.process)


def _result(receiver: Any, process: Any, budget: Budget) -> Any:
    too_long = Stopped(f"it took more than the {budget.seconds:g} s that are allowed")
    try:
        return receiver.recv() if receiver.poll() else too_long
    except (EOFError, OSError):
        process.join()
    if _HAS_TIMER and process.exitcode == -signal.SIGPROF:
        return too_long
    # A library that cannot get memory may end the process on the spot.
    return Stopped(f"its process ended, perhaps for needing more than {budget.megabytes:,} MB")


def _end(receiver: Any, process: Any) -> None:
    process.kill()
    process.join()
    process.close()
    receiver.close()


def _work(job: Callable[[], Any], budget: Budget, sender: Any) -> None:
    start_process(gently=False)
    sys.stdout = sys.stderr  # What a plugin prints must not end up among the results.
    too_large = Stopped(f"it needed more than the {budget.megabytes:,} MB that are allowed")
    with one_blas_thread():
        _impose(budget)
        try:
            result = job()
        except MemoryError:
            result = too_large
    sender.send(result)


def _impose(budget: Budget) -> None:
    """The system enforces both limits, so they hold in the middle of a long call into C too."""
    if _HAS_TIMER:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)  # By default it ends the process.
        signal.setitimer(signal.ITIMER_PROF, budget.seconds)
    if sys.platform == "linux":
        import resource

        pages = int(Path("/proc/self/statm").read_text("ascii").split()[0])
        most = pages * os.sysconf("SC_PAGE_SIZE") + budget.megabytes * 10**6
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or most < soft:
            resource.setrlimit(resource.RLIMIT_AS, (most, hard))
