"""The base of the dialogs that are made of Textual's widgets. `dialogs.tcss` lays them out."""

from __future__ import annotations

from pathlib import Path
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.widgets import Static

from ..drawing.border import Keys
from .canvas import Canvas
from .content import hints, plain
from .dialog import DialogHost
from .widgets import Field

STYLESHEET = Path(__file__).with_name("dialogs.tcss")
NARROW, WIDE = 80, 110  # columns: below the first, and from the second, the layout changes


class Modal(ModalScreen[None]):
    """A dialog never pushes or dismisses itself. It tells its host, and `ModalStack` follows."""

    AUTO_FOCUS = "Input"
    HEADING: ClassVar[str] = ""
    KEYS: ClassVar[Keys] = ()
    OPAQUE: ClassVar[bool] = False  # it hides the trainer, which then need not be drawn

    def __init__(self, host: DialogHost) -> None:
        super().__init__()
        self.host = host
        # Textual can show the screen beneath, but renders all of it again for any change.
        self.backdrop = None if self.OPAQUE else Canvas()
        self._notice = Static(id="cover")
        self._revealed = False

    def compose(self) -> ComposeResult:
        if self.backdrop:
            yield self.backdrop
        yield from self.frame()
        yield self._notice

    def frame(self) -> ComposeResult:
        """A box with the heading and the keys on its border, as a pane has."""
        with Vertical(id="box") as box:
            box.border_title, box.border_subtitle = plain(self.HEADING), hints(self.KEYS)
            yield from self.body()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def fit(self, size: Size, notice: str) -> None:
        """Suit the terminal's size. A `notice` that it is too small covers the dialog."""
        self.set_class(size.width < NARROW, "narrow", update=self.is_attached)
        self.set_class(size.width >= WIDE, "wide", update=self.is_attached)
        if notice or self.has_class("covered"):
            self._notice.update(plain(notice))
            self.set_class(bool(notice), "covered", update=self.is_attached)

    def reveal(self) -> None:
        """Draw it for the first time, now that every widget has its size."""
        self._revealed = True
        self.refresh()

    def _compositor_refresh(self) -> None:
        """Textual would render the whole screen three times while it is being laid out."""
        if self._revealed:
            super()._compositor_refresh()

    def can_take(self, key: str) -> bool:
        """False holds a key back, with those after it, until `DialogHost.wake` is called."""
        return True

    def before_input(self) -> None:
        """Called ahead of each key, click and paste, whichever widget is going to take it."""

    def paste(self, text: str) -> None:
        if isinstance(self.focused, Field):
            self.focused.paste(text)

    def action_close(self) -> None:
        self.host.close_dialog()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # each widget got its styles as it was mounted

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.host.queue(events.Key(key, None))
            self.host.wake()
