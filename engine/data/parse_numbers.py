"""Parses numbers as people write them: with units, thousands separators and either decimal mark.

A "mark" is the decimal mark, a point or a comma. A cell "proves" one if it parses with that mark
alone, as 12,5 does. A cell such as 1,234 parses with both, and is ambiguous.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from ..arrays import Array
from .columns import CellFault, Column, ColumnValues, cell_text, hashable, look_up
from .units import DURATION, duration, same_unit, split_unit

Mark = Literal[".", ","]
Parser = Callable[[str, Mark], tuple[float, str] | None]  # It gives a cell's value and unit.
FEW_VALUES = 12  # A column with no more different numbers than this may well hold categories.
MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—"})
# Among numbers these mean "missing" too, as statistics packages print it. As labels they are words.
PLACEHOLDERS = frozenset({".", "..", "...", "…", "--", "---", "n.a.", "n.d.", "missing"})

# A laboratory reports a value beyond its instrument's range as a bound, such as <0.6.
_BOUND = re.compile(r"\s*[<>≤≥＜＞]=?\s*")
_CURRENCY = "[$€£¥₹₩₽₺₪฿]"
# This matches a number with its sign and unit, such as -$5, $-5, 5- or 5 kg.
_DECORATED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’]| (?=\d))*(?:[eE][-+]?\d+)?)"
    rf"(?P<trailing>-?)(?: ?(?P<after>{_CURRENCY}|%|°[CF]?)| (?P<word>[^\W\d][\w/]{{0,5}}))?"
)
# The digits before the decimal mark come plain, in threes, or as in India's 12,34,567.
_DIGITS = {
    point: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"
        rf"(?:[{point}](\d*))?([eE][-+]?\d+)?"
    )
    for point, group in ((".", ","), (",", "."))
}
# This matches a plain decimal. Its group is set if the point could part thousands, as in 1.234.
_DECIMAL = re.compile(r"-?(?:([1-9]\d{0,2}\.\d{3})|\d+\.\d+)", re.ASCII)
_WHOLE = re.compile(r"\+?(-?\d+)(?:[.,]00?)?")


def is_missing(text: str) -> bool:
    return text.strip().casefold() in MISSING


def is_placeholder(cell: Any) -> bool:
    return isinstance(cell, str) and cell.strip().casefold() in PLACEHOLDERS


def is_bound(cell: Any) -> bool:
    """Whether a cell starts with a comparison, as <0.6 and >=100 do."""
    return isinstance(cell, str) and _BOUND.match(cell) is not None


def is_currency(unit: str) -> bool:
    return re.fullmatch(_CURRENCY, unit) is not None


def is_constant(values: Array) -> bool:
    """Whether numbers are all the same, but for the rounding of arithmetic."""
    if not len(values) or (low := values.min()) == (high := values.max()):
        return True
    size = max(abs(low), abs(high))
    if size < 1e-12:
        # Rounding error, such as 0.1 + 0.2 - 0.3, has only a few binary digits, so scaling by 2**64
        # makes it whole. A real measurement of that size has many more.
        return bool((values * 2.0**64 % 1 == 0).all())
    # A range wider than float32's precision is real, and so is any range of whole numbers.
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
    # Most cells are plain, so float is tried first. It would wrongly read 1_0 as 10.
    if "_" not in text and (mark == "." or "." not in text):
        try:
            return float(text if mark == "." else text.replace(",", ".")), ""
        except ValueError:
            pass
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("–", "-")
    if text.casefold() in ("true", "false"):
        return float(text.casefold() == "true"), ""
    if text.startswith("(") and text.endswith(")"):  # Accountants write -5 as (5).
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


def number_or_duration(text: str, mark: Mark) -> tuple[float, str] | None:
    """As `number`, but a duration such as 36:19:00 is read too, as seconds."""
    if ":" not in text:
        return number(text, mark)
    return found if (found := duration(text)) and found[1] == DURATION else None


def quantity(text: str, mark: Mark) -> tuple[float, str] | None:
    """As `number`, but with any unit, as in 5.5kg, R$ 20 and 55 minutes, or as a duration."""
    if ":" in text:
        return duration(text)
    if found := number(text, mark):
        return found
    digits, unit = split_unit(text) or ("", "")
    return (found[0], unit) if unit and (found := number(digits, mark)) else None


def number_with_either_mark(text: str, parse: Parser = number) -> tuple[float, str] | None:
    return parse(text, ".") or parse(text, ",")


def without_bound(text: str) -> str:
    return _BOUND.sub("", text, count=1)


def _joined_text(cells: Column) -> str:
    """All the text of a column, end to end."""
    try:
        return "".join(cells)
    except TypeError:
        return "".join([cell for cell in cells if isinstance(cell, str)])


def _cells_with_marks(cells: Column) -> list[str]:
    """The cells that hold a point or a comma."""
    if "." not in (written := _joined_text(cells)) and "," not in written:
        return []
    return [cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)]


def mark_votes(cells: Column, parse: Parser = number) -> tuple[int, int]:
    """The cells that prove a point minus those that prove a comma, and the ambiguous cells.

    Counting stops once one mark leads by 20, since the rest of the column is unlikely to differ.
    """
    lead, ambiguous = 0, 0
    for start in range(0, len(cells), 200):
        for cell in _cells_with_marks(cells[start : start + 200]):
            if plain := _DECIMAL.fullmatch(cell):  # Failing to parse it with a comma is slow.
                lead, ambiguous = (lead, ambiguous + 1) if plain[1] else (lead + 1, ambiguous)
                continue
            point, comma = parse(cell, "."), parse(cell, ",")
            lead += (comma is None) - (point is None)
            ambiguous += point is not None and comma is not None and ":" not in cell
        if abs(lead) >= 20:
            break
    return lead, ambiguous


def shown_mark(cells: Column) -> Mark | None:
    """The decimal mark that most cells prove: 12,5 and 1.234,5 prove a comma, 1,234 nothing."""
    lead, _ = mark_votes(cells)
    return None if lead == 0 else "." if lead > 0 else ","


def read_numbers(cells: Column, mark: Mark | None, parse: Parser = number) -> ColumnValues:
    """Parse a column. With no `mark`, a cell that may hold decimals or thousands is a fault."""
    return numbers_and_units(cells, mark, parse=parse)[0]


def numbers_and_units(
    cells: Column,
    mark: Mark | None,
    expected: str | None = None,
    exact: bool = False,
    parse: Parser = number,
) -> tuple[ColumnValues, dict[Any, str]]:
    """Parse a column, and give the unit of each distinct cell, unless all are plain numbers.

    A caller that gives the `expected` unit checks the units itself. Otherwise, any unit but the
    commonest is a fault. Bounds and placeholders are accepted, unless `exact` is set.
    """
    # A column of plain numbers, which is the usual case, is parsed in one quick pass.
    with suppress(ValueError, TypeError, OverflowError):
        values, written = np.fromiter(map(float, cells), float, len(cells)), _joined_text(cells)
        if "_" not in written and (mark == "." or "." not in written):  # float reads 1_0 as 10.
            return ColumnValues.of(values), {}
    try:
        distinct = dict.fromkeys(cells)
    except TypeError:
        distinct = dict.fromkeys(cells := hashable(cells))
    read = {cell: _number_in(cell, mark or ".", parse) for cell in distinct}
    for cell in [] if exact else [cell for cell, found in read.items() if found is None]:
        read[cell] = _lenient_number(cell, mark or ".", expected, parse)
    faults = {cell: _fault_of(cell, parse) for cell, found in read.items() if found is None}
    numbers = {cell: found for cell, found in read.items() if found and not math.isnan(found[0])}
    units = {cell: unit for cell, (_, unit) in numbers.items()}
    if expected is None:
        faults |= _unit_faults(units, str.__eq__ if parse is not quantity else same_unit)
    if mark is None:
        faults |= dict.fromkeys(_ambiguous(list(numbers)), CellFault.AMBIGUOUS_MARK)
    value = {cell: found[0] for cell, found in numbers.items() if cell not in faults}
    reading = ColumnValues.of(look_up(value, cells, math.nan, float))
    if faults:
        reading.faults[:] += look_up(faults, cells, 0, np.int8)
    return reading, units


def _number_in(cell: Any, mark: Mark, parse: Parser) -> tuple[float, str] | None:
    if isinstance(cell, str):
        return parse(cell, mark) or ((math.nan, "") if is_missing(cell) else None)
    return parse(cell_text(cell) or "nan", ".")


def _lenient_number(
    cell: Any, mark: Mark, unit: str | None, parse: Parser
) -> tuple[float, str] | None:
    """Parse a placeholder, a bound, or a number with the column's unit and no space, as in 5kg."""
    if is_placeholder(cell):
        return math.nan, ""
    if is_bound(cell):
        return parse(without_bound(cell), mark)
    if unit and isinstance(cell, str) and cell.strip().endswith(unit):
        return number(f"{cell.strip().removesuffix(unit)} {unit}", mark)
    return None


def _fault_of(cell: Any, parse: Parser) -> CellFault:
    text = cell_text(cell)
    return CellFault.OTHER_MARK if number_with_either_mark(text, parse) else CellFault.NOT_A_NUMBER


def missing_marks(cells: Column, reading: ColumnValues) -> tuple[str, ...]:
    """The words, such as n/d or #DIV/0!, that a column of many numbers repeats in their place."""
    unread = np.flatnonzero(reading.faults == CellFault.NOT_A_NUMBER).tolist()
    if len(unread) < 2:
        return ()
    known = reading.values[~np.isnan(reading.values)]
    counts = Counter(cell_text(cells[row]).strip() for row in unread)
    # A cell with a digit, such as 90+, says something of the value, so it is not a missing one.
    marks = [
        text
        for text, count in counts.most_common()
        if count > 1 and not re.search(r"\d", text.replace("#DIV/0!", ""))
    ]
    # Many words, or several common ones, are categories, which must not be merged into one.
    if len(marks) > 5 or sum(counts[text] for text in marks[1:]) > len(known) / 2:
        return ()
    return tuple(sorted(marks)) if len(np.unique(known)) > FEW_VALUES else ()


def usual_unit(units: dict[Any, str]) -> str:
    """The commonest unit. A currency sign is often left off, so it wins over cells with none."""
    counts = Counter(units.values())
    if any(map(is_currency, counts)):
        del counts[""]
    return max(sorted(counts), key=counts.__getitem__, default="")


def _unit_faults(units: dict[Any, str], same: Callable[[str, str], bool]) -> dict[Any, CellFault]:
    usual = usual_unit(units)
    fitting = {unit for unit in set(units.values()) if same(unit, usual)}
    if is_currency(usual):
        fitting.add("")
    return {cell: CellFault.OTHER_UNIT for cell, unit in units.items() if unit not in fitting}


def _ambiguous(cells: list[Any]) -> list[str]:
    """The cells whose value depends on a decimal mark that nothing has settled.

    1,200 is always ambiguous. 1.200 is taken as a decimal unless the column also has a plain number
    such as 35: a column that pads its decimals with zeros would have written 35.000.
    """
    marked = [cell for cell in _cells_with_marks(cells) if ":" not in cell]
    padded = any(cell.endswith("0") for cell in marked)
    plain = any(isinstance(cell, str) and cell.isdigit() and cell != "0" for cell in cells)
    return [cell for cell in marked if "," in cell or (padded and plain)]


def label_key(text: str) -> str:
    """What is left of a label without its case, its spaces and the .0 of a whole number."""
    return as_whole("".join(unicodedata.normalize("NFC", text).split()).casefold())


def as_whole(text: str) -> str:
    """Write 1.0 and +1 as 1. Any other text stays as it is."""
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text
