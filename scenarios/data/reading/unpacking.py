"""A file's bytes, out of gzip, bz2, xz or zip. The size limit applies to what is unpacked."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import IO, Any

from ....engine import limits
from ....engine.errors import UserError
from .checks import SAMPLE, require_rows

_CHUNK = 2**20
_KEPT = 64 * _CHUNK  # A file that unpacks to more is measured first, and then read again.
_BZ2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)")
_MANY_LINES = re.compile(rb"\s*(\[|\{\s*\n)")  # indented JSON has many lines for each row
_ABOUT = re.compile(r"(read_?me|licen[cs]e|index)(\.(txt|md))?|.*\.(names|md|pdf)", re.IGNORECASE)


def read_bytes(path: Path | None, source: str) -> bytes:
    """With no path, this reads standard input."""
    try:
        if path is None:
            if sys.stdin is None or sys.stdin.isatty():
                raise UserError("Nothing is piped to standard input. Pipe a file in, or name one.")
            return b"".join(_chunks(sys.stdin.buffer, f"bytes in {source}"))
        limits.require(path.stat().st_size, limits.FILE_BYTES, f"bytes in {source}", SAMPLE)
        with path.open("rb") as file:  # a pipe has no size to check first
            return b"".join(_chunks(file, f"bytes in {source}"))
    except OSError as error:
        raise UserError(f"Cannot read {source}: {error.strerror}. Check the path.") from None


def _chunks(file: IO[bytes], what: str) -> Iterator[bytes]:
    size = 0
    while chunk := file.read(_CHUNK):
        size += len(chunk)
        if size > limits.FILE_BYTES:
            raise UserError(f"The {what} are over the limit of {limits.FILE_BYTES:,}. {SAMPLE}")
        yield chunk


def unpack(data: bytes, source: str) -> tuple[bytes, list[str]]:
    """What a compressed file holds, with any notes. Other files come back as they are."""
    notes: list[str] = []
    try:
        opener = _opener(data, source, notes)
        if opener is None:
            return data, notes
        return _unpacked(opener, source), notes
    except (UserError, MemoryError):
        raise
    except Exception as error:  # each decompressor has its own ways to fail
        raise UserError(
            f"{source} cannot be unpacked ({error}). Copy it again, or unpack it yourself."
        ) from None


def _unpacked(opener: Callable[[], IO[bytes]], source: str) -> bytes:
    kept: list[bytes] = []
    count = lines = 0
    for count, chunk in enumerate(_chunks(opener(), f"unpacked bytes in {source}"), 1):
        if count == 1 or count * _CHUNK <= _KEPT:
            kept.append(chunk)
        lines += chunk.count(b"\n")
        if lines > limits.ROWS and not _MANY_LINES.match(kept[0]):
            require_rows(lines - 1, source)
    return b"".join(kept) if count == len(kept) else opener().read()


def _opener(data: bytes, source: str, notes: list[str]) -> Callable[[], Any] | None:
    if data.startswith(b"\x1f\x8b"):
        import gzip

        return lambda: gzip.open(io.BytesIO(data))
    if _BZ2.match(data):
        import bz2

        return lambda: bz2.open(io.BytesIO(data))
    if data.startswith(b"\xfd7zXZ\0"):
        import lzma

        return lambda: lzma.open(io.BytesIO(data))
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_opener(data, source, notes)
    return None


def _zip_opener(data: bytes, source: str, notes: list[str]) -> Callable[[], Any] | None:
    import zipfile

    archive = zipfile.ZipFile(io.BytesIO(data))
    names = archive.namelist()
    if {"[Content_Types].xml", "mimetype"}.intersection(names):
        return None  # a workbook is a zip too
    # macOS adds hidden files of its own to each archive.
    names = [name for name in names if not re.search(r"(^|/)(\.[^./]|__MACOSX/)|/$", name)]
    tables = [name for name in names if not _ABOUT.fullmatch(PurePath(name).name)]
    if len(tables) != 1:
        listed = ", ".join(map(repr, tables[:6])) + (", ..." if tables[6:] else "")
        raise UserError(
            f"{source} holds {len(tables):,} files of data{listed and f' ({listed})'}, not one. "
            "Unpack it, and name the file or the folder."
        )
    size = archive.getinfo(tables[0]).file_size
    limits.require(size, limits.FILE_BYTES, f"unpacked bytes in {source}", SAMPLE)
    if len(names) > 1:
        notes.append(f"Of the files in {source}, only {tables[0]!r} is read.")
    return lambda: open_member(archive, tables[0], source)


def open_member(archive: Any, name: str, source: str) -> IO[bytes]:
    """Python unpacks a zip's other methods a whole block at a time, whatever size that makes."""
    import zipfile

    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError(f"{source} is zipped by an unusual method. Unpack it, and name the file.")
    return archive.open(name)
