"""From a `[data]` table to rows: written out, read from a file, generated or downloaded."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..engine import limits
from ..engine.errors import UserError, suggest
from ..engine.table import Table
from .document import SOURCES
from .files import located
from .material import Material
from .schema import Data
from .supplies import Supplier


def gather(data: Data, supplier: Supplier, given: Table | None) -> Material:
    """`given` is a table from the Python API, which stands in where no source is named."""
    named = [key for key in SOURCES if getattr(data, key) is not None]
    if len(named) > 1 or not (named or given is not None):
        raise UserError("data: give exactly one of rows, file, generator and dataset.")
    if data.is_chat and data.dataset is None and data.generator is None:
        return _chat(data, supplier.folder, given)
    if data.generator is not None:
        from .generators import GENERATORS

        if data.generator not in GENERATORS:
            raise UserError(
                f"data.generator: no generator {data.generator!r}. "
                f"{suggest(data.generator, GENERATORS)}"
            )
        limits.require(data.size, limits.ROWS, "rows", "Lower data.size.")
        material = GENERATORS[data.generator](data)
    elif data.dataset is not None:
        from .corpora import read_corpus

        material = read_corpus(data, supplier)
    elif data.target is None:
        raise UserError("data.target: name the column to predict, as in --target label.")
    elif data.file is not None:
        material = Material(read_file(data, supplier.folder, data.file, [data.target]))
    else:
        material = Material(_written(data, given), held_out=data.rows is None)
    return material if data.test_file is None else _with_test_file(material, data, supplier.folder)


def _written(data: Data, given: Table | None) -> Table:
    table = given if data.rows is None else Table.from_rows(data.rows, "data.rows")
    if table is None or not len(table):
        raise UserError("data.rows: there are no rows. Add some.")
    return table


def _chat(data: Data, folder: Path, given: Table | None) -> Material:
    from .chats import LINKS, read_chat

    if data.test_file is not None:
        raise UserError(
            "data.test_file: a chat is one table. Put both logs in it, with a column that tells "
            "them apart, and name that column in data.chat.log and data.group."
        )
    target = data.target or LINKS
    table = read_file(data, folder, data.file, [target]) if data.file else _written(data, given)
    return read_chat(table, data.layout, target, held_out=data.rows is None)


def read_file(
    data: Data, folder: Path, name: str, wanted: Sequence[str], labelled: bool = True
) -> Table:
    from .reading.files import read_table

    if "://" in name:
        raise UserError("data.file: a scenario cannot name a URL. Download it, and give its path.")
    path = located(name, folder)
    return read_table(
        path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path,
        wanted=wanted,
        columns=data.columns,
        separator=data.separator,
        decimal=data.decimal,
        dates=data.dates,
        sheet=data.sheet,
        labelled=labelled,
    )


def _with_test_file(material: Material, data: Data, folder: Path) -> Material:
    assert data.test_file is not None
    if data.test or data.folds or material.splits:
        raise UserError("data.test_file: the test rows are chosen in another way too. Use one.")
    test = read_file(data, folder, data.test_file, [data.target or material.target])
    table = Table.stack([material.table, test])
    splits = {"test": np.arange(len(material.table), len(table))}
    return Material(table, material.target, material.task, splits, material.held_out, parts=[test])
