"""Decides when the UI gets a snapshot, so that keys are answered at once and training is fast."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto
from time import perf_counter

from ...engine.debugger.work import Work
from ...engine.views.status import status
from .inbox import NEWS_EVERY, Inbox
from .messages import Fault, Snapshot
from .pane_jobs import PaneJobs
from .workspace import Workspace

SLICE = 0.002  # seconds of work before the pipe is read again
ANSWER = 0.010  # seconds: panes that take longer are sent after the rest
TRAINING_SHARE = 20  # at full speed, training gets this many times the time that frames do


def one_slice(work: Work[None]) -> Work[None] | None:
    """Do a slice of some work. This gives the work back, or None if it has ended."""
    until = perf_counter() + SLICE
    return work if any(perf_counter() > until for _ in work) else None


class Shown(Enum):
    """Whether the last frame still shows the debugger's state."""

    CURRENT = auto()
    STALE = auto()  # training has moved on, and the next frame may wait for its turn
    AWAITED = auto()  # the user has done something, and is waiting to see it


class Feed:
    def __init__(self, workspace: Workspace, inbox: Inbox, handled: int) -> None:
        self._workspace, self._inbox = workspace, inbox
        self.pane_jobs, self.shown = PaneJobs(), Shown.CURRENT
        self.handled = handled  # how many commands have been taken up
        self._status = status(workspace.debugger)
        self._was_running = False
        self._next_frame = self._next_send = 0.0

    def mark(self, shown: Shown) -> None:
        if self.shown is not Shown.AWAITED:
            self.shown = shown
            if shown is Shown.AWAITED:
                self._next_send = perf_counter()

    @property
    def overdue(self) -> bool:
        """Whether keys typed ahead have kept the user waiting for long enough."""
        return self.shown is Shown.AWAITED and perf_counter() > self._next_send + NEWS_EVERY

    @property
    def best(self) -> int | None:
        """The best epoch's step, as it was last shown."""
        return self._status.best

    def due(self) -> float | None:
        """Seconds until the next frame should begin, if one is wanted."""
        if self.shown is Shown.AWAITED:
            return 0
        if self.shown is Shown.STALE and self._inbox.ui_is_ready:
            return max(0, self._next_frame - perf_counter())
        return None

    def begin_frame(self) -> None:
        player, awaited = self._workspace.player, self.shown is Shown.AWAITED
        running = player is not None
        # Slow panes rest between frames, and for longest when training runs at full speed.
        rest = 0 if awaited else 2 * TRAINING_SHARE if self._racing else 2
        self._update_status()
        panes = [pane for row in self._status.rows for pane in row]
        self.pane_jobs.begin(self._workspace.debugger, panes, running, rest)
        self._next_send = perf_counter() + (ANSWER if awaited else 1)
        slow = awaited and (running or self.pane_jobs.expected > ANSWER)
        self.shown, self._inbox.ui_is_ready = Shown.CURRENT, False
        if slow or running != self._was_running:  # the top line need not wait for the panes
            self._was_running = running
            self._send_snapshot()
        self.advance_frame()

    def advance_frame(self) -> None:
        pane_jobs, until = self.pane_jobs, perf_counter() + SLICE
        while pane_jobs.progress and perf_counter() < until:
            pane_jobs.advance()
        if not pane_jobs.progress or perf_counter() >= self._next_send:
            start = perf_counter()
            self._send_snapshot()
            now = perf_counter()
            self._next_send = now + NEWS_EVERY
            self._next_frame = now + (pane_jobs.spent + now - start) * TRAINING_SHARE * self._racing

    def send_progress(self, share: float) -> None:
        """Tell the UI how far a slow command has got."""
        self._update_status()
        self._send_snapshot(share)

    @property
    def _racing(self) -> bool:
        return self._workspace.player is not None and not self._workspace.player.speed

    def _update_status(self) -> None:
        debugger = self._workspace.debugger
        try:
            self._status = status(debugger)
        except Exception as error:  # the old status keeps the screen and its keys working
            self._status, fault = replace(self._status, step=debugger.state.step), Fault.of(error)
            self._inbox.send(fault)
            self._workspace.say(f"The top line is out of date. {fault.message}", "error")

    def _send_snapshot(self, seeking: float | None = None) -> None:
        workspace, pane_jobs = self._workspace, self.pane_jobs
        workspace.name_new_files()
        snapshot = Snapshot(
            self._status,
            workspace.player is not None,
            seeking,
            self.handled,
            workspace.message,
            workspace.tone,
            workspace.narration,
            workspace.files,
            pane_jobs.take(),
            dict(pane_jobs.progress),
            tuple(pane_jobs.held),
            workspace.searching,
        )
        self._inbox.send(snapshot)
