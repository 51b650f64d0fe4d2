"""Turns a header and rows of cells into a table of columns."""

from operator import itemgetter

import numpy as np

from ....engine.data.parse_numbers import cell_text
from ....engine.data.spelling import quoted
from ....engine.data.table import Table
from ....engine.errors import UserError
from .checks import require_cells, require_distinct, require_rows
from .extra_rows import without_extra_rows
from .grid import Cells, Grid, filled, misfit
from .request import Request


def build(header: Cells, grid: Grid, request: Request) -> Table:
    """A row that does not fit the header is refused, since a guess could shift its cells."""
    source = request.source
    require_rows(len(grid.rows), source)
    require_cells(len(grid.rows) * len(header), source)
    grid, notes = (grid, []) if request.keep_rows else without_extra_rows(header, grid, request)
    rows, width = grid.rows, len(header)
    if (at := misfit(header, rows)) is not None:
        cure = "Quote any cell that holds the separator" if len(rows[at]) > width else "Complete it"
        raise UserError(
            f"the row that starts {quoted(rows[at][0])} has "
            f"{len(rows[at])} cells, but there are {width} columns. {cure}, or remove the row. "
            "If the separator was mistaken, name it with --set data.separator=...",
            place=f"{source}, line {grid.lines[at]}",
        )
    if min(map(len, rows), default=width) < width:
        rows = [row if len(row) >= width else [*row, *[""] * (width - len(row))] for row in rows]
    names, columns = [], []
    for index, title in enumerate(header):
        cells = list(map(itemgetter(index), rows))
        name = " ".join(cell_text(title).split())
        if name or filled(cells):
            names.append(name or f"column {index + 1}")
            columns.append(cells)
    require_distinct(names, source)
    return Table(dict(zip(names, columns, strict=True)), source, np.array(grid.lines), notes=notes)
