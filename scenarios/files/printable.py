"""Makes users' text safe to show, in a terminal or in a picture of one."""

import re

_UNSAFE = re.compile(
    "["
    "\x00-\x09\x0b-\x1f\x7f-\x9f"  # control characters, except the newline
    "\u2028\u2029"  # the line and paragraph separators
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # these reorder or reshape the text around them
    "\ud800-\udfff\ufffe\uffff"  # XML forbids these, and UTF-8 cannot hold half a surrogate pair
    "]"
)


def printable(text: str, lines: bool = False) -> str:
    """The same length, with nothing that a terminal would act on or that XML forbids."""
    text = _UNSAFE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
    return text if lines else text.replace("\n", " ")
