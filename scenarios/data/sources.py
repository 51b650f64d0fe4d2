"""From a `[data]` table to rows: written out, read from a file, generated or downloaded."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace as replace_keys

from ...engine import limits
from ...engine.data.table import Table
from ...engine.errors import UserError, suggest
from ..files.access import STANDARD_INPUT
from ..files.paths import located
from ..format.schema import READING_KEYS, Data
from ..resources.loader import ResourceLoader
from . import texts
from .chats import LINKS, read_chat
from .given import GivenTable
from .raw_data import RawData
from .reading.request import Request, numbered_columns


def gather(data: Data, resources: ResourceLoader, given: Table | None) -> RawData:
    """`given` is a table from the Python API, which stands in where no source is named."""
    if len(data.sources) > 1 or not (data.sources or given is not None):
        raise UserError("give exactly one of rows, file, generator and dataset.", key="data")
    for name in filter(None, (data.file, data.validation_file, data.test_file)):
        resources.permit(name)
    if data.is_chat and data.dataset is None and data.generator is None:
        return _chat(data, resources.folder, given)
    if data.generator is not None:
        from .generators import GENERATORS

        if data.generator not in GENERATORS:
            raise UserError(
                f"no generator {data.generator!r}. {suggest(data.generator, GENERATORS)}",
                key="data.generator",
            )
        limits.require(data.size, limits.ROWS, "rows", "Lower data.size.")
        raw_data = GENERATORS[data.generator](data)
    elif data.dataset is not None:
        from .datasets.catalog import read_dataset

        raw_data = read_dataset(data, resources)
    elif data.task == "next-token":
        raw_data = _text(data, resources.folder, given)
    elif data.target is None:
        raise UserError("name the column to predict, as in --target label.", key="data.target")
    else:
        table, request = _own_table(data, resources.folder, given, data.target)
        found = request.found
        categories = tuple(table.resolve(name) for name in found.categories if table.has(name))
        is_class = table.has(data.target) and table.resolve(data.target) in categories
        raw_data = RawData(
            table,
            task="classify" if is_class else None,
            held_out=data.rows is None,
            settled=found.settled,
            replaced=tuple(found.replaced),
            categories=categories,
        )
    return _with_other_files(raw_data, data, resources.folder)


def _text(data: Data, folder: Path, given: Table | None) -> RawData:
    """A file is running text, unless `data.target` names a column of it."""
    if data.target is not None:
        table, request = _own_table(data, folder, given, data.target)
        raw_data = texts.from_table(table, replace_keys(data, **request.found.settled))
        raw_data = replace(raw_data, settled=request.found.settled | raw_data.settled)
    elif data.file not in (None, STANDARD_INPUT):
        path = _path(data.file or "", folder)
        raw_data = texts.from_file(path, str(path), data)
    else:
        raw_data = texts.from_table(_written(data, given), data)
    return replace(raw_data, held_out=data.rows is None)


def _own_table(data: Data, folder: Path, given: Table | None, target: str) -> tuple[Table, Request]:
    from .reading.finishing import finish

    if data.file not in (None, STANDARD_INPUT):
        from .reading.files import read

        path = _path(data.file or "", folder)
        request = _request(data, str(path), wanted=[target], target=target)
        return read(path, request), request
    if data.file and given is None:
        raise UserError(
            '"-" is standard input, which only a command can name, as in '
            "`stepgrad train - --target label`.",
            key="data.file",
        )
    table = _written(data, given)
    request = _request(data, table.source, target=target)
    if data.file and list(table.columns) == numbered_columns(len(table.columns)):
        request.found.settled["columns"] = list(table.columns)  # it came with no header
    if isinstance(table, GivenTable):
        request.found.categories += table.categories
    return finish(table, request), request


def read_standard_input(data: Data) -> Table:
    """It can be read only once, so the caller keeps the table, and gives it to `gather`."""
    from .reading.files import read

    if data.task == "next-token" and data.target is None:
        return GivenTable.of(texts.standard_input(data), ())
    target = data.target or (LINKS if data.is_chat else None)
    if target is None:
        raise UserError("name the column to predict, as in --target label.", key="data.target")
    request = _request(data, "standard input", wanted=[target], target=target)
    return GivenTable.of(read(None, request), request.found.categories)


def _written(data: Data, given: Table | None) -> Table:
    table = given if data.rows is None else Table.from_rows(data.rows, "data.rows")
    if table is None or not len(table):
        raise UserError("there are no rows. Add some.", key="data.rows")
    return table


def _chat(data: Data, folder: Path, given: Table | None) -> RawData:
    if data.test_file is not None or data.validation_file is not None:
        key = "validation_file" if data.test_file is None else "test_file"
        raise UserError(
            "a chat is one table. Put both logs in it, with a column that tells "
            "them apart, and name that column in data.chat.log and data.group.",
            key=f"data.{key}",
        )
    target = data.target or LINKS
    table, request = _own_table(data, folder, given, target)
    raw_data = read_chat(table, data.layout, target, held_out=data.rows is None)
    return replace(raw_data, settled=request.found.settled)


def request_new_rows(
    data: Data, folder: Path, name: str, wanted: Sequence[str], classes: Sequence[str]
) -> tuple[Path | None, Request]:
    """How to read a file for a model that reads the `wanted` columns. "-" is standard input."""
    path = None if name == STANDARD_INPUT else _path(name, folder)
    known = {"wanted": wanted, "like": wanted, "target": data.target, "classes": classes}
    return path, _request(data, str(path or "standard input"), labelled=False, **known)


def read_prompts(data: Data, folder: Path, name: str) -> Table:
    """A file whose lines a language model is to continue. "-" is standard input."""
    path = None if name == STANDARD_INPUT else _path(name, folder)
    return texts.prompts(path, str(path or "standard input"), data)


def _path(name: str, folder: Path) -> Path:
    if "://" in name:
        raise UserError(
            "a scenario cannot name a URL. Download it, and give its path.", key="data.file"
        )
    path = located(name, folder)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _request(data: Data, source: str, **known: Any) -> Request:
    whole = [*data.ignore, *data.kinds, *filter(None, (data.group, data.time, data.weight))]
    settings = {key: getattr(data, key) for key in READING_KEYS}
    # A chat's links may be lists, and its own reader understands them.
    settings["raw"] = data.raw or data.is_chat
    return Request(source, whole=whole, **settings | known)


def _with_other_files(raw_data: RawData, data: Data, folder: Path) -> RawData:
    """Adds the rows of the validation file and of the test file, read as the first file was."""
    if data.validation_file is None and data.test_file is None:
        return raw_data
    from .reading.files import read

    target = raw_data.settled.get("target", data.target or raw_data.target)
    parts, splits, size = [], dict(raw_data.splits), len(raw_data.table)
    for split, name in (("validation", data.validation_file), ("test", data.test_file)):
        if name is None:
            continue
        if name == STANDARD_INPUT:
            raise UserError(
                "only data.file can be standard input. Name a file.", key=f"data.{split}_file"
            )
        if split in splits or (split == "test" and (data.test or data.folds or raw_data.splits)):
            raise UserError(
                f"the {split} rows are chosen in another way too. Use one.",
                key=f"data.{split}_file",
            )
        path = _path(name, folder)
        if raw_data.task == "next-token":
            alike = replace_keys(data, file=name, **raw_data.settled | {"target": data.target})
            part = _text(alike, folder, None).table
        else:
            known = raw_data.settled | {"target": target, "header": None}
            like = list(raw_data.table.columns)
            part = read(path, _request(data, str(path), wanted=[target], like=like, **known))
        if extra := [column for column in part.columns if not raw_data.table.has(column)]:
            part.notes.append(f"Only {path} has the column {extra[0]!r}, so it is not used.")
        splits[split] = np.arange(size, size := size + len(part))
        parts.append(part)
    return replace(
        raw_data, table=Table.stack([raw_data.table, *parts]), splits=splits, parts=parts
    )
