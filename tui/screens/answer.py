"""Takes the answer to a lesson's question, in the lesson's own box."""

from ...engine.debugger.lessons.card import Card
from ..drawing.lines import Lines
from .dialog import Dialog, DialogHost
from .prompt import Prompt

FIELD = 30  # columns


class AnswerScreen(Dialog):
    def __init__(self, host: DialogHost, text: str = "") -> None:
        super().__init__(host)
        self._prompt = Prompt(text)

    def press(self, key: str) -> None:
        text = self._prompt.text.strip()
        if key == "h" and (card := self._card) and card.kind == "number":
            self.host.trainer.act(["hint"])  # No number has an h, and what is typed so far stays.
            return
        if key not in ("enter", "escape", "[", "]") and (text or key != "backspace"):
            self._prompt.press(key)
            return
        self.host.close_dialog()
        if key == "enter" and text:
            self.host.trainer.act([f"answer {text}"])
        elif key in ("[", "]"):  # A question can be skipped even half-way through its answer.
            self.host.trainer.press(key)

    @property
    def _card(self) -> Card | None:
        snapshot = self.host.trainer.snapshot
        return snapshot.narration.card if snapshot and snapshot.narration else None

    def paste(self, text: str) -> None:
        self._prompt.insert(text)

    def draw(self, width: int, height: int) -> Lines:
        typed = self._prompt.draw(FIELD, self.host.palette.text)
        return self.host.trainer.draw(width, height, answer=typed)
