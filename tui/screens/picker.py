"""The list of lessons, recent runs and scenarios."""

from __future__ import annotations

from typing import NamedTuple

from rich.segment import Segment

from ...scenarios import builtin
from ...scenarios.runs import autosave
from ..drawing.border import bordered, key_hints
from ..drawing.lines import Lines, beside, cell, clamp, fit, indent, over, seg, wrap
from ..keys import distance_of
from ..source import Source
from .dialog import Dialog, DialogHost
from .prompt import Prompt

RECENT = 5  # so many saved runs are listed near the top, and older ones at the end
PAGE = 10  # rows


class Choice(NamedTuple):
    group: str
    name: str
    title: str
    description: str
    source: Source


def choices() -> list[Choice]:
    """The tour comes first, then recent runs, then the rest."""
    found = [
        Choice(e.group, e.name, e.title, e.description, Source(e.name, replay=e.group == "Lessons"))
        for e in builtin.entries()
    ]
    recent = [
        Choice(
            "Recent runs",
            saved.name,
            saved.label,
            "Saved automatically, with its position, edits and breakpoints.",
            Source(str(saved.path)),
        )
        for saved in autosave.recent()
    ]
    start = [choice._replace(group="Start here") for choice in found[:1]]
    older = [choice._replace(group="Older runs") for choice in recent[RECENT:]]
    return start + recent[:RECENT] + found[1:] + older


class PickerScreen(Dialog):
    def __init__(self, host: DialogHost, fault: str = "") -> None:
        super().__init__(host)
        self._all, self._fault = choices(), fault
        self._search: Prompt | None = None
        self._cursor = self._top = 0
        self._rows: list[int | None] = []  # the choice on each row of the list

    def _found(self) -> list[Choice]:
        words = self._search.text.casefold().split() if self._search else []
        found = [c for c in self._all if all(word in " ".join(c[:4]).casefold() for word in words)]
        return sorted(found, key=lambda choice: [choice.name] != words)

    def press(self, key: str) -> None:
        found, self._fault = self._found(), ""
        if key == "enter" and found:
            self.host.open_source(found[self._cursor].source)
        elif (distance := distance_of(key, PAGE)) is not None:
            self._cursor = clamp(self._cursor + distance, 0, len(found) - 1)
        elif key == "escape" and not self._search and self.host.trainer.snapshot:
            self.host.close_dialog()
        elif key == "escape":
            self._search, self._cursor = None, 0
        elif key == "q" and not self._search:
            self.host.quit()
        elif self._search or len(key) == 1:
            self._search, self._cursor = self._search or Prompt(), 0
            if key != "/":
                self._search.press(key)

    def paste(self, text: str) -> None:
        self._search, self._cursor, self._fault = self._search or Prompt(), 0, ""
        self._search.insert(text)

    def click(self, column: int, row: int) -> None:
        if 0 <= row - 2 < len(self._rows) and (index := self._rows[row - 2]) is not None:
            again, self._cursor = index == self._cursor, index
            if again:
                self.press("enter")

    def draw(self, width: int, height: int) -> Lines:
        palette, found = self.host.palette, self._found()
        chosen, wide = found[self._cursor] if found else None, width >= 110
        about_width = width - min(width * 3 // 5, 84) if wide else width
        about = wrap(chosen.description, about_width - 4, palette.text) if chosen else []
        if self._fault:
            about = wrap(self._fault, about_width - 4, palette.bad)
        elif chosen and wide and not chosen.group.endswith("runs"):
            about += [
                [],
                [
                    seg("From the shell: ", palette.dim),
                    seg(f"stepgrad {chosen.name}", palette.accent),
                ],
            ]
        about_height = height - 2 if wide else min(max(len(about), 3) + 2, height - 7)
        title = chosen.title if chosen else "Nothing matches"
        if self._fault:
            title = "It could not be opened"
        card = bordered(indent(about), about_width, about_height, palette, title)
        size = (width - about_width, height - 2) if wide else (width, height - 2 - about_height)
        listing = self._list(found, *size)
        top = [
            seg(" stepgrad ", palette.badge),
            seg(" Train a small model, stop it, look inside, and go back.", palette.text),
        ]
        keys = [
            ("↑↓", "choose"),
            ("enter", "open"),
            ("/", "search"),
            *([("esc", "back")] if self.host.trainer.snapshot else []),
            ("q", "quit"),
        ]
        foot = [Segment(" "), *key_hints(keys, palette, width)]
        if self._search:
            foot = [seg(" search: ", palette.key), *self._search.draw(width - 9, palette.text)]
        elif width >= 80 and not self.host.trainer.snapshot:
            foot = [*fit(foot, width - 34), seg("stepgrad FILE.csv --target COLUMN", palette.dim)]
        middle = (
            beside([listing, card], [width - about_width, about_width]) if wide else listing + card
        )
        return [fit(line, width) for line in (top, *middle, foot)]

    def _list(self, found: list[Choice], width: int, height: int) -> Lines:
        palette, lines, rows, room = self.host.palette, [], [], height - 2
        for index, choice in enumerate(found):
            if not index or choice.group != found[index - 1].group:
                lines.append([seg(f" {choice.group}", palette.title)])
                rows.append(None)
            line = fit(
                [cell(f"   {choice.name}", 24, palette.accent), seg(choice.title, palette.text)],
                width - 2,
            )
            lines.append(over(line, palette.selected) if index == self._cursor else line)
            rows.append(index)
        here = rows.index(self._cursor) if found else 0
        self._top = clamp(clamp(self._top, here + 2 - room, here - 1), 0, len(lines) - room)
        self._rows = rows[self._top : self._top + room]
        return bordered(
            lines[self._top :],
            width,
            height,
            palette,
            "lessons and scenarios",
            lit=True,
            scroll=(self._top, room, len(lines)),
        )
