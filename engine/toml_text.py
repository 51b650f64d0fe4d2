"""Parses TOML that anyone may have written, within limits that keep it quick."""

import re
import tomllib
from collections.abc import Iterable
from typing import Any

from .errors import UserError

# This limits both the parts of a dotted key and how deeply lists and tables may nest.
DEPTH = 16
_LARGEST = 10**308  # A larger whole number cannot be made a float.

# The closing quotes are optional, so that an unclosed string is scanned only once.
_STRING_OR_COMMENT = re.compile(
    r'"""(?>(?:[^"\\]++|\\.|"(?!""))*)(?:"{3,5})?'
    r"|'''(?>(?:[^']++|'(?!''))*)(?:'{3,5})?"
    r'|"(?>(?:[^"\\\n]++|\\[^\n])*)"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{DEPTH}}}")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError if it is not TOML, and UserError if it is over a limit."""
    # The parser's time and memory grow with the square of a key's parts, so look before parsing.
    # Strings and comments are blanked first, because their dots belong to no key.
    bare = _STRING_OR_COMMENT.sub(lambda found: "_" + "\n" * found[0].count("\n"), text)
    if long := _LONG_KEY.search(bare):
        line = bare.count("\n", 0, long.start()) + 1
        raise _long_key(f"The key on line {line}" if "\n" in bare else "A key")
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise _too_deep() from None
    check_values(values.values())
    return values


def check_key(key: str) -> None:
    if key.count(".") >= DEPTH:
        raise _long_key(f"The key {key[:40] + '...'!r}")


def check_values(values: Iterable[Any]) -> None:
    """Refuse what would overflow later, when it is copied, printed or calculated with."""
    # Each pass looks at one level of nesting, so deep input cannot overflow the stack.
    for _ in range(DEPTH + 1):
        inside: list[Any] = []
        for value in values:
            if isinstance(value, dict):
                inside += value.values()
            elif isinstance(value, list | tuple):
                inside += value
            elif isinstance(value, int) and abs(value) >= _LARGEST:
                raise UserError("A number is over the limit of 308 digits. Use a smaller one.")
        if not inside:
            return
        values = inside
    raise _too_deep()


def _long_key(which: str) -> UserError:
    return UserError(
        f"{which} is over the limit of {DEPTH} dotted parts. Write one such as train.rate."
    )


def _too_deep() -> UserError:
    return UserError(f"Lists and tables are nested over the limit of {DEPTH} deep. Flatten them.")
