"""A Textual driver for POSIX terminals that may be slow, far away or suddenly gone.

It runs on the event loop, with no threads and no polling. This file is where Textual's private
driver API is used.
"""

from __future__ import annotations

import asyncio
import os
import signal
import termios
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.geometry import Size
from textual.message import Message

from .keyboard import Keyboard
from .pacing import Pacer, in_multiplexer, is_local
from .port import QUESTION, Port
from .shadow import Shadow, is_frame

_ENDINGS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
_BEGIN, _END = b"\x1b[?2026h", b"\x1b[?2026l"  # Terminals that can will show this all at once.
_STALE_ROW = 200  # bytes, as a guess at a row that has not been compared yet


class DiffDriver(Driver):
    def __init__(
        self, app: App[Any], *, paced_by_user: bool, leave: Callable[[int], None], **options: Any
    ) -> None:
        """`leave` is given the exit status after a signal or a hang-up."""
        super().__init__(app, **options)
        self._leave = leave
        self._port = Port(0)
        self._shadow = Shadow()
        budget = not (paced_by_user or is_local(os.environ))
        self._pacer = Pacer(ask=not in_multiplexer(os.environ), budget=budget)
        self._keyboard = Keyboard()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._handlers: dict[signal.Signals, Any] = {}
        self._running = self._has_terminal = self._told_to_end = False

    def lag(self) -> float:
        """The seconds that the link needs to catch up with what has been drawn."""
        return self._pacer.lag(self._loop.time(), len(self._shadow.stale) * _STALE_ROW)

    # What Textual calls

    @property
    def can_suspend(self) -> bool:
        return True

    def start_application_mode(self) -> None:
        self._running = True
        actions = {
            signal.SIGWINCH: self._resized,
            signal.SIGTSTP: self.suspend,
            signal.SIGCONT: lambda: self._later("take", 0, self._take_terminal),
        } | {number: lambda number=number: self._end(number) for number in _ENDINGS}
        for number, action in actions.items():
            self._handlers.setdefault(number, signal.getsignal(number))
            self._loop.add_signal_handler(number, action)
        self._take_terminal()

    def write(self, data: str) -> None:
        if is_frame(data):
            self._shadow.draw(data)
            self._send_changes()
        elif self._has_terminal:
            with self._watching_for_hangup():
                self._send(data.encode(errors="replace"))

    def disable_input(self) -> None:
        """Input has already stopped, with application mode."""

    def stop_application_mode(self) -> None:
        self._running = False
        self._give_terminal_back()

    def suspend_application_mode(self) -> None:
        self.stop_application_mode()

    def close(self) -> None:
        self.stop_application_mode()
        self._port.close()
        for number, handler in self._handlers.items():
            self._loop.remove_signal_handler(number)
            # A hang-up comes twice, from the kernel and from the shell. The second must not
            # kill the process while it saves.
            repeat = self._told_to_end and number in (signal.SIGHUP, signal.SIGTERM)
            signal.signal(number, signal.SIG_IGN if repeat else handler or signal.SIG_DFL)

    # Taking the terminal and leaving it

    def suspend(self) -> None:
        """Stop the whole job, as Ctrl+Z does elsewhere. With no shell to resume it, carry on."""
        self._give_terminal_back()
        self._loop.remove_signal_handler(signal.SIGTSTP)
        os.killpg(os.getpgrp(), signal.SIGTSTP)
        self._loop.add_signal_handler(signal.SIGTSTP, self.suspend)
        self._later("take", 0.01, self._take_terminal)

    def _take_terminal(self) -> None:
        if not self._running:
            return
        if self._port.in_background():  # No signal says when a running job is brought back.
            self._later("take", 0.2, self._take_terminal)
            return
        with self._watching_for_hangup():
            self._has_terminal = True
            typed = self._port.take(self._mouse)
            self._loop.add_reader(self._port.fd, self._read)
            self._resized()
            self._feed(typed)

    def _give_terminal_back(self) -> None:
        for timer in self._timers.values():
            timer.cancel()
        if self._has_terminal:
            self._has_terminal = False
            self._loop.remove_reader(self._port.fd)
            self._loop.remove_writer(self._port.fd)
            self._port.give_back(self._pacer.replies_due(self._loop.time()), timeout=0.6)
            self._pacer.questions.clear()

    @contextmanager
    def _watching_for_hangup(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error):
            self.stop_application_mode()
            self._end(signal.SIGHUP)

    def _end(self, number: int) -> None:
        self._told_to_end = True
        self._app.call_later(self._leave, 128 + number)

    def _resized(self) -> None:
        if not self._has_terminal:
            return
        with self._watching_for_hangup():
            size = Size(*self._port.size())
            self._shadow.forget(*size)
            self.send_message(events.Resize(size, size))
            # Textual soon draws for a new size. If the size is the same, send what is there.
            self._later("send", 0.05, self._send_changes)

    # Input

    def _read(self) -> None:
        with self._watching_for_hangup():
            self._feed(self._port.read())

    def _feed(self, data: bytes) -> None:
        if data:
            keyboard = self._keyboard
            self._dispatch(keyboard.feed(data))
            self._later("escape", keyboard.patience, lambda: self._dispatch(keyboard.silence()))

    def _dispatch(self, messages: Iterable[Message]) -> None:
        now, replied = self._loop.time(), False
        for message in messages:
            if isinstance(message, events.CursorPosition):
                self._pacer.replied(now)
                replied = True
                continue
            self._pacer.key_pressed(now)
            self.process_message(message)
        if replied:
            self._send_changes()

    # Output

    def _send_changes(self) -> None:
        if not self._has_terminal or self._port.unsent or not self._shadow.stale:
            return
        now, pacer = self._loop.time(), self._pacer
        room = pacer.room(now)
        if (room or pacer.responding(now)) and (changes := self._shadow.changes(room)):
            packet = _BEGIN + changes + _END
            if pacer.asks:
                if not pacer.questions:  # On an empty link, this times the bare round trip.
                    packet = QUESTION + packet
                    pacer.sent(now, 0)
                packet += QUESTION
            pacer.sent(now, len(packet))
            with self._watching_for_hangup():
                self._send(packet)
        if self._shadow.stale:
            self._later("send", pacer.wait(now), self._send_changes)

    def _send(self, data: bytes) -> None:
        self._port.write(data)
        if self._port.unsent:
            self._loop.add_writer(self._port.fd, self._writable)

    def _writable(self) -> None:
        self._loop.remove_writer(self._port.fd)
        with self._watching_for_hangup():
            self._send(b"")
        self._send_changes()

    def _later(self, name: str, delay: float, action: Callable[[], None]) -> None:
        """Set a timer, in place of the last one of that name."""
        if name in self._timers:
            self._timers[name].cancel()
        self._timers[name] = self._loop.call_later(delay, action)
