"""Paces `play` by the clock, so that training can be watched."""

from __future__ import annotations

from time import perf_counter

from ...engine.debugger.commands.playback import Playback
from ...engine.debugger.debugger import Debugger
from ...engine.debugger.work import Work

CATCH_UP = 0.2  # seconds of missed updates that are made up for; a slow model is not hurried


class Player(Playback):
    def __init__(self, debugger: Debugger, target: int, racing: bool = False) -> None:
        """With `racing` it runs at full speed, whatever speed the user has chosen."""
        super().__init__(debugger, target)
        self.racing, self._next_update = racing, perf_counter()

    @property
    def speed(self) -> int:
        """Updates a second, or 0 for as many as can be made."""
        return 0 if self.racing else self._debugger.speed

    def wait(self) -> float:
        """Seconds until an update is due."""
        return max(0.0, self._next_update - perf_counter()) if self.speed else 0.0

    def make_due_updates(self) -> Work[None]:
        if not (speed := self.speed):
            return self.advance()
        now = perf_counter()
        self._next_update = max(self._next_update, now - CATCH_UP)
        count = 1 + int((now - self._next_update) * speed)
        self._next_update += count / speed
        return self.advance(count)
