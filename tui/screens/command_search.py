"""Finds a command by any word of its name or its description."""

from __future__ import annotations

from typing import NamedTuple

from ..drawing.border import bordered
from ..drawing.lines import Lines, cell, fit, indent, over, seg, wrap
from ..keys import KEYS
from .dialog import BoxDialog, DialogHost
from .prompt import Prompt

ROWS = 12


class Entry(NamedTuple):
    usage: str
    summary: str
    key: str
    command: str  # what Enter runs, or puts on the prompt if it starts with ":"


class CommandSearchScreen(BoxDialog):
    def __init__(self, host: DialogHost) -> None:
        super().__init__(host)
        self._prompt, self._cursor, self._first = Prompt(), 0, 0
        keys = {key.command.strip(": "): key for key in KEYS.values() if key.command.strip(": ")}
        self._entries: list[Entry] = []
        for _, usage, summary in host.commands:
            name, _, arguments = usage.partition(" ")
            ready = not arguments or arguments == "[N]" or name == "theme"
            key = keys[name].key if name in keys else ""
            self._entries.append(
                Entry(usage, summary.replace("`", ""), key, name if ready else f":{name} ")
            )
        # The everyday commands are those with a key, so they come first, in the help's order.
        rank = {key: index for index, key in enumerate(KEYS)}
        self._entries.sort(key=lambda entry: rank.get(entry.key, len(rank)))
        self._entries += [
            Entry(text, key.does.capitalize() + ".", key.key, text)
            for text, key in keys.items()
            if " " in text
        ]

    def _found(self) -> list[Entry]:
        text = self._prompt.text.casefold().strip()
        found = [
            e
            for e in self._entries
            if all(word in f"{e.usage} {e.summary}".casefold() for word in text.split())
        ]
        return sorted(
            found, key=lambda entry: (not entry.usage.startswith(text), text not in entry.usage)
        )

    def press(self, key: str) -> None:
        found = self._found()
        if key in ("escape", "enter", "ctrl+p"):
            self.host.close_dialog()
            if key == "enter" and (found or self._prompt.text.strip()):
                self.host.trainer.act([found[self._cursor].command if found else self._prompt.text])
        elif key in ("up", "down"):
            self._cursor = (self._cursor + (1 if key == "down" else -1)) % max(len(found), 1)
        else:
            self._prompt.press(key)
            self._cursor = 0

    def paste(self, text: str) -> None:
        self._prompt.insert(text)
        self._cursor = 0

    def click(self, column: int, row: int) -> None:
        index = row - self.top - 2
        if 0 <= index < ROWS and self._first + index < len(self._found()):
            self._cursor = self._first + index
            self.press("enter")

    def box(self, width: int, height: int) -> Lines:
        palette, found, width = self.host.palette, self._found(), min(width, 100)
        room = min(ROWS, height - 6)
        self._first = max(min(self._first, self._cursor), self._cursor + 1 - room)
        lines = [[seg(" > ", palette.key), *self._prompt.draw(width - 6, palette.text)]]
        for index, (usage, summary, key, _) in list(enumerate(found))[
            self._first : self._first + room
        ]:
            line = [
                cell(f" {usage}", 24, palette.text),
                cell(f" {summary}", width - 36, palette.dim),
                cell(f"{key} ", 10, palette.key, "right"),
            ]
            lines.append(
                over(fit(line, width - 2), palette.selected) if index == self._cursor else line
            )
        lines += [[]] * (room + 2 - len(lines))
        told = (
            f"{found[self._cursor].usage}: {found[self._cursor].summary}"
            if found
            else "Nothing matches."
        )
        lines += indent(wrap(told, width - 4, palette.text))
        keys = [("↑↓", "choose"), ("enter", "run"), ("esc", "close")]
        return bordered(lines, width, room + 6, palette, "command search", keys=keys, lit=True)
