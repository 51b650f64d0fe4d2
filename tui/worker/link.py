"""The UI's end of the worker. It is started first, so that the two load side by side."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ..source import Source
from .messages import Leave, Left

if TYPE_CHECKING:
    from ...scenarios.trainer import Trainer

# A fork starts at once and can take along any Python function, but is safe only on Linux.
FORKS = sys.platform == "linux"
_STOPPED = Left("The engine stopped. `stepgrad resume` reopens the last automatic save.", 1)


class Link:
    def __init__(
        self, source: Source, in_process: bool = False, trainer: Trainer | None = None
    ) -> None:
        """`in_process` runs the worker in a thread, which is slower to answer.

        A `trainer` that is already loaded is used instead of the source. Where there is no fork, it
        gets a thread, since a spawned process could not be given its lambdas, and would run the
        caller's script again.
        """
        context: Any = multiprocessing.get_context("fork" if FORKS else "spawn")
        self._pipe, far_end = context.Pipe()
        self._last: Left | None = None
        self._reader: threading.Thread | None = None
        self._deliver: Callable[[Any], object] | None = None
        if in_process or (trainer and not FORKS):
            arguments = far_end, None, source, trainer
            self.worker = threading.Thread(target=_serve, args=arguments, daemon=True)
            self.worker.start()
        else:
            self.worker = context.Process(
                target=_serve, args=(far_end, self._pipe, source, trainer)
            )
            self.worker.start()
            far_end.close()

    def send(self, message: object) -> None:
        with suppress(OSError):  # the reader reports that the worker has gone
            self._pipe.send(message)

    def listen(self, deliver: Callable[[Any], object] | None) -> None:
        """`deliver` is called with each message, from another thread. The last is a Left."""
        self._deliver = deliver
        if not self._reader:
            self._reader = threading.Thread(target=self._read, name="link", daemon=True)
            self._reader.start()

    def close(self, wait: bool = True) -> Left:
        """Let the worker save and end. With nothing to save, there is no need to `wait`."""
        killed = not (wait or self._last)
        self.listen(None)
        self.send(Leave())
        if killed and (kill := getattr(self.worker, "kill", None)):
            kill()
        assert self._reader
        self._reader.join()
        self.worker.join()
        self._pipe.close()
        return self._last if self._last and not (self._last is _STOPPED and killed) else Left()

    def _read(self) -> None:
        while not self._last:
            try:
                message = self._pipe.recv()
            except (EOFError, OSError):
                message = _STOPPED
            if isinstance(message, Left):
                self._last = message
            if self._deliver:
                self._deliver(message)


def _serve(pipe: Any, near_end: Any, source: Source, trainer: Trainer | None) -> None:
    ending = threading.Event()
    if near_end:
        near_end.close()  # while this copy is open, the UI's leaving would go unnoticed
        # The terminal's signals are the UI's business. This process leaves when the UI does.
        for name in ("SIGINT", "SIGHUP", "SIGQUIT"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: ending.set())
        # What a plugin prints would stay on the screen, since only changed cells are redrawn.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            os.dup2(nowhere.fileno(), 2)
    with pipe:  # closing it tells the UI that the worker has gone, even if that is a thread
        from .loop import Worker

        Worker(pipe, ending).serve(source, trainer)
