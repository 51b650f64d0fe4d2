"""Numbers and users' text, made fit to print."""

import math

from ...engine.data.metric_names import OF_ANSWERS
from ...engine.figures import GROUPED_FROM, LARGEST
from ...scenarios.files.printable import printable as printable

LARGE_UNITS = {"k": 1e3, "M": 1e6, "B": 1e9}


def number(value: float, width: int = 6, sign: bool = False) -> str:
    """As many digits as are useful, in at most `width` characters where that can be done."""
    if not math.isfinite(value):
        return str(value)
    if value == 0:
        return "0"
    plus = "+" if sign else ""
    room = width - (sign or value < 0)
    is_large = min(GROUPED_FROM, 10.0**room) - 0.5 <= abs(value) < LARGEST
    if is_large and (text := _in_thousands(value, width, plus)):
        return text
    # An exponent is used once it gives more digits: 4.2e-4 does, but -9e-3 is only -0.009.
    if 10.0 ** min(3 - room - (room < 6), -1) * 0.95 <= abs(value) < 10.0**room - 0.5:
        whole = len(f"{abs(value):.0f}")
        text = f"{value:{plus}.{max(0, room - whole - 1)}f}"
        return text if len(text) <= width else text[:width].rstrip(".")
    for digits in (2, 1, 0):
        mantissa, _, power = f"{value:{plus}.{digits}e}".partition("e")
        if len(text := f"{mantissa}e{int(power)}") <= width:
            break
    return text


def _in_thousands(value: float, width: int, plus: str) -> str | None:
    """75,881 if there is room, and otherwise 75.9k, with as many decimals as fit."""
    if len(text := f"{value:{plus},.0f}") <= width:
        return text
    for suffix, unit in LARGE_UNITS.items():
        for decimals in range(width, -1, -1):
            text = f"{value / unit:{plus}.{decimals}f}"
            if len(text) < width and 1 <= abs(float(text)) < 1000:
                return text + suffix
    return None


def metric(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.1%}" if name in OF_ANSWERS else number(value, 6)
