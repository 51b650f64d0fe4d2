"""Runs the commands and the training of one workspace, a few milliseconds at a time."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter

from ...engine.debugger.commands import by_topic
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ...scenarios.runs.runfile import problem_of
from .choosing import POLL, Choosing
from .completion import complete
from .examiner import Examiner
from .feed import SLICE, Feed, Shown, one_slice
from .inbox import LONGEST_WAIT, Inbox
from .messages import LONG, Do, Fault, Opened, Picture
from .preparer import Preparer
from .workspace import Workspace

QUIET_START = 0.03  # seconds: a command that ends sooner than this shows no progress


@dataclass
class Job:
    """A command that is under way."""

    command: str
    work: Work[None]
    started: float = field(default_factory=perf_counter)


class Interrupted(BaseException):
    """Unwinds a command that does not yield, such as one that is extracting features."""


class Runner:
    def __init__(self, workspace: Workspace, inbox: Inbox, handled: int) -> None:
        """`handled` is how many commands the worker took up before this workspace was opened."""
        self.workspace, self._inbox = workspace, inbox
        search = workspace.search()
        self.choosing = search and Choosing(search, workspace, inbox)
        self.feed = Feed(workspace, inbox, handled)
        self.examiner = Examiner(workspace, self.feed, inbox)
        self.preparer = Preparer(workspace, inbox)
        self.job: Job | None = None
        self.updates: Work[None] | None = None  # the updates of `play` that are under way
        self._saving: Work[None] | None = None

    def time_to_spare(self) -> float:
        """Seconds until the next frame, automatic save or update is due."""
        player = self.workspace.player
        waits = [
            self.feed.due(),
            self.workspace.keeper.due(),
            self.choosing and POLL,
            0 if self._inbox else None,  # A message that had to wait for the search is free now.
            player and max(player.wait(), SLICE),
        ]
        return min((wait for wait in waits if wait is not None), default=LONGEST_WAIT)

    def start(self, command: str, work: Work[None], quiet: bool = False) -> None:
        self.feed.pane_jobs.drop()
        self.examiner.drop()
        self._saving = None
        self.updates = None  # `play` picks up again from the cursor, if the command lets it
        self.job = Job(command, self._guarded(work, f"`{command[:40]}` failed.", quiet))

    def _guarded(self, work: Work[None], failed: str, quiet: bool = False) -> Work[None]:
        """Whatever goes wrong in `work` is said on the screen, and the worker goes on."""
        try:
            yield from work
        except UserError as error:
            self.workspace.say(str(error), "hint" if quiet else "error")
        except Exception as error:
            said = f"{failed} {self._report_fault(error)}"
            with suppress(Exception):  # the same fault may be met again on the way
                yield from self.workspace.recover()
            self.workspace.say(said, "error")

    def _report_fault(self, error: Exception) -> str:
        self._inbox.send(fault := Fault.of(error))
        return fault.message

    def advance_command(self) -> None:
        job, workspace = self.job, self.workspace
        assert job
        step, until = workspace.debugger.state.step, perf_counter() + SLICE
        try:
            share = next((share for share in job.work if perf_counter() > until), None)
        except Interrupted:
            return self.interrupt()
        if share is None:
            self.job = None
            return self.feed.mark(Shown.AWAITED)
        if (now := perf_counter()) > job.started + QUIET_START and self._inbox.claim_progress():
            self.feed.send_progress(share)
        if now > job.started + LONG and workspace.debugger.state.step != step:
            workspace.keeper.unsaved = True  # a long `goto` trains, which is worth saving
            if workspace.keeper.due() == 0:
                self.save()

    def interrupt(self) -> None:
        job, self.job = self.job, None
        assert job
        job.work.close()
        # The key that interrupts does nothing else, unless it was a request to leave or open.
        dropped = self._inbox.take_all(Do)
        self.feed.handled += len(dropped)
        for order in dropped:
            self.workspace.keep_words(order)
        self.workspace.say(f"`{job.command}` was interrupted.")
        self.feed.mark(Shown.AWAITED)

    def advance_play(self) -> None:
        workspace, self._saving = self.workspace, None
        self.updates = self.updates or self._guarded(workspace.play_on(), "Training has stopped.")
        self.updates = one_slice(self.updates)
        if workspace.player:
            self.feed.mark(Shown.STALE)
        elif not self.updates:  # it has stopped, and has said why
            self.feed.mark(Shown.AWAITED)

    def look_in_on_search(self) -> None:
        if self.choosing and self.choosing.poll():
            self.feed.mark(Shown.AWAITED)
        if self.choosing and self.choosing.has_ended:
            self.choosing = None
            self.feed.pane_jobs.drop()
            self.announce()

    def announce(self) -> None:
        """Tell the UI what is open."""
        commands = [
            (topic, command.usage, command.summary)
            for topic, listed in by_topic().items()
            for command in listed
        ]
        self._inbox.send(Opened(self.workspace.about, commands))

    def complete(self, line: str) -> list[str]:
        try:
            return complete(self.workspace.debugger, line)
        except Exception as error:
            self._report_fault(error)
            return []

    def advance_save(self) -> None:
        self._saving = one_slice(self._saving or self._measure_and_save())

    def _measure_and_save(self) -> Work[None]:
        """A run file holds its step's metrics and its data's hash. Being slow, they come first."""
        timeline, run = self.workspace.debugger.timeline, self.workspace.debugger.run
        with suppress(Exception):  # The save meets the same fault, and reports it.
            yield from timeline.history.record_of(timeline.state)
            yield from problem_of(run).hashing()
        self.save()

    def save(self) -> None:
        before = self.workspace.message
        self.workspace.autosave()
        if self.workspace.message != before:
            self.feed.mark(Shown.STALE)

    def write_picture(self, picture: Picture) -> None:
        self.feed.handled += 1
        try:
            self.workspace.say(self.workspace.outputs.write_picture(picture))
        except UserError as error:
            self.workspace.say(str(error), "error")
        self.feed.mark(Shown.AWAITED)
