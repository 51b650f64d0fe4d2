"""A job that is done only once, by whoever needs it first or has time to spare."""

from collections.abc import Callable
from typing import Generic

from ..work import T, Work


class Resumable(Generic[T]):
    def __init__(self, begin: Callable[[], Work[T]]) -> None:
        self._begin = begin
        self._work: Work[T] | None = None
        self._found: list[T] = []

    def result(self) -> Work[T]:
        """If this is dropped half-way, the next call carries on. After a fault, it starts again."""
        while not self._found:
            work, self._work = self._work or self._begin(), None
            try:
                share = next(work)
            except StopIteration as done:
                self._found.append(done.value)
            else:
                self._work = work
                yield share
        return self._found[0]
