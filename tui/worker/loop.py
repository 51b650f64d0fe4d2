"""The worker's one loop. Each turn does a few milliseconds of whatever matters most."""

from __future__ import annotations

import signal
import threading
import traceback
from collections import deque
from contextlib import suppress
from time import perf_counter
from typing import Any

import numpy as np

from ...engine.debugger.commands import COMMANDS, parse
from ...engine.debugger.views.status import Status, status
from ...engine.debugger.work import Work
from ...engine.errors import UserError
from ..source import Source
from .completion import complete
from .desk import Desk
from .frames import Frames
from .messages import (
    LONG,
    Complete,
    Completions,
    Do,
    Failed,
    Leave,
    Left,
    Loading,
    Open,
    Opened,
    Ready,
    Room,
    Snapshot,
)

SLICE = 0.002  # seconds of work between looks at the pipe
ANSWER = 0.010  # seconds: panes that take longer are sent after the rest
TRAINING_SHARE = 20  # at full speed, training gets this many times the time that frames do


class _Leaving(BaseException):
    """Unwinds whatever is going on, even from inside a template."""


class Worker:
    def __init__(self, pipe: Any, ending: threading.Event) -> None:
        self._pipe, self._ending = pipe, ending
        self._desk: Desk | None = None
        self._queue: deque[tuple[float, Any]] = deque()  # messages, with when they came
        self._command: Work[None] | None = None
        self._playing: Work[None] | None = None
        self._frames = Frames()
        self._status: Status | None = None  # of the frame being made
        self._order = Do("")
        self._room = self._handled = 0
        self._share = 0.0
        self._stale = False  # something has changed since the last frame
        self._urgent = False  # and the user is waiting to see it
        self._ready, self._was_running = True, False
        self._started = self._next_frame = self._next_send = self._next_loading = 0.0

    def serve(self, source: Source) -> None:
        if source.name:
            self._queue.append((0, Open(source)))
        try:
            with np.errstate(all="ignore"):
                while True:
                    self._turn()
        except (_Leaving, EOFError, ConnectionError):
            last = Left(status=128 + signal.SIGTERM if self._ending.is_set() else 0)
        except Exception:
            last = Left(
                f"The engine failed, which is a fault in stepgrad.\n{traceback.format_exc()}", 1
            )
        if self._command:
            self._command.close()  # so that the desk learns how far it got
        if self._desk:
            fault = self._desk.autosave()
            last = Left("\n".join(filter(None, (last.message, fault))), last.status)
        with suppress(OSError):
            self._pipe.send(last)

    def _turn(self) -> None:
        self._receive(self._idle_time())
        desk, now = self._desk, perf_counter()
        if self._command:
            if now > self._started + LONG and any(
                isinstance(m, Open) or (isinstance(m, Do) and came > self._started + LONG)
                for came, m in self._queue
            ):
                self._interrupt()
            else:
                self._advance_command()
        elif self._queue and not (self._urgent and self._next_send and now > self._next_send + 0.1):
            self._take(self._queue.popleft()[1])
        elif not desk:
            return
        elif self._frames.progress and not self._urgent:
            self._advance_frame()
        elif self._urgent or (self._stale and self._ready and now >= self._next_frame):
            self._begin_frame(desk)
        elif desk.save_due() == 0:
            self._save(desk)
        elif self._playing or (desk.target is not None and not desk.wait()):
            self._advance_play(desk)

    def _save(self, desk: Desk) -> None:
        if fault := desk.autosave():
            desk.say(fault, "error")
            self._stale = True

    def _idle_time(self) -> float:
        desk = self._desk
        if self._command or self._queue or self._frames.progress or self._urgent or self._playing:
            return 0
        waits = [0.5]  # to notice SIGTERM
        if desk:
            waits += [due for due in [desk.save_due()] if due is not None]
            waits += [max(desk.wait(), 0.002 * bool(desk.speed))] * (desk.target is not None)
            waits += [max(0, self._next_frame - perf_counter())] * (self._stale and self._ready)
        return min(waits)

    def _receive(self, wait: float) -> None:
        while self._pipe.poll(wait):
            message, wait = self._pipe.recv(), 0
            if isinstance(message, Ready):
                self._ready = True
            else:
                self._queue.append((perf_counter(), message))
        # Keys typed just before `q` still count, unless something slow stands in their way.
        left = next((came for came, m in self._queue if isinstance(m, Leave)), None)
        if self._ending.is_set() or (left and perf_counter() > left + 0.2):
            raise _Leaving

    def _take(self, message: Any) -> None:
        desk = self._desk
        if isinstance(message, Leave):
            raise _Leaving
        if isinstance(message, Open):
            self._open(message.source)
        elif isinstance(message, Room):
            self._room = message.size
            if desk:
                desk.debugger.show(room=message.size)
                self._changed()
        elif isinstance(message, Complete) and desk:
            self._pipe.send(Completions(message.line, complete(desk.debugger, message.line)))
        elif isinstance(message, Do):
            self._handled += 1
            if desk:
                self._order, self._started, self._share = message, perf_counter(), 0
                self._command = self._do(desk, message)

    def _open(self, source: Source) -> None:
        if self._desk and (fault := self._desk.autosave()):
            self._desk.unsaved = False  # said once; the user may then go ahead
            self._pipe.send(Failed(f"{fault} Save it with w, or choose again to leave it."))
            return
        try:
            desk = Desk(source, self._report, self._pipe.send)
        except (UserError, MemoryError) as error:
            self._pipe.send(Failed(str(error) or "There is not enough memory for this."))
            return
        self._desk, self._playing, self._frames = desk, None, Frames()
        desk.debugger.show(room=self._room)
        self._pipe.send(Opened(desk.about, [(c.usage, c.summary) for c in COMMANDS.values()]))
        if source.replay:
            self._started, self._command = perf_counter(), self._do(desk, Do("stop 1"))
        self._changed()

    def _report(self, what: str, done: int, total: int) -> None:
        """Called from deep inside loading, which is where a request to leave must reach too."""
        if perf_counter() >= self._next_loading:
            self._next_loading = perf_counter() + 0.1
            self._pipe.send(Loading(what, done / max(total, 1)))
            self._receive(0)

    def _do(self, desk: Desk, order: Do) -> Work[None]:
        self._frames.drop()
        self._playing = None  # it picks up again from the cursor, if the command lets it
        try:
            yield from desk.do(order, parse(order.command)[0].passive)
        except UserError as error:
            desk.say(str(error), "hint" if order.quiet else "error")

    def _advance_command(self) -> None:
        desk = self._desk
        assert self._command and desk
        step, until = desk.debugger.state.step, perf_counter() + SLICE
        for self._share in self._command:  # noqa: B020
            if (now := perf_counter()) > until:
                if now > max(self._started + 0.03, self._next_loading):
                    self._next_loading = now + 0.1
                    self._send()
                if now > self._started + LONG and desk.debugger.state.step != step:
                    desk.unsaved = True  # a far `goto` is training too
                    if desk.save_due() == 0:
                        self._save(desk)
                return
        self._command = None
        self._changed()

    def _interrupt(self) -> None:
        assert self._command and self._desk
        self._command.close()
        self._command = None
        # The key that interrupts does nothing else, unless it was a request to leave or open.
        for entry in [entry for entry in self._queue if isinstance(entry[1], Do)]:
            self._queue.remove(entry)
            self._handled += 1
        self._desk.say(f"`{self._order.command}` was interrupted.")
        self._changed()

    def _advance_play(self, desk: Desk) -> None:
        self._playing, self._stale = self._playing or desk.play_on(), True
        until = perf_counter() + SLICE
        for _ in self._playing:
            if perf_counter() > until:
                return
        self._playing = None
        if desk.target is None:
            self._changed()

    def _changed(self) -> None:
        if not self._urgent:
            self._next_send = perf_counter()
        self._stale = self._urgent = True

    def _begin_frame(self, desk: Desk) -> None:
        running = desk.target is not None
        rest = 0 if self._urgent else 2 if desk.speed else 2 * TRAINING_SHARE
        self._status = status(desk.debugger)
        self._frames.begin(
            desk.debugger, [pane for row in self._status.rows for pane in row], running, rest
        )
        self._next_send = perf_counter() + (ANSWER if self._urgent else 1)
        slow = self._urgent and (running or self._frames.expected > ANSWER)
        self._stale = self._urgent = self._ready = False
        if slow or running != self._was_running:  # the top line need not wait for the panes
            self._was_running = running
            self._send(self._status)
        self._advance_frame()

    def _advance_frame(self) -> None:
        frames, desk = self._frames, self._desk
        assert desk
        until = perf_counter() + SLICE
        while frames.progress and perf_counter() < until:
            frames.advance()
        if not frames.progress or (now := perf_counter()) >= self._next_send:
            start = perf_counter()
            self._send(self._status)
            now = perf_counter()
            self._next_send = now + 0.1
            racing = desk.target is not None and not desk.speed
            self._next_frame = now + (frames.spent + now - start) * TRAINING_SHARE * racing

    def _send(self, known: Status | None = None) -> None:
        desk, frames = self._desk, self._frames
        assert desk
        snapshot = Snapshot(
            known or status(desk.debugger),
            desk.target is not None,
            self._share if self._command else None,
            self._handled,
            desk.message,
            desk.tone,
            desk.narration,
            frames.take(),
            dict(frames.progress),
            tuple(frames.held),
        )
        self._pipe.send(snapshot)
