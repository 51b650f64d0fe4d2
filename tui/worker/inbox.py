"""The worker's end of the pipe. Messages wait here for their turn, in the order sent."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Any

from .messages import LONG, Answer, Do, Leave, Open, Quit, Ready

GRACE = 0.2  # seconds: keys typed just before leaving still count, unless they are slow
LONGEST_WAIT = 0.5  # seconds; waking up this often lets the worker notice SIGTERM
NEWS_EVERY = 0.1  # seconds between reports on slow work


class Leaving(BaseException):
    """Unwinds whatever is going on, even from inside a template."""


class Inbox:
    def __init__(self, pipe: Any, ending: threading.Event) -> None:
        self._pipe, self._ending = pipe, ending
        self._queue: deque[tuple[float, Any]] = deque()  # each with the time that it came
        self.ui_is_ready = True  # it has drawn the last frame
        self._next_progress = 0.0
        self.holds: Callable[[Any], bool] | None = None  # which messages may not be taken yet

    def __bool__(self) -> bool:
        return self._next() is not None

    def _next(self) -> int | None:
        free = (i for i, (_, m) in enumerate(self._queue) if not (self.holds and self.holds(m)))
        return next(free, None)

    def send(self, message: object) -> None:
        try:
            self._pipe.send(message)
        except OSError:
            raise Leaving from None

    def claim_progress(self) -> bool:
        """Whether progress may be reported now. If so, the next report must wait its turn."""
        if (now := perf_counter()) < self._next_progress:
            return False
        self._next_progress = now + NEWS_EVERY
        return True

    def receive(self, wait: float = 0) -> None:
        try:
            while self._pipe.poll(min(wait, LONGEST_WAIT)):
                message, wait = self._pipe.recv(), 0
                if isinstance(message, Ready):
                    self.ui_is_ready = True
                else:
                    self._queue.append((perf_counter(), message))
        except (EOFError, OSError):
            raise Leaving from None
        if self._ending.is_set() or self.has_waited(Leave, 0):
            raise Leaving

    def take(self) -> Any:
        index = self._next() or 0
        _, message = self._queue[index]
        del self._queue[index]
        return message

    def first(self, kind: Any) -> Any:
        """The first such message, which stays in its place; or None."""
        return next((message for _, message in self._queue if isinstance(message, kind)), None)

    def take_all(self, kind: type) -> list[Any]:
        taken = [message for _, message in self._queue if isinstance(message, kind)]
        self._queue = deque(entry for entry in self._queue if not isinstance(entry[1], kind))
        return taken

    def wait_for_answer(self) -> bool:
        while not (answers := self.take_all(Answer)):
            self.receive(GRACE)
        return answers[0].yes

    def has_waited(self, kind: type, since: float) -> bool:
        """Whether such a message has been held up for long enough by work begun at `since`."""
        late = perf_counter() - GRACE
        return any(isinstance(m, kind) and max(came, since) < late for came, m in self._queue)

    def interrupts(self, started: float) -> bool:
        """Whether a command that started then should give way. Keys typed ahead wait for it."""
        slow_from = started + LONG
        return self.has_waited(Quit, started) or (
            perf_counter() > slow_from
            and any(
                isinstance(message, Open) or (isinstance(message, Do) and came > slow_from)
                for came, message in self._queue
            )
        )
