"""One line of text being typed."""

from rich.style import Style

from ..drawing.lines import Line, cell, length, seg

LONGEST = 200_000  # more than a command may have, so that too long a paste is refused, not cut
_CURSOR = Style(reverse=True)


class Prompt:
    def __init__(self, text: str = "") -> None:
        self.put(text)

    def put(self, text: str) -> None:
        self.text, self.place = text, len(text)

    def insert(self, text: str) -> None:
        text = " ".join(text.splitlines())[: LONGEST - len(self.text)]
        self.text = self.text[: self.place] + text + self.text[self.place :]
        self.place += len(text)

    def press(self, key: str) -> None:
        """A character, or the name of an editing key as in a shell."""
        before, after = self.text[: self.place], self.text[self.place :]
        if len(key) == 1 or key == "space":
            self.insert(" " if key == "space" else key)
            return
        if key in ("left", "right", "home", "end", "ctrl+a", "ctrl+e"):
            places = {"left": self.place - 1, "right": self.place + 1, "home": 0, "ctrl+a": 0}
            self.place = max(0, min(places.get(key, len(self.text)), len(self.text)))
            return
        word = before.rstrip().rfind(" ") + 1
        before = {"backspace": before[:-1], "ctrl+w": before[:word], "ctrl+u": ""}.get(key, before)
        after = {"delete": after[1:], "ctrl+k": ""}.get(key, after)
        self.text, self.place = before + after, len(before)

    def draw(self, width: int, style: Style) -> Line:
        start = max(0, self.place - width)
        while start < self.place and length([seg(self.text[start : self.place])]) > width - 2:
            start += 1
        line = [
            seg(self.text[start : self.place], style),
            seg(self.text[self.place : self.place + 1] or " ", style + _CURSOR),
        ]
        return [*line, cell(self.text[self.place + 1 :], width - length(line), style)]
