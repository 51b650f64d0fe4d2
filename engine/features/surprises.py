"""Counts, column by column, of what new rows hold that the training rows did not."""

from collections import defaultdict
from collections.abc import Iterable

from ..arrays import Array
from ..data.spelling import quoted
from ..data.table import Table
from ..figures import counted
from .template import Surprise

MAX_NOTES = 40  # A wide table could otherwise give thousands.


class Tally:
    """The surprises of one table, or of each part of a file in turn."""

    def __init__(self) -> None:
        # By column and kind: the number of rows, and the words that show the first one's cell.
        self._found: dict[str, dict[str, tuple[int, str]]] = defaultdict(dict)

    def add(self, table: Table, surprises: Iterable[Surprise]) -> None:
        """A row counts once, however many templates read it."""
        masks: dict[tuple[str, str], Array] = {}
        for column, what, rows in surprises:
            if rows.any():
                masks[column, what] = rows | masks.get((column, what), False)
        for (column, what), rows in masks.items():
            example = ""
            if what != "missing" and table.has(column):
                example = f" (such as {quoted(table.column(column)[int(rows.argmax())])})"
            count, example = self._found[column].get(what, (0, example))
            self._found[column][what] = count + int(rows.sum()), example

    def notes(self) -> list[str]:
        """A note for each column."""
        notes = []
        for column, found in self._found.items():
            parts = [f"{counted(n, 'value')} {what}{shown}" for what, (n, shown) in found.items()]
            notes.append(f"{column}: {', '.join(parts)}.")
        return at_most(notes)


def summarise(table: Table, surprises: Iterable[Surprise]) -> list[str]:
    tally = Tally()
    tally.add(table, surprises)
    return tally.notes()


def at_most(notes: list[str]) -> list[str]:
    if len(notes) <= MAX_NOTES:
        return notes
    return [*notes[:MAX_NOTES], f"There are {len(notes) - MAX_NOTES:,} more such notes."]
