"""Browses for a file. What is typed is a path: its folder is listed, and the rest narrows the list.

Textual's tree of folders loads in the background and cannot be narrowed, so keys typed ahead of it
would land on whatever had loaded.
"""

from __future__ import annotations

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from rich.filesize import decimal
from textual.binding import Binding, BindingType
from textual.content import Content

from ...scenarios.files.writer import starts_as_run
from ..source import Source
from .chooser import Card, FullChooser, has_words
from .content import DIM, NAME, from_the_shell, plain
from .dialog import DialogHost

MOST = 300  # entries in the list; typing finds the others
Kind = Literal["file", "folder", "parent", "classes"]
_ABOUT = {
    "folder": "Enter goes into this folder.",
    "parent": "Enter goes up to the folder that holds this one.",
    "classes": "Enter opens this folder as data. Each subfolder holds the texts of one class.",
}


class Entry(NamedTuple):
    name: str
    kind: Kind


def listing(folder: Path) -> list[Entry]:
    """Folders first, then files. Pipes and devices are left out, since reading one could hang."""
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):  # such as a link that leads to itself
                if entry.is_dir() or entry.is_file():
                    found.append(Entry(entry.name, "folder" if entry.is_dir() else "file"))
    return sorted(found, key=lambda entry: (entry.kind == "file", entry.name.casefold()))


class FilesScreen(FullChooser[Entry]):
    HEADING, PLACEHOLDER = "files", "type a name, or a path"
    KEYS = (("↑↓", "choose"), ("enter", "open"), ("tab", "complete"), ("esc", "back"))
    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete")]

    def __init__(self, host: DialogHost, text: str = "", fault: str = "") -> None:
        super().__init__(host, text, fault)
        self._listings: dict[Path, list[Entry]] = {}
        self._why_empty = ""
        self._left_out = 0

    @property
    def _typed_folder(self) -> str:
        return self.field.value.removesuffix(os.path.basename(self.field.value))

    @property
    def _folder(self) -> Path:
        return Path(os.path.expanduser(self._typed_folder))

    def banner(self) -> str:
        return "Choose a data file, a scenario or a saved run."

    def find(self, typed: str) -> list[Entry]:
        folder, start = self._folder, os.path.basename(typed)
        self._why_empty, self._left_out = "No name in this folder holds that.", 0
        try:
            if folder not in self._listings:
                self._listings[folder] = listing(folder)
        except OSError as error:
            self._why_empty = f"{folder} cannot be listed: {error.strerror}."
            return []
        shown = [e for e in self._listings[folder] if start[:1] == "." or e.name[0] != "."]
        found = [entry for entry in shown if has_words(entry.name, start)]
        found.sort(key=lambda entry: (entry.name != start, not entry.name.startswith(start)))
        self._left_out, found = max(len(found) - MOST, 0), found[:MOST]
        if start in ("", ".."):
            found.insert(0, Entry("..", "parent"))
        if not start and sum(entry.kind == "folder" for entry in shown) > 1:
            found.append(Entry(".", "classes"))
        return found

    def fill(self) -> None:
        super().fill()
        box = self.query_one("#box")
        box.border_title = plain(f"files in {_abridged(self._folder)}")
        more = f"and {self._left_out:,} more; type to find them"
        box.border_subtitle = plain(more, DIM) if self._left_out else None

    def line_of(self, entry: Entry) -> Content:
        if entry.kind == "file":
            return plain(entry.name)
        aside = {"parent": "  up", "classes": "  this folder, as data"}.get(entry.kind, "")
        return plain(entry.name + os.sep, NAME) + plain(aside, DIM)

    def card_of(self, entry: Entry | None) -> Card:
        if not entry:
            return Card("Nothing matches", plain(self._why_empty))
        if entry.kind != "file":
            return Card(entry.name + os.sep, plain(_ABOUT[entry.kind]))
        path = self._folder / entry.name
        try:
            facts = path.stat()
        except OSError as error:
            return Card(entry.name, plain(f"It cannot be read: {error.strerror}."))
        changed = datetime.fromtimestamp(facts.st_mtime)
        text = plain(
            f"{decimal(facts.st_size)}, changed on {changed:%Y-%m-%d at %H:%M}.\n", DIM, True
        )
        if _needs_no_target(path):
            return Card(entry.name, text + plain("Enter opens it.") + from_the_shell(str(path)))
        return Card(entry.name, text + plain("Enter lists its columns, to choose the target from."))

    def choose(self, entry: Entry | None) -> None:
        if not entry:
            return
        path = self._folder / entry.name
        if entry.kind in ("folder", "parent"):
            self.action_complete()
        elif _needs_no_target(path):
            self.host.open_source(source_for(path), ("files", self._typed_folder + entry.name))
        else:
            self.host.open_dialog("target", path, self._typed_folder)

    def action_complete(self) -> None:
        if (entry := self.highlighted) and entry.kind == "file":
            self.field.put(self._typed_folder + entry.name)
        elif entry:
            # A folder called ~ must not be taken for the home folder.
            folder = os.path.normpath(self._folder / entry.name)
            folder = os.path.join(os.curdir, folder) if folder.startswith("~") else folder
            self.field.put("" if folder == os.curdir else os.path.join(folder, ""))

    def action_close(self) -> None:
        self.host.open_dialog("open")


def source_for(path: Path, target: str | None = None, settings: tuple[str, ...] = ()) -> Source:
    """The path starts with a folder, so that it cannot be taken for a scenario's name or for -."""
    return Source(os.path.join(os.curdir, path), target, settings)


def _needs_no_target(path: Path) -> bool:
    """Whether it is a scenario or a saved run."""
    with suppress(OSError):
        return path.name.lower().endswith((".toml", ".run.json")) or starts_as_run(path)
    return False


def _abridged(folder: Path, most: int = 36) -> str:
    """The end of a path says most about it."""
    name = os.path.abspath(folder)
    return name if len(name) <= most else f"…{name[1 - most :]}"
