"""Textual's input and list, set up as every dialog needs them."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from rich.segment import Segment
from textual import events
from textual.strip import Strip
from textual.widgets import Input, OptionList

from ..drawing.text import printable

if TYPE_CHECKING:
    from ..terminal.app import TerminalApp

LONGEST = 4096  # characters, as in the longest path; a paste that would pass it is refused whole


class Field(Input):
    def __init__(self, value: str = "", placeholder: str = "", replace: bool = False) -> None:
        """With `replace`, typing replaces the value that the field had when it took the focus."""
        super().__init__(
            printable(value),
            placeholder,
            max_length=LONGEST,
            validate_on=(),  # there are no validators, and saying so each time restyles the field
            select_on_focus=replace,
        )
        self.cursor_blink = False  # a dialog that is left open must send nothing down the link

    def put(self, text: str) -> None:
        self.value = printable(text)
        self.cursor_position = len(text)

    def paste(self, text: str) -> None:
        """Textual would keep only the first line, and would pass control characters on."""
        self.replace(printable(" ".join(text.splitlines())), *self.selection)


class Menu(OptionList, can_focus=False):
    """Options of one line each. The field beside it keeps the focus, and the dialog moves it."""

    def __init__(self, one_click: bool = False) -> None:
        """Without `one_click`, a first click only highlights, so that one can read before going."""
        super().__init__(markup=False)
        self._one_click = one_click

    def on_click(self, event: events.Click) -> None:
        """Textual calls this in place of the list's own handler, unless that is let through."""
        index = event.style.meta.get("option")
        if not (self._one_click or index in (None, self.highlighted)):
            event.prevent_default()
            if not self.get_option_at_index(index).disabled:
                self.highlighted = index

    def scroll_to_highlight(self, top: bool = False) -> None:
        """The line above comes into view too, since it may be the option's heading."""
        super().scroll_to_highlight(top)
        if self.highlighted and self.highlighted <= self.scroll_y:
            self.scroll_to(y=self.highlighted - 1, animate=False, immediate=True)

    def render_line(self, y: int) -> Strip:
        """With no colours the highlight is reverse video, which a stylesheet cannot give it."""
        line = super().render_line(y)
        if self.scroll_offset.y + y != self.highlighted:
            return line
        selected = cast("TerminalApp", self.app).palette.selected
        return Strip(Segment.apply_style(line, post_style=selected), line.cell_length)
