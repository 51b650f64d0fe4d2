"""Carries out `play`. The UI does it a few updates at a time, and everything else in one go."""

from dataclasses import replace

from ..debugger import Debugger
from ..work import Work
from . import Reply, execute


class Playback:
    """Training toward a step. A breakpoint, or the end of the run, may stop it sooner."""

    def __init__(self, debugger: Debugger, target: int) -> None:
        self._debugger, self._target = debugger, target
        self.hit = ""  # the message of the breakpoint that stopped it, if one did

    @property
    def arrived(self) -> bool:
        timeline = self._debugger.timeline
        return timeline.step >= min(self._target, timeline.end)

    @property
    def finished(self) -> bool:
        return bool(self.hit) or self.arrived

    def advance(self, most: int | None = None) -> Work[None]:
        """Make the updates that are left, or at most so many of them."""
        debugger = self._debugger
        stop = self._target if most is None else min(self._target, debugger.state.step + most)
        self.hit = (yield from debugger.run_to(stop)) or ""
        if self.finished:
            debugger.settle()


def perform(debugger: Debugger, line: str) -> Work[Reply]:
    """Execute a command for a caller with no clock, so that `play` is played to its end."""
    reply = yield from execute(debugger, line)
    if not (reply.request and reply.request.name == "play"):
        return reply
    playback = Playback(debugger, int(reply.request.argument))
    yield from playback.advance()
    return replace(reply, message=playback.hit)
