"""One value for each of some rows, to compare with what a user types: a column, or the loss."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Rows
from ..errors import UserError, suggest
from .formats import Format
from .kinds import column_kind
from .labels import label_value
from .spelling import quoted
from .table import Table

ORDERS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_PLAIN = Format()
WORD = re.compile(r"\w+(?:['’]\w+)?")
_THOUSANDS = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")


def words_of(text: str) -> list[str]:
    return WORD.findall(text.casefold())


@dataclass(frozen=True, eq=False)
class Field:
    """It has numbers or texts, or both if it is a column of numbers or dates."""

    name: str
    numbers: Array | None = None  # nan where there is none; a date is in seconds since 1970
    texts: Sequence[str] = ()
    format: Format = _PLAIN

    @classmethod
    def of_column(cls, table: Table, name: str, rows: Rows) -> Field:
        every, kind = table.texts(name), column_kind(table, name, rows)
        texts = [every[row].strip() for row in rows.tolist()]
        if kind in ("words", "empty"):
            return cls(name, None, texts)
        reading, format, _ = table.parsed("times" if kind == "times" else "numbers", name)
        return cls(name, reading.values[rows], texts, format)

    @classmethod
    def of_classes(cls, name: str, classes: list[str], labels: Array) -> Field:
        """Classes that are all numbers, such as ratings, have an order too."""
        values = list(map(label_value, classes))
        numbers = None if None in values else np.array(values)[labels]
        return cls(name, numbers, [classes[label] for label in labels.tolist()])

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """The different texts, and for each row the index of its own among them."""
        indices: dict[str, int] = {}
        own = [indices.setdefault(text, len(indices)) for text in self.texts]
        return list(indices), np.array(own, np.intp)

    @cached_property
    def lengths(self) -> Field:
        return Field(f"length({self.name})", np.fromiter(map(len, self.texts), float))

    def missing(self) -> Array:
        if self.numbers is None:
            return np.fromiter(map(operator.not_, self.texts), bool, len(self.texts))
        return np.isnan(self.numbers)

    def equals(self, value: str) -> Array:
        """As a number if it is one. Case counts only if some cell is written exactly so."""
        if self.numbers is not None and not np.isnan(number := self._number(value)):
            return self.numbers == number
        if not self.texts:
            raise self._not_a_number(value)
        texts, own = self.distinct
        if value in texts:
            return own == texts.index(value)
        return np.array([text.casefold() == value.casefold() for text in texts])[own]

    def require(self, value: str, known: Sequence[str] = ()) -> None:
        """Refuse a text that no row has, since it is likely to be mistyped."""
        if self.numbers is not None and not np.isnan(self._number(value)):
            return
        if not (self.equals(value).any() or value in known):
            if self.numbers is not None:
                raise self._not_a_number(value)
            choices = known or [text[:40] for text in self.distinct[0][:2000] if text]
            raise UserError(f"No row has {self.name} = {quoted(value)}. {suggest(value, choices)}")

    def compare(self, order: str, value: str) -> Array:
        """`order` is one of ORDERS. A missing number passes none of them."""
        if self.numbers is None:
            raise UserError(
                f"{self.name} holds text, which has no order. "
                f"Use `{self.name} = VALUE`, `{self.name} has WORD` or `length({self.name}) > N`."
            )
        if np.isnan(number := self._number(value)):
            raise self._not_a_number(value)
        return ORDERS[order](self.numbers, number)

    def has(self, phrase: str) -> Array:
        """Whole words, in any case. A phrase of no words, such as `?`, may stand anywhere."""
        texts, own = self.distinct
        phrase, words = phrase.casefold(), " ".join(words_of(phrase))
        found = [
            phrase in text.casefold()
            and (not words or f" {words} " in f" {' '.join(words_of(text))} ")
            for text in texts
        ]
        return np.array(found, bool)[own]

    def _number(self, text: str) -> float:
        """Written plainly, as a share such as 90%, or as the column's own cells are. Else nan."""
        format = self.format
        if not format.dated:
            if format.mark != "," and _THOUSANDS.fullmatch(text):
                text = text.replace(",", "")
            if (value := label_value(text)) is not None:
                return value
            if not self.texts and text.endswith("%"):
                return np.nan if (percent := label_value(text[:-1])) is None else percent / 100
        typed = Table({self.name: [text]}).read_as({self.name: format})
        return typed.values_and_faults("dates" if format.dated else "numbers", self.name).values[0]

    def _not_a_number(self, value: str) -> UserError:
        kind = "a date, such as 2024-01-31" if self.format.dated else "a number"
        return UserError(f"Compare {self.name} with {kind}. {quoted(value)} is not one.")
