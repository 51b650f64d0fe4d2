"""Dialogs that ask before something is replaced, read or lost."""

from __future__ import annotations

from ..drawing.border import Keys, bordered, key_hints
from ..drawing.lines import Line, Lines, clamp, fit, indent, seg, wrap
from ..worker.messages import Answer, Do
from .dialog import BoxDialog, Dialog, DialogHost
from .prompt import Prompt

WIDTH = 80


class ConfirmScreen(Dialog):
    def __init__(self, host: DialogHost, asked: tuple[str, str]) -> None:
        super().__init__(host)
        self._question, self._command = asked

    def press(self, key: str) -> None:
        self.host.close_dialog()
        if key in ("y", "Y"):
            self.host.do(Do(self._command, confirmed=True))
        else:
            self.host.trainer.say("Nothing was written.")

    def draw(self, width: int, height: int) -> Lines:
        palette = self.host.palette
        question = wrap(self._question, width - 2, palette.warning)[-(height // 4) :]
        answers = key_hints([("y", "replace"), ("n", "keep it")], palette, width - 1)
        return self.host.trainer.draw(width, height, indent([*question, answers]))


class _TypedAnswer(BoxDialog):
    """Some text, which scrolls if it must, above a line to type on."""

    TITLE = LABEL = ""
    KEYS: Keys = ()

    def __init__(self, host: DialogHost, text: str, answer: str = "") -> None:
        super().__init__(host)
        self._text, self._prompt, self._first = text, Prompt(answer), 0

    def press(self, key: str) -> None:
        if key in ("up", "down"):
            self._first += 1 if key == "down" else -1
        else:
            self._prompt.press(key)

    def paste(self, text: str) -> None:
        self._prompt.insert(text)

    def box(self, width: int, height: int) -> Lines:
        palette, width = self.host.palette, min(width, WIDTH)
        lines = wrap(self._text, width - 4, palette.text)
        room = min(len(lines), height - 4)
        self._first = clamp(self._first, 0, len(lines) - room)
        typed: Line = [
            seg(f"{self.LABEL} ", palette.key),
            *self._prompt.draw(width - 5 - len(self.LABEL), palette.text),
        ]
        body = indent([*lines[self._first :][:room], [], fit(typed, width - 4)])
        scroll = self._first, room, len(lines)
        return bordered(
            body, width, room + 4, palette, self.TITLE, keys=self.KEYS, lit=True, scroll=scroll
        )


class AllowScreen(_TypedAnswer):
    """The answer is a whole word and Enter, so that stray keys cannot give it."""

    TITLE, LABEL = "read this file?", "Type yes or no:"
    KEYS = (("enter", "answer"), ("esc", "no"), ("q", "quit"))

    def press(self, key: str) -> None:
        word = self._prompt.text.strip().lower()
        if key == "enter" and word not in ("yes", "no"):
            self._prompt.put("")
        elif key in ("enter", "escape") or (key == "q" and not word):
            self.host.answer(Answer(key == "enter" and word == "yes"), then_quit=key == "q")
        else:
            super().press(key)


class UnsavedScreen(_TypedAnswer):
    TITLE, LABEL = "the run is not saved", "Save it as:"
    KEYS = (("enter", "save"), ("esc", "stay"), ("ctrl+x", "quit anyway"))

    def __init__(self, host: DialogHost, asked: tuple[str, str]) -> None:
        super().__init__(host, *asked)

    def press(self, key: str) -> None:
        if key == "ctrl+x":
            self.host.quit_without_saving()
        elif key == "escape":
            self.host.close_dialog()
        elif key == "enter" and (name := self._prompt.text.strip()):
            self.host.close_dialog()
            self.host.quit(name)
        else:
            super().press(key)
