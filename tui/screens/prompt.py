"""One line of text being typed."""

from rich.style import Style

from ..drawing.lines import Line, cell, clamp, length, seg

LONGEST = 200_000  # more than a command may have, so that too long a paste is refused, not cut
_CURSOR = Style(reverse=True)


class Prompt:
    def __init__(self, text: str = "") -> None:
        self.put(text)

    def put(self, text: str) -> None:
        self.text, self.cursor = text, len(text)

    def insert(self, text: str) -> None:
        text = " ".join(text.splitlines())[: LONGEST - len(self.text)]
        self.text = self.text[: self.cursor] + text + self.text[self.cursor :]
        self.cursor += len(text)

    def press(self, key: str) -> None:
        """Take a character, or the name of a key that edits the line as it would in a shell."""
        before, after = self.text[: self.cursor], self.text[self.cursor :]
        if len(key) == 1 or key == "space":
            self.insert(" " if key == "space" else key)
            return
        if key in ("left", "right", "home", "end", "ctrl+a", "ctrl+e"):
            offsets = {"left": self.cursor - 1, "right": self.cursor + 1, "home": 0, "ctrl+a": 0}
            self.cursor = clamp(offsets.get(key, len(self.text)), 0, len(self.text))
            return
        word = before.rstrip().rfind(" ") + 1
        before = {"backspace": before[:-1], "ctrl+w": before[:word], "ctrl+u": ""}.get(key, before)
        after = {"delete": after[1:], "ctrl+k": ""}.get(key, after)
        self.text, self.cursor = before + after, len(before)

    def draw(self, width: int, style: Style) -> Line:
        start = max(0, self.cursor - width)
        while start < self.cursor and length([seg(self.text[start : self.cursor])]) > width - 2:
            start += 1
        line = [
            seg(self.text[start : self.cursor], style),
            seg(self.text[self.cursor : self.cursor + 1] or " ", style + _CURSOR),
        ]
        return [*line, cell(self.text[self.cursor + 1 :], width - length(line), style)]
