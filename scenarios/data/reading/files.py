"""From a file of any usual kind to a table. The content decides the format, not the name."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

from ....engine.data.table import Table
from ....engine.errors import UserError
from .arff import looks_like_arff, read_arff
from .checks import require_rows
from .decoding import Decoder, decode
from .delimited import read_delimited
from .fasttext import looks_like_fasttext, read_fasttext
from .finishing import finish_file
from .folders import read_folder
from .libsvm import looks_like_libsvm, read_libsvm
from .parquet import is_parquet, read_parquet
from .records import looks_like_json, read_json
from .request import Request
from .sheets import read_workbook
from .unpacking import has_long_rows, read_bytes, unpack

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREAD = {
    rb"%PDF": "a PDF",
    rb"\x93NUMPY": "a NumPy",
    rb"ARROW1": "an Arrow",
    rb"\x89HDF": "an HDF5",
    rb"SQLite format": "an SQLite",
    rb"\x28\xb5\x2f\xfd": "a Zstandard",
    rb"\x1f\x8b": "a twice-compressed",
    rb"(?s).{257}ustar[\0 ]": "a tar",
}


def read_table(path: Path, **known: Any) -> Table:
    """Read a data file. The keywords are the fields of `Request`."""
    return read(path, Request(str(path), **known))


def read(path: Path | None, request: Request) -> Table:
    """With no path, this reads standard input."""
    if path is not None and path.is_dir():
        return finish_file(read_folder(path, request), request)
    return read_content([read_bytes(path, request.source)], request)


def read_text(path: Path) -> str:
    """A file's text, with every line end as a newline."""
    return decode(read_bytes(path, str(path)), str(path)).text


def binary_kind(data: bytes) -> str | None:
    """Such as "a PDF", if these bytes are of a well-known format that no reader takes."""
    return next((kind for magic, kind in _UNREAD.items() if re.match(magic, data)), None)


def is_text(start: bytes) -> bool:
    return not (binary_kind(start) or start.startswith(_WORKBOOKS) or is_parquet(start))


def read_content(content: list[bytes], request: Request) -> Table:
    """This takes the file's bytes out of the list, so that they can be freed once decoded."""
    source = request.source
    data, notes = unpack(content.pop(), source)
    if kind := binary_kind(data):
        raise UserError(
            f"{source} is {kind} file. Unpack it if it is an archive; otherwise save the "
            "table as CSV, JSON, Parquet or xlsx."
        )
    if data.startswith(_WORKBOOKS):
        table = read_workbook(data, request)
    elif is_parquet(data):
        table = read_parquet(data, request)
    else:
        if not has_long_rows(data):
            require_rows(data.count(b"\n") - 1, source)
        decoder = Decoder(source, request.encoding)
        lines = decoder.lines(data, final=True)
        del data
        notes += decoder.notes
        if decoder.guessed:
            request.found.settled["encoding"] = decoder.encoding
        try:
            table = read_lines(lines, request)
        except UserError as error:  # A wrong encoding may be the cause, so it is named too.
            message = " ".join([error.message, *decoder.notes])
            raise UserError(message, error.key, error.place) from None
    table.notes[:0] = notes
    return finish_file(table, request)


def read_lines(lines: list[str], request: Request) -> Table:
    if lines and lines[0].startswith("```"):  # It was copied from a README, with its code fence.
        lines = ["" if line.startswith("```") else line for line in lines]
    if not (opening := "\n".join(islice(filter(str.strip, lines), 2))):
        raise UserError(f"{request.source} is empty. Save or export it again.")
    if looks_like_json(opening, Path(request.source).suffix):
        return read_json("\n".join(lines), request)
    require_rows(len(lines) - 2, request.source)
    if looks_like_arff(lines):
        return read_arff(lines, request)
    if not (request.raw or request.columns or request.separator):
        if looks_like_fasttext(lines):
            return read_fasttext(lines, request)
        if looks_like_libsvm(lines, request.like):
            return read_libsvm(lines, request)
    return read_delimited(lines, request)
