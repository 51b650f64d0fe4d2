"""Parquet, a batch of rows at a time."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ....engine import limits
from ....engine.data.table import Table
from ....engine.errors import UserError
from .checks import SAMPLE, require_distinct, require_rows
from .records import flat_cell
from .request import Request

_BATCH_BYTES, _BATCH_ROWS = 2**23, 4096
_PANDAS_INDEX = "__index_level_0__"


def read_parquet(data: bytes, request: Request) -> Table:
    source = request.source
    try:
        names, size = _measure(data, source)
        request.found.categories += _categories(data)
        require_distinct(names, source)
        columns: dict[str, list[Any]] = {name: [] for name in names}
        for batch in _batches(data, size):
            for cells, array in zip(columns.values(), batch, strict=True):
                cells += _cells(array)
    except (UserError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in the Rust library is not an Exception.
        raise UserError(
            f"{source} is not a Parquet file that can be read ({error}). Export it again."
        ) from None
    notes = []
    if _PANDAS_INDEX in columns and not request.raw:
        del columns[_PANDAS_INDEX]
        notes.append(
            f"The index that pandas saved in {source} is left out. data.raw=true keeps it."
        )
    return Table(columns, source, notes=notes)


def _measure(data: bytes, source: str) -> tuple[list[str], int]:
    """Give the column names and the number of rows to read at a time.

    A tiny file can hold a huge table, so this first pass checks the limits and keeps no rows.
    """
    from arro3.io import read_parquet

    names = read_parquet(io.BytesIO(data)).schema.names
    first = sum(array.nbytes for array in next(_batches(data, 1), []))
    size = max(1, min(_BATCH_BYTES // max(first, 1), _BATCH_ROWS))
    rows = unpacked = 0
    for batch in _batches(data, size):
        rows += len(batch[0])
        # In Python, even a value of one bit takes 8 bytes.
        unpacked += sum(max(array.nbytes, 8 * len(array)) for array in batch)
        require_rows(rows, source)
        limits.require(unpacked, limits.FILE_BYTES, f"unpacked bytes in {source}", SAMPLE)
    return names, size


def _categories(data: bytes) -> list[str]:
    """The columns that were saved as categories. pandas lists those of numbers in its metadata."""
    from arro3.core import DataType
    from arro3.io import read_parquet

    schema = read_parquet(io.BytesIO(data)).schema
    kinds = zip(schema.names, schema.types, strict=True)
    names = [name for name, kind in kinds if DataType.is_dictionary(kind)]
    with suppress(ValueError, LookupError, TypeError):
        columns = json.loads(schema.metadata[b"pandas"])["columns"]
        names += [str(c["field_name"]) for c in columns if c["pandas_type"] == "categorical"]
    return names


def _batches(data: bytes, size: int) -> Iterator[list[Any]]:
    from arro3.core import DataType
    from arro3.io import read_parquet

    def plain(array: Any) -> Any:
        if DataType.is_dictionary(array.type):
            array = array.cast(array.type.value_type)
        # Views of one long string take no room until Python copies each of them.
        return array.cast(DataType.large_string()) if DataType.is_string_view(array.type) else array

    for batch in read_parquet(data, batch_size=size):
        yield [plain(array) for array in batch.columns]


def _cells(array: Any) -> list[Any]:
    from arro3.core import DataType

    kind = array.type
    if DataType.is_float32(kind):  # Going through text keeps 0.1 from becoming 0.10000000149.
        return [cell and float(cell) for cell in array.cast(DataType.string()).to_pylist()]
    if DataType.is_numeric(kind) and not array.null_count and not DataType.is_decimal(kind):
        return np.asarray(array).tolist()
    cells = array.to_pylist()
    if DataType.is_nested(kind) or DataType.is_binary(kind) or DataType.is_large_binary(kind):
        return list(map(flat_cell, cells))
    return cells
