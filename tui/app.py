"""The Textual app: it passes input and the worker's messages on, and draws and paces the frames."""

from __future__ import annotations

import asyncio
from collections import deque
from contextlib import suppress
from contextvars import copy_context
from typing import Any

import numpy as np
from textual import events
from textual.app import ComposeResult

from .controller import Controller
from .drawing.lines import Lines, wrap
from .screens.canvas import Canvas
from .source import Source
from .terminal.app import TerminalApp
from .terminal.appearance import Appearance
from .worker import messages
from .worker.link import Link

SMALLEST = 50, 14
ROOMS = (110, 32), (170, 48)  # at these sizes the views get more panes


class TrainerApp(TerminalApp):
    ENABLE_COMMAND_PALETTE = False  # ctrl+p opens our own command search instead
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
        self._link, self._source = link, source
        self.canvas = Canvas()
        self.controller = Controller(self, link, source)
        self._news: deque[Any] = deque()  # messages from the worker, added by the link's thread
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
            self.controller.open_dialog("open")
        self._note_size(*self.size)
        self._link.listen(deliver)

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
        controller, before = self.controller, self.controller.sent
        with controller.guarded():
            self._take_input(event)
        controller.take_keys()
        # If the worker is about to answer, one frame will show both the key and the answer.
        if controller.sent == before or controller.dialog:
            self._redraw()

    @property
    def settled(self) -> bool:
        """Whether every key has had its effect, and that effect is on the screen."""
        return self.controller.settled and not self._drawing

    def _take_input(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            printed = event.character if event.is_printable and event.key != "space" else None
            self.controller.queue_key(printed or event.key)
        elif isinstance(event, events.Paste):
            self.controller.queue_paste(event.text)
        elif isinstance(event, events.MouseDown):
            self.controller.top.click(int(event.screen_x), int(event.screen_y))
        elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown):
            way = "up" if isinstance(event, events.MouseScrollUp) else "down"
            self.controller.top.wheel(int(event.screen_x), int(event.screen_y), way)

    def _take_news(self) -> None:
        try:
            while self._news:
                news = self._news.popleft()
                if isinstance(news, messages.Snapshot) and not self._asking:
                    self._asking = True
                    asyncio.get_running_loop().call_later(self.frame_delay(), self._ask_for_frame)
                with self.controller.guarded():
                    self.controller.hear(news)
            self.controller.take_keys()
            self._redraw()
        except Exception as error:  # asyncio would only log it, and the app would hang
            self._handle_exception(error)

    def _ask_for_frame(self) -> None:
        self._asking = False
        self._link.send(messages.Ready())
        if not self._preloaded:
            from .drawing.chart import preload

            self._preloaded = True
            preload()

    def _note_size(self, width: int, height: int) -> None:
        room = sum(width >= wide and height >= tall for wide, tall in ROOMS)
        if room != self._room:
            self._room = room
            self._link.send(messages.Room(room))
        self._redraw()

    def _redraw(self) -> None:
        """Ask for one frame, however many keys and snapshots came together."""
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
                with self.controller.guarded():
                    return self.controller.top.draw(width, height)
            notice = f"The screen cannot be drawn. {list(self.controller.faults)[-1]}"
        else:
            notice = (
                f"The terminal is too small: {width}x{height}. "
                f"stepgrad needs {SMALLEST[0]}x{SMALLEST[1]}."
            )
        # An open dialog would take q as text, so q is offered only when none is open.
        hidden = self.controller.dialog and self.controller.trainer.snapshot
        notice += " Enlarge it to go on." if hidden else " Nothing is lost; q quits."
        return (wrap(notice, width, self.palette.warning) + [[]] * height)[:height]
