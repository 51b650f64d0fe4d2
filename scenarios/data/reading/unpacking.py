"""A file's bytes, out of gzip, bz2, xz or zip. The size limit applies to what is unpacked."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import IO, Any, cast

from ....engine import limits
from ....engine.errors import UserError
from .checks import SAMPLE, require_rows

_CHUNK = 2**20
_KEPT = 64 * _CHUNK  # A file that unpacks to more is measured first, and then read again.
_BZ2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)")
_MANY_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*(\[|\{\s*\n)")
_ABOUT = re.compile(r"(read_?me|licen[cs]e|index)(\.(txt|md))?|.*\.(names|md|pdf)", re.IGNORECASE)


def read_bytes(path: Path | None, source: str) -> bytes:
    """With no path, this reads standard input."""
    with _file(path, source) as file:
        return _rest(file, source)


@contextmanager
def _file(path: Path | None, source: str) -> Iterator[IO[bytes]]:
    if path is None and (sys.stdin is None or sys.stdin.isatty()):
        raise UserError("Nothing is piped to standard input. Pipe a file in, or name one.")
    with _reading(source):
        file = nullcontext(sys.stdin.buffer) if path is None else path.open("rb")
    with file as opened:
        yield opened


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {source}: {error.strerror}. Check the path.") from None


def _rest(file: IO[bytes], source: str) -> bytes:
    with _reading(source):
        if not file.seekable():  # A pipe has no size to check first.
            return b"".join(_chunks(file, f"bytes in {source}"))
        here, size = file.tell(), file.seek(0, io.SEEK_END)
        limits.require(size, limits.FILE_BYTES, f"bytes in {source}", SAMPLE)
        file.seek(here)
        # A device may give more than its size, and may never end.
        return b"".join([file.read(size), *_chunks(file, f"bytes in {source}")])


class _Recorder(io.RawIOBase):
    """Keeps what is read from a file, since a pipe cannot be read again."""

    def __init__(self, file: IO[bytes], source: str) -> None:
        self._file, self._source = file, source
        self.kept: list[bytes] | None = []

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reading(self._source):
            size = cast(io.BufferedIOBase, self._file).readinto(buffer)
        if self.kept is not None:
            self.kept.append(bytes(buffer[:size]))
        return size


class Stream:
    """A file's bytes, unpacked as they are read. Until `forget`, it can still be had whole."""

    def __init__(self, file: IO[bytes], source: str) -> None:
        self._file, self._source, self._recorder = file, source, _Recorder(file, source)
        # A read from a pipe waits until the buffer is full, and newer Pythons have a large one.
        buffered = io.BufferedReader(self._recorder, 8192)
        decompressor = _decompressor(buffered.peek(10))
        self._unpacked = decompressor(buffered) if decompressor else buffered
        self.is_plain_file, self.ended = file.seekable() and not decompressor, False

    def read(self, size: int) -> bytes:
        """So many bytes, and the rest of their last line unless that is as long again."""
        with _unpacking(self._source):
            data = self._unpacked.read(size)
            self.ended = len(data) < size
            return data if self.ended else data + self._unpacked.readline(size)

    def forget(self) -> None:
        self._recorder.kept = None

    def whole(self) -> bytes:
        """All of the file, as it is stored."""
        kept, self._recorder.kept = self._recorder.kept or [], None
        return b"".join([*kept, _rest(self._file, self._source)])


@contextmanager
def opened(path: Path | None, source: str) -> Iterator[Stream]:
    """With no path, this reads standard input."""
    with _file(path, source) as file:
        yield Stream(file, source)


def has_long_rows(start: bytes) -> bool:
    """Indented JSON has many lines for each row."""
    return bool(_MANY_LINES.match(start))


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
    with _unpacking(source):
        opener = _opener(data, source, notes)
        return _unpacked(opener, source) if opener else data, notes


@contextmanager
def _unpacking(source: str) -> Iterator[None]:
    try:
        yield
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
        if lines > limits.ROWS and not has_long_rows(kept[0]):
            require_rows(lines - 1, source)
    return b"".join(kept) if count == len(kept) else opener().read()


def _decompressor(start: bytes) -> Callable[[IO[bytes]], Any] | None:
    if start.startswith(b"\x1f\x8b"):
        import gzip

        return gzip.open
    if _BZ2.match(start):
        import bz2

        return bz2.open
    if start.startswith(b"\xfd7zXZ\0"):
        import lzma

        return lzma.open
    return None


def _opener(data: bytes, source: str, notes: list[str]) -> Callable[[], Any] | None:
    if decompressor := _decompressor(data):
        return lambda: decompressor(io.BytesIO(data))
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
