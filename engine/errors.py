"""The one kind of error that users are meant to see."""

from collections.abc import Iterable

SHOWN = 16  # choices in a message


class UserError(Exception):
    """Bad input. The message gives the place, the cause and the cure."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that points from a mistyped word to the nearest valid one."""
    from difflib import get_close_matches

    valid = list(choices)
    if close := get_close_matches(word, valid[:20_000], n=1):
        return f"Did you mean {close[0]!r}?"
    if not valid:
        return "There are none to choose from."
    more = f" and {len(valid) - SHOWN:,} more" if len(valid) > SHOWN else ""
    return f"Choose from: {', '.join(valid[:SHOWN])}{more}."
