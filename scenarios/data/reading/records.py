"""JSON: a list of rows, an object of parallel lists, or one row on each line."""

import json
import re
from typing import Any

import numpy as np

from ....engine import limits
from ....engine.data.table import Table, plain_name
from ....engine.errors import UserError
from .checks import require_distinct, require_rows
from .grid import Grid
from .header import from_grid
from .request import Request, whole_of

_OPENING = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{])')
_NEXT = re.compile(r"\S")
_SHAPES = "Give a list of rows, an object of equally long lists, or one object on each line."


def looks_like_json(text: str, suffix: str) -> bool:
    return suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(_OPENING.match(text))


def read_json(text: str, request: Request) -> Table:
    try:
        values, lines = _values(text, request.source, request.goes_on)
        if len(values) > 1:
            return _from_rows(values, request, lines)
        return _from_value(values[0], request)
    except RecursionError:
        raise UserError(f"{request.source} is nested too deeply. {_SHAPES}") from None


def _values(text: str, source: str, goes_on: bool) -> tuple[list[Any], list[int]]:
    """The JSON values in a text, one after another, and the line on which each starts."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            require_distinct((name for name, _ in pairs), f"{source}, line {line}: an object")
        return found

    decoder = json.JSONDecoder(object_pairs_hook=without_repeats, strict=False)
    values, lines, line, start, end = [], [], 1, 0, 0
    while found := _NEXT.search(text, end):
        at = found.start()
        line, start = line + text.count("\n", start, at), at
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            is_cut_short = error.msg.startswith("Unterminated") or not _NEXT.search(text, error.pos)
            if goes_on and values and is_cut_short:
                break
            raise UserError(
                f"this is not valid JSON "
                f"({error.msg.removesuffix(' at')}). Correct it there, or export the file again.",
                place=f"{source}, line {error.lineno}, character {error.colno}",
            ) from None
        except ValueError:
            raise UserError(
                "a number is too long. Quote it.", place=f"{source}, line {line}"
            ) from None
        values.append(value)
        lines.append(line)
        require_rows(len(values), source)
    return values, lines


def _from_value(value: Any, request: Request) -> Table:
    if isinstance(value, list):
        return _from_rows(value, request)
    if not isinstance(value, dict) or not value:
        raise UserError(f"{request.source} holds no table. {_SHAPES}")
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return _from_rows([value["columns"], *value["data"]], request)
    wanted = set(map(plain_name, request.wanted))
    if not wanted or not request.is_met_by(value):
        inner = [rows for rows in value.values() if rows and isinstance(rows, list)]
        inner = [rows for rows in inner if isinstance(rows[0], dict)]
        if len(inner) == 1:  # {"rows": [...], "count": 3}
            return _from_rows(inner[0], request)
    if all(isinstance(cells, dict) for cells in value.values()):
        if not request.is_met_by(value):  # Each inner object is a row, and not a column.
            return _from_rows(list(value.values()), request)
        keys = dict.fromkeys(key for cells in value.values() for key in cells)
        return _from_rows([{n: cells.get(k) for n, cells in value.items()} for k in keys], request)
    lists = {name: cells for name, cells in value.items() if isinstance(cells, list)}
    # The lists may be the columns of a table, or the cells of a single row. It is a single row if
    # a wanted key holds one value, or if a list is one that training spread over several columns.
    wholes = set(map(whole_of, wanted))
    flat = [name for name, cells in lists.items() if cells and not isinstance(cells[0], list)]
    alone = wanted.intersection(map(plain_name, value.keys() - lists.keys()))
    if lists and not alone and wholes.isdisjoint(map(plain_name, flat)):
        return _from_lists(lists, request.source)
    return _from_rows([value], request)


def _from_lists(
    columns: dict[str, list[Any]], source: str, lines: list[int] | None = None
) -> Table:
    require_distinct(columns, source)
    first = next(iter(columns), "")
    for name, cells in columns.items():
        require_rows(len(cells), source)
        if len(cells) != len(columns[first]):
            raise UserError(
                f"{name!r} has {len(cells):,} values, but {first!r} has "
                f"{len(columns[first]):,}. Make them equally long, with null for a missing value.",
                place=source,
            )
    flat = {flat_cell(name).strip(): list(map(flat_cell, cells)) for name, cells in columns.items()}
    return Table(flat, source, None if lines is None else np.array(lines))


def _from_rows(rows: list[Any], request: Request, lines: list[int] | None = None) -> Table:
    source = request.source
    require_rows(len(rows), source)
    if rows and all(isinstance(row, list) for row in rows):
        table = from_grid(Grid.of([flat_cell(cell) for cell in row] for row in rows), request)
        if request.goes_on:  # Its `lines` count the lists, so they cannot say where a part ends.
            table.lines = None
        return table

    def where(at: int) -> str:
        return f"{source}, line {lines[at]}" if lines else f"{source}, row {at + 1}"

    for at, row in enumerate(rows):
        if not isinstance(row, dict):
            raise UserError(f"this is not an object with named values. {_SHAPES}", place=where(at))
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        spellings.setdefault(plain_name(name), []).append(name)
    gaps = len(rows) * len(spellings) - sum(map(len, rows))
    cure = "Give the rows the same keys, or write sparse numbers as libsvm lines."
    limits.require(gaps, limits.CELLS // 10, f"keys missing from the rows of {source}", cure)
    columns = {}
    for name, *others in spellings.values():
        columns[name] = [row.get(name) for row in rows]
        for other in others:  # rows may spell one key differently
            for at, row in enumerate(rows):
                if other in row:
                    require_distinct(row, f"{where(at)},")
                    columns[name][at] = row[other]
    return _from_lists(columns, source, lines)


def flat_cell(value: Any) -> Any:
    """Keep a nested value as JSON text, and replace what cannot be printed, as half an emoji."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif isinstance(value, bytes):
        value = value.decode(errors="replace")
    if isinstance(value, str) and not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode(errors="replace").decode()
    return value
