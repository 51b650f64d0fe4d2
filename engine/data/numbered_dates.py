"""Dates that are written as plain numbers, such as 20240131, 45322 or 1706659200."""

import math
import re
from datetime import UTC, datetime
from typing import Literal

import numpy as np

from ..arrays import Array
from .parse_dates import DAY

Numbering = Literal[
    "seconds", "milliseconds", "microseconds", "nanoseconds", "days",
    "yyyymmdd", "ddmmyyyy", "mmddyyyy", "yymmdd", "ddmmyy", "mmddyy", "yyyy.mm", "mm.yyyy",
]  # fmt: skip
SHEET_EPOCH = 25_569  # This is a spreadsheet's day number for 1 January 1970.

_PER_SECOND: dict[Numbering, float] = {
    "seconds": 1,
    "milliseconds": 1e3,
    "microseconds": 1e6,
    "nanoseconds": 1e9,
}
# Each has the format that gives a number its zeros back, and the layout of the digits for strptime.
_LAYOUTS: dict[Numbering, tuple[str, str]] = {
    "ddmmyyyy": ("08.0f", "%d%m%Y"),
    "mmddyyyy": ("08.0f", "%m%d%Y"),
    "yymmdd": ("06.0f", "%y%m%d"),
    "ddmmyy": ("06.0f", "%d%m%y"),
    "mmddyy": ("06.0f", "%m%d%y"),
    "yyyy.mm": ("07.2f", "%Y.%m"),
    "mm.yyyy": ("07.4f", "%m.%Y"),
}
# This finds "date" in several languages, but not in candidate, mandate, validate or updated.
_DATE_NAME = re.compile(
    r"(?<!candi)(?<!man)(?<!vali)date(?![ds])|(?<![a-z])(dates|dt|dob|day)$|datum|fecha|日期|日付|дата"
)
_MONTH_NAME = re.compile(r"month|period|y+_?mm?$")
_TIME_NAME = re.compile(r"time|epoch|unix|created|updated|modified|(?<![a-z])(ts|at|utc)$|时间")
# These are in seconds since 1970: about 1900 to 2100, and about 1989 to 2039.
_POSSIBLE, _RECENT = (-2.3e9, 4.2e9), (6e8, 2.2e9)


def describe(numbering: Numbering) -> str:
    """What such numbers are, for a note."""
    if numbering in _PER_SECOND:
        return f"{numbering} since 1970"
    usual = {"days": "a spreadsheet's count of days", "yyyymmdd": "year, month and day"}
    return usual.get(numbering, f"dates written {numbering}")


def example(numbering: Numbering) -> str:
    """31 January 2024 as such a number."""
    when = datetime(2024, 1, 31, tzinfo=UTC)
    if numbering in _PER_SECOND:
        return f"{when.timestamp() * _PER_SECOND[numbering]:.0f}"
    if numbering in _LAYOUTS:
        return when.strftime(_LAYOUTS[numbering][1])
    return "45322" if numbering == "days" else "20240131"


def numbered_seconds(values: Array, numbering: Numbering) -> Array:
    """Seconds since 1970 for dates that are written as numbers; nan for one that is no date."""
    if numbering in _PER_SECOND:
        return values / _PER_SECOND[numbering]
    if numbering == "days":
        return np.where((values >= 1) & (values < 3e6), (values - SHEET_EPOCH) * DAY, np.nan)
    distinct, inverse = np.unique(values, return_inverse=True)
    seconds = [
        _yyyymmdd_seconds(value) if numbering == "yyyymmdd" else _seconds(value, numbering)
        for value in distinct.tolist()
    ]
    return np.array(seconds, float)[inverse]


def _yyyymmdd_seconds(value: float) -> float:
    """Seconds since 1970 for 202401, or 20240131 with any of hour, minute and second; or nan."""
    digits = f"{value:.0f}"
    if value % 1 or len(digits) not in (6, 8, 10, 12, 14):
        return math.nan
    digits = digits if len(digits) > 6 else digits + "01"
    try:
        when = datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}Z")
    except ValueError:
        return math.nan
    return when.timestamp()


def _seconds(value: float, numbering: Numbering) -> float:
    padding, layout = _LAYOUTS[numbering]
    digits = format(value, padding)
    try:
        when = datetime.strptime(digits, layout).replace(tzinfo=UTC)
    except ValueError:
        return math.nan
    return when.timestamp() if float(digits) == value else math.nan


def guess_numbering(values: Array, name: str, asked: bool = False) -> Numbering | None:
    """How a column's numbers stand for dates, if they do. `asked` means that the user says so."""
    plain = name.casefold()
    dated, monthly = asked or bool(_DATE_NAME.search(plain)), bool(_MONTH_NAME.search(plain))
    timed = dated or bool(_TIME_NAME.search(plain))
    if values.min() < 190_001 and not (timed or monthly):
        return None
    distinct = np.unique(values)
    if _span(distinct, "yyyymmdd") is not None:
        # A few numbers can look like dates by chance, and so can 202401 to 202412.
        if distinct[-1] < 1e6:
            by_chance = len(distinct) <= 12 and not monthly
        else:
            by_chance = len(distinct) < 5 or len(np.unique(distinct // 100)) < 2
        if dated or not by_chance:
            return "yyyymmdd"
    # The other kinds look like any quantity, so the column's name must say what it holds.
    layouts: list[Numbering] = [each for each in _LAYOUTS if dated or (monthly and "." in each)]
    if len(distinct) > 12 or (asked and distinct[0] > 1e5):
        spans: dict[Numbering, float] = {
            each: span for each in layouts if (span := _span(distinct, each)) is not None
        }
        # 210131 could be in 2021 or in 2031, but the wrong layout scatters a column over decades.
        if spans and (distinct[-1] > 1e4 or (distinct % 1).any()):
            return min(spans, key=spans.__getitem__)
    if dated and distinct[0] > 1e4 and _span(distinct, "days") is not None:
        return "days"
    for unit in _PER_SECOND if timed else ():
        seconds = numbered_seconds(distinct, unit)
        low, high = _POSSIBLE if asked or not (seconds % DAY).any() else _RECENT
        if low < seconds[0] and seconds[-1] < high and np.abs(seconds).max() > 1e8:
            return unit
    return None


def _span(distinct: Array, numbering: Numbering) -> float | None:
    """The seconds from the first date to the last, or None unless all are likely dates."""
    # A small sample is tried first, because most columns fail on it at once.
    seconds = np.zeros(0)
    for sample in (distinct[:: len(distinct) // 20 + 1], distinct):
        seconds = numbered_seconds(sample, numbering)
        if not ((seconds > _POSSIBLE[0]) & (seconds < _POSSIBLE[1])).all():
            return None
    return float(np.ptp(seconds))
