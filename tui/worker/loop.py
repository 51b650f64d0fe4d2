"""The worker's one loop. Each turn finds its state, and does a few milliseconds of work in it."""

from __future__ import annotations

import signal
import threading
import traceback
from contextlib import suppress
from enum import Enum, auto
from typing import Any

import numpy as np

from ...scenarios.trainer import Trainer
from ..source import Source
from .feed import Shown
from .inbox import LONGEST_WAIT, Inbox, Leaving
from .loader import Loader
from .messages import (
    Ask,
    Complete,
    Completions,
    Do,
    Failed,
    Fault,
    Leave,
    Left,
    Open,
    Picture,
    Quit,
    Room,
)
from .runner import Runner


class State(Enum):
    """What the worker is doing, from the most pressing to the least."""

    INTERRUPTING = auto()  # a slow command gives way to a key
    COMMANDING = auto()  # a command is under way
    LISTENING = auto()  # a message from the UI is waiting
    DRAWING = auto()  # the panes of a frame are being worked out
    FRAME_DUE = auto()  # the screen is behind
    SAVING = auto()  # an automatic save is due
    PLAYING = auto()  # training is running, and an update is due
    EXAMINING = auto()  # training is paused, and its findings are out of date
    PREPARING = auto()  # some of a lesson's stops or answers are not worked out yet
    IDLE = auto()


class Worker:
    def __init__(self, pipe: Any, ending: threading.Event) -> None:
        self._inbox, self._ending = Inbox(pipe, ending), ending
        self._runner: Runner | None = None  # nothing is open at first, while the picker is shown
        self._loader = Loader(self._inbox, lambda: self._runner.job if self._runner else None)
        self._room = 0
        self._warned_of: Source | None = None  # opening this would drop work that is not saved
        self._last_words: list[str] = []  # these are printed once the screen has gone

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
        if self._runner and not self._close(self._runner):
            status = status or 1
        with suppress(Leaving):
            self._inbox.send(Left("\n".join(self._last_words), status))

    def _state(self, runner: Runner) -> State:
        inbox, feed, player = self._inbox, runner.feed, runner.workspace.player
        if runner.job:
            return State.INTERRUPTING if inbox.interrupts(runner.job.started) else State.COMMANDING
        if inbox and not feed.overdue:
            return State.LISTENING
        if feed.pane_jobs.progress and feed.shown is not Shown.AWAITED:
            return State.DRAWING
        if feed.due() == 0:
            return State.FRAME_DUE
        if runner.workspace.keeper.due() == 0:
            return State.SAVING
        if runner.updates or (player and not player.wait()):
            return State.PLAYING
        if not player and runner.examiner.is_due:
            return State.EXAMINING
        return State.PREPARING if runner.preparer.is_due else State.IDLE

    def _turn(self) -> None:
        inbox, runner = self._inbox, self._runner
        inbox.receive()
        if not runner:
            return self._take(inbox.take()) if inbox else inbox.receive(LONGEST_WAIT)
        match self._state(runner):
            case State.INTERRUPTING:
                runner.interrupt()
            case State.COMMANDING:
                runner.advance_command()
            case State.LISTENING:
                self._take(inbox.take())
            case State.DRAWING:
                runner.feed.advance_frame()
            case State.FRAME_DUE:
                runner.feed.begin_frame()
            case State.SAVING:
                runner.advance_save()
            case State.PLAYING:
                runner.advance_play()
            case State.EXAMINING:
                runner.examiner.advance()
            case State.PREPARING:
                runner.preparer.advance()
            case State.IDLE:
                runner.look_in_on_search()
                inbox.receive(runner.time_to_spare())

    def _take(self, message: Any) -> None:
        runner = self._runner
        match message:
            case Leave():
                raise Leaving
            case Open(source):
                self._open(source)
            case Room(size):
                self._room = size
                if runner:
                    runner.workspace.debugger.show(room=size)
                    runner.feed.mark(Shown.AWAITED)
            case Do() if runner:
                runner.feed.handled += 1
                self._loader.refused.clear()
                runner.start(message.command, runner.workspace.do(message), message.quiet)
            case Complete(line) if runner:
                self._inbox.send(Completions(line, runner.complete(line)))
            case Picture() if runner:
                runner.write_picture(message)
            case Quit(save_as) if runner:
                self._quit(runner, save_as)

    def _open(self, source: Source, trainer: Trainer | None = None) -> None:
        self._loader.refused.clear()
        old = self._runner
        if old and (fault := old.workspace.keeper.secure()) and source != self._warned_of:
            self._warned_of = source
            self._inbox.send(Failed(f"{fault} Save it with w, or choose again to leave it."))
            return
        try:
            workspace = self._loader.load(source, trainer)
            workspace.debugger.show(room=self._room)
            runner = Runner(workspace, self._inbox, old.feed.handled if old else 0)
        except Exception as error:
            fault = Fault.of(error)
            if fault.trace:
                self._inbox.send(fault)
            self._inbox.send(Failed(fault.message))
            return
        parting = old.workspace.parting_words() if old else []
        self._last_words += parting
        self._runner, self._warned_of = runner, None
        runner.announce()
        runner.start("open", workspace.begin(source, " ".join(parting)))

    def _quit(self, runner: Runner, save_as: str) -> None:
        workspace, runner.updates = runner.workspace, None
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
        runner.feed.mark(Shown.AWAITED)

    def _close(self, runner: Runner) -> bool:
        """Save for the last time, and say whether all is safe."""
        self._loader.ui_has_gone = True
        if runner.choosing:
            runner.choosing.stop()
        if runner.job:
            runner.job.work.close()  # so that the workspace learns how far it got
        for order in self._inbox.take_all(Do):
            runner.workspace.keep_words(order)
        # After a hang-up nobody could be told what was removed, so that waits for the next save.
        fault = runner.workspace.keeper.secure(prune=False)
        self._last_words += filter(None, [fault, *runner.workspace.parting_words()])
        return not fault
