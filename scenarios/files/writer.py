"""Writes the files that users name. Unless told to, it replaces only what stepgrad wrote."""

import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...engine.errors import UserError
from .paths import write_whole


class WouldReplace(UserError):
    """Writing would destroy someone's work. `reason` is a sentence for a dialog to ask about."""

    @property
    def reason(self) -> str:
        return self.message

    def __str__(self) -> str:
        return f"{self.reason} Choose another name."


def starts_as_run(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(200)
    return bool(re.match(rb'\{\s*"format":\s*\d+,\s*"versions":\s*\{\s*"stepgrad"', start))


def _holds_only_weights(path: Path) -> bool:
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(path) as archive:
            names = set(archive.namelist())
    except BadZipFile:
        return False
    labels = {"features.npy", "classes.npy"}
    ours = re.compile(r"(layer\d+|input|target)\.\w+\.npy")
    return labels < names and all(map(ours.fullmatch, names - labels))


def _holds_predictions(path: Path) -> bool:
    """Whether its first line ends as those of `predict` do, in CSV or in JSON Lines."""
    with path.open("rb") as file:
        first = file.readline(2**22)
    return bool(
        re.search(rb',prediction(,confidence(,"p\(.*)?)?\r?\n|^\{.*, "prediction": ', first)
    )


class Kind(NamedTuple):
    noun: str
    recognises: Callable[[Path], bool]  # by its content, never by its name


RUN = Kind("a run file", starts_as_run)
WEIGHTS = Kind("an archive of weights from stepgrad", _holds_only_weights)
PREDICTIONS = Kind("a file of predictions", _holds_predictions)
# People edit these by hand, so only the very bytes that a writer left there are safe to replace.
SCRIPT = Kind("the script that was just recorded", lambda path: False)
PICTURE = Kind("the picture that was just taken", lambda path: False)


class Writer:
    """It keeps a hash of each file, and so can tell when another program has written there."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, Kind], str | None] = {}  # None where there was nothing

    def watch(self, path: Path, kind: Kind) -> None:
        """Call before reading a file that may be written again later."""
        self._seen[os.path.realpath(path), kind] = _digest(path)

    def knows(self, path: Path, kind: Kind) -> bool:
        return (os.path.realpath(path), kind) in self._seen

    def reserve(self, path: Path, kind: Kind) -> None:
        """Before long work: refuse now what `write` would refuse, and watch the path from now."""
        self.check(path, kind)
        self.watch(path, kind)

    def check(self, path: Path, kind: Kind) -> None:
        _require_writable(path)
        key, now = (os.path.realpath(path), kind), _digest(path)
        if now is None or now == self._seen.get(key):
            return
        if not (os.access(path, os.R_OK) and kind.recognises(path)):
            raise WouldReplace(f"{path} exists, and is not {kind.noun}.")
        if key in self._seen:
            raise WouldReplace(f"Another copy of stepgrad has written {path} in the meantime.")

    def write(
        self, path: Path, kind: Kind, content: bytes, private: bool = False, replace: bool = False
    ) -> None:
        """Write the file whole or not at all. `replace` means that the user agreed to replace."""
        if replace:
            _require_writable(path)
        else:
            self.check(path, kind)
        write_whole(path, content, private)
        self._seen[os.path.realpath(path), kind] = hashlib.sha256(content).hexdigest()


def _require_writable(path: Path) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        return  # It is a pipe or a device, which needs no folder.
    if os.path.isdir(path) or not os.path.isdir(folder):
        raise UserError(f"Cannot write {path}: give a file's name, in a folder that exists.")
    if not all(os.access(each, os.W_OK) for each in (path, folder) if os.path.exists(each)):
        raise UserError(f"Cannot write {path}: it is read-only. Choose another path.")


def _digest(path: Path) -> str | None:
    """None if there is nothing to lose: no file, an empty one, a pipe or a device."""
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"
