"""Tables from Python values: rows, columns, arrays and data frames."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...engine import limits
from ...engine.data.parse_numbers import Column
from ...engine.data.table import Table
from ...engine.data.vectors import split_rows
from ...engine.errors import UserError
from .reading.request import FEATURES, Request


def as_table(data: Any, wanted: Sequence[str] = ()) -> Table:
    """An array's columns are named x1, x2 and so on; a list of strings is a column `text`.

    A sparse matrix is one column, `features`. Rows for a trained model take the form of the
    columns that it has `wanted`.
    """
    if isinstance(data, Table):
        return data
    if hasattr(data, "tocsr"):
        if not wanted or FEATURES in wanted:
            return _sparse(data)
        limits.require(data.shape[0] * data.shape[-1], limits.CELLS, "cells", "Give fewer rows.")
        data = data.toarray()
    table = _table(data)
    if FEATURES in wanted and all(re.fullmatch(r"x\d+", name) for name in table.columns):
        return _sparse(np.transpose([table.numbers(name) for name in table.columns]))
    if all(map(table.has, wanted)):
        return table
    from .reading.converting import convert

    return convert(table, Request(table.source, labelled=False, like=wanted), None)


def _sparse(matrix: Any) -> Table:
    from scipy.sparse import csr_array

    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise UserError("A sparse matrix must hold real numbers, in a row for each example.")
    rows: Any = csr_array(matrix, dtype=float, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    # Counted from 1, the features have the names that an array's columns would.
    return Table({FEATURES: split_rows(rows.indptr, rows.indices.astype(np.int64) + 1, rows.data)})


def _table(data: Any) -> Table:
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # polars, not yet computed
        data = data.collect()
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
    if hasattr(cells, "null_count") and hasattr(cells, "to_list") and not cells.dtype.is_float():
        return cells.to_list()  # through numpy, polars would turn whole numbers with gaps to floats
    array = np.array(cells)
    if not array.ndim:
        raise UserError(f"Expected a sequence of values, not {type(cells).__name__}.")
    if array.dtype.kind == "f":
        return array.astype(float)
    if array.dtype.kind == "M":
        return array.astype("datetime64[us]").tolist()
    if array.dtype.kind == "m":
        return array.astype("timedelta64[us]").tolist()
    # Data frames have several kinds of missing value of their own.
    if hasattr(cells, "isna"):
        array = array.astype(object)
        array[np.asarray(cells.isna())] = None
    # As text, in a run file, an array would lose digits that a list keeps.
    return [c.tolist() if isinstance(c, np.ndarray) else c for c in array.tolist()]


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
