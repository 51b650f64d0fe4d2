"""Fills the time that the worker has to spare: with metrics, findings and checkpoints."""

from __future__ import annotations

from ...engine.debugger.findings.examination import examine, is_examined, known_findings
from ...engine.debugger.work import Work
from .feed import Feed, Shown, one_slice
from .inbox import Inbox
from .messages import Fault
from .workspace import Workspace


class Examiner:
    def __init__(self, workspace: Workspace, feed: Feed, inbox: Inbox) -> None:
        self._workspace, self._feed, self._inbox = workspace, feed, inbox
        self._work: Work[None] | None = None
        self._has_failed = False  # A fault in a check is reported once, and not after every key.

    @property
    def is_due(self) -> bool:
        run = self._workspace.debugger.run
        has_work = run.timeline.history.is_behind or run.timeline.unvisited or not is_examined(run)
        return bool(has_work) and not self._has_failed

    def drop(self) -> None:
        """A command is about to run, and may change what was being examined."""
        self._work = None

    def advance(self) -> None:
        self._work = one_slice(self._work or self._examine())

    def _examine(self) -> Work[None]:
        run = self._workspace.debugger.run
        timeline, shown = run.timeline, known_findings(run)
        try:
            yield from timeline.history.catch_up()
            if timeline.history.best() != self._feed.best:
                self._feed.mark(Shown.STALE)
            if (yield from examine(run)) != shown:
                self._feed.mark(Shown.STALE)
            yield from timeline.rebuild_checkpoints()
        except Exception as error:
            self._has_failed = True
            self._inbox.send(Fault.of(error))
