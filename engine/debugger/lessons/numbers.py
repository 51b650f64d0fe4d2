"""Reads a number as a student would type it, and says how it stands to the right one."""

import math
import re

from ...errors import UserError

_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_NUMBER = re.compile(rf"({_PLAIN})(?:/({_PLAIN}))?(%?)")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def read_number(typed: str) -> float:
    """0.25, .25, 0,25, 1/4 and 25% are all the same."""
    text = re.sub(r" *([-+/%]) *", r"\1", typed.lower().replace("\N{MINUS SIGN}", "-"))
    text = text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")
    if (found := _NUMBER.fullmatch(text)) and (divisor := float(found[2] or 1)):
        number = float(found[1]) / divisor / (100 if found[3] else 1)
        if math.isfinite(number):
            return number
    raise UserError("That is not a number. Type one such as 3, -0.5 or 1/4.")


def agrees(given: float, right: float, within: float | None) -> bool:
    """With no `within`, a whole number must be exact, and any other right to two digits."""
    if not math.isfinite(right):
        return False
    if within is None:
        is_whole = abs(right - round(right)) < 1e-9
        within = 0 if is_whole else min(0.5, 0.05 * 10 ** math.floor(math.log10(abs(right))))
    return abs(given - right) <= within + 1e-9


def how_it_misses(given: float, right: float, within: float | None) -> str:
    if agrees(-given, right, within):
        return "The size is right, but the sign is not."
    if 0 < right <= 1 and agrees(given / 100, right, within):
        return f"If you mean {given:g}%, type the % too."
    way = "high" if given > right else "low"
    return f"That is {'close, but ' * (abs(given - right) < abs(right) / 10)}too {way}."
