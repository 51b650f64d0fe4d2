"""Which files a scenario or a run file may read.

Either may come from someone else, and what it reads can end up in a run file that is sent back.
So it reads freely only the unhidden files in or below its own folder, once links are resolved.
"""

import errno
import os
import re
import shlex
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...engine.errors import UserError
from . import consent
from .folders import state_folder
from .paths import located

STANDARD_INPUT = "-"
HOLD_CELLS = ("rows", "add", "move")  # These keys of [data] hold cells, by column.
FILE_KEYS = ("file", "validation_file", "test_file")  # of [data]


class Question(NamedTuple):
    asker: Path | None  # the scenario or run file
    path: Path
    text: str

    def store_yes(self) -> None:
        if self.asker:
            consent.store_yes(self.asker, self.path)


Ask = Callable[[Question], bool]


@dataclass
class Access:
    """What the open scenario or run file, the `asker`, may read. All its paths are resolved."""

    allowed: list[Path] = field(default_factory=list)  # files and folders that the user named
    ask: Ask | None = None
    asker: Path | None = None
    seals: frozenset[str] = frozenset()  # those that the asker carries; `consent` explains them
    sealed_with: bytes = b""  # the text that the seals were made for
    lent: set[Path] = field(default_factory=set)  # these may be read, but never get a seal
    commands: list[str] = field(default_factory=list)  # typed ones that may name a file
    read: list[Path] = field(default_factory=list)

    def opened(self, asker: Path, seals: Iterable[str], sealed_with: bytes = b"") -> None:
        self.asker = real(asker.absolute().parent) / asker.name
        self.seals, self.sealed_with = frozenset(seals), sealed_with

    def allow(self, names: Iterable[str | Path], folder: Path = Path()) -> None:
        self.allowed += [real(located(str(name), folder)) for name in names]

    def typed(self, command: str) -> None:
        """Call before a command that the user gave, and never for one that a script gives."""
        if re.search("file|lexicon|parses", command):
            self.commands.append(command)

    def require(self, name: str, folder: Path) -> None:
        """Refuse a file or folder that a scenario names, unless the rule or the user allows it."""
        if name == STANDARD_INPUT or not os.path.exists(located(name, folder)):
            return  # The reader will report a missing file, with a better message.
        path = real(located(name, folder))
        as_typed = rf"""(file|lexicon|parses)["']?[\s=]+["']?{re.escape(name)}(["'\s,}}]|$)"""
        if any(re.search(as_typed, command) for command in self.commands):
            self.allowed.append(path)
        for each in with_linked(path):
            if each not in self.lent and not self.permits(each):
                self._ask_for(each)
        if path not in self.read:
            self.read.append(path)

    def permits(self, path: Path) -> bool:
        """Whether a path may be read without asking the user."""
        if any(path.is_relative_to(allowed) for allowed in self.allowed):
            return True
        if self.asker is None:
            return False
        return (
            _is_unhidden_within(path, self.asker.parent)
            or consent.said_yes(self.asker, path)
            or (bool(self.seals) and consent.seal(path, self.sealed_with) in self.seals)
        )

    def seal(self, paths: Iterable[Path], subject: bytes = b"") -> list[str]:
        """Seals for a file that is being written, so that it may read what may be read now."""
        permitted = filter(self.permits, dict.fromkeys(map(real, paths)))
        return [seal for path in permitted if (seal := consent.seal(path, subject))]

    def _ask_for(self, path: Path) -> None:
        inside = self.asker and path.is_relative_to(self.asker.parent)
        why = "is hidden" if inside else "is outside its folder"
        if self.asker is None:
            why = "you did not name"
        text = (
            f"{self.asker.name if self.asker else 'The data'} asks to read {path}, which {why}. "
            "What it reads can end up in a run file that you save."
        )
        question = Question(self.asker, path, text)
        if not (self.ask and self.ask(question)):
            raise UserError(
                f"{text} It was not read. To agree, add --allow {shlex.quote(str(path))} "
                "(in Python, allow=)."
            )
        question.store_yes()
        self.allowed.append(path)

    def names(self) -> list[str]:
        """The files read so far, as the user would type them."""
        here = real(Path())
        return [str(p.relative_to(here) if p.is_relative_to(here) else p) for p in self.read]


def real(path: Path) -> Path:
    """The absolute path, with links resolved. It need not exist."""
    try:
        return Path(os.path.realpath(path, strict=True))
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG:  # the system may follow it further than Python can
            raise UserError(f"{path} leads to a path that is too long. Move the file.") from None
        return Path(os.path.realpath(path))


def named_files(value: Any, key: str = "") -> Iterator[str]:
    """The names of the files in a scenario, or in settings with dotted keys."""
    if isinstance(value, str | Path):
        last = key.rpartition(".")[2]
        if last in (*FILE_KEYS, "parses") or (last == "lexicon" and value != "vader"):
            yield str(value)
    elif isinstance(value, dict):
        for inner, item in value.items():
            # A column may be called "file".
            if str(inner).removeprefix("data.").partition(".")[0] not in HOLD_CELLS:
                yield from named_files(item, str(inner))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from named_files(item, key)


def with_files_renamed(value: Any, rename: Callable[[str], str], key: str = "") -> Any:
    """A copy of a scenario's values, in which each file has the name that `rename` gives it."""
    if isinstance(value, dict):
        return {
            inner: item if inner in HOLD_CELLS else with_files_renamed(item, rename, inner)
            for inner, item in value.items()
        }
    if isinstance(value, list):
        return [with_files_renamed(item, rename, key) for item in value]
    return rename(value) if isinstance(value, str) and any(named_files(value, key)) else value


def with_linked(path: Path) -> Iterator[Path]:
    """Give a path and, for a folder, wherever its links lead. Hidden links are never read."""
    found, seen = [path], {path}
    for each in found:
        yield each
        for folder, folders, files in os.walk(each):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in folders + files:
                link = os.path.join(folder, name)
                if name[0] != "." and os.path.islink(link) and (to := real(Path(link))) not in seen:
                    seen.add(to)
                    found.append(to)


def _is_unhidden_within(path: Path, folder: Path) -> bool:
    # An automatic save lies among the user's other saves, which are not its own to read.
    if not path.is_relative_to(folder) or path.is_relative_to(real(state_folder())):
        return False
    below = len(path.parts) - len(folder.parts)
    return not any(map(_is_hidden, [path, *path.parents][:below]))


def _is_hidden(path: Path) -> bool:
    """By its name, or by the flag that Windows or macOS has for it."""
    status = os.stat(path) if os.path.exists(path) else None
    return bool(
        path.name.startswith(".")
        or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        or getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    )
