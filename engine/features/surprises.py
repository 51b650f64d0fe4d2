"""Counts, column by column, of what new rows hold that the training rows did not."""

from collections import defaultdict
from collections.abc import Iterable

from ..arrays import Array
from ..data.spelling import counted, quoted
from ..data.table import Table
from .template import Surprise

MAX_NOTES = 40  # A wide table could otherwise give thousands.


def summarise(table: Table, surprises: Iterable[Surprise]) -> list[str]:
    """A note for each column. A row counts once, however many templates read it."""
    columns: dict[str, dict[str, Array]] = defaultdict(dict)
    for column, what, rows in surprises:
        if rows.any():
            columns[column][what] = rows | columns[column].get(what, False)
    notes = []
    for column, found in columns.items():
        parts = []
        for what, rows in found.items():
            shown = what != "missing" and table.has(column)
            example = (
                f" (such as {quoted(table.column(column)[int(rows.argmax())])})" if shown else ""
            )
            parts.append(f"{counted(int(rows.sum()), 'value')} {what}{example}")
        notes.append(f"{column}: {', '.join(parts)}.")
    return at_most(notes)


def at_most(notes: list[str]) -> list[str]:
    if len(notes) <= MAX_NOTES:
        return notes
    return [*notes[:MAX_NOTES], f"There are {len(notes) - MAX_NOTES:,} more such notes."]
