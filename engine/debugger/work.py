"""Long jobs are generators. They yield every few milliseconds, to report or be interrupted."""

from collections.abc import Callable, Generator
from typing import TypeVar

T = TypeVar("T")
Work = Generator[float, None, T]  # It yields the fraction that is done, from 0 to 1.
SLICE = 3000  # about how many microseconds to work between yields


def finish(work: Work[T], report: Callable[[float], None] | None = None) -> T:
    """Run a job to its end. `report` is told each fraction that it yields."""
    while True:
        try:
            share = next(work)
        except StopIteration as done:
            return done.value
        if report:
            report(share)


def as_work(result: Work[T] | T) -> Work[T]:
    """Lets quick jobs be plain functions."""
    if isinstance(result, Generator):
        return (yield from result)
    return result


def part(work: Work[T], start: float, size: float) -> Work[T]:
    """Run a job inside a larger one, reporting its progress as `start` to `start + size`."""
    while True:
        try:
            yield start + size * next(work)
        except StopIteration as done:
            return done.value
