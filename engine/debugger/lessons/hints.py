"""Hints, which are given one at a time."""

from collections.abc import Sequence

from .card import Note


class Hints:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self.given = texts, 0

    def __bool__(self) -> bool:
        return bool(self._texts)

    @property
    def are_all_given(self) -> bool:
        return self.given >= len(self._texts)

    def next(self) -> Note:
        """After the last comes the first again, so that each can be read twice."""
        if not (count := len(self._texts)):
            return Note("hint", "There is no hint for this one.")
        index, self.given = self.given % count, self.given + 1
        name = f"Hint {index + 1} of {count}" if count > 1 else "Hint"
        return Note("hint", f"{name}: {self._texts[index]}")
