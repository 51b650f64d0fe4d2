"""What is known of the training data apart from its cells, so that Python's rows can match it."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from msgspec import Struct

from ...engine.data.columns import Column
from ...engine.data.table import Table, plain_name
from ...engine.data.vectors import holds_vectors
from .reading.request import FEATURES, whole_of

# JSON has no such types, so a run file holds these labels as text. A datetime is also a date.
_FROM_TEXT: dict[type, Callable[[str], Any]] = {
    datetime: datetime.fromisoformat,
    date: date.fromisoformat,
    time: time.fromisoformat,
    bytes: lambda text: ast.literal_eval(text) if text.startswith(("b'", 'b"')) else text,
    Decimal: Decimal,
}


class Form(Struct, frozen=True):
    """The shape of the inputs and the type of the labels. Older run files record neither."""

    # For each width that an array may have, the index in it of each column that the model reads.
    # A sparse matrix has no such indices, since all of it is the column `features`.
    widths: dict[int, dict[str, int]] = {}
    label_type: str = ""

    def label(self, cell: Any) -> Any:
        """A label from a run file, in the type that it was given in."""
        for kind, from_text in _FROM_TEXT.items():
            if kind.__name__ == self.label_type and isinstance(cell, str):
                with suppress(ValueError, SyntaxError, ArithmeticError):
                    return from_text(cell)
        return cell


class GivenTable(Table):
    """Rows from Python or standard input, which are kept since they cannot be read again."""

    def __init__(self, columns: Mapping[str, Column], form: Form | None = None) -> None:
        """A run file keeps only some of the columns, so it gives the `form` of the whole."""
        super().__init__(columns)
        self.form = form
        self.categories: Sequence[str] = ()  # the columns that are declared to be categories
        self.sparse_width = 0

    @classmethod
    def of(cls, table: Table, categories: Sequence[str]) -> GivenTable:
        given = cls({})
        vars(given).update(vars(table))
        given.categories = categories
        return given


def form_of(table: Table, given: Table | None, target: str, reads: Sequence[str]) -> Form:
    """`table` is what the templates saw, and `given` is the same rows before they were read."""
    if given is not None and not isinstance(given, GivenTable):
        return Form()
    if given and given.form is not None:
        return given.form
    if FEATURES in reads and given and given.sparse_width:
        widths: dict[int, dict[str, int]] = {given.sparse_width: {}}
    elif FEATURES in reads and holds_vectors(table.column(FEATURES)):
        # An ARFF file names all its attributes, but a libsvm file does not say how wide it is.
        names = table.column(FEATURES)[0].names
        widths = {len(names): {}} if names else {}
    else:
        target = table.resolve(target) if table.has(target) else target
        widths = _widths(table, target, reads) | (_widths(given, target, reads) if given else {})
    labels = given.column(target) if given and given.has(target) else ()
    kinds = set(map(type, labels)) - {type(None)}
    fitting = (known for known in _FROM_TEXT if all(issubclass(kind, known) for kind in kinds))
    return Form(widths, next((known.__name__ for known in fitting), "") if kinds else "")


def _widths(table: Table, target: str, reads: Sequence[str]) -> dict[int, dict[str, int]]:
    """An array has the table's columns in their order, or just x1, x2... if only those are read."""
    names = [name for name in table.columns if name != target]
    read = {plain_name(each) for name in reads for each in (name, whole_of(name)) if each}
    widths = {}
    numbered = {name: int(name[1:]) - 1 for name in names if re.fullmatch(r"x\d{1,9}", name)}
    if reads and all(name in numbered for name in reads) and min(numbered.values()) >= 0:
        widths[max(numbered.values()) + 1] = {name: numbered[name] for name in reads}
    widths[len(names)] = {name: at for at, name in enumerate(names) if plain_name(name) in read}
    return widths
