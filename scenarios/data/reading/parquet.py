"""Parquet, a batch of rows at a time."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ....engine import limits
from ....engine.data.table import Table
from ....engine.errors import UserError
from .checks import SAMPLE, require_distinct, require_rows
from .records import flat_cell
from .request import Request

_BATCH_BYTES, _BATCH_ROWS = 2**23, 4096
_PART_ROWS = 50_000
_PANDAS_INDEX = "__index_level_0__"


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1") and b"\0" in start[:100]


def read_parquet(data: bytes, request: Request) -> Table:
    with _reading(request.source):
        names, size = _names(data, request), _batch_rows(data)
        _require_within_limits(data, size, request.source)
        columns: dict[str, list[Any]] = {name: [] for name in names}
        for batch in _batches(data, size):
            _extend(columns, batch)
    return _table(columns, request)


def parquet_parts(path: Path, request: Request, multiple: int) -> Iterator[Table]:
    """Its rows in tables, of which all but the last have a `multiple` of so many."""
    with _reading(request.source):
        columns: dict[str, list[Any]] = {name: [] for name in _names(path, request)}
        size, done, held = _batch_rows(path), 0, 0
        for batch in _batches(path, size):
            held += _bytes_in(batch)
            limits.require(held, limits.FILE_BYTES, f"unpacked bytes in {request.source}", SAMPLE)
            waiting = _extend(columns, batch)
            is_enough = not done or held >= _BATCH_BYTES or waiting >= _PART_ROWS
            if is_enough and (count := waiting - waiting % multiple):
                yield _table({name: c[:count] for name, c in columns.items()}, request, done)
                columns = {name: cells[count:] for name, cells in columns.items()}
                done, held = done + count, 0
    if not done or any(columns.values()):
        yield _table(columns, request, done)


def _extend(columns: dict[str, list[Any]], batch: list[Any]) -> int:
    """Add a batch's rows, and say how many there are now."""
    for cells, array in zip(columns.values(), batch, strict=True):
        cells += _cells(array)
    return max(map(len, columns.values()))


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except (UserError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # A panic in the Rust library is not an Exception.
        raise UserError(
            f"{source} is not a Parquet file that can be read ({error}). Export it again."
        ) from None


def _table(columns: dict[str, list[Any]], request: Request, rows_before: int = 0) -> Table:
    source, notes = request.source, []
    if _PANDAS_INDEX in columns and not request.raw:
        del columns[_PANDAS_INDEX]
        notes.append(
            f"The index that pandas saved in {source} is left out. data.raw=true keeps it."
        )
    table = Table(columns, source, notes=notes)
    table.rows_before = rows_before
    return table


def _batch_rows(data: bytes | Path) -> int:
    first = sum(array.nbytes for array in next(_batches(data, 1), []))
    return max(1, min(_BATCH_BYTES // max(first, 1), _BATCH_ROWS))


def _bytes_in(batch: list[Any]) -> int:
    """In Python, even a value of one bit takes 8 bytes."""
    return sum(max(array.nbytes, 8 * len(array)) for array in batch)


def _require_within_limits(data: bytes, size: int, source: str) -> None:
    """A tiny file can hold a huge table, so this first pass keeps no rows."""
    rows = unpacked = 0
    for batch in _batches(data, size):
        rows, unpacked = rows + len(batch[0]), unpacked + _bytes_in(batch)
        require_rows(rows, source)
        limits.require(unpacked, limits.FILE_BYTES, f"unpacked bytes in {source}", SAMPLE)


def _names(data: bytes | Path, request: Request) -> list[str]:
    from arro3.io import read_parquet

    schema = read_parquet(io.BytesIO(data) if isinstance(data, bytes) else data).schema
    request.found.categories += _categories(schema)
    require_distinct(schema.names, request.source)
    return schema.names


def _categories(schema: Any) -> list[str]:
    """The columns that were saved as categories. pandas lists those of numbers in its metadata."""
    from arro3.core import DataType

    kinds = zip(schema.names, schema.types, strict=True)
    names = [name for name, kind in kinds if DataType.is_dictionary(kind)]
    with suppress(ValueError, LookupError, TypeError):
        columns = json.loads(schema.metadata[b"pandas"])["columns"]
        names += [str(c["field_name"]) for c in columns if c["pandas_type"] == "categorical"]
    return names


def _batches(data: bytes | Path, size: int) -> Iterator[list[Any]]:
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
