"""How the graph's tables and boxes write a number."""

import math

from ....engine.debugger.explain.stepping.numerals import Numerals
from ...drawing.text import number

EXACT = 9  # the columns that a number takes with six decimals
NEGLIGIBLE = 1e-9  # Below this, an exponent has two digits, and may run into the next number.


def short(value: float, size: int, numerals: Numerals) -> str:
    """As the account writes it, if that fits in so many columns; or else with fewer digits."""
    text = numerals.figure(value)
    # The sign has a column of its own, so that a number and its negative have the same digits.
    if len(text.removeprefix("-")) < size or not math.isfinite(value):
        return text
    digits = number(abs(value), size - 1)
    if len(digits) >= size and abs(value) < NEGLIGIBLE:
        return "≈0"
    return f"-{digits}" if value < 0 else digits
