"""The one kind of error that users are meant to see."""

from collections.abc import Iterable

MAX_CHOICES = 16  # A message lists no more than this many.


class UserError(Exception):
    """Bad input. The message gives the cause and the cure.

    `key` is the dotted scenario key at fault, if there is one. `place` is where the fault was
    written, such as a file and a line. Whoever knows the scenario's file can make a place of a key.
    """

    def __init__(self, message: str, key: str = "", place: str = "") -> None:
        super().__init__(message, key, place)
        self.message, self.key, self.place = message, key, place

    def __str__(self) -> str:
        where = self.place or self.key
        return f"{where}: {self.message}" if where else self.message

    def within(self, key: str) -> "UserError":
        """The same error, with its key prefixed by that of the enclosing scenario table."""
        if self.place:  # It lies in the data, and not in the scenario.
            return self
        return UserError(self.message, f"{key}.{self.key}" if self.key else key)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that points from a mistyped word to the nearest valid one."""
    from difflib import get_close_matches

    valid = list(choices)
    if close := get_close_matches(word, valid[:20_000], n=1):
        return f"Did you mean {close[0]!r}?"
    if not valid:
        return "There are none to choose from."
    more = f" and {len(valid) - MAX_CHOICES:,} more" if len(valid) > MAX_CHOICES else ""
    return f"Choose from: {', '.join(valid[:MAX_CHOICES])}{more}."
