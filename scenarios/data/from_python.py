"""Tables from Python values: rows, columns, arrays and data frames."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...engine import limits
from ...engine.arrays import Array
from ...engine.data.parse_numbers import Column
from ...engine.data.table import Table, plain_name
from ...engine.data.vectors import split_rows
from ...engine.errors import UserError
from ...engine.figures import counted
from .given import Form, GivenTable
from .reading.request import FEATURES, Request, whole_of

_FORMS = "Give a list of dicts, a dict of columns, a 2-D array or a data frame."


def as_table(data: Any) -> Table:
    """An array's columns are named x1, x2 and so on; a list of strings is a column `text`.

    A sparse matrix is one column, `features`.
    """
    if isinstance(data, Table):
        return data
    if hasattr(data, "tocsr"):
        return _sparse(data)
    if (table := _named(data)) is not None:
        return table
    cells = as_column(data)
    if _are_texts(cells):
        return GivenTable({"text": cells})
    matrix = _matrix(cells, as_floats=True)
    return _numbered(matrix.reshape(len(matrix), -1))


def as_new_rows(data: Any, wanted: Sequence[str], target: str | None, form: Form) -> Table:
    """Rows for a trained model, with the columns that it has `wanted`."""
    if isinstance(data, Table):
        return data
    if _is_row_of_frame(data, wanted):
        data = [dict(zip(_distinct(data.index), as_column(data), strict=True))]
    elif isinstance(data, Mapping) and any(map(_is_one_value, data.values())):
        data = [data]
    table = None if hasattr(data, "tocsr") else _named(data)
    if table is None:
        table = _by_position(data, wanted, form)
    elif hasattr(data, "iloc") and _is_unnamed(table, wanted, target, form):
        table = _by_position(np.asarray(data), wanted, form)
    elif FEATURES in wanted and len(table) and all(map(_is_numbered, table.columns)):
        table = _by_position(np.transpose([*map(table.numbers, table.columns)]), wanted, form)
    if all(map(table.has, wanted)):
        return table
    from .reading.converting import convert

    return convert(table, Request(table.source, labelled=False, like=wanted), None)


def _is_one_value(cell: Any) -> bool:
    return isinstance(cell, str) or not isinstance(cell, Iterable)


def _is_row_of_frame(data: Any, wanted: Sequence[str]) -> bool:
    """Whether it is a pandas series that has columns' names for its index, and not rows' names."""
    if not hasattr(data, "iloc") or data.ndim != 1 or data.index.dtype.kind in "iu":
        return False
    names = {plain_name(each) for name in wanted for each in (name, whole_of(name)) if each}
    return any(plain_name(str(name)) in names for name in data.index)


def _is_numbered(name: str) -> bool:
    return re.fullmatch(r"x\d+", name) is not None


def _is_unnamed(table: Table, wanted: Sequence[str], target: str | None, form: Form) -> bool:
    """Whether a frame is only an array, whose columns pandas has numbered from 0."""
    width = len(table.columns)
    if list(table.columns) != list(map(str, range(width))):
        return False
    if not all(map(table.has, wanted)):
        return True
    return bool(form.widths) and width not in form.widths and target not in table.columns


def _by_position(data: Any, wanted: Sequence[str], form: Form) -> Table:
    """An array's columns have no names, so only its width can show that they are the right ones."""
    is_sparse = hasattr(data, "tocsr")
    matrix: Any = data
    if not is_sparse:
        cells = as_column(data)
        if not len(cells) or ("text" in wanted and len(wanted) == 1 and _are_texts(cells)):
            return Table({"text": cells})
        is_numbered = all(_is_numbered(name) or name == FEATURES for name in wanted)
        matrix = _matrix(cells, as_floats=is_numbered)
    if matrix.ndim == 1:
        # It is one row, unless the model was trained on a single column.
        is_wide = 1 not in form.widths if form.widths else FEATURES in wanted
        is_row = is_wide or len(wanted) > 1
        matrix = matrix.reshape((1, -1) if is_row else (-1, 1))
    rows, width = matrix.shape
    if form.widths and width not in form.widths:
        expected = " or ".join(f"{known:,}" for known in sorted(form.widths))
        raise UserError(
            f"Each row has {counted(width, 'value')}, but the model was trained on rows of "
            f"{expected}. Give the same columns in the same order, without the target."
        )
    indices = form.widths.get(width)
    if FEATURES in wanted and not indices:
        return _sparse(matrix)
    if is_sparse:
        limits.require(rows * width, limits.CELLS, "cells", "Give fewer rows.")
        matrix = data.reshape(rows, width).toarray().astype(float)
    if indices is None:  # An older run file knows only the columns that it reads.
        table = _numbered(matrix)
        if f"x{width}" not in wanted:
            table.notes.append(f"The model does not read the array's last column, x{width}.")
        return table
    table = Table({name: _cells(matrix[:, at]) for name, at in indices.items() if at < width})
    if any(name not in (f"x{at + 1}", str(at)) for name, at in indices.items()) and width > 1:
        table.notes.append("The array's columns are taken in the order of the training data's.")
    return table


def _sparse(matrix: Any) -> Table:
    from scipy.sparse import csr_array

    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise UserError("A sparse matrix must hold real numbers, in a row for each example.")
    rows: Any = csr_array(matrix, dtype=float, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    # Counted from 1, the features have the names that an array's columns would.
    vectors = split_rows(rows.indptr, rows.indices.astype(np.int64) + 1, rows.data)
    table = GivenTable({FEATURES: vectors})
    table.sparse_width = rows.shape[1]
    return table


def _named(data: Any) -> Table | None:
    """The table, if the data has names for its columns."""
    if hasattr(data, "collect_schema") and hasattr(data, "collect"):  # polars, not yet computed
        data = data.collect()
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        keys = list(data.keys() if isinstance(data, Mapping) else data.columns)
        columns = {name: data[key] for name, key in zip(_distinct(keys), keys, strict=True)}
        table = _checked({name: as_column(cells) for name, cells in columns.items()})
        table.categories = [name for name, cells in columns.items() if _is_categorical(cells)]
        return table
    if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
        return GivenTable(Table.from_rows(data).columns)
    return None


def _distinct(keys: Iterable[Any]) -> list[str]:
    names = list(map(str, keys))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"The data has two columns named {repeated[0]!r}. Rename one of them.")
    return names


def _is_categorical(cells: Any) -> bool:
    """The first name is that of pandas's type, and the others are those of polars."""
    return type(getattr(cells, "dtype", None)).__name__ in (
        "CategoricalDtype",
        "Categorical",
        "Enum",
    )


def _are_texts(cells: Column) -> bool:
    return all(isinstance(cell, str) for cell in cells)


def _matrix(cells: Column, as_floats: bool) -> Array:
    """An array of one or two axes. Cells that are not all numbers stay as they are."""
    matrix = cells if isinstance(cells, np.ndarray) else None
    if matrix is None and as_floats:
        with suppress(TypeError, ValueError):
            matrix = np.array(cells, float)
    if matrix is None:
        try:
            matrix = np.array(cells, object)
        except ValueError:
            raise UserError(_FORMS) from None
        if matrix.ndim == 1 and all(isinstance(c, list | tuple | np.ndarray) for c in matrix):
            raise UserError(f"The rows differ in length. {_FORMS}")
        if matrix.ndim == 1 and as_floats and not all(map(_is_one_value, matrix)):
            raise UserError(_FORMS)
    if matrix.ndim not in (1, 2):
        raise UserError(_FORMS)
    return matrix


def _numbered(matrix: Array) -> Table:
    return GivenTable({f"x{n}": _cells(column) for n, column in enumerate(matrix.T, 1)})


def _cells(column: Array) -> Column:
    """One column of a matrix. Among objects, pandas's NA cannot be compared, so it becomes None."""
    if column.dtype != object:
        return column
    return [None if type(cell).__name__ == "NAType" else cell for cell in column.tolist()]


def as_column(cells: Any) -> Column:
    if isinstance(cells, list | tuple):
        return list(cells)
    if hasattr(cells, "null_count") and hasattr(cells, "to_list") and not cells.dtype.is_float():
        return cells.to_list()  # through numpy, polars would turn whole numbers with gaps to floats
    array = np.array(cells)
    if not array.ndim:
        raise UserError(f"Expected a sequence of values, not {type(cells).__name__}.")
    if array.dtype.kind == "f":
        return array.astype(float, copy=False)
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
    labelled = _checked(table.columns | {"target": column})
    if isinstance(table, GivenTable):
        labelled.sparse_width, labelled.categories = table.sparse_width, table.categories
    if _is_categorical(answers):
        labelled.categories = [*labelled.categories, "target"]
    return labelled


def _checked(columns: dict[str, Column]) -> GivenTable:
    lengths = {name: len(cells) for name, cells in columns.items()}
    if len(set(lengths.values())) > 1:
        short, long = min(lengths, key=lengths.__getitem__), max(lengths, key=lengths.__getitem__)
        raise UserError(
            f"Column {short!r} has {lengths[short]} values, and {long!r} has {lengths[long]}. "
            "They must be the same length."
        )
    return GivenTable(columns)
