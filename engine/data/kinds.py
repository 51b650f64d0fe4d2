"""What kind of thing a column's cells are, to judge by how they are written."""

import re
from typing import Literal

import numpy as np

from ..arrays import Rows
from .columns import CellFault, Column, cell_text
from .formats import ParseAs
from .parse_dates import DAY, SHEET_EPOCH, Numbering, numbered_seconds, read_times
from .parse_numbers import (
    is_bound,
    is_missing,
    is_placeholder,
    read_numbers,
)
from .table import Table

ColumnKind = Literal["numbers", "codes", "times", "words", "empty"]
UNREAD = (CellFault.NOT_A_NUMBER, CellFault.OTHER_UNIT, CellFault.NOT_A_TIME)
SAMPLE = 300

# This finds "date" in several languages, but not in candidate, mandate, validate or updated.
_DATE_NAME = re.compile(
    r"(?<!candi)(?<!man)(?<!vali)date(?![ds])|(?<![a-z])(dates|dt|dob|day)$|datum|fecha|日期|日付|дата"
)
_MONTH_NAME = re.compile(r"month|period|y+_?mm?$")
_EARLIEST, _LATEST = -2.3e9, 4.2e9  # These are about 1900 and 2100, in seconds since 1970.


def column_kind(table: Table, name: str, rows: Rows) -> ColumnKind:
    """The kind of a column, judged on these rows. Up to a tenth of them may be of another kind."""
    column = table.column(name)
    shuffled = np.random.default_rng(0).permutation(rows) if len(rows) > SAMPLE else rows
    cells = [column[row] for row in shuffled[:SAMPLE].tolist()]
    if _nearly_all("numbers", table, name, rows, cells):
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


def date_numbers(table: Table, name: str, rows: Rows) -> Numbering | None:
    """How a column of plain numbers stands for dates, if it does."""
    values, faults = table.reading("numbers", name)
    values = values[rows]
    if (faults[rows] != 0).mean() > 0.1 or not len(known := values[~np.isnan(values)]):
        return None
    low, high, plain = known.min(), known.max(), name.casefold()
    named = bool(_DATE_NAME.search(plain))
    # A spreadsheet's day numbers look like any other quantity, so the name must say "date".
    if low > 1e4 and high < SHEET_EPOCH + _LATEST / DAY:
        return "days" if named else None
    if low < 190_001 or (known % 1).any():
        return None
    distinct = np.unique(known)
    # A small sample is tried first, because most columns fail on it at once.
    for sample in (distinct[:: len(distinct) // 20 + 1], distinct):
        seconds = numbered_seconds(sample, "yyyymmdd")
        if not ((seconds > _EARLIEST) & (seconds < _LATEST)).all():
            return None
    # A few numbers can look like dates by chance, and so can 202401 to 202412.
    if high < 1e6:
        by_chance = len(distinct) <= 12 and not _MONTH_NAME.search(plain)
    else:
        by_chance = len(distinct) < 5 or len(np.unique(distinct // 100)) < 2
    return "yyyymmdd" if named or not by_chance else None


def _nearly_all(kind: ParseAs, table: Table, name: str, rows: Rows, sample: Column) -> bool:
    """Whether at least nine in ten of the cells that are not missing parse as `kind`."""
    values, faults = read_numbers(sample, ".") if kind == "numbers" else read_times(sample, None)
    unread = np.isin(faults, UNREAD).sum()
    if unread > np.isfinite(values).sum() + np.count_nonzero(faults) - unread:
        # Most of the sample failed, so a long column of text need not be parsed to its end.
        return False
    values, faults = (part[rows] for part in table.reading(kind, name))
    filled = np.count_nonzero(~np.isnan(values) | (faults != 0))
    return bool(filled and np.isin(faults, UNREAD).sum() <= 0.1 * filled)


def _are_ranges(table: Table, name: str, rows: Rows, bounded: float) -> bool:
    """Whether cells such as <5, 5 and >5 name ranges. A measurement would have more values."""
    values = table.reading("numbers", name).values[rows]
    return bounded > 0.9 or len(np.unique(values[~np.isnan(values)])) <= 5


def _are_codes(table: Table, name: str, rows: Rows) -> bool:
    """Whether whole numbers keep their leading zeros, as 010 and 00501 do."""
    column, values = table.column(name), table.reading("numbers", name).values[rows]
    known = ~np.isnan(values)
    if isinstance(column, np.ndarray) or (values[known] % 1).any() or (values[known] < 0).any():
        return False
    # Only the smallest numbers of a padded column need show a zero.
    smallest = rows[np.argsort(values)[: min(known.sum(), 10 * SAMPLE)]]
    if not any(re.match(r"\s*0\d", cell_text(column[row])) for row in smallest[:60].tolist()):
        return False
    texts = [cell_text(column[row]).strip() for row in smallest.tolist()]
    padded = [text for text in texts if re.fullmatch(r"0\d+", text)]
    # A padded number of two digits is more often a month, a day or an hour than a code.
    if not padded or not (max(map(len, padded)) > 2 or re.search(r"(?i)code|id$", name)):
        return False
    # One 007 among many unpadded numbers is a typing slip, so a tenth must be padded.
    return len(padded) >= sum(len(text) < len(padded[0]) for text in texts) / 10
