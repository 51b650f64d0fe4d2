"""Numbers and users' text, made fit to print."""

import math
import re

# Control characters, and those that reverse the direction of what follows them.
_UNSAFE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str, lines: bool = False) -> str:
    """The same length, with nothing that a terminal would act on."""
    text = _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
    return text if lines else text.replace("\n", " ")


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
    """With no trailing zeros, for use inside a sentence or a formula."""
    return re.sub(r"e([+-])0*", lambda m: "e-" if m[1] == "-" else "e", f"{value + 0.0:.{digits}g}")


def metric(name: str, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.1%}" if name in ("accuracy", "precision", "recall", "f1") else number(value, 6)
