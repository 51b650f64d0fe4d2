"""Finds a command by any word of its name or its description.

Textual's own palette gathers its hits in the background, so an Enter typed ahead would miss them.
"""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from ..keys import KEYS
from .chooser import Card, Chooser, has_words
from .content import DIM, KEY, column, plain, prose
from .dialog import DialogHost


class Entry(NamedTuple):
    usage: str
    summary: str
    key: str
    command: str  # what Enter runs, or puts on the prompt if it starts with ":"


def entries(commands: list[tuple[str, str, str]]) -> list[Entry]:
    keys = {key.command.strip(": "): key for key in KEYS.values() if key.command.strip(": ")}
    found: list[Entry] = []
    for _, usage, summary in commands:
        name, _, arguments = usage.partition(" ")
        ready = not arguments or arguments == "[N]" or name == "theme"
        key = keys[name].key if name in keys else ""
        found.append(Entry(usage, summary, key, name if ready else f":{name} "))
    # The everyday commands are those with a key, so they come first, in the help's order.
    rank = {key: index for index, key in enumerate(KEYS)}
    found.sort(key=lambda entry: rank.get(entry.key, len(rank)))
    return found + [
        Entry(text, key.does.capitalize() + ".", key.key, text)
        for text, key in keys.items()
        if " " in text
    ]


class CommandSearchScreen(Chooser[Entry]):
    HEADING, PLACEHOLDER, ONE_CLICK = "command search", "a command, or what it does", True
    KEYS = (("↑↓", "choose"), ("enter", "run"), ("esc", "close"))
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+p", "close")]

    def __init__(self, host: DialogHost) -> None:
        super().__init__(host)
        self._entries = entries(host.commands)

    def find(self, typed: str) -> list[Entry]:
        text = typed.casefold().strip()
        found = [e for e in self._entries if has_words(f"{e.usage} {e.summary}", text)]
        return sorted(found, key=lambda e: (not e.usage.startswith(text), text not in e.usage))

    def line_of(self, entry: Entry) -> Content:
        summary = plain(entry.summary.replace("`", ""), DIM)
        return Content.assemble(column(entry.usage, 23), column(entry.key, 10, KEY), summary)

    def card_of(self, entry: Entry | None) -> Card:
        if entry:
            return Card(f" {entry.usage} ", prose(entry.summary))
        return Card(" Nothing matches ", plain("Enter runs what you have typed, as a command."))

    def choose(self, entry: Entry | None) -> None:
        self.host.close_dialog()
        if command := entry.command if entry else self.field.value.strip():
            self.host.trainer.act([command])
