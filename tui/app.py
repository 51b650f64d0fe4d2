"""The Textual app: it hands keys to the screen on top, and the worker's news to the trainer."""

from __future__ import annotations

import asyncio
from collections import deque
from contextlib import suppress
from contextvars import copy_context
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from textual import events
from textual.app import ComposeResult

from ..engine.errors import UserError
from .screens.screen import Screen
from .screens.trainer import TrainerScreen
from .source import Source
from .terminal.app import TerminalApp
from .terminal.look import Look
from .widgets.canvas import Canvas
from .widgets.lines import Lines, wrap
from .worker import messages
from .worker.link import Link

SMALLEST = 50, 14
ROOMS = (110, 32), (170, 48)  # at these sizes the views get more panes
DIALOGS = {
    "command": ("command", "CommandScreen"),
    "confirm": ("command", "ConfirmScreen"),
    "help": ("help", "HelpScreen"),
    "palette": ("palette", "PaletteScreen"),
    "settings": ("settings", "SettingsScreen"),
    "open": ("picker", "PickerScreen"),
}


class TrainerApp(TerminalApp):
    ENABLE_COMMAND_PALETTE = False  # ours lists the command language
    TITLE = "stepgrad"

    def __init__(
        self,
        link: Link,
        source: Source,
        look: Look,
        fps: float | None = None,
        plain_driver: bool = False,
    ) -> None:
        super().__init__(look, fps, plain_driver)
        self.link, self._source = link, source
        self.canvas = Canvas()
        self.trainer = TrainerScreen(self, source.name or "")
        self.dialog: Screen | None = None
        self.history: list[str] = []
        self.commands: list[tuple[str, str]] = []
        self.about = self.failure = ""
        self.has_opened = False
        self.sent = 0  # how many commands have gone to the worker
        self._keys: deque[str] = deque()
        self._news: deque[Any] = deque()
        self._awaited = 0  # keys wait until the worker has answered this many commands
        self._left_behind: TrainerScreen | None = None
        self._told: tuple[str, str] | None = None  # our own message, which outlasts snapshots
        self._picture: Path | None = None
        self._room = 0
        self._drawing = self._asking = self._preloaded = False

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
        if isinstance(event, events.Key) and event.key not in ("ctrl+c", "ctrl+z"):
            printed = event.character if event.is_printable and event.key != "space" else None
            self._keys.append(printed or event.key)
            if self.trainer.interruptible and printed != "q" and not self.dialog:
                self._keys.clear()
                self.do(messages.Do("pause"))
            if (
                printed == "q"
                and not self.trainer.snapshot
                and not self.dialog
                and ":" not in self._keys
            ):
                self.exit()  # loading need not finish first
        elif isinstance(event, events.Paste):
            self._top.paste(event.text)
        elif isinstance(event, events.MouseDown):
            self._top.click(int(event.screen_x), int(event.screen_y))
        elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown):
            way = "up" if isinstance(event, events.MouseScrollUp) else "down"
            self._top.wheel(int(event.screen_x), int(event.screen_y), way)
        else:
            if not isinstance(event, events.MouseEvent):
                await super().on_event(event)
            return
        before = self.sent
        self._take_keys()
        # If the worker is about to answer, one frame will do for both.
        if self.sent == before or self.dialog:
            self._redraw()

    @property
    def settled(self) -> bool:
        """Every key has had its effect, and every pane is drawn."""
        snapshot = self.trainer.snapshot
        if self._keys or self._drawing or not snapshot:
            return not (self._keys or self._drawing) and self.dialog is not None
        return self.trainer.caught_up and not snapshot.pending

    def do(self, order: messages.Do) -> None:
        self.sent, self._told = self.sent + 1, None
        if order.command.split()[:1] in (["settings"], ["save"], ["record"], ["screenshot"]):
            self._awaited = self.sent  # these may open a dialog, which the next keys are meant for
        self.link.send(order)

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
        self.link.send(messages.Open(source._replace(plugins=self._source.plugins)))

    @property
    def _top(self) -> Screen:
        return self.dialog or self.trainer

    def _take_keys(self) -> None:
        while self._keys and self._top.can_take(self._keys[0]):
            if (
                (snapshot := self.trainer.snapshot)
                and snapshot.handled < self._awaited
                and not self.trainer.loading
            ):
                return
            self._top.press(self._keys.popleft())

    def _take_news(self) -> None:
        try:
            while self._news:
                self._hear(self._news.popleft())
            self._take_keys()
            self._redraw()
        except Exception as error:  # or asyncio would only log it
            self._handle_exception(error)

    def _hear(self, news: Any) -> None:
        if isinstance(news, messages.Snapshot):
            (self._left_behind or self.trainer).update(news)
            if self._picture and self.trainer.caught_up and not news.pending:
                self._write_picture(self._picture)
            if self._told:
                self.trainer.say(*self._told)
            if not self._asking:
                self._asking = True
                asyncio.get_running_loop().call_later(self.frame_delay(), self._ask_for_frame)
        elif isinstance(news, messages.Loading):
            self.trainer.loading = news
        elif isinstance(news, messages.Opened):
            self.about, self.commands = news.about, news.commands
            self.has_opened, self._left_behind = True, None
        elif isinstance(news, messages.Completions):
            getattr(self.dialog, "offer", lambda _: None)(news)
        elif isinstance(news, messages.Ask):
            self._carry_out(news.name, news.argument)
        elif isinstance(news, messages.Failed) and self._left_behind:
            self.trainer, self._left_behind = self._left_behind, None
            self._keys.clear()
            self.open_dialog("open", news.message)
        else:
            self.failure = news.message if isinstance(news, messages.Failed) else ""
            self.exit()

    def _carry_out(self, name: str, argument: Any) -> None:
        if name == "quit":
            self.exit()
        elif name == "theme":
            self.set_light(argument == "light" if argument else not self.palette.look.light)
        elif name == "screenshot":
            self._picture = argument  # written once the panes have caught up
        else:
            self.open_dialog(name, *[argument] * bool(argument))

    def _write_picture(self, path: Path) -> None:
        from ..scenarios.files import write_whole
        from .widgets.svg import as_svg

        self._picture = None
        try:
            write_whole(path, as_svg(self.trainer.draw(*self.size), self.palette).encode())
            self._told = f"Wrote {path}.", ""
        except UserError as error:
            self._told = str(error), "error"

    def _ask_for_frame(self) -> None:
        self._asking = False
        self.link.send(messages.Ready())
        if not self._preloaded:
            from .widgets.chart import preload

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
            return self._top.draw(width, height)
        notice = (
            f"The terminal is too small: {width}x{height}. "
            f"stepgrad needs {SMALLEST[0]}x{SMALLEST[1]}. Nothing is lost; q quits."
        )
        return (wrap(notice, width, self.palette.warning) + [[]] * height)[:height]
