"""The Textual app: it hands keys to the screen on top, and the worker's news to the trainer."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from textual import events
from textual.app import ComposeResult

from .drawing.lines import Lines, wrap
from .keys import KEYS
from .screens.canvas import Canvas
from .screens.screen import Screen
from .screens.trainer import TrainerScreen
from .source import Source
from .terminal.app import TerminalApp
from .terminal.appearance import Appearance
from .worker import messages
from .worker.link import Link

SMALLEST = 50, 14
ROOMS = (110, 32), (170, 48)  # at these sizes the views get more panes
DIALOGS = {
    "command": ("command", "CommandScreen"),
    "confirm": ("questions", "ConfirmScreen"),
    "allow": ("questions", "AllowScreen"),
    "unsaved": ("questions", "UnsavedScreen"),
    "help": ("help", "HelpScreen"),
    "palette": ("command_search", "CommandSearchScreen"),
    "settings": ("settings", "SettingsScreen"),
    "open": ("picker", "PickerScreen"),
}
# These may be answered with a dialog, which the next keys are meant for.
ASKING = ("settings", "save", "record", "screenshot", "quit")
MOST_FAULTS = 20  # different ones, kept for the report on exit


class Pasted(NamedTuple):
    text: str


class TrainerApp(TerminalApp):
    ENABLE_COMMAND_PALETTE = False  # ours lists the command language
    TITLE = "stepgrad"

    def __init__(
        self,
        link: Link,
        source: Source,
        appearance: Appearance,
        fps: float | None = None,
        plain_driver: bool = False,
    ) -> None:
        super().__init__(appearance, fps, plain_driver)
        self.link, self._source = link, source
        self.canvas = Canvas()
        self.trainer = TrainerScreen(self, source.name or "")
        self.dialog: Screen | None = None
        self.history: list[str] = []
        self.commands: list[tuple[str, str]] = []
        self.about = self.failure = ""
        self.has_opened = False
        self.sent = 0  # how many commands have gone to the worker
        self.faults: dict[str, messages.Fault] = {}  # what has failed, by its message
        self._keys: deque[str | Pasted] = deque()
        # What was typed, and the dialog that was open, when the worker asked about a file.
        self._set_aside: tuple[deque[str | Pasted], Screen | None] | None = None
        self._news: deque[Any] = deque()
        self._awaited = 0  # keys wait until the worker has answered this many commands
        self._left_behind: TrainerScreen | None = None
        self._picture: messages.Picture | None = None
        self._room = 0
        self._drawing = self._asking = self._preloaded = self._quitting = False

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        loop, context = asyncio.get_running_loop(), copy_context()

        def deliver(message: Any) -> None:
            self._news.append(message)
            with suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(self._take_news, context=context)

        if not self._source.name:
            self.open_dialog("open")
        self._note_size(*self.size)
        self.link.listen(deliver)

    def on_resize(self, event: events.Resize) -> None:
        self._note_size(*event.size)

    async def on_event(self, event: events.Event) -> None:
        """Input is taken here, ahead of Textual's focus, so that no key can overtake another."""
        is_key = isinstance(event, events.Key) and event.key not in ("ctrl+c", "ctrl+z")
        if not (is_key or isinstance(event, events.Paste | events.MouseEvent)):
            await super().on_event(event)
            return
        if isinstance(event, events.MouseMove | events.MouseUp):
            return
        before = self.sent
        with self._guarded():
            self._take_input(event)
        self._take_keys()
        # If the worker is about to answer, one frame will do for both.
        if self.sent == before or self.dialog:
            self._redraw()

    @property
    def settled(self) -> bool:
        """Every key has had its effect, and every pane is drawn."""
        snapshot = self.trainer.snapshot
        if self._keys or self._drawing or self._quitting:
            return False
        if not snapshot or self._set_aside:
            return self.dialog is not None
        return self.trainer.caught_up and not snapshot.pending

    @property
    def top(self) -> Screen:
        return self.dialog or self.trainer

    def do(self, order: messages.Do) -> None:
        self.sent += 1
        if order.command.lower().partition(" ")[0] in ASKING:
            self._awaited = self.sent
        self.link.send(order)

    def quit(self, save_as: str = "") -> None:
        """The screen stays until the worker has saved, since it may have to offer another place."""
        if self._has_work:
            self._quitting = True
            self.link.send(messages.Quit(save_as))
        else:
            self.exit()

    def answer(self, answer: messages.Answer, then_quit: bool = False) -> None:
        """Tell the worker whether it may read a file, and take up what the question interrupted."""
        assert self._set_aside
        (typed_ahead, self.dialog), self._set_aside = self._set_aside, None
        self._keys.extendleft(reversed(typed_ahead))
        self.link.send(answer)
        if then_quit:
            self.quit()

    def note_fault(self, fault: messages.Fault) -> None:
        if len(self.faults) < MOST_FAULTS:
            self.faults.setdefault(fault.message, fault)

    def open_dialog(self, name: str, *arguments: Any) -> None:
        module, kind = DIALOGS[name]
        self.dialog = getattr(import_module(f".screens.{module}", __package__), kind)(
            self, *arguments
        )

    def close_dialog(self) -> None:
        self.dialog = None

    def open_source(self, source: Source) -> None:
        self._left_behind, self.trainer, self.dialog = (
            self.trainer,
            TrainerScreen(self, source.name or ""),
            None,
        )
        given = self._source
        self.link.send(messages.Open(source._replace(plugins=given.plugins, allow=given.allow)))

    @property
    def _has_work(self) -> bool:
        """Something is open, or was until the user chose what is now loading."""
        return bool(self.trainer.snapshot or (self._left_behind and self._left_behind.snapshot))

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Panes answer for themselves. This is for a fault in a dialog, a bar or a key."""
        try:
            yield
        except Exception as error:
            self.note_fault(fault := messages.Fault.of(error))
            if self._set_aside:
                self.answer(messages.Answer(False))
            if not self.trainer.snapshot:  # there is nothing to go back to, and nothing to lose
                raise
            self.dialog = None
            self.trainer.say(fault.message, "error")

    def _take_input(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            printed = event.character if event.is_printable and event.key != "space" else None
            self._queue_key(printed or event.key)
        elif isinstance(event, events.Paste):
            self._keys.append(Pasted(event.text))
        elif isinstance(event, events.MouseDown):
            self.top.click(int(event.screen_x), int(event.screen_y))
        elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown):
            way = "up" if isinstance(event, events.MouseScrollUp) else "down"
            self.top.wheel(int(event.screen_x), int(event.screen_y), way)

    def _queue_key(self, key: str) -> None:
        if self.dialog or (key != "q" and not self.trainer.interruptible):
            self._keys.append(key)
        elif key != "q":
            self._keys.clear()
            self.do(messages.Do("pause"))
        elif self.trainer.snapshot or any(map(_starts_typing, self._keys)):
            self._keys.append(key)
        else:
            self.quit()  # loading need not finish first

    def _take_keys(self) -> None:
        while self._keys and self._is_ready_for(self._keys[0]):
            key = self._keys.popleft()
            with self._guarded():
                if isinstance(key, Pasted):
                    self.top.paste(key.text)
                else:
                    self.top.press(key)

    def _is_ready_for(self, key: str | Pasted) -> bool:
        if self._set_aside:
            return True
        snapshot = self.trainer.snapshot
        awaiting = snapshot and snapshot.handled < self._awaited and not self.trainer.loading
        if self._quitting or awaiting:
            return False
        return self.top.can_take(":" if isinstance(key, Pasted) else key)

    def _take_news(self) -> None:
        try:
            while self._news:
                with self._guarded():
                    self._hear(self._news.popleft())
            self._take_keys()
            self._redraw()
        except Exception as error:  # or asyncio would only log it
            self._handle_exception(error)

    def _hear(self, news: Any) -> None:
        if isinstance(news, messages.Snapshot):
            if not self._asking:
                self._asking = True
                asyncio.get_running_loop().call_later(self.frame_delay(), self._ask_for_frame)
            (self._left_behind or self.trainer).update(news)
            if self._picture and self.trainer.caught_up and not news.pending:
                self._send_picture(self._picture)
        elif isinstance(news, messages.Loading):
            self.trainer.loading = news
        elif isinstance(news, messages.Opened):
            self.about, self.commands = news.about, news.commands
            self.has_opened, self._left_behind = True, None
        elif isinstance(news, messages.Completions):
            dialog = self._set_aside[1] if self._set_aside else self.dialog
            getattr(dialog, "offer", lambda _: None)(news)
        elif isinstance(news, messages.Ask):
            self._carry_out(news.name, news.argument)
        elif isinstance(news, messages.Fault):
            self.note_fault(news)
        elif isinstance(news, messages.Failed) and self._left_behind:
            self.trainer, self._left_behind = self._left_behind, None
            self._keys.clear()
            self.open_dialog("open", news.message)
        else:
            self.failure = news.message if isinstance(news, messages.Failed) else ""
            self.exit(return_code=self.return_code or 0)

    def _carry_out(self, name: str, argument: Any) -> None:
        if name == "quit":
            self.quit()
        elif name == "theme":
            self.set_light(argument == "light" if argument else not self.palette.appearance.light)
        elif name == "allow" and self._quitting:
            self.link.send(messages.Answer(False))
        elif name == "screenshot":
            self._picture = argument  # it is taken once the panes have caught up
        else:
            if name == "allow":  # keys typed ahead were not meant as the answer
                self._set_aside, self._keys = (self._keys, self.dialog), deque()
            elif name == "unsaved":
                self._keys.clear()
                self._quitting = False
            self.open_dialog(name, *[argument] * bool(argument))

    def _send_picture(self, picture: messages.Picture) -> None:
        from .drawing.svg import as_svg

        self._picture = None
        svg = as_svg(self.trainer.draw(*self.size), self.palette).encode()
        self.sent += 1
        self.link.send(replace(picture, svg=svg))

    def _ask_for_frame(self) -> None:
        self._asking = False
        self.link.send(messages.Ready())
        if not self._preloaded:
            from .drawing.chart import preload

            self._preloaded = True
            preload()

    def _note_size(self, width: int, height: int) -> None:
        room = sum(width >= wide and height >= tall for wide, tall in ROOMS)
        if room != self._room:
            self._room = room
            self.link.send(messages.Room(room))
        self._redraw()

    def _redraw(self) -> None:
        """Once, however many keys and snapshots came together."""
        if not self._drawing:
            self._drawing = True
            self.call_later(self._draw)

    def _draw(self) -> None:
        self._drawing = False
        with np.errstate(all="ignore"):  # a diverged run's inf and nan are drawn like any value
            self.canvas.show(self._lines(*self.size))

    def _lines(self, width: int, height: int) -> Lines:
        if width >= SMALLEST[0] and height >= SMALLEST[1]:
            for _ in range(2):  # a dialog that fails is closed, and then the trainer is tried
                with self._guarded():
                    return self.top.draw(width, height)
            notice = f"The screen cannot be drawn. {list(self.faults)[-1]}"
        else:
            notice = (
                f"The terminal is too small: {width}x{height}. "
                f"stepgrad needs {SMALLEST[0]}x{SMALLEST[1]}."
            )
        hidden = self.dialog and self.trainer.snapshot  # it would take the q
        notice += " Enlarge it to go on." if hidden else " Nothing is lost; q quits."
        return (wrap(notice, width, self.palette.warning) + [[]] * height)[:height]


def _starts_typing(key: str | Pasted) -> bool:
    """Whether the letters that follow it are text, not keys."""
    if isinstance(key, Pasted) or key in ("ctrl+p", "ctrl+o"):
        return True
    return key in KEYS and KEYS[key].command.startswith(":")
