"""Keeps Textual's stack of screens in step with the open dialogs, and gives them their input.

Textual passes a key from widget to widget through their queues, so a later key could overtake it,
or reach a dialog that has no widgets yet. Here each step is over before the next begins.
"""

from __future__ import annotations

import asyncio
import gc
from typing import TYPE_CHECKING, Any

from textual import events
from textual._styles_cache import StylesCache
from textual.app import App

if TYPE_CHECKING:
    from .modal import Modal

SOON = 0.03  # seconds: time enough for the trainer to be back on the screen


class ModalStack:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self.shown: list[Modal] = []

    async def show(self, wanted: list[Modal]) -> None:
        while self.shown != wanted[: len(self.shown)]:
            self.shown.pop()
            await self._app.pop_screen()
            if not (wanted or self._app.is_headless):
                asyncio.get_running_loop().call_later(SOON, _sweep)
        for modal in wanted[len(self.shown) :]:
            self._read_stylesheet()
            self.shown.append(modal)
            await self._app.push_screen(modal)
            await self._at_rest()
            modal.reveal()

    async def give(self, event: events.Event) -> None:
        """Return once the dialog on top has done all that this key, click or paste leads to."""
        self.shown[-1].before_input()
        if isinstance(event, events.Paste):
            self.shown[-1].paste(event.text)
        else:
            await App.on_event(self._app, event)
        await self._at_rest()

    async def _at_rest(self) -> None:
        """No handler in a dialog waits for anything, so empty queues mean that all have run."""
        nodes = [self._app, *self.shown[-1].walk_children(with_self=True)]
        while any(node.is_running and node.message_queue_size for node in nodes):
            await asyncio.sleep(0)

    def _read_stylesheet(self) -> None:
        """As the app's `CSS_PATH` it would delay the first frame, and as a screen's it would have
        every other stylesheet parsed again.
        """
        from .modal import STYLESHEET

        if not self._app.stylesheet.has_source(str(STYLESHEET)):
            self._app.stylesheet.read(STYLESHEET)


def _sweep() -> None:
    """Free a closed dialog's lines now. Left to pile up, they would later delay a key by 70 ms."""
    StylesCache.get_inner_outer.cache_clear()  # this holds on to every widget's lines
    gc.collect()
