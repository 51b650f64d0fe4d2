"""Dialogs that ask before something is replaced, read or lost."""

from __future__ import annotations

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Label, Static

from ..worker.messages import Answer, Do
from .content import KEY, plain
from .dialog import DialogHost
from .modal import Modal
from .widgets import Field


class Question(Modal):
    """Some text, which scrolls if it must."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "scroll(-1)", priority=True),
        Binding("down", "scroll(1)", priority=True),
    ]

    def __init__(self, host: DialogHost, text: str) -> None:
        super().__init__(host)
        self._text = VerticalScroll(Static(plain(text, lines=True)), can_focus=False)

    def body(self) -> ComposeResult:
        yield self._text

    def action_scroll(self, lines: int) -> None:
        self._text.scroll_relative(y=lines, animate=False, immediate=True)


class ConfirmScreen(Question):
    """It has no buttons to move between, so that nothing but a y can replace the file."""

    HEADING, KEYS = "replace this file?", (("y", "replace"), ("n", "keep it"))

    def __init__(self, host: DialogHost, asked: tuple[str, str]) -> None:
        question, self._command = asked
        super().__init__(host, question)

    def on_key(self, event: events.Key) -> None:
        event.stop()
        self.host.close_dialog()
        if event.character in ("y", "Y"):
            self.host.do(Do(self._command, confirmed=True))
        else:
            self.host.trainer.say("Nothing was written.")


class TypedAnswer(Question):
    LABEL: ClassVar[str] = ""

    def __init__(self, host: DialogHost, text: str, answer: str = "") -> None:
        super().__init__(host, text)
        self.field = Field(answer)

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Horizontal(Label(plain(f"{self.LABEL} ", KEY)), self.field, id="answer")


class AllowScreen(TypedAnswer):
    """The answer is a whole word and Enter, so that stray keys cannot give it."""

    HEADING, LABEL = "read this file?", "Type yes or no:"
    KEYS = (("enter", "answer"), ("esc", "no"), ("q", "quit"))
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "refuse")]

    def paste(self, text: str) -> None:
        with self.field.prevent(Field.Changed):  # a pasted q is text, and must not quit
            super().paste(text)

    def on_input_changed(self) -> None:
        if self.field.value.strip() == "q":
            self.host.answer(Answer(False), then_quit=True)

    def on_input_submitted(self) -> None:
        if (word := self.field.value.strip().lower()) in ("yes", "no"):
            self.host.answer(Answer(word == "yes"))
        else:
            self.field.clear()

    def action_refuse(self) -> None:
        self.host.answer(Answer(False))


class UnsavedScreen(TypedAnswer):
    HEADING, LABEL = "the run is not saved", "Save it as:"
    KEYS = (("enter", "save"), ("esc", "stay"), ("ctrl+x", "quit anyway"))
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+x", "quit_anyway", priority=True),
        Binding("escape", "close"),
    ]

    def __init__(self, host: DialogHost, asked: tuple[str, str]) -> None:
        super().__init__(host, *asked)

    def on_input_submitted(self) -> None:
        if name := self.field.value.strip():
            self.host.close_dialog()
            self.host.quit(name)

    def action_quit_anyway(self) -> None:
        self.host.quit_without_saving()
