"""How people spell numbers and labels in the cells of a table."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import IntEnum
from typing import Any, Literal, NamedTuple

import numpy as np

from .arrays import Array

Column = Sequence[Any] | Array  # cells are text, numbers, booleans, dates or None
Mark = Literal[".", ","]
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—"})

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
        return cls(np.where(infinite, np.nan, values), infinite * np.int8(Fault.INFINITE))


def cell_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:  # only nan and its kin differ from themselves
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING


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


def shown_mark(cells: Column, otherwise: Callable[[], Mark | None] = lambda: None) -> Mark | None:
    """The decimal mark that most cells prove: 12,5 and 1.234,5 prove a comma, 1,234 nothing."""
    lead, doubts = 0, 0  # how far the point leads the comma; cells that either would suit
    for start in range(0, len(cells), 200):
        for cell in _marked(cells[start : start + 200]):
            point, comma = number(cell, "."), number(cell, ",")
            lead += (comma is None) - (point is None)
            doubts += point is not None and comma is not None
        if abs(lead) >= 20:
            break
    if lead == 0 and doubts:
        return otherwise()
    if lead == 0:
        return None
    return "." if lead > 0 else ","


def read_numbers(cells: Column, mark: Mark | None) -> Reading:
    """With no `mark`, cells that might hold either decimals or thousands are faults."""
    with suppress(ValueError, TypeError, OverflowError):
        values, written = np.fromiter(map(float, cells), float, len(cells)), _written(cells)
        if "_" not in written and (mark == "." or "." not in written):  # Python would read 1_0
            return Reading.of(values)
    read = {cell: _number_in(cell, mark or ".") for cell in dict.fromkeys(cells)}
    faults = {cell: _why_not(cell) for cell, found in read.items() if found is None}
    numbers = {cell: found for cell, found in read.items() if found and not math.isnan(found[0])}
    faults |= _unit_faults({cell: unit for cell, (_, unit) in numbers.items()})
    if mark is None:
        faults |= dict.fromkeys(_ambiguous(list(numbers)), Fault.WHICH_MARK)
    value = {cell: found[0] for cell, found in numbers.items() if cell not in faults}
    reading = Reading.of(np.array([value.get(cell, math.nan) for cell in cells], dtype=float))
    if faults:
        reading.faults[:] += np.array([faults.get(cell, 0) for cell in cells], dtype=np.int8)
    return reading


def _number_in(cell: Any, mark: Mark) -> tuple[float, str] | None:
    if isinstance(cell, str):
        return number(cell, mark) or ((math.nan, "") if is_missing(cell) else None)
    return number(cell_text(cell) or "nan", ".")


def _why_not(cell: Any) -> Fault:
    text = cell_text(cell)
    return Fault.OTHER_MARK if number(text, ".") or number(text, ",") else Fault.NOT_A_NUMBER


def _unit_faults(units: dict[Any, str]) -> dict[Any, Fault]:
    """A column has one unit. Only a currency sign may be left off."""
    counts = Counter(units.values())
    if any(re.fullmatch(_CURRENCY, unit) for unit in counts):
        del counts[""]
    if len(counts) < 2:
        return {}
    usual = max(sorted(counts), key=counts.__getitem__)
    others = counts.keys() - {usual}
    return {cell: Fault.OTHER_UNIT for cell, unit in units.items() if unit in others}


def _ambiguous(cells: list[Any]) -> list[str]:
    """1,200 is always in doubt. 1.200 is beside a plain 35, which decimals would spell 35.000."""
    marked = _marked(cells)
    padded = any(cell.endswith("0") for cell in marked)
    plain = any(isinstance(cell, str) and cell.isdigit() and cell != "0" for cell in cells)
    return [cell for cell in marked if "," in cell or (padded and plain)]


def label_key(text: str) -> str:
    """What is left of a label without its case, its spaces and the .0 of a whole number."""
    key = "".join(unicodedata.normalize("NFC", text).split()).casefold()
    return whole[1] if (whole := _WHOLE.fullmatch(key)) else key


def read_labels(texts: Sequence[str]) -> list[str | None]:
    """Each label in its commonest spelling, or None where it is missing."""
    counts = Counter(texts)
    keys = {text: label_key(text) for text in counts}
    spellings: dict[str, str | None] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], len(text), text)):
        spellings.setdefault(keys[text], unicodedata.normalize("NFC", " ".join(text.split())))
    for key in _missing_keys([text or "" for key, text in spellings.items() if key not in MISSING]):
        spellings[key] = None
    spelled = {text: spellings[key] for text, key in keys.items()}
    return [spelled[text] for text in texts]


def _missing_keys(labels: list[str]) -> frozenset[str]:
    """None is a class beside Mild and Severe, - beside +, and NA beside EU; not beside numbers."""
    if all(number(label, ".") or number(label, ",") for label in labels):
        return MISSING
    classes = {"none"}
    if "+" in labels:
        classes.add("-")
    are_codes = all(2 <= len(label) <= 4 and label.isupper() for label in labels)
    if are_codes and any(len(label) == 2 and label != "NO" for label in labels):
        classes.add("na")
    return MISSING - classes
