"""How people spell dates and times. A time with no zone is taken as UTC."""

from __future__ import annotations

import math
import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal

import numpy as np

from ..arrays import Array
from .parse_numbers import Column, Fault, Reading, as_texts, is_missing, looked_up

Order = Literal["day-first", "month-first"]
Numbering = Literal["seconds", "days", "yyyymmdd"]  # how a plain number can stand for a date
SHEET_EPOCH = 25_569  # a spreadsheet's number for the first day of 1970

_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:n]: i for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_CLOCK = re.compile(
    r"(?:(?<=\d)t|\b)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\b\.?)?"
    r" ?(?:z|utc|gmt)? ?(?:([-+])(\d\d):?(\d\d)?)?"
)
_FILLER = re.compile(r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|of|at)\b|(?<=\d)(?:st|nd|rd|th)")
_PART = re.compile(r"\d+|[^\W\d]+|[^\w\s,./\[\]-]")


def moment(text: str, order: Order) -> float | None:
    """Seconds since 1970, or since midnight for a clock time alone. None if it is neither."""
    text = " ".join(text.split())
    if len(text) > 60:
        return None
    try:
        if text[4:5] == "-":
            when = datetime.fromisoformat(text)
            return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        pass
    text = text.casefold()
    try:
        if clock := _CLOCK.search(text):
            date = f"{text[: clock.start()]} {text[clock.end() :]}".strip(" []")
            return _seconds(clock) + (_midnight(date, order) if date else 0)
        return _midnight(text, order)
    except (ValueError, OverflowError):
        return None


def _seconds(clock: re.Match[str]) -> float:
    hour, minute, second = int(clock[1]), int(clock[2]), float((clock[3] or "0").replace(",", "."))
    if hour > (12 if clock[4] else 24) or minute > 59 or second >= 61:
        raise ValueError("not a time of day")
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] == "p")
    zone = int(clock[6] or 0) * 3600 + int(clock[7] or 0) * 60
    return hour * 3600 + minute * 60 + second + (zone if clock[5] == "-" else -zone)


@lru_cache(maxsize=20_000)  # many times share a day
def _midnight(date: str, order: Order) -> float:
    parts = _PART.findall(_FILLER.sub(" ", date))
    named = [part for part in parts if part in _MONTH]
    digits = [part for part in parts if part not in _MONTH]
    if len(parts) == 2 and any(len(part) == 4 for part in digits):  # a month: Jan 2024, 2024-01
        digits.insert(len(digits) if len(digits[0]) == 4 else 0, "1")
        order = "day-first"
    if named:
        (name,) = named
        digits.insert(1, str(_MONTH[name]))
        order = "day-first"
    first, second, third = digits
    if len(first) == 4:
        year, month, day = int(first), second, third
    elif len(third) in (2, 4):
        year = int(third)
        if len(third) == 2:
            year += 2000 if year < 69 else 1900  # as POSIX reads a short year
        day, month = (first, second) if order == "day-first" else (second, first)
    else:
        raise ValueError("no year")
    return datetime(year, int(month), int(day), tzinfo=UTC).timestamp()


def read_times(cells: Column, order: Order | None) -> Reading:
    """With no `order`, a cell such as 31/01/2024 decides it for the whole column."""
    return times_and_order(cells, order)[0]


def times_and_order(
    cells: Column, order: Order | None, usual: Order | None = None
) -> tuple[Reading, Order | None]:
    """The `usual` order holds unless more cells prove the other than could be read either way."""
    texts = as_texts(cells)
    distinct = [text for text in dict.fromkeys(texts) if not is_missing(text)]
    read = {text: moment(text, order or "day-first") for text in distinct}
    faults: dict[str, Fault] = {}
    if order is None:
        other = {text: moment(text, "month-first") for text in distinct if not text[:4].isdigit()}
        lead = sum((when is None) - (read[text] is None) for text, when in other.items())
        differing = [text for text, when in other.items() if when != read[text]]
        doubts = sum(None not in (read[text], other[text]) for text in differing)
        order = usual
        if abs(lead) > (doubts if usual else 0):
            order = "day-first" if lead > 0 else "month-first"
        if order == "month-first":
            read |= other
        elif order is None:
            faults = dict.fromkeys(differing, Fault.WHICH_ORDER)
    faults = {text: Fault.NOT_A_TIME for text, when in read.items() if when is None} | faults
    value = {text: when for text, when in read.items() if text not in faults}
    faulty = looked_up(faults, texts, 0, np.int8) if faults else np.zeros(len(texts), np.int8)
    return Reading(looked_up(value, texts, math.nan, float), faulty), order


def numbered_seconds(values: Array, numbering: Numbering) -> Array:
    """Seconds since 1970 for dates that are written as numbers; nan for one that is no date."""
    if numbering == "seconds":
        return values
    if numbering == "days":
        return np.where((values >= 1) & (values < 3e6), (values - SHEET_EPOCH) * 86_400, np.nan)
    distinct, inverse = np.unique(values, return_inverse=True)
    return np.array([_compact(value) for value in distinct.tolist()], float)[inverse]


def _compact(value: float) -> float:
    """202401, 20240131, 202401310930 or 20240131093000."""
    digits = f"{value:.0f}"
    if value % 1 or len(digits) not in (6, 8, 12, 14):
        return math.nan
    digits = digits if len(digits) > 6 else digits + "01"
    try:
        when = datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}Z")
    except ValueError:
        return math.nan
    return when.timestamp()
