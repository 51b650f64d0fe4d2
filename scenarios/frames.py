"""Tables from Python values: rows, columns, arrays and data frames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..engine.cells import Column
from ..engine.errors import UserError
from ..engine.table import Table


def as_table(data: Any) -> Table:
    """An array's columns are named x1, x2 and so on; a list of strings is a column `text`."""
    if isinstance(data, Table):
        return data
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        names = data.keys() if isinstance(data, Mapping) else data.columns
        return _checked({str(name): as_column(data[name]) for name in names})
    if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
        return Table.from_rows(data)
    cells = as_column(data)
    if all(isinstance(cell, str) for cell in cells):
        return Table({"text": cells})
    try:
        matrix = np.array(cells, float)
    except (TypeError, ValueError):
        matrix = np.zeros(())
    if matrix.ndim not in (1, 2):
        raise UserError("Give a list of dicts, a dict of columns, a 2-D array or a data frame.")
    return Table({f"x{n}": column for n, column in enumerate(matrix.reshape(len(matrix), -1).T, 1)})


def as_column(cells: Any) -> Column:
    if isinstance(cells, list | tuple):
        return list(cells)
    array = np.array(cells)
    if not array.ndim:
        raise UserError(f"Expected a sequence of values, not {type(cells).__name__}.")
    if array.dtype.kind == "f":
        return array.astype(float)
    if array.dtype.kind == "M":
        return array.astype("datetime64[us]").tolist()
    # Data frames have several kinds of missing value of their own.
    if hasattr(cells, "isna"):
        array = array.astype(object)
        array[np.asarray(cells.isna())] = None
    return array.tolist()


def with_target(table: Table, answers: Any) -> Table:
    """Adds a column `target`. It may be given as (n,) or as (n, 1)."""
    if table.has("target"):
        raise UserError('The data has a column "target" already. Give its name as the target.')
    column = as_column(answers)
    if len(column) and np.ndim(column[0]):
        if any(np.shape(cell) != (1,) for cell in column):
            raise UserError("The target must have one value for each row.")
        column = np.ravel(column).tolist()
    return _checked(table.columns | {"target": column})


def _checked(columns: dict[str, Column]) -> Table:
    lengths = {name: len(cells) for name, cells in columns.items()}
    if len(set(lengths.values())) > 1:
        short, long = min(lengths, key=lengths.__getitem__), max(lengths, key=lengths.__getitem__)
        raise UserError(
            f"Column {short!r} has {lengths[short]} values, and {long!r} has {lengths[long]}. "
            "They must be the same length."
        )
    return Table(columns)
