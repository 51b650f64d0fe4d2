"""The Textual app: it passes input and the worker's messages on, and draws and paces the frames."""

from __future__ import annotations

import asyncio
import gc
from collections import deque
from contextlib import suppress
from time import thread_time
from typing import TYPE_CHECKING, Any

import numpy as np
from textual import events
from textual._context import active_message_pump
from textual.app import ComposeResult
from textual.dom import DOMNode
from textual.geometry import Size
from textual.screen import ModalScreen

from .controller import Controller
from .drawing import plotting
from .drawing.lines import Lines, wrap
from .screens.canvas import Canvas
from .screens.stack import ModalStack
from .source import Source
from .terminal.app import TerminalApp
from .terminal.appearance import Appearance
from .worker import messages
from .worker.link import Link

if TYPE_CHECKING:
    from .screens.modal import Modal

SMALLEST = 50, 14
ROOMS = (110, 32), (170, 48)  # at these sizes the views get more panes
# Frames that are costly to draw come less often, so that a key seldom has to wait behind one.
REST, LONGEST_REST = 5, 0.1  # times the cost of a frame; seconds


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
        self._woken = asyncio.Event()
        self.controller = Controller(self, link, source, self._woken.set)
        self.modals = ModalStack(self)
        self._news: deque[Any] = deque()  # messages from the worker, added by the link's thread
        self._serving: asyncio.Task[None] | None = None
        self._room = 0
        self._drawing_time = 0.0  # the seconds that the last frame took
        self._drawing = self._asking = self._working = False

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self._event_loop = asyncio.get_running_loop()
        if not self._source.name:
            self.controller.open_dialog("open")
        self._note_size(self.size)
        self._link.listen(self._deliver)
        self._serving = asyncio.create_task(self._serve())

    def on_unmount(self) -> None:
        self._woken.set()  # cancelling `_serve` would also cancel any widgets that it waits for

    def on_resize(self, event: events.Resize) -> None:
        self._note_size(event.size)

    async def on_event(self, event: events.Event) -> None:
        """Input is taken here, ahead of Textual's focus, so that no key can overtake another."""
        is_key = isinstance(event, events.Key) and event.key not in ("ctrl+c", "ctrl+z")
        if not (is_key or isinstance(event, events.Paste | events.MouseEvent)):
            await super().on_event(event)
        elif event.is_forwarded:  # it has been through a modal's widgets, whose bindings are next
            with self.controller.guarded():
                await super().on_event(event)
        elif self.controller.modal or not isinstance(event, events.MouseMove):
            self._take_input(event)

    @property
    def settled(self) -> bool:
        """Whether every key has had its effect, and that effect is on the screen."""
        busy = self._drawing or self._working or self._woken.is_set()
        return self.controller.settled and plotting.is_ready() and not busy

    def _take_input(self, event: events.Event) -> None:
        controller, before = self.controller, self.controller.sent
        with controller.guarded():
            if controller.modal or not isinstance(event, events.MouseEvent):
                controller.queue(event)
            elif isinstance(event, events.MouseDown):
                controller.on_canvas.click(int(event.screen_x), int(event.screen_y))
            elif isinstance(event, events.MouseUp):
                controller.on_canvas.release(int(event.screen_x), int(event.screen_y))
            elif isinstance(event, events.MouseScrollUp | events.MouseScrollDown):
                way = "up" if isinstance(event, events.MouseScrollUp) else "down"
                controller.on_canvas.wheel(int(event.screen_x), int(event.screen_y), way)
        controller.take_keys()
        if controller.modal:
            self._woken.set()
        # If the worker is about to answer, one frame will show both the key and the answer.
        elif controller.sent == before or controller.dialog:
            self._redraw()

    def _deliver(self, message: Any) -> None:
        """Other threads call this. None is no news, but has the screen drawn again."""
        self._news.append(message)
        with suppress(RuntimeError):  # the loop has just closed
            self._event_loop.call_soon_threadsafe(self._woken.set)

    async def _serve(self) -> None:
        """News and a modal's input take turns here, so that neither cuts into the other."""
        try:
            while await self._woken.wait() and self.is_running:
                self._woken.clear()
                self._working = True
                await self._take_turn()
                self._working = False
        except Exception as error:  # asyncio would only log it, and the app would hang
            if self.is_running:
                super()._handle_exception(error)

    async def _take_turn(self) -> None:
        controller = self.controller
        had_news = self._take_news()
        controller.take_keys()
        wanted = controller.modals
        if had_news or wanted != self.modals.shown or not wanted:
            self._redraw()
        if wanted != self.modals.shown:
            self._fit(wanted, self.size)
            await self.modals.show(wanted)
            self._woken.set()
        elif controller.modal and (event := controller.next_input()):
            with controller.guarded():
                await self.modals.give(event)
            controller.take_keys()
            self._woken.set()

    def _take_news(self) -> bool:
        had_news = bool(self._news)
        while self._news:
            if (news := self._news.popleft()) is None:  # plotext has loaded
                gc.freeze()  # Walking the late imports too would hold up a key by 35 ms.
                continue
            if isinstance(news, messages.Snapshot) and not self._asking:
                self._asking = True
                plotting.load_later(lambda: self._deliver(None))
                rest = 0 if self.fps else min(REST * self._drawing_time, LONGEST_REST)
                self._event_loop.call_later(max(self.frame_delay(), rest), self._ask_for_frame)
            with self.controller.guarded():
                self.controller.hear(news)
        return had_news

    def _handle_exception(self, error: Exception) -> None:
        """Textual ends the app for a fault in any widget. One in a modal only closes that modal."""
        source = active_message_pump.get(None)
        family = source.ancestors_with_self if isinstance(source, DOMNode) else []
        modal = next((node for node in family if isinstance(node, ModalScreen)), None)
        if modal and modal not in self.controller.modals:
            self.controller.note_fault(messages.Fault.of(error))  # it is closing already
        elif modal and self.controller.recover(error):
            self._woken.set()
        else:
            super()._handle_exception(error)

    def _ask_for_frame(self) -> None:
        self._asking = False
        self._link.send(messages.Ready())

    def _note_size(self, size: Size) -> None:
        room = sum(size.width >= wide and size.height >= tall for wide, tall in ROOMS)
        if room != self._room:
            self._room = room
            self._link.send(messages.Room(room))
        self._fit(self.modals.shown, size)
        self._redraw()

    def _fit(self, modals: list[Modal], size: Size) -> None:
        for modal in modals:
            modal.fit(size, self._too_small(*size))

    def _redraw(self) -> None:
        """Ask for one frame, however many keys and snapshots came together."""
        if not self._drawing:
            self._drawing = True
            self.call_later(self._draw)

    def _draw(self) -> None:
        self._drawing, start = False, thread_time()
        with np.errstate(all="ignore"):  # a diverged run's inf and nan are drawn like any value
            lines = self._lines(*self.size)
        self._drawing_time = thread_time() - start
        for canvas in self.canvas, *(modal.backdrop for modal in self.controller.modals):
            if canvas:
                canvas.show(lines)

    def _lines(self, width: int, height: int) -> Lines:
        if any(modal.OPAQUE for modal in self.controller.modals):
            return []
        if not (notice := self._too_small(width, height)):
            for _ in range(2):  # a prompt that fails is closed, and then the trainer is tried
                with self.controller.guarded():
                    return self.controller.on_canvas.draw(width, height)
            fault = list(self.controller.faults)[-1]
            notice = f"The screen cannot be drawn. {fault} {self._way_out}"
        return (wrap(notice, width, self.palette.warning) + [[]] * height)[:height]

    def _too_small(self, width: int, height: int) -> str:
        """What to say in place of the screen, if anything."""
        if width >= SMALLEST[0] and height >= SMALLEST[1]:
            return ""
        return (
            f"The terminal is too small: {width}x{height}. "
            f"stepgrad needs {SMALLEST[0]}x{SMALLEST[1]}. {self._way_out}"
        )

    @property
    def _way_out(self) -> str:
        """An open dialog would take q as text, so q is offered only when none is open."""
        hidden = self.controller.dialog and self.controller.trainer.snapshot
        return "Enlarge it to go on." if hidden else "Nothing is lost; q quits."
