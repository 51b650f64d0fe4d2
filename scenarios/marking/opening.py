"""Finds a student's work in what they sent: a run file or a scenario, perhaps in an archive."""

from __future__ import annotations

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import IO, Any

import msgspec

from ...engine import limits
from ...engine.errors import UserError
from ...engine.toml_text import parse_toml
from ..data.reading.decoding import decode
from ..runs import runfile

MOST_BYTES = 4 * limits.FILE_BYTES  # as for any run file


def open_hand_in(path: Path) -> runfile.RunFile | dict[str, Any]:
    """A run file, or the values of a scenario. Nothing is unpacked onto the disk."""
    try:
        name, content = _unpacked(path)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError):
        raise UserError("It is an archive that is damaged, or has a password.") from None
    except OSError as error:
        raise UserError(f"It cannot be read: {error.strerror}.") from None
    if not content.strip():
        raise UserError("The file is empty.")
    if name.lower().endswith(".toml"):
        try:
            return msgspec.to_builtins(parse_toml(decode(content, "The file").text))
        except ValueError as error:
            raise UserError(f"The file is not valid TOML: {error}") from None
    if content.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):  # An editor has saved it.
        content = decode(content, "The file").text.encode()
    return runfile.decode(content, "The file")


def _unpacked(path: Path) -> tuple[str, bytes]:
    if os.path.isdir(path):
        # A link could lead to any file of the teacher's, or to another student's work.
        files = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
        plain = (file for file in files if file.is_file() and not file.is_symlink())
        path /= _the_one((file.relative_to(path).as_posix() for file in plain), "folder")
    if not os.path.isfile(path):  # A pipe or a device might never come to an end.
        raise UserError("It is not a file." if os.path.exists(path) else "There is no such file.")
    with path.open("rb") as file:
        name, content = path.name, _read(file)
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            name = _the_one(archive.namelist(), "archive")
            with archive.open(name) as member:
                content = _read(member)
    elif content.startswith(b"\x1f\x8b"):
        with gzip.open(io.BytesIO(content)) as member:
            name, content = name.removesuffix(".gz"), _read(member)
    return name, content


def _the_one(names: Iterable[str], holder: str) -> str:
    """A run file comes first, since the homework's own scenario is often sent along with it."""
    # macOS adds a hidden twin of each file to an archive.
    seen = sorted(n for n in names if not any(p[0] == "." for p in PurePosixPath(n).parts))
    for ending in (".run.json", ".json", ".zip", ".toml"):
        found = [name for name in seen if name.lower().endswith(ending)]
        if len(found) == 1:
            return found[0]
        if found:
            raise UserError(f"The {holder} holds several, so name one: {', '.join(found)}.")
    raise UserError(f"The {holder} holds no run file or scenario.")


def _read(file: IO[bytes] | gzip.GzipFile) -> bytes:
    """In pieces, since asking for the most that is allowed would reserve that much memory."""
    content = bytearray()
    while piece := file.read(1 << 20):
        content += piece
        limits.require(len(content), MOST_BYTES, "bytes in a hand-in", "Save a smaller run.")
    return bytes(content)
