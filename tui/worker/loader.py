"""Loads a source in the worker, and talks to the UI from deep inside that loading.

Reading files and extracting features do not yield to the worker's loop. They call back here
instead, to report progress or to ask for a file, both on opening and during later commands.
"""

from __future__ import annotations

from collections.abc import Callable
from inspect import GEN_RUNNING, getgeneratorstate
from pathlib import Path
from time import perf_counter

from ...scenarios.files.access import Question
from ...scenarios.runs.autosave import latest
from ...scenarios.trainer import Trainer, is_run_file
from ..source import Source
from .inbox import Inbox, Leaving
from .messages import Ask, Loading, Quit
from .runner import Interrupted, Job
from .workspace import Workspace


class Loader:
    def __init__(self, inbox: Inbox, current_job: Callable[[], Job | None]) -> None:
        self._inbox, self._current_job = inbox, current_job
        self.refused: set[Path] = set()  # files not to ask about again until the next command
        self.ui_has_gone = False  # if so, it can no longer be asked or told anything

    def load(self, source: Source, trainer: Trainer | None) -> Workspace:
        """A `trainer` that is already loaded is used instead of the source."""
        begun, path = trainer is not None, None
        if trainer is None:
            if begun := is_run_file(source.name):
                path = latest(Path(source.name or ""))
                source = source._replace(name=str(path))
            trainer = source.load(self._report_opening, self._may_read, search=False)
        trainer.problem.data_cache.resources.on_progress = self._report_progress
        trainer.access.ask = self._may_read
        return Workspace(trainer, self._inbox.send, begun=begun, replay=source.replay, path=path)

    def _may_read(self, question: Question) -> bool:
        """Ask the user about a file, and hold the loading up until they answer."""
        if self.ui_has_gone or question.path in self.refused:
            return False
        self._inbox.send(Ask("allow", question.text))
        if not (yes := self._inbox.wait_for_answer()):
            self.refused.add(question.path)
        if job := self._current_job():  # the time that the user took must not count as slowness
            job.started = perf_counter()
        return yes

    def _report_progress(self, what: str, done: int, total: int) -> None:
        """The pipe is read here too, so that quitting need not wait for the loading to end."""
        if not self.ui_has_gone and self._inbox.claim_progress():
            self._inbox.send(Loading(what, done / max(total, 1)))
            self._inbox.receive()
            job = self._current_job()
            in_command = job and getgeneratorstate(job.work) == GEN_RUNNING
            if job and in_command and self._inbox.has_waited(Quit, job.started):
                raise Interrupted

    def _report_opening(self, what: str, done: int, total: int) -> None:
        """What was open before has been saved by now, so there is nothing to stay for."""
        self._report_progress(what, done, total)
        if self._inbox.has_waited(Quit, 0):
            raise Leaving
