"""The worker's one loop. Each turn finds its state, and does a few milliseconds of work in it."""

from __future__ import annotations

import signal
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from inspect import GEN_RUNNING, getgeneratorstate
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from ...engine.debugger.commands import COMMANDS
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ...scenarios.files.access import Question
from ...scenarios.runs.autosave import latest
from ...scenarios.trainer import Trainer, is_run_file
from ..source import Source
from .completion import complete
from .feed import NEWS_EVERY, SLICE, Feed, Shown
from .inbox import LONGEST_WAIT, Inbox, Leaving
from .messages import (
    LONG,
    Ask,
    Complete,
    Completions,
    Do,
    Failed,
    Fault,
    Leave,
    Left,
    Loading,
    Open,
    Opened,
    Picture,
    Quit,
    Room,
)
from .workspace import Workspace


class State(Enum):
    """What the worker is doing, from the most pressing to the least."""

    INTERRUPTING = auto()  # a slow command gives way to a key
    COMMANDING = auto()  # a command is under way
    LISTENING = auto()  # a message from the UI is waiting
    DRAWING = auto()  # the panes of a frame are being worked out
    FRAME_DUE = auto()  # the screen is behind
    SAVING = auto()  # an automatic save is due
    PLAYING = auto()  # training is running, and an update is due
    IDLE = auto()


@dataclass
class Job:
    """A command that is under way."""

    command: str
    work: Work[None]
    started: float = field(default_factory=perf_counter)


class _Interrupted(BaseException):
    """Unwinds a command that does not yield, such as one that is extracting features."""


class Worker:
    _workspace: Workspace
    _feed: Feed

    def __init__(self, pipe: Any, ending: threading.Event) -> None:
        self._inbox, self._ending = Inbox(pipe, ending), ending
        self._job: Job | None = None
        self._updates: Work[None] | None = None  # those of `play` that are under way
        self._room = 0
        self._next_news = 0.0
        self._refused: set[Path] = set()  # files not to ask about again until the next command
        self._warned_of: Source | None = None  # opening this would drop work that is not saved
        self._last_words: list[str] = []  # to print once the screen has gone
        self._closing = False  # the UI has gone, so it cannot be asked or told anything

    def serve(self, source: Source, trainer: Trainer | None = None) -> None:
        status = 0
        try:
            with np.errstate(all="ignore"):
                if source.name:
                    self._open(source, trainer)
                while True:
                    self._turn()
        except Leaving:
            status = 128 + signal.SIGTERM if self._ending.is_set() else 0
        except (Exception, SystemExit):
            status, trace = 1, traceback.format_exc()
            self._last_words.append(f"The engine failed, which is a fault in stepgrad.\n{trace}")
        if self._has_desk and not self._close():
            status = status or 1
        with suppress(Leaving):
            self._inbox.send(Left("\n".join(self._last_words), status))

    def _state(self) -> State:
        inbox = self._inbox
        if self._job:
            return State.INTERRUPTING if inbox.interrupts(self._job.started) else State.COMMANDING
        if not self._has_desk:
            return State.LISTENING if inbox else State.IDLE
        feed, player = self._feed, self._workspace.player
        if inbox and not feed.overdue:
            return State.LISTENING
        if feed.frames.progress and feed.shown is not Shown.AWAITED:
            return State.DRAWING
        if feed.due() == 0:
            return State.FRAME_DUE
        if self._workspace.keeper.due() == 0:
            return State.SAVING
        if self._updates or (player and not player.wait()):
            return State.PLAYING
        return State.IDLE

    def _turn(self) -> None:
        self._inbox.receive()
        match self._state():
            case State.INTERRUPTING:
                self._interrupt()
            case State.COMMANDING:
                self._advance_command()
            case State.LISTENING:
                self._take(self._inbox.take())
            case State.DRAWING:
                self._feed.advance_frame()
            case State.FRAME_DUE:
                self._feed.begin_frame()
            case State.SAVING:
                self._save()
            case State.PLAYING:
                self._advance_play()
            case State.IDLE:
                self._inbox.receive(self._time_to_spare())

    def _time_to_spare(self) -> float:
        if not self._has_desk:
            return LONGEST_WAIT
        player = self._workspace.player
        waits = [
            self._feed.due(),
            self._workspace.keeper.due(),
            player and max(player.wait(), SLICE),
        ]
        return min((wait for wait in waits if wait is not None), default=LONGEST_WAIT)

    def _take(self, message: Any) -> None:
        match message:
            case Leave():
                raise Leaving
            case Open(source):
                self._open(source)
            case Room(size):
                self._room = size
                if self._has_desk:
                    self._workspace.debugger.show(room=size)
                    self._feed.mark(Shown.AWAITED)
            case _ if not self._has_desk:
                pass
            case Do():
                self._feed.handled += 1
                self._refused.clear()
                self._start(message.command, self._workspace.do(message), message.quiet)
            case Complete(line):
                self._inbox.send(Completions(line, self._complete(line)))
            case Picture():
                self._write_picture(message)
            case Quit(save_as):
                self._quit(save_as)

    # Commands and training

    def _start(self, command: str, work: Work[None], quiet: bool = False) -> None:
        self._feed.frames.drop()
        self._updates = None  # `play` picks up again from the cursor, if the command lets it
        self._job = Job(command, self._guarded(work, f"`{command[:40]}` failed.", quiet))

    def _guarded(self, work: Work[None], failed: str, quiet: bool = False) -> Work[None]:
        """Whatever goes wrong in it is said on the screen, and the session goes on."""
        try:
            yield from work
        except UserError as error:
            self._workspace.say(str(error), "hint" if quiet else "error")
        except Exception as error:
            said = f"{failed} {self._report_fault(error)}"
            with suppress(Exception):  # the same fault may be met again on the way
                yield from self._workspace.recover()
            self._workspace.say(said, "error")

    def _report_fault(self, error: Exception) -> str:
        self._inbox.send(fault := Fault.of(error))
        return fault.message

    def _advance_command(self) -> None:
        job, workspace = self._job, self._workspace
        assert job
        step, until = workspace.debugger.state.step, perf_counter() + SLICE
        try:
            share = next((share for share in job.work if perf_counter() > until), None)
        except _Interrupted:
            return self._interrupt()
        if share is None:
            self._job = None
            return self._feed.mark(Shown.AWAITED)
        if (now := perf_counter()) > max(job.started + 0.03, self._next_news):
            self._next_news = now + NEWS_EVERY
            self._feed.send_progress(share)
        if now > job.started + LONG and workspace.debugger.state.step != step:
            workspace.keeper.unsaved = True  # a far `goto` is training too
            if workspace.keeper.due() == 0:
                self._save()

    def _interrupt(self) -> None:
        job, self._job = self._job, None
        assert job
        job.work.close()
        # The key that interrupts does nothing else, unless it was a request to leave or open.
        dropped = self._inbox.take_all(Do)
        self._feed.handled += len(dropped)
        for order in dropped:
            self._workspace.keep_words(order)
        self._workspace.say(f"`{job.command}` was interrupted.")
        self._feed.mark(Shown.AWAITED)

    def _advance_play(self) -> None:
        workspace, until = self._workspace, perf_counter() + SLICE
        self._updates = self._updates or self._guarded(workspace.play_on(), "Training has stopped.")
        if not any(perf_counter() > until for _ in self._updates):
            self._updates = None
        if workspace.player:
            self._feed.mark(Shown.STALE)
        elif not self._updates:  # it has stopped, and has said why
            self._feed.mark(Shown.AWAITED)

    def _complete(self, line: str) -> list[str]:
        try:
            return complete(self._workspace.debugger, line)
        except Exception as error:
            self._report_fault(error)
            return []

    # Files

    def _save(self) -> None:
        before = self._workspace.message
        self._workspace.autosave()
        if self._workspace.message != before:
            self._feed.mark(Shown.STALE)

    def _write_picture(self, picture: Picture) -> None:
        self._feed.handled += 1
        try:
            self._workspace.say(self._workspace.outputs.write_picture(picture))
        except UserError as error:
            self._workspace.say(str(error), "error")
        self._feed.mark(Shown.AWAITED)

    def _may_read(self, question: Question) -> bool:
        """Called from deep inside loading, which waits there for the user's answer."""
        if self._closing or question.path in self._refused:
            return False
        self._inbox.send(Ask("allow", question.text))
        if not (yes := self._inbox.wait_for_answer()):
            self._refused.add(question.path)
        if self._job:
            self._job.started = perf_counter()
        return yes

    def _report_progress(self, what: str, done: int, total: int) -> None:
        """Called from deep inside loading, which is where a request to leave must reach too."""
        if perf_counter() >= self._next_news and not self._closing:
            self._next_news = perf_counter() + NEWS_EVERY
            self._inbox.send(Loading(what, done / max(total, 1)))
            self._inbox.receive()
            job = self._job
            in_command = job and getgeneratorstate(job.work) == GEN_RUNNING
            if job and in_command and self._inbox.has_waited(Quit, job.started):
                raise _Interrupted

    def _report_opening(self, what: str, done: int, total: int) -> None:
        """What was open before has been saved by now, so there is nothing to stay for."""
        self._report_progress(what, done, total)
        if self._inbox.has_waited(Quit, 0):
            raise Leaving

    # Opening and closing

    def _open(self, source: Source, trainer: Trainer | None = None) -> None:
        self._refused.clear()
        if (
            self._has_desk
            and (fault := self._workspace.keeper.secure())
            and source != self._warned_of
        ):
            self._warned_of = source
            self._inbox.send(Failed(f"{fault} Save it with w, or choose again to leave it."))
            return
        try:
            workspace = self._load(source, trainer)
            workspace.debugger.show(room=self._room)
            feed = Feed(workspace, self._inbox, self._feed.handled if self._has_desk else 0)
        except Exception as error:
            fault = Fault.of(error)
            if fault.trace:
                self._inbox.send(fault)
            self._inbox.send(Failed(fault.message))
            return
        parting = self._workspace.parting_words() if self._has_desk else []
        self._last_words += parting
        self._workspace, self._feed, self._updates, self._warned_of = workspace, feed, None, None
        self._inbox.send(Opened(workspace.about, [(c.usage, c.summary) for c in COMMANDS.values()]))
        self._start("open", workspace.begin(source.replay, " ".join(parting)))

    def _load(self, source: Source, trainer: Trainer | None) -> Workspace:
        begun, path = trainer is not None, None
        if trainer is None:
            if begun := is_run_file(source.name):
                path = latest(Path(source.name or ""))
                source = source._replace(name=str(path))
            trainer = source.load(self._report_opening, self._may_read)
        trainer.problem.data_cache.resources.on_progress = self._report_progress
        trainer.access.ask = self._may_read
        return Workspace(trainer, self._inbox.send, begun=begun, replay=source.replay, path=path)

    def _quit(self, save_as: str) -> None:
        workspace, self._updates = self._workspace, None
        workspace.pause()
        try:
            if save_as:
                self._last_words.append(workspace.outputs.rescue(save_as))
            fault = workspace.keeper.secure()
        except Exception as error:
            fault = Fault.of(error).message
        if not fault:
            raise Leaving
        self._inbox.send(Ask("unsaved", (fault, save_as or workspace.outputs.usual_name("save"))))
        self._feed.mark(Shown.AWAITED)

    def _close(self) -> bool:
        """Save for the last time, and say whether all is safe."""
        self._closing = True
        if self._job:
            self._job.work.close()  # so that the desk learns how far it got
        for order in self._inbox.take_all(Do):
            self._workspace.keep_words(order)
        # After a hang-up nobody could be told what was removed, so that waits for the next save.
        fault = self._workspace.keeper.secure(prune=False)
        self._last_words += filter(None, [fault, *self._workspace.parting_words()])
        return not fault

    @property
    def _has_desk(self) -> bool:
        """Nothing is open at first, while the picker is shown."""
        return hasattr(self, "_workspace")
