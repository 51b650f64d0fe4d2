"""What the caller knows about a file, and what reading it finds out."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ....engine.data.parse_dates import Order
from ....engine.data.parse_numbers import Mark, label_key, number
from ....engine.data.table import plain_name

FEATURES = "features"  # the one column that sparse data is kept in
# Whether quotes keep CSV's rules, are ordinary text, or enclose cells but also stand inside them.
Quoting = Literal["strict", "literal", "loose"]
_PART = re.compile(r"(.+)_\d+")


@dataclass
class Found:
    """What reading a file found out."""

    # The keys of [data] that were detected. They are stored, so that later files are read alike.
    settled: dict[str, Any] = field(default_factory=dict)
    replaced: list[str] = field(default_factory=list)  # columns that were turned into others
    categories: list[str] = field(default_factory=list)  # columns that it declares to be such
    quoting: Quoting = "strict"
    # Given a dict, the reader lists here the lines that are not data, and makes no note of them.
    skipped: dict[int, str] | None = None


@dataclass(frozen=True)
class Request:
    source: str  # the file, as messages name it
    wanted: Sequence[str] = ()  # the header is the first row that holds these columns
    labelled: bool = True  # False for a file to predict for, which needs no target and keeps blanks
    target: str | None = None
    like: Sequence[str] = ()  # The columns of the training file, if this one must be read alike.
    classes: Sequence[str] = ()  # those of the model that is to predict for the file
    whole: Sequence[str] = ()  # Settings name these columns, so they are not spread over several.
    goes_on: bool = False  # More of the file follows, so a last row that is cut short is left out.
    totals_above: Collection[str] = ()  # Words such as Total in the parts that were read before.

    # The keys of [data] with the same names.
    columns: Sequence[str] = ()
    encoding: str | None = None
    separator: str | None = None
    decimal: Mark | None = None
    dates: Order | None = None
    sheet: str | None = None
    header: int | None = None
    keep_rows: bool = False
    raw: bool = False

    found: Found = field(default_factory=Found)

    @cached_property
    def target_index(self) -> int | None:
        """The target column's index, if its name may be a position: 1, 2..., first or last."""
        name = plain_name(self.target or "") if self.labelled else ""
        if re.fullmatch(r"[1-9][0-9]{0,6}", name):
            return int(name) - 1
        return {"first": 0, "last": -1}.get(name)

    @cached_property
    def _sought(self) -> list[tuple[str, str | None]]:
        return [(name, whole_of(name)) for name in map(plain_name, self.wanted or self.columns)]

    def is_met_by(self, names: Iterable[str]) -> bool:
        """Whether these columns hold the wanted ones. A list `vec` holds `vec_1` and `vec_2`."""
        present = set(map(plain_name, names))
        return all(name in present or whole in present for name, whole in self._sought)

    @cached_property
    def _class_keys(self) -> set[str]:
        return set(map(label_key, self.classes))

    def may_be_label(self, word: str) -> bool:
        """In a file to predict for, only a class is a label, or a number if there are none."""
        if self.labelled or word.startswith("__label__"):
            return True
        if not self.classes:
            return number(word, ".") is not None
        return label_key(word) in self._class_keys

    def namings(self) -> list[tuple[str, ...]]:
        """The names that the columns may have if there is no header."""
        namings = [tuple(self.columns)]
        if not self.labelled:
            wanted, target = set(map(plain_name, self.wanted)), plain_name(self.target or "")
            namings.append(tuple(name for name in self.columns if plain_name(name) != target))
            namings.append(tuple(name for name in self.columns if plain_name(name) in wanted))
        return [names for names in namings if names]


def numbered_columns(width: int) -> list[str]:
    """The names that columns get if their file has no header."""
    return [f"column {index}" for index in range(1, width + 1)]


def whole_of(name: str) -> str | None:
    """The column of lists that this column may have come from, such as `vec` for `vec_2`."""
    return found[1] if (found := _PART.fullmatch(name)) else None
