"""What kind of thing a column's cells are, to judge by how they are written."""

import re
from datetime import timedelta
from typing import Literal

import numpy as np

from ..arrays import Array, Rows
from .columns import CellFault, Column, cell_text, hashable
from .formats import ParseAs
from .numbered_dates import Numbering, guess_numbering
from .parse_dates import read_times
from .parse_numbers import (
    FEW_VALUES,
    is_bound,
    is_constant,
    is_missing,
    is_placeholder,
    number,
    quantity,
    read_numbers,
)
from .spelling import is_lenient
from .table import Table
from .units import DURATION, SHORT_DURATION, duration

ColumnKind = Literal["numbers", "codes", "times", "words", "empty"]
UNREAD = (CellFault.NOT_A_NUMBER, CellFault.OTHER_UNIT, CellFault.NOT_A_TIME)
SAMPLE = 300
PROSE = 400  # No number or date has more characters than this.

_CODE_NAME = re.compile(r"(?i)code|id$")


def column_kind(table: Table, name: str, rows: Rows) -> ColumnKind:
    """The kind of a column, judged on these rows. Up to a tenth of them may be of another kind."""
    column = table.column(name)
    shuffled = np.random.default_rng(0).permutation(rows) if len(rows) > SAMPLE else rows
    cells = [column[row] for row in shuffled[:SAMPLE].tolist()]
    if sum(isinstance(cell, str) and len(cell.strip()) > PROSE for cell in cells) > len(cells) / 2:
        return "words"  # Trying to parse long texts would take long.
    if _are_times_of_day(table, name, cells):
        return "times"
    if _nearly_all("numbers", table, name, rows, cells) and _unit_fits(table, name, rows, cells):
        bounds = sum(map(is_bound, cells))
        if bounds and _are_ranges(table, name, rows, bounds / len(cells)):
            return "words"
        if date_numbers(table, name, rows):
            return "times"
        return "codes" if _are_codes(table, name, rows) else "numbers"
    if _nearly_all("times", table, name, rows, cells):
        return "times"
    texts = (cell_text(column[row]) for row in shuffled.tolist())
    return "empty" if all(is_missing(text) or is_placeholder(text) for text in texts) else "words"


def date_numbers(table: Table, name: str, rows: Rows, asked: bool = False) -> Numbering | None:
    """How a column of plain numbers stands for dates, if it does or is `asked` to."""
    (values, faults), format, _ = table.parsed("numbers", name)
    values = values[rows]
    if format.unit or (faults[rows] != 0).mean() > 0.1 or np.isnan(values).all():
        return None
    return guess_numbering(values[~np.isnan(values)], name, asked)


def varies(values: Array) -> bool:
    """Whether numbers differ by more than the error that a long calculation gathers."""
    if is_constant(values):
        return False
    low, high = float(values.min()), float(values.max())
    size = max(abs(low), abs(high))
    if size < 1e-9:
        # What is left of a subtraction has few binary digits, so this scaling makes it whole.
        return bool((values * 2.0**64 % 1).any())
    if high - low > min(1e-8 * size, 1e-6):
        return True
    # A fine measurement, such as 1.00000001, ends after some digits. Rounding error runs on.
    return all(float(f"{value:.12g}") == value for value in (low, high))


def _nearly_all(kind: ParseAs, table: Table, name: str, rows: Rows, sample: Column) -> bool:
    """Whether at least nine in ten of the cells that are not missing parse as `kind`."""
    if kind != "numbers":
        values, faults = read_times(sample, None)
    elif is_lenient(table.spelling):
        # A word for a missing value may fill most of the column, so each cell counts once.
        values, faults = read_numbers(list(dict.fromkeys(hashable(sample))), ".", quantity)
    else:
        values, faults = read_numbers(sample, ".", number)
    unread = np.isin(faults, UNREAD).sum()
    if unread > np.isfinite(values).sum() + np.count_nonzero(faults) - unread:
        # Most of the sample failed, so a long column of text need not be parsed to its end.
        return False
    values, faults = (part[rows] for part in table.values_and_faults(kind, name))
    filled = np.count_nonzero(~np.isnan(values) | (faults != 0))
    return bool(filled and np.isin(faults, UNREAD).sum() <= 0.1 * filled)


def _are_times_of_day(table: Table, name: str, sample: Column) -> bool:
    """Whether cells such as 09:30:00 all fit on a clock. One 36:00:00 makes them durations."""
    # A reader gives a true duration as a timedelta, which is never a time of day.
    clocks = [cell_text(cell) for cell in sample if not isinstance(cell, timedelta)]
    if sum(duration(text) is not None for text in clocks) <= sum(map(bool, clocks)) / 10:
        return False
    column, faults = table.column(name), table.values_and_faults("times", name).faults
    odd = np.flatnonzero(faults).tolist()
    if any(duration(cell_text(column[row])) for row in odd):
        return False
    return _nearly_all("times", table, name, np.arange(len(table)), sample)


def _unit_fits(table: Table, name: str, rows: Rows, sample: Column) -> bool:
    """Whether cells with a unit are amounts, rather than names such as 4K."""
    (values, _), format, _ = table.parsed("numbers", name)
    if format.unit in (DURATION, SHORT_DURATION):
        return True
    if not format.unit or (read_numbers(sample, ".").faults == CellFault.NOT_A_NUMBER).mean() < 0.5:
        return True
    known = values[rows][~np.isnan(values[rows])]
    padded = any(re.match(r"\s*0\d+[^\d.,]", cell_text(cell)) for cell in sample)
    return not padded and len(np.unique(known)) > min(FEW_VALUES, len(known) / 2)


def _are_ranges(table: Table, name: str, rows: Rows, bounded: float) -> bool:
    """Whether cells such as <5, 5 and >5 name ranges. A measurement would have more values."""
    values = table.values_and_faults("numbers", name).values[rows]
    return bounded > 0.9 or len(np.unique(values[~np.isnan(values)])) <= 5


def _are_codes(table: Table, name: str, rows: Rows) -> bool:
    """Whether whole numbers keep their leading zeros, as 010 and 00501 do."""
    column, values = table.column(name), table.values_and_faults("numbers", name).values[rows]
    known = ~np.isnan(values)
    if (isinstance(column, np.ndarray) and column.dtype.kind in "fiub") or (
        values[known] < 0
    ).any():
        return False
    # Only the smallest numbers of a padded column need show a zero.
    smallest = rows[np.argsort(values)[: min(known.sum(), 10 * SAMPLE)]]
    if not any(re.match(r"\s*0\d", cell_text(column[row])) for row in smallest[:60].tolist()):
        return False
    texts = [cell_text(column[row]).strip() for row in smallest.tolist()]
    if (values[known] % 1).any():
        return _are_dotted_codes(name, texts, values[known])
    padded = [text for text in texts if re.fullmatch(r"0\d+", text)]
    # A padded number of two digits is more often a month, a day or an hour than a code.
    if not padded or not (max(map(len, padded)) > 2 or _CODE_NAME.search(name)):
        return False
    # One 007 among many unpadded numbers is a typing slip, so a tenth must be padded.
    return len(padded) >= sum(len(text) < len(padded[0]) for text in texts) / 10


def _are_dotted_codes(name: str, texts: list[str], values: Array) -> bool:
    """Whether 01.1 and 47.11 are codes. An instrument may pad its readings too, as in 05.3."""
    parts = [text.partition(".") for text in texts if re.fullmatch(r"\d+(\.\d+)?", text)]
    # Codes pad every whole part to one width, so a stray 01.5 among 2.5 and 3.25 is a slip.
    if len(parts) < len(texts) or any(len(whole) < 2 for whole, _, _ in parts):
        return False
    decimals = {len(fraction) for _, _, fraction in parts}
    # Readings have a fixed number of decimals, and fill their range before they repeat much.
    possible = np.ptp(values) * 10.0 ** min(max(decimals), 15)
    scattered = len(np.unique(values)) <= min(len(values) / 5, possible / 10)
    return len(decimals) > 1 or scattered or bool(_CODE_NAME.search(name))
