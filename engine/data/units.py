"""Finds the number in a cell that is not plainly one: a duration, or an amount in any unit."""

import re
import unicodedata

# Durations are read as seconds, and these are their units. Two parts may be hours and minutes
# instead, so the two forms are never mixed.
DURATION, SHORT_DURATION = "h:mm:ss", "mm:ss"

# This matches 36:19:00, Python's "1 day, 2:03:04" and pandas's "-1 days +23:00:00".
_DURATION = re.compile(
    r"(?:(?P<days>-?\d{1,9}) days?,? \+?|(?P<minus>-))?"
    r"(?P<first>\d{1,9}):(?:(?P<minutes>[0-5]\d):)?(?P<seconds>[0-5]\d(?:[.,]\d+)?)"
)
_NUMBER = r"[-+−]?[.,]?\d(?>(?:[.,'’ ]?\d)*)"
_WORD = r"(?:[^\W\d_]|[°‰′\"'])(?>(?:[^\W\d_]|[/°·]|(?<=[mt])[23])*)\.?"
_SUFFIXED = re.compile(rf"({_NUMBER}) ?(/?{_WORD}(?: {_WORD}){{0,2}})")
_PREFIXED = re.compile(rf"(-?)([^\W\d_]{{1,12}}[$¥£.]?)( ?)({_NUMBER})")
_MONEY = re.compile(
    r".*[$¥£]|(?:Rs|Rp|RM|kr|Kr|Fr|zł|Kč|Ksh|KSh)\.?|USD|EUR|GBP|JPY|CNY|RMB|INR|BRL|CAD|AUD|NZD"
    r"|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|ILS|AED|SAR|EGP|ZAR|NGN|KES|MXN|ARS|CLP|COP"
    r"|KRW|HKD|TWD|SGD|MYR|THB|IDR|PHP|VND|PKR|BDT"
)


def duration(text: str) -> tuple[float, str] | None:
    """The seconds in a duration, and its unit. None if the text is no duration."""
    if not (found := _DURATION.fullmatch(text.strip())):
        return None
    days, minus, first, minutes, last = found.groups()
    if days and not minutes:
        return None
    whole_minutes = int(first) * 60 + int(minutes) if minutes else int(first)
    seconds = int(days or 0) * 86_400 + whole_minutes * 60 + float(last.replace(",", "."))
    return -seconds if minus else seconds, DURATION if minutes else SHORT_DURATION


def split_unit(text: str) -> tuple[str, str] | None:
    """The digits and the unit of a cell such as 5.5kg or USD 20. None for a code such as A123."""
    if len(text) > 60:
        return None
    text = unicodedata.normalize("NFKC", text).strip()
    if found := _SUFFIXED.fullmatch(text):
        return found[1], found[2]
    if found := _PREFIXED.fullmatch(text):
        minus, unit, space, digits = found.groups()
        # A word in front usually names a thing, as in "Store 12" or "E11.9". It is a unit only if
        # it is money, or stands apart from a number with decimals, as in "pH 7.2".
        if _MONEY.fullmatch(unit) or (space and not digits.isdigit()):
            return minus + digits, unit
    return None


def same_unit(first: str, second: str) -> bool:
    """KG is kg and a minute is one of minutes, but m is not ms, and mW is not MW."""
    short, long = sorted((first.casefold(), second.casefold()), key=len)
    if len(short) > 3 and long in (short, short + "s"):
        return True
    alike = short == long or (len(short) > 1 and long == short + "s")
    return alike and first.startswith("M") == second.startswith("M")
