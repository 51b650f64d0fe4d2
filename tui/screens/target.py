"""Lists the columns of a data file, so that one can be chosen as the target."""

from __future__ import annotations

import asyncio
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content

from ...engine import limits
from ...engine.figures import counted
from ..worker.messages import Fault
from .chooser import Card, FullChooser, has_words
from .content import BAD, DIM, NAME, column, from_the_shell, plain
from .dialog import DialogHost
from .files import MOST, source_for

if TYPE_CHECKING:
    from ...scenarios.data.preview import Preview

USUAL_NAMES = ("target", "label", "class", "y", "outcome")


class Target(NamedTuple):
    name: str | None  # None learns the file as a text, which needs no target


class TargetScreen(FullChooser[Target]):
    HEADING = "columns"
    KEYS = (("↑↓", "choose"), ("enter", "predict this one"), ("esc", "back"))

    def __init__(self, host: DialogHost, path: Path, folder: str, fault: str = "") -> None:
        """`folder` is what had been typed in the list of files, to go back to."""
        super().__init__(host, fault=fault)
        self._path, self._folder = path, folder
        self._preview: Preview | None = None
        self._unread = ""  # why there is no preview
        self._reading = True

    def on_mount(self) -> None:
        # A worker of Textual's would keep the app from ending until a large file had been read.
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._read, args=(loop,), name="preview", daemon=True).start()

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        try:
            from ...scenarios.data.preview import Preview

            self._preview = Preview(self._path)
        except Exception as error:
            self._unread = Fault.of(error).message
        with suppress(RuntimeError):  # the app has ended
            loop.call_soon_threadsafe(self.call_later, self._show_columns)

    def _show_columns(self) -> None:
        self._reading = False
        if preview := self._preview:
            rows = f", {counted(preview.rows, 'row')}" if preview.rows else ""
            self.query_one("#box").border_title = plain(
                counted(len(preview.names), "column") + rows
            )
        self.fill()
        self.host.wake()

    def can_take(self, key: str) -> bool:
        """A search can be typed while the file is read. Moving and choosing need the columns."""
        return not self._reading or len(key) == 1 or key in ("escape", "space", "backspace")

    def banner(self) -> str:
        return f"Which column of {self._path.absolute().name} should the model predict?"

    def find(self, typed: str) -> list[Target]:
        if self._reading:
            return []
        # A single column leaves no inputs to predict it from.
        names = self._preview.names if self._preview and self._preview.names[1:] else []
        found = [name for name in names if has_words(name, typed)]
        if len(found) > MOST:  # a target is usually at one end
            found = found[: MOST // 2] + found[-MOST // 2 :]
        found.sort(key=lambda name: name.casefold() != typed.casefold().strip())
        as_text = self._path.is_file() and has_words("none: learn to write like this text", typed)
        return [*map(Target, found), *[Target(None)] * as_text]

    def fill(self) -> None:
        """At first the likeliest target is highlighted: one with a usual name, or the last."""
        super().fill()
        names = [entry.name.casefold() for entry in self.find(self.field.value) if entry.name]
        if names and not self.field.value:
            usual = (names.index(name) for name in USUAL_NAMES if name in names)
            self.menu.highlighted = next(usual, len(names) - 1)

    def line_of(self, entry: Target) -> Content:
        if entry.name is None or not self._preview:
            return column("none", 24, NAME) + plain("Learn to write like this text")
        values = ", ".join(value[:30] for value in self._preview.first_values(entry.name)[:12])
        return column(entry.name, 24, NAME) + plain(values, DIM)

    def card_of(self, entry: Target | None) -> Card:
        if self._reading:
            return Card("Reading the file…", Content())
        if not entry:
            said = plain("Enter tries what you have typed, as a column's name or its position.")
            return Card("Nothing matches", self._why_unread() + said)
        if entry.name is None or not self._preview:
            said = plain("The model learns to predict each token of the file from those before it.")
            command = from_the_shell(str(self._path), "--task", "next-token")
            return Card("No target", self._why_unread() + said + command)
        command = from_the_shell(str(self._path), "--target", self._preview.target(entry.name))
        return Card(entry.name, plain(_described(self._preview, entry.name), lines=True) + command)

    def _why_unread(self) -> Content:
        return plain(f"{self._unread}\n", BAD, lines=True) if self._unread else Content()

    def choose(self, entry: Target | None) -> None:
        if not entry:
            source = source_for(self._path, self.field.value.strip() or None)
        elif entry.name is None or not self._preview:
            source = source_for(self._path, settings=("data.task=next-token",))
        else:
            source = source_for(self._path, self._preview.target(entry.name))
        self.host.open_source(source, ("target", self._path, self._folder))

    def action_close(self) -> None:
        self.host.open_dialog("files", self._folder)


def _described(preview: Preview, name: str) -> str:
    task, rows, distinct, blanks, commonest = preview.column(name)
    among = f"In {counted(rows, 'row')}" + ("" if rows == preview.rows else " of the file")
    seen = f"{among}: {counted(distinct, 'different value')}" + f", {blanks:,} blank" * bool(blanks)
    if distinct < 2 and rows == preview.rows:
        return f"There is nothing to predict here. {seen}."
    if task == "regress":
        return f"The model would predict a number. {seen}."
    if distinct > min(limits.CLASSES, rows / 2) and distinct > 4:
        return f"This looks more like an input than a class to predict. {seen}."
    classes = ", ".join(f"{value[:24]} ({count:,})" for value, count in commonest[:6])
    return f"The model would predict a class. {seen}.\n{classes}{', …' * (distinct > 6)}"
