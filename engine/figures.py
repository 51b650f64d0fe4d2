"""Numbers, written as people write them."""

import math
import re
from decimal import Decimal

# Outside this range, a power of ten is easier to read than a row of zeros.
SMALLEST, LARGEST = 1e-4, 1e12
GROUPED_FROM = 10_000  # Four digits need no comma, and a year must not have one.

_LONG_DECIMAL = re.compile(r"-?\d+\.\d{10,}(e[-+]\d+)?")
_PADDED = re.compile(r"-?(0|[1-9]\d*)\.\d{4,}00")  # as printf's %f writes 1467 or 37.85


def brief(value: float, digits: int = 4, *, sign: bool = False, commas: bool = True) -> str:
    """A number to so many significant digits, with no trailing zeros: 758,800 or 0.25 or 3e-7.

    A whole number keeps every digit, since it is likely to be exact and is no longer that way.
    Leave out the `commas` in a list of numbers, or where the text is to be typed in again.
    """
    value, plus = float(value), "+" if sign else ""
    if value == 0:
        return "0"
    if not math.isfinite(value):
        return f"{value:{plus}}" if math.isinf(value) else "nan"
    rounded = Decimal(f"{value:.{digits}g}").normalize()
    if not SMALLEST <= abs(float(rounded)) < LARGEST:
        return f"{rounded:{plus}e}".replace("e+", "e")
    shown = Decimal(int(value)) if value.is_integer() else rounded
    comma = "," if commas and abs(shown) >= GROUPED_FROM else ""
    return f"{shown:{plus}{comma}f}"


def to_scale(value: float, scale: float, digits: int = 4) -> str:
    """With as many decimals as `scale` needs for so many digits, so that a column lines up."""
    if not (math.isfinite(value) and SMALLEST <= scale < LARGEST and abs(value) < LARGEST):
        return brief(value, digits)
    return f"{value:z,.{decimals_for(scale, digits)}f}"


def decimals_for(scale: float, digits: int) -> int:
    """How many decimals give a positive number so many significant digits."""
    return max(digits - 1 - math.floor(math.log10(scale)), 0)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def brief_cell(text: str) -> str:
    """A cell of the user's data. A number that a program wrote with every digit is shortened."""
    if _LONG_DECIMAL.fullmatch(text):
        return brief(float(text), 6, commas=False)
    return text.rstrip("0").removesuffix(".") if _PADDED.fullmatch(text) else text
