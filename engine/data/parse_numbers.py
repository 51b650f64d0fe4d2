"""How people spell numbers in the cells of a table."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from itertools import repeat
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Array

Column = Sequence[Any] | Array  # cells are text, numbers, booleans, dates or None
Mark = Literal[".", ","]
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—"})
# Among numbers these mean "missing" too, as statistics packages print it. As labels they are words.
PLACEHOLDERS = frozenset({".", "..", "...", "…", "--", "---", "n.a.", "n.d.", "missing"})

_BOUND = re.compile(r"\s*[<>≤≥＜＞]=?\s*")  # as a laboratory reports what it cannot measure
_CURRENCY = "[$€£¥₹₩₽₺₪฿]"
_DECORATED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’]| (?=\d))*(?:[eE][-+]?\d+)?)"
    rf"(?P<trailing>-?)(?: ?(?P<after>{_CURRENCY}|%|°[CF]?)| (?P<word>[^\W\d][\w/]{{0,5}}))?"
)
# The digits before the decimal mark come plain, in threes, or as in India's 12,34,567.
_DIGITS = {
    point: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
        rf"(?:[{point}](\d*))?([eE][-+]?\d+)?"
    )
    for point, group in ((".", ","), (",", "."))
}
_WHOLE = re.compile(r"\+?(-?\d+)(?:[.,]00?)?")


class Fault(IntEnum):
    """Why a cell could not be read."""

    NONE = 0
    NOT_A_NUMBER = 1
    INFINITE = 2
    OTHER_UNIT = 3
    OTHER_MARK = 4
    WHICH_MARK = 5
    NOT_A_TIME = 6
    WHICH_ORDER = 7


class Reading(NamedTuple):
    """A column as floats. A missing cell is nan; so is one with a fault."""

    values: Array
    faults: Array

    @classmethod
    def of(cls, values: Array) -> Reading:
        infinite = np.isinf(values)
        if not infinite.any():
            return cls(values, infinite.view(np.int8))
        return cls(np.where(infinite, np.nan, values), infinite * np.int8(Fault.INFINITE))


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell if type(cell) is str else str.__str__(cell)  # numpy's cannot be saved
    if cell is None or cell != cell:  # only nan and its kin differ from themselves
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def as_texts(cells: Column) -> list[str]:
    return list(cells) if set(map(type, cells)) == {str} else list(map(cell_text, cells))


def looked_up(found: Mapping[Any, Any], cells: Column, default: float, dtype: type) -> Array:
    """What was `found` for each different cell, spread over all of them."""
    return np.fromiter(map(found.get, cells, repeat(default)), dtype, len(cells))


def hashable(cells: Column) -> Column:
    """With each list or table among the cells as its text, so that cells can be looked up."""
    kinds = {kind for kind in set(map(type, cells)) if kind.__hash__ is None or kind is tuple}
    return [str(cell) if type(cell) in kinds else cell for cell in cells] if kinds else cells


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING


def is_placeholder(cell: Any) -> bool:
    return isinstance(cell, str) and cell.strip().casefold() in PLACEHOLDERS


def is_bound(cell: Any) -> bool:
    """Whether a cell starts as <0.6 and >=100 do."""
    return isinstance(cell, str) and _BOUND.match(cell) is not None


def is_currency(unit: str) -> bool:
    return re.fullmatch(_CURRENCY, unit) is not None


def is_constant(values: Array) -> bool:
    """Whether numbers are all the same, but for the rounding of arithmetic."""
    if not len(values) or (low := values.min()) == (high := values.max()):
        return True
    size = max(abs(low), abs(high))
    if size < 1e-12:
        # What is left of 0.1 + 0.2 - 0.3 has only a few binary digits. A tiny measurement has many.
        return bool((values * 2.0**64 % 1 == 0).all())
    if high / size - low / size > 2e-7 or (values % 1 == 0).all():
        return False
    if high - low <= 1e-14 * size:
        return True
    # 0.3 that has once been a float32 comes back as 0.30000001192092896.
    short, long = sorted((float(low), float(high)), key=lambda value: len(repr(value)))
    widened = size < 1e6 and float(np.float32(short)) == long
    return widened and bool(np.isin(values, (low, high)).all())


def number(text: str, mark: Mark) -> tuple[float, str] | None:
    """The value and the unit of a cell such as `-1,200.50 €`, or None if it is no number."""
    if "_" not in text and (mark == "." or "." not in text):
        try:
            return float(text if mark == "." else text.replace(",", ".")), ""
        except ValueError:
            pass
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("–", "-")
    if text.casefold() in ("true", "false"):
        return float(text.casefold() == "true"), ""
    if text.startswith("(") and text.endswith(")"):  # as accountants write a negative
        text = "-" + text[1:-1]
    found = _DECORATED.fullmatch(text)
    digits = found and _DIGITS[mark].fullmatch(found["digits"])
    if not found or not digits:
        return None
    sign = found["sign"] + found["inner"] + found["trailing"]
    if len(sign) > 1:
        return None
    whole = re.sub(r"\D", "", digits[1])
    value = float(f"{sign}{whole}.{digits[2] or 0}{digits[3] or ''}")
    unit = found["before"] + (found["after"] or found["word"] or "")
    return (value / 100 if unit == "%" else value), unit


def _written(cells: Column) -> str:
    """All the text of a column, end to end."""
    try:
        return "".join(cells)
    except TypeError:
        return "".join([cell for cell in cells if isinstance(cell, str)])


def _marked(cells: Column) -> list[str]:
    if "." not in (written := _written(cells)) and "," not in written:
        return []
    return [cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)]


def mark_votes(cells: Column) -> tuple[int, int]:
    """How far the point leads the comma among cells that prove one; and how many suit either."""
    lead, doubts = 0, 0
    for start in range(0, len(cells), 200):
        for cell in _marked(cells[start : start + 200]):
            point, comma = number(cell, "."), number(cell, ",")
            lead += (comma is None) - (point is None)
            doubts += point is not None and comma is not None
        if abs(lead) >= 20:
            break
    return lead, doubts


def shown_mark(cells: Column) -> Mark | None:
    """The decimal mark that most cells prove: 12,5 and 1.234,5 prove a comma, 1,234 nothing."""
    lead, _ = mark_votes(cells)
    return None if lead == 0 else "." if lead > 0 else ","


def read_numbers(cells: Column, mark: Mark | None) -> Reading:
    """With no `mark`, cells that might hold either decimals or thousands are faults."""
    return numbers_and_units(cells, mark)[0]


def numbers_and_units(
    cells: Column, mark: Mark | None, expected: str | None = None, exact: bool = False
) -> tuple[Reading, dict[Any, str]]:
    """Also the unit of each different cell, unless all are plain numbers.

    A caller that gives the `expected` unit judges the units itself. Otherwise the commonest holds.
    Bounds and placeholders are read, unless the reading is to be `exact`.
    """
    with suppress(ValueError, TypeError, OverflowError):
        values, written = np.fromiter(map(float, cells), float, len(cells)), _written(cells)
        if "_" not in written and (mark == "." or "." not in written):  # Python would read 1_0
            return Reading.of(values), {}
    try:
        distinct = dict.fromkeys(cells)
    except TypeError:
        distinct = dict.fromkeys(cells := hashable(cells))
    read = {cell: _number_in(cell, mark or ".") for cell in distinct}
    for cell in [] if exact else [cell for cell, found in read.items() if found is None]:
        read[cell] = _marked_number(cell, mark or ".", expected)
    faults = {cell: _why_not(cell) for cell, found in read.items() if found is None}
    numbers = {cell: found for cell, found in read.items() if found and not math.isnan(found[0])}
    units = {cell: unit for cell, (_, unit) in numbers.items()}
    if expected is None:
        faults |= _unit_faults(units)
    if mark is None:
        faults |= dict.fromkeys(_ambiguous(list(numbers)), Fault.WHICH_MARK)
    value = {cell: found[0] for cell, found in numbers.items() if cell not in faults}
    reading = Reading.of(looked_up(value, cells, math.nan, float))
    if faults:
        reading.faults[:] += looked_up(faults, cells, 0, np.int8)
    return reading, units


def _number_in(cell: Any, mark: Mark) -> tuple[float, str] | None:
    if isinstance(cell, str):
        return number(cell, mark) or ((math.nan, "") if is_missing(cell) else None)
    return number(cell_text(cell) or "nan", ".")


def _marked_number(cell: Any, mark: Mark, unit: str | None) -> tuple[float, str] | None:
    """A placeholder, a bound, or the column's known unit with no space before it."""
    if is_placeholder(cell):
        return math.nan, ""
    if is_bound(cell):
        return number(_BOUND.sub("", cell, count=1), mark)
    if unit and isinstance(cell, str) and cell.strip().endswith(unit):
        return number(f"{cell.strip().removesuffix(unit)} {unit}", mark)
    return None


def _why_not(cell: Any) -> Fault:
    text = cell_text(cell)
    return Fault.OTHER_MARK if number(text, ".") or number(text, ",") else Fault.NOT_A_NUMBER


def usual_unit(units: dict[Any, str]) -> str:
    """The commonest. A currency sign may be left off, so it wins over any number of bare cells."""
    counts = Counter(units.values())
    if any(map(is_currency, counts)):
        del counts[""]
    return max(sorted(counts), key=counts.__getitem__, default="")


def _unit_faults(units: dict[Any, str]) -> dict[Any, Fault]:
    usual = usual_unit(units)
    fitting = (usual, "") if is_currency(usual) else (usual,)
    return {cell: Fault.OTHER_UNIT for cell, unit in units.items() if unit not in fitting}


def _ambiguous(cells: list[Any]) -> list[str]:
    """1,200 is always in doubt. 1.200 is beside a plain 35, which decimals would spell 35.000."""
    marked = _marked(cells)
    padded = any(cell.endswith("0") for cell in marked)
    plain = any(isinstance(cell, str) and cell.isdigit() and cell != "0" for cell in cells)
    return [cell for cell in marked if "," in cell or (padded and plain)]


def label_key(text: str) -> str:
    """What is left of a label without its case, its spaces and the .0 of a whole number."""
    return as_whole("".join(unicodedata.normalize("NFC", text).split()).casefold())


def as_whole(text: str) -> str:
    """1.0 and +1 as 1. Any other text stays as it is."""
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text
