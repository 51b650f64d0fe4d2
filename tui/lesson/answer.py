"""Takes the answer to a lesson's question, in the lesson's own box."""

from ..drawing.lines import Lines
from ..screens.dialog import Dialog, DialogHost
from ..screens.prompt import Prompt

FIELD = 30  # columns


class AnswerScreen(Dialog):
    def __init__(self, host: DialogHost, text: str = "") -> None:
        super().__init__(host)
        self._prompt = Prompt(text)

    def press(self, key: str) -> None:
        text = self._prompt.text.strip()
        if key not in ("enter", "escape", "[", "]") and (text or key != "backspace"):
            self._prompt.press(key)
            return
        self.host.close_dialog()
        if key == "enter" and text:
            self.host.trainer.act([f"answer {text}"])
        elif key in ("[", "]"):  # A question can be skipped even half-way through its answer.
            self.host.trainer.press(key)

    def paste(self, text: str) -> None:
        self._prompt.insert(text)

    def draw(self, width: int, height: int) -> Lines:
        typed = self._prompt.draw(FIELD, self.host.palette.text)
        return self.host.trainer.draw(width, height, answer=typed)
