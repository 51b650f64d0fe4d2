"""Weka's ARFF: declared attributes, then a row on each line, whole or sparse."""

import re
from typing import Any, NamedTuple

import numpy as np

from ....engine.data.parse_numbers import Column
from ....engine.data.spelling import quoted
from ....engine.data.table import Table, plain_name
from ....engine.data.vectors import Vector
from ....engine.errors import UserError
from .checks import require_cells, require_distinct
from .libsvm import NARROW
from .request import FEATURES, Request

_QUOTED = r"""'(?>(?:[^'\\]|\\.)*)'?|"(?>(?:[^"\\]|\\.)*)"?"""
_OPENING = re.compile(r"@relation\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = rf"((?>(?:{_QUOTED})?)[^,\t]*+)"
_CELL = re.compile(rf"(?:^| *+[,\t])\s*+{_VALUE}")
_PAIR = re.compile(rf"[{{,]\s*+(\d{{1,9}})\s+({_QUOTED}|[^,}}]*+)")
_BEFORE_COMMENT = re.compile(rf"(?>(?:{_QUOTED}|[^%])*)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Attribute(NamedTuple):
    name: str
    classes: list[str]  # none unless it is nominal
    numeric: bool

    @property
    def zero(self) -> str:
        """The value that this attribute has in a sparse row that leaves it out."""
        return self.classes[0] if self.classes else "0" if self.numeric else ""


def looks_like_arff(lines: list[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line and line[0] != "%"), "")
    return bool(_OPENING.match(first))


def read_arff(lines: list[str], request: Request) -> Table:
    source, attributes = request.source, []
    content = ((at, text) for at, line in enumerate(lines, 1) if (text := _uncommented(line)))
    for line_number, line in content:
        if line.lower().startswith("@data"):
            break
        if not line.lower().startswith(("@relation", "@inputs", "@output")):
            attributes.append(_attribute(line, f"{source}, line {line_number}"))
    require_distinct((attribute.name for attribute in attributes), source)
    line_numbers, rows = [], []
    for line_number, line in content:
        line_numbers.append(line_number)
        rows.append(_row(line, len(attributes), f"{source}, line {line_number}"))

    names = [plain_name(attribute.name) for attribute in attributes]
    target = plain_name(request.target or "")
    if (
        target not in names
        and request.target_index is not None
        and request.target_index < len(names)
    ):
        target = names[request.target_index]
    request.found.categories += [attribute.name for attribute in attributes if attribute.classes]
    apart = {target, *map(plain_name, request.whole)}
    numeric = [
        at
        for at, attribute in enumerate(attributes)
        if names[at] not in apart and (attribute.numeric or attribute.classes == ["0", "1"])
    ]
    columns: dict[str, Column] = {}
    if FEATURES not in names and _stays_sparse(rows, len(numeric), request):
        titles = [attributes[at].name for at in numeric]
        indices = {at: index for index, at in enumerate(numeric, 1)}
        columns[FEATURES] = [_vector(row, indices, titles) for row in rows]
    others = sorted(set(range(len(attributes))).difference(numeric if columns else ()))
    require_cells(len(rows) * len(others), source)
    for at in others:
        name, zero = attributes[at].name, attributes[at].zero
        columns[name] = [row[at] if type(row) is list else row.get(at, zero) for row in rows]
    return Table(columns, source, np.array(line_numbers))


def _uncommented(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


def _attribute(line: str, place: str) -> Attribute:
    found = _ATTRIBUTE.fullmatch(line)
    if not found or found[2].lower().startswith("relational"):
        raise UserError(
            f"{quoted(line)} is not an attribute that can be read. Write "
            "@attribute NAME, then numeric, string, date or {a,b}; and @data above the rows.",
            place=place,
        )
    kind = found[2]
    classes = _cells(kind.strip("{} \t")) if kind.startswith("{") else []
    return Attribute(_value(found[1]), classes, kind.lower().startswith(("num", "real", "int")))


def _row(line: str, width: int, place: str) -> Any:
    """Give a list of cells, or for a sparse row a dict keyed by their indices."""
    if line.startswith("{"):
        row = {int(at): _value(cell) for at, cell in _PAIR.findall(line)}
        if _PAIR.sub("", line).strip("{, \t") != "}" or max(row, default=0) >= width:
            raise UserError(
                f"{quoted(line)} is not a sparse row of {width:,} attributes. "
                "Write each index, counted from 0, with its value, as in {0 1.5, 7 yes}.",
                place=place,
            )
        return row
    cells = _cells(line)
    if len(cells) == 1 < width:  # Weka accepts spaces between cells too.
        cells = [_value(cell) for cell in re.findall(rf"{_QUOTED}|\S+", line)]
    if len(cells) < width or any(cells[width:]):
        raise UserError(
            f"the row has {len(cells):,} cells, but there are {width:,} attributes. "
            "Quote any cell that holds a comma, or correct the row.",
            place=place,
        )
    return cells


def _cells(line: str) -> list[str]:
    if not re.search(r"""['"?\s]""", line):
        return line.split(",")
    return [_value(cell) for cell in _CELL.findall(line)]


def _value(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])
    return "" if cell == "?" else cell


def _stays_sparse(rows: list[Any], width: int, request: Request) -> bool:
    if request.like:
        return FEATURES in request.like
    return width > NARROW and 2 * sum(map(len, rows)) < len(rows) * width


def _vector(row: Any, indices: dict[int, int], names: list[str]) -> Vector:
    cells = enumerate(row) if type(row) is list else row.items()
    pairs = [(indices[at], cell) for at, cell in cells if at in indices]
    try:
        values = np.array([cell for _, cell in pairs], float)
    except ValueError:  # A bad cell becomes nan, which the template refuses with its line.
        values = np.array([_float(cell) for _, cell in pairs])
    return Vector(np.array([index for index, _ in pairs], np.int64), values, names)


def _float(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
