"""From a file of any usual kind to a table. The content decides the format, not the name."""

import codecs
from collections.abc import Sequence
from pathlib import Path

from ...engine import limits
from ...engine.cells import Mark
from ...engine.errors import UserError
from ...engine.table import Table
from ...engine.times import Order
from .delimited import read_delimited
from .grid import Request
from .records import looks_like_json, read_json
from .sheets import read_workbook

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREAD = {b"\x1f\x8b": "a gzip", b"PAR1": "a Parquet", b"%PDF": "a PDF", b"\x93NUMPY": "a NumPy"}


def read_table(
    path: Path,
    *,
    wanted: Sequence[str] = (),
    columns: Sequence[str] = (),
    separator: str | None = None,
    decimal: Mark | None = None,
    dates: Order | None = None,
    sheet: str | None = None,
    labelled: bool = True,
) -> Table:
    """Read a data file, whose header is the first row that holds the `wanted` columns.

    `columns` names those of a file with no header. If the file need not be `labelled`, it may
    hold only the wanted ones among them.
    """
    request = Request(str(path), tuple(wanted), tuple(columns), labelled)
    data = _read_bytes(path)
    if data.startswith(_WORKBOOKS):
        table = read_workbook(data, request, sheet)
    else:
        text = _decode(data, path)
        del data
        if not text or text.isspace():
            raise UserError(f"{path} is empty. Save or export it again.")
        if looks_like_json(text, path.suffix):
            table = read_json(text, request)
        else:
            table = read_delimited(text, request, separator)
    if not len(table):
        raise UserError(f"{path} has no rows of data. Save or export it again.")
    for name in wanted:
        table.resolve(name)
    table.decimal, table.dates = decimal, dates
    return table


def read_text(path: Path) -> str:
    """A file's text, with every line end as a newline."""
    return _decode(_read_bytes(path), path)


def _read_bytes(path: Path) -> bytes:
    cure = "Use a sample of its rows."
    try:
        limits.require(path.stat().st_size, limits.FILE_BYTES, f"bytes in {path}", cure)
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)  # a pipe has no size to check first
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    limits.require(len(data), limits.FILE_BYTES, f"bytes in {path}", cure)
    return data


def _decode(data: bytes, path: Path) -> str:
    import chardet

    for magic, kind in _UNREAD.items():
        if data.startswith(magic):
            raise UserError(f"{path} is {kind} file. Save the table as CSV, JSON or xlsx.")
    if not data:
        return ""
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    encoding = chardet.detect(data, include_encodings=encodings, max_bytes=len(data))["encoding"]
    try:
        text = codecs.decode(data, encoding or "utf-8")
    except UnicodeError:
        raise UserError(f"{path} is not text in a known encoding. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
