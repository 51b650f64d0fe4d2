"""A file as running text, and not as a table."""

import re
from pathlib import Path

from ....engine.errors import UserError
from ...format.schema import Data
from .decoding import Decoded, decode
from .files import binary_kind
from .unpacking import read_bytes, unpack

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")  # Logs and old files use the others.
SAMPLE = 100_000  # So much of a file is searched for signs that it is binary.
WIDEST = 4  # the most bytes that a character takes


def read_plain_text(path: Path | None, source: str, data: Data) -> Decoded:
    """With no path, this reads standard input."""
    if path is not None and path.is_dir():
        raise UserError(f"{source} is a folder. Join its texts into one file, and name that.")
    content, notes = unpack(read_bytes(path, source), source)
    cure = "A next-token model learns from plain text, such as a .txt file."
    if kind := binary_kind(content):
        raise UserError(f"{source} is {kind} file. {cure}")
    if _is_binary(content[:SAMPLE]):
        raise UserError(f"{source} is a binary file. {cure}")
    found = decode(_start_of(content, WIDEST * data.max_characters), source, data.encoding)
    if len(_CONTROL.findall(found.text[:SAMPLE])) > min(len(found.text), SAMPLE) / 100:
        raise UserError(f"{source} is a binary file. {cure}")
    return found._replace(notes=notes + found.notes)


def _is_binary(start: bytes) -> bool:
    """Text has no zero bytes, unless it is UTF-16. Then it has a mark, or they alternate."""
    if start[:2] in (b"\xff\xfe", b"\xfe\xff") or start.count(0) <= len(start) / 1000:
        return False
    fewer, more = sorted((start[::2].count(0), start[1::2].count(0)))
    return fewer > more / 20


def _start_of(content: bytes, size: int) -> bytes:
    """A little more than so many bytes, cut before a space, so that no character is cut in two."""
    found = re.compile(rb"[ \n]").search(content, size + WIDEST)
    if not found:
        return content
    end = found.start()
    return content[: end - end % 2 if 0 in content[:SAMPLE] else end]
