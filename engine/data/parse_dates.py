"""Parses dates and times as people write them. A time with no zone is taken as UTC."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal

import numpy as np

from .columns import CellFault, Column, ColumnValues, as_texts, look_up
from .parse_numbers import is_missing

Order = Literal["day-first", "month-first"]
# A time has no zone, is marked as UTC, or has another offset. A column may mix those with none.
Zone = Literal["none", "utc", "offset", "mixed"]
DAY = 86_400  # seconds

_MONTHS = "january february march april may june july august september october november december"
# A month may be named in full or by its first three or four letters, as in "sep" and "sept".
_MONTH = {name[:n]: i for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
# The groups are hour, minute, second, a or p for am or pm, and the zone's sign, hours and minutes.
_CLOCK = re.compile(
    r"(?:(?<=\d)t|\b)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\b\.?)?"
    r" ?(?:z|utc|gmt)? ?(?:([-+])(\d\d):?(\d\d)?)?"
)
# This finds the zone after a time of day. Its group is the offset, if one is written.
_ZONE = re.compile(
    r":\d\d(?:[.,]\d+)? ?(?:[ap]\.?m\.? ?)?(?:(?:z|utc|gmt)? ?([-+]\d[\d:]*)|z|utc|gmt)", re.I
)
_ZEROS = str.maketrans("123456789", "0" * 9)
# Weekdays, "of", "at" and the "st" of "1st" add nothing to a date.
_FILLER = re.compile(r"\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|of|at)\b|(?<=\d)(?:st|nd|rd|th)")
_PART = re.compile(r"\d+|[^\W\d]+|[^\w\s,./\[\]-]")


def parse_time(text: str, order: Order) -> float | None:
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
    """The seconds from midnight UTC to a time of day that _CLOCK matched."""
    hour, minute, second = int(clock[1]), int(clock[2]), float((clock[3] or "0").replace(",", "."))
    if hour > (12 if clock[4] else 24) or minute > 59 or second >= 61:
        raise ValueError("not a time of day")
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] == "p")
    zone = int(clock[6] or 0) * 3600 + int(clock[7] or 0) * 60
    return hour * 3600 + minute * 60 + second + (zone if clock[5] == "-" else -zone)


@lru_cache(maxsize=20_000)  # Many rows share a day.
def _midnight(date: str, order: Order) -> float:
    """Seconds since 1970 at the start of a date. Raises ValueError if the text is no date."""
    parts = _PART.findall(_FILLER.sub(" ", date))
    named = [part for part in parts if part in _MONTH]
    digits = [part for part in parts if part not in _MONTH]
    # A month alone, such as Jan 2024 or 2024-01, stands for its first day.
    if len(parts) == 2 and any(len(part) == 4 for part in digits):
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
            year += 2000 if year < 69 else 1900  # This is how POSIX reads a two-digit year.
        day, month = (first, second) if order == "day-first" else (second, first)
    else:
        raise ValueError("no year")
    return datetime(year, int(month), int(day), tzinfo=UTC).timestamp()


def read_times(cells: Column, order: Order | None) -> ColumnValues:
    """With no `order`, a cell such as 31/01/2024 decides it for the whole column."""
    return times_and_order(cells, order)[0]


def times_and_order(
    cells: Column, order: Order | None, usual: Order | None = None
) -> tuple[ColumnValues, Order | None]:
    """Parse a column, and say whether its dates put the day or the month first.

    With no `order`, the cells decide: 31/01/2024 proves day-first. The `usual` order, that of the
    training rows, is overruled only if the proof against it outnumbers the ambiguous cells.
    """
    texts = as_texts(cells)
    distinct = [text for text in dict.fromkeys(texts) if not is_missing(text)]
    read = {text: parse_time(text, order or "day-first") for text in distinct}
    faults: dict[str, CellFault] = {}
    if order is None:
        month_first = {
            text: parse_time(text, "month-first") for text in distinct if not text[:4].isdigit()
        }
        # This counts the cells that parse only day-first, minus those that parse only month-first.
        lead = sum((when is None) - (read[text] is None) for text, when in month_first.items())
        differing = [text for text, when in month_first.items() if when != read[text]]
        ambiguous = sum(None not in (read[text], month_first[text]) for text in differing)
        order = usual
        if abs(lead) > (ambiguous if usual else 0):
            order = "day-first" if lead > 0 else "month-first"
        if order == "month-first":
            read |= month_first
        elif order is None:
            faults = dict.fromkeys(differing, CellFault.AMBIGUOUS_ORDER)
    faults = {text: CellFault.NOT_A_TIME for text, when in read.items() if when is None} | faults
    value = {text: when for text, when in read.items() if text not in faults}
    faulty = look_up(faults, texts, 0, np.int8) if faults else np.zeros(len(texts), np.int8)
    return ColumnValues(look_up(value, texts, math.nan, float), faulty), order


def zone_of(texts: Sequence[str]) -> Zone:
    """What these times, taken together, say of their zones."""
    joined = "\0".join(texts)
    if ":" not in joined:
        return "none"
    # With every digit made 0, a long column has only a few shapes to search.
    found = [_ZONE.search(shape) for shape in set(joined.translate(_ZEROS).split("\0"))]
    if not all(found):
        return "mixed" if any(found) else "none"
    offsets = (zone[1] or "" for zone in _ZONE.finditer(joined))
    written = any(zone and zone[1] for zone in found)
    return "offset" if written and any(offset.strip("+-:0") for offset in offsets) else "utc"
