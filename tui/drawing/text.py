"""Numbers and users' text, made fit to print."""

import math
import re

from ...scenarios.files.printable import printable as printable


def number(value: float, width: int = 6, sign: bool = False) -> str:
    """As many digits as are useful, in at most `width` characters where that can be done."""
    if not math.isfinite(value):
        return str(value)
    if value == 0:
        return "0"
    plus = "+" if sign else ""
    room = width - (sign or value < 0)
    if 10.0 ** min(3 - room - (width < 6), -1) * 0.95 <= abs(value) < 10.0**room - 0.5:
        whole = len(f"{abs(value):.0f}")
        text = f"{value:{plus}.{max(0, room - whole - 1)}f}"
        return text if len(text) <= width else text[:width].rstrip(".")
    for digits in (2, 1, 0):
        mantissa, _, power = f"{value:{plus}.{digits}e}".partition("e")
        if len(text := f"{mantissa}e{int(power)}") <= width:
            break
    return text


def brief(value: float, digits: int = 4) -> str:
    """A number with no trailing zeros, for use inside a sentence or a formula."""
    return re.sub(r"e([+-])0*", lambda m: "e-" if m[1] == "-" else "e", f"{value + 0.0:.{digits}g}")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def metric(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.1%}" if name in ("accuracy", "precision", "recall", "f1") else number(value, 6)
