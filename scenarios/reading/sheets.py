"""Spreadsheets: the one sheet of a workbook that holds the table."""

import io
import re

from ...engine import limits
from ...engine.errors import UserError, suggest
from ...engine.table import Table, plain_name
from .grid import Grid, Request, find_header, from_grid

_SAMPLE = "Save a sample of its rows as CSV."


def read_workbook(data: bytes, request: Request, sheet: str | None) -> Table:
    grids = _grids(data, request.source, sheet)
    if not grids:
        raise UserError(f"{request.source} has no rows of data. Save or export it again.")
    holders = [name for name, grid in grids.items() if find_header(grid.rows, request) is not None]
    choices = holders or list(grids)
    if len(choices) > 1 and (holders or request.columns):
        raise UserError(
            f"{request.source} has several sheets that could hold the table: "
            f'{", ".join(map(repr, choices))}. Choose one with --set data.sheet="{choices[0]}".'
        )
    return from_grid(max((grids[name] for name in choices), key=lambda g: len(g.rows)), request)


def _grids(data: bytes, source: str, sheet: str | None) -> dict[str, Grid]:
    from python_calamine import CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            _require_small(data, source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [n for n in book.sheet_names if not sheet or plain_name(n) == plain_name(sheet)]
        if sheet and not names:
            raise UserError(f"{source} has no sheet {sheet!r}. {suggest(sheet, book.sheet_names)}")
        found = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        sheets = {name: each.to_python(skip_empty_area=False) for name, each in found.items()}
    except UserError:
        raise
    except Exception as error:  # a damaged archive fails in many ways, in zipfile and in calamine
        raise UserError(
            f"{source} is not a workbook that can be read ({error}). "
            "Unpack it if it is an archive; otherwise save it again as xlsx or CSV."
        ) from None
    return {name: grid for name, rows in sheets.items() if (grid := Grid.of(rows)).rows}


def _require_small(data: bytes, source: str) -> None:
    """A small file can unpack to a huge one, and one far-off cell makes a sheet a huge grid."""
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require(size, limits.FILE_BYTES, f"unpacked bytes in {source}", _SAMPLE)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                xml = archive.read(name)
                letters = set(re.findall(rb'c r="([A-Z]+)', xml))
                width = max(map(_column_number, letters), default=0)
                height = max(map(int, re.findall(rb'row r="(\d+)', xml)), default=0)
                cure = "Delete any stray cells far from the table, or save it as CSV."
                limits.require(width * height, limits.CELLS // 10, f"cells in {source}", cure)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
