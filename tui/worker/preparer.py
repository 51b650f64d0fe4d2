"""Works out a lesson's other stops and its answers while the student reads this one."""

from __future__ import annotations

from ...engine.debugger.work import Work
from .feed import one_slice
from .inbox import Inbox
from .workspace import Workspace


class _Postponed(BaseException):
    """Unwinds work that does not yield, such as extracting features, to make way for a key."""


class Preparer:
    def __init__(self, workspace: Workspace, inbox: Inbox) -> None:
        self._workspace, self._inbox = workspace, inbox
        self._work: Work[None] | None = None
        self._begun_for: tuple[int, int] | None = None

    @property
    def is_due(self) -> bool:
        return self._needs is not None and (self._needs != self._begun_for or bool(self._work))

    @property
    def _needs(self) -> tuple[int, int] | None:
        """What is needed soonest depends on the stop, and its panes on the terminal's size."""
        tour = self._workspace.course.tour
        is_wanted = tour is not None and tour.is_offline
        return (tour.index, self._workspace.debugger.display.room) if tour and is_wanted else None

    def advance(self) -> None:
        tour, needs = self._workspace.course.tour, self._needs
        assert tour and needs
        if needs != self._begun_for or not self._work:
            self._work, self._begun_for = tour.prepare(room=needs[1]), needs
        # The student has asked for none of this, so it shows no progress and asks for no file.
        resources = self._workspace.trainer.problem.data_cache.resources
        usual = resources.on_progress, resources.access.ask
        resources.on_progress, resources.access.ask = self._give_way, None
        try:
            self._work = one_slice(self._work)
        except _Postponed:
            self._begun_for = None
        except Exception:  # It is met again, and reported, when the student gets to that stop.
            self._work = None
        finally:
            resources.on_progress, resources.access.ask = usual

    def _give_way(self, what: str, done: int, total: int) -> None:
        self._inbox.receive()
        if self._inbox:
            raise _Postponed
