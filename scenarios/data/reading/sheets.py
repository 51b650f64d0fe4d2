"""Spreadsheets: the one sheet of a workbook that holds the table."""

import io
import re
import shlex
from collections import Counter
from typing import Any, NamedTuple

from ....engine import limits
from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError, suggest
from .grid import Grid
from .header import find_header, from_grid
from .request import Request
from .unpacking import open_member

_SAMPLE = "Save a sample of its rows as CSV."
Corner = tuple[int, int]  # a row and a column, counted from 0


class Sheet(NamedTuple):
    name: str
    grid: Grid
    hidden: bool
    merged: list[tuple[Corner, Corner]]


def read_workbook(data: bytes, request: Request) -> Table:
    source = request.source
    if not (sheets := _sheets(data, source, request.sheet)):
        raise UserError(f"{source} has no rows of data. Save or export it again.")
    holders = [sheet for sheet in sheets if find_header(sheet.grid, request) is not None]
    hidden = [sheet for sheet in holders or sheets if sheet.hidden]
    choices = [sheet for sheet in holders or sheets if not sheet.hidden] or hidden
    if len(choices) > 1 and (holders or request.columns or request.target_index is not None):
        names = ", ".join(repr(sheet.name) for sheet in choices)
        raise UserError(
            f"{source} has several sheets that could hold the table: {names}. "
            f"Choose one with {_option_for(choices[0])}."
        )
    sheet, notes = max(choices, key=lambda sheet: len(sheet.grid.rows)), []
    if hidden and not request.sheet:
        notes.append(
            f"The table is read from the hidden sheet {sheet.name!r} of {source}."
            if sheet.hidden
            else f"The hidden sheet {hidden[0].name!r} is passed over; "
            f"{_option_for(hidden[0])} reads it."
        )
    if not request.raw and (count := _fill_merged(sheet, find_header(sheet.grid, request))):
        notes.append(
            f"A cell of {source} that is merged over several rows counts for each of them, which "
            f"fills {count:,} cells. data.raw=true leaves them empty."
        )
    table = from_grid(sheet.grid, request)
    table.notes += notes
    return table


def _option_for(sheet: Sheet) -> str:
    return f"--set {shlex.quote(f'data.sheet={sheet.name}')}"


def _fill_merged(sheet: Sheet, header: int | None) -> int:
    """A workbook stores a merged value only in its first cell, though it shows in all its rows."""
    start = 0 if header is None else header + 1
    rows: dict[int, Any] = dict(zip(sheet.grid.lines[start:], sheet.grid.rows[start:], strict=True))
    count = 0
    for (top, left), (bottom, _) in sheet.merged:
        first = rows.get(top + 1, ())
        if left < len(first) and first[left] != "":
            for line in range(top + 2, min(bottom + 1, sheet.grid.lines[-1]) + 1):
                if line in rows and rows[line][left] == "":
                    rows[line][left] = first[left]
                    count += 1
    return count


def _sheets(data: bytes, source: str, wanted: str | None) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    sheets = []
    try:
        merges = not data.startswith(b"PK") or _inspect(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if wanted and plain_name(wanted) not in map(plain_name, book.sheet_names):
            raise UserError(
                f"{source} has no sheet {wanted!r}. {suggest(wanted, book.sheet_names)}"
            )
        for about in book.sheets_metadata:
            if not wanted or plain_name(about.name) == plain_name(wanted):
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=merges)
                grid = Grid.of(sheet.to_python(skip_empty_area=False))
                hidden = about.visible != SheetVisibleEnum.Visible
                merged = (sheet.merged_cell_ranges or []) if merges else []
                sheets.append(Sheet(about.name, grid, hidden, merged))
    except UserError:
        raise
    except Exception as error:  # a damaged archive fails in many ways, in zipfile and in calamine
        raise UserError(
            f"{source} is not a workbook that can be read ({error}). Save it again as xlsx or CSV."
        ) from None
    return [sheet for sheet in sheets if sheet.grid.rows]


def _inspect(data: bytes, source: str) -> bool:
    """Refuse a workbook that is too large, and say if it has merged cells, which are slow to find.

    A small file can unpack to a huge one, one far-off cell makes a sheet a huge grid, and a long
    text is stored once however many cells hold it.
    """
    import zipfile

    merges, cells, texts = False, 0, 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require(size, limits.FILE_BYTES, f"unpacked bytes in {source}", _SAMPLE)

        def read(name: str) -> bytes:
            # Asking for no more than the stated size keeps a false one from filling memory.
            return open_member(archive, name, source).read(archive.getinfo(name).file_size + 1)

        names = archive.namelist()
        shared = b"".join(read(name) for name in names if name.endswith("sharedStrings.xml"))
        lengths = list(map(len, shared.split(b"si>")[1::2]))
        longest = max(lengths, default=0)
        for name in names:
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                xml = read(name)
                merges |= b"mergeCell " in xml
                letters = set(re.findall(rb'c r="([A-Z]+)', xml))
                width = max(map(_column_number, letters), default=0)
                cells += width * max(map(int, re.findall(rb'row r="(\d+)', xml)), default=0)
                cure = "Delete any stray cells far from the table, or save it as CSV."
                limits.require(cells, limits.CELLS // 10, f"cells in {source}", cure)
                if longest * cells > limits.FILE_BYTES:
                    uses = Counter(map(int, re.findall(rb't="s"[^>]*>\s*<v>(\d+)', xml)))
                    texts += sum(lengths[at] * n for at, n in uses.items() if at < len(lengths))
                    limits.require(texts, limits.FILE_BYTES, f"bytes of text in {source}", _SAMPLE)
    return merges


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
