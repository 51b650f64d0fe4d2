"""Ctrl+C, SIGTERM and a hang-up. Over SSH all three are ordinary endings, so work is kept first."""

from __future__ import annotations

import signal
from types import FrameType
from typing import Any, Literal

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Stopped(KeyboardInterrupt):
    """Whatever tidies up after Ctrl+C does so after the other two as well."""

    def __init__(self, number: int) -> None:
        self.signal = signal.Signals(number)


class Ending:
    """Inside `with`, a signal raises Stopped: at once, at the next `check`, or on leaving."""

    def __init__(self) -> None:
        self.when: Literal["at once", "at a check", "on leaving"] = "at once"
        self._received = 0
        self._before: dict[int, Any] = {}

    def __enter__(self) -> Ending:
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                self._before[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, *failure: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)
        self.check()

    def check(self) -> None:
        if self._received:
            raise Stopped(self._received)

    def settle(self) -> int:
        """The signal's number, or 0. The caller has dealt with it, so nothing will be raised."""
        number, self._received = self._received, 0
        return number

    def _receive(self, number: int, stack: FrameType | None) -> None:
        # A hang-up often comes twice, but a second Ctrl+C means that the wait is too long.
        insists = self.when == "at a check" and self._received and number == signal.SIGINT
        self._received = self._received or number
        if self.when == "at once" or insists:
            self.when = "on leaving"
            self.check()
