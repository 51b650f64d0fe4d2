"""What a column holds, judged by its name and its training rows."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.columns import cell_text
from ...engine.data.kinds import UNREAD, column_kind, date_numbers, varies
from ...engine.data.numbered_dates import Numbering
from ...engine.data.parse_numbers import is_missing
from ...engine.data.spelling import quoted
from ...engine.data.table import Table
from ...engine.data.vectors import holds_vectors
from ...engine.features.tabular.dates import Date
from ...engine.features.text.tokens import UNSPACED
from ..data.column_names import name_words
from ..format.schema import ColumnKind

# A name is one word that seldom repeats. A serial may be a quantity, or may only identify a thing.
Holds = ColumnKind | Literal["vector", "name", "serial", "id", "constant", "nothing"]
SAMPLE = 5_000  # rows enough to tell what a column is, though not how often its values repeat
TINY = 20  # under this many rows, distinct values happen by chance

_ID_WORDS = {"id", "uuid", "guid", "idx", "rowid", "rownames", "rownumber"}
_ID_NAMES = {"index", "row", "row number", "key", "no", "nr", "number"}
_CODE_WORDS = {"zip", "zipcode", "postcode", "code"}
_SERIAL_WORDS = {"no", "nr", "num", "number", "serial", "parcel", "pid", "sku", "phone", "account"}
_MEASURE_WORDS = {"x", "t", "n", "year", "month", "week", "day", "hour", "time", "age", "step"}
_NAMELESS = re.compile(r"|column \d+|Unnamed: [\d.]+|__index_level_\d+__")


@dataclass(frozen=True)
class Column:
    name: str
    holds: Holds
    texts: list[str]  # the sampled rows, without outer spaces
    values: Array | None = None  # the same rows as numbers or times
    missing: int = 0  # among all the training rows, for numbers and times
    distinct: int = 0  # values, counted in all the training rows where that matters
    repeated: int = 0  # those that are in more than one of them
    remark: str = ""  # why digits are a category
    numbering: Numbering | None = None  # how a date is written as a number
    rare_values_tell: bool = False  # even a value that was seen once is worth a feature

    def as_input(self) -> "Column":
        """An ID as a feature, for a table that has no other."""
        return replace(self, holds="name" if self.values is None else "number")

    @property
    def present(self) -> Array:
        if self.values is not None:
            return ~np.isnan(self.values)
        return np.array([not is_missing(text) for text in self.texts])

    @cached_property
    def words(self) -> float:
        return _mean_words(set(self.texts) - {""})

    @property
    def length(self) -> float:
        return sum(map(len, self.texts)) / len(self.texts)

    def setting(self, kind: ColumnKind | None = None) -> str:
        """What to type to have the column used: as this kind, or as the one that suits it."""
        if self.holds in ("date", "text", "category"):
            kind = kind or self.holds
        kind = kind or ("category" if self.values is None else "number")
        setting = f"data.kinds.{self.name}={kind}"
        if re.search(r"[.=]|^\s|\s$", self.name):  # these would cut the key short
            setting = f'data.kinds={{{json.dumps(self.name, ensure_ascii=False)}="{kind}"}}'
        return f"--set {shlex.quote(setting)}"


def sample_of(rows: Rows, size: int = SAMPLE) -> Rows:
    """A random sample, in order. Taking every nth row could fall in step with a pattern."""
    if len(rows) <= size:
        return np.sort(rows)
    return np.sort(np.random.default_rng(0).choice(np.sort(rows), size, replace=False))


def unspaced_letters(text: str) -> int:
    """How many characters are of a script, such as Chinese, that puts no spaces between words."""
    if text.isascii():
        return 0
    import regex

    return len(regex.findall(f"[{UNSPACED}]", text[:200]))


def examine(
    table: Table, name: str, rows: Rows, sample: Rows, asked: ColumnKind | None = None
) -> Column:
    """`asked` is the kind that the user gave, if any."""
    cells = table.column(name)
    if holds_vectors(cells):
        return Column(name, "vector", [])
    if asked == "number":  # Nothing is guessed from its cells' text, which is slow to make.
        return _measured(Column(name, "number", []), table.numbers(name), rows, sample)
    column = Column(name, "nothing", [cell_text(cells[row]).strip() for row in sample.tolist()])
    kind = asked or column_kind(table, name, rows)
    if kind in ("date", "times"):
        numbering = date_numbers(table, name, rows, asked=kind == "date")
        seconds = Date(column=name, numbers=numbering).seconds(table)
        return replace(_measured(column, seconds, rows, sample), holds="date", numbering=numbering)
    if kind == "numbers":
        return _examine_numbers(table, column, rows, sample)
    if kind == "empty":
        return column
    if asked:
        return replace(_counted(table, column, rows)[0], holds=asked)
    return _examine_words(table, column, rows, are_codes=kind == "codes")


def _measured(column: Column, values: Array, rows: Rows, sample: Rows) -> Column:
    return replace(column, values=values[sample], missing=int(np.isnan(values[rows]).sum()))


def _counted(table: Table, column: Column, rows: Rows) -> tuple[Column, int]:
    """The column with its values counted, and how many filled rows they were counted in."""
    seen = Counter(column.texts)
    # A sample will do for a few common values, and for prose. Any others may repeat unseen.
    are_few = len({text.casefold() for text in seen}) > 1 and min(seen.values()) >= 5
    if not (are_few or (len(seen) > 50 and column.words >= 4)):
        cells = map(table.column(column.name).__getitem__, rows.tolist())
        seen = Counter(cell if type(cell) is str else cell_text(cell) for cell in cells)
    counts = Counter[str]()
    for text, times in seen.items():
        counts[text.strip().casefold()] += times
    del counts[""]
    repeated = sum(times > 1 for times in counts.values())
    return replace(column, distinct=len(counts), repeated=repeated), counts.total()


def _examine_words(table: Table, column: Column, rows: Rows, are_codes: bool) -> Column:
    column, filled = _counted(table, column, rows)
    distinct, words = column.distinct, column.words
    holds: Holds
    if distinct == 1 and filled == len(rows):
        holds = "constant"
    elif are_codes:
        holds = "category" if filled < TINY else _category_or_id(distinct, filled)
        column = replace(column, remark="its numbers have leading zeros")
    elif words < 2 and _named_as_id(table, column.name) and (filled >= TINY or distinct == filled):
        holds = _category_or_id(distinct, filled)
    elif distinct <= filled / 2 and (words < 3 or _are_few(distinct, filled, words)):
        holds = "category"
    elif words >= 1.5:
        holds = "text"
    elif len(rows) < TINY:
        holds = "category"
    else:
        spellings = set(column.texts) - {""}
        coded = sum(bool(re.search("[0-9]", text)) for text in spellings) > 0.9 * len(spellings)
        holds = "id" if coded else "name"
    return replace(column, holds=holds)


def _are_few(distinct: int, filled: int, words: float) -> bool:
    """Whether phrases are a list of choices. Long ones that repeat are likelier to be copies."""
    return distinct <= filled / 10 and (distinct <= 50 or words < 4)


def _examine_numbers(table: Table, column: Column, rows: Rows, sample: Rows) -> Column:
    name = column.name
    everything, faults = table.values_and_faults("numbers", name)
    values = everything[rows]
    known = values[~np.isnan(values)]
    distinct, counts = np.unique(known, return_counts=True)
    column = replace(column, distinct=len(distinct), repeated=int((counts > 1).sum()))
    if len(odd := rows[np.isin(faults[rows], UNREAD)]) and len(distinct) <= 12:
        cell = quoted(table.column(name)[odd.min()])  # such as 1, 2, 3 and 4+
        return replace(column, holds="category", remark=f"{cell} is not a number")
    holds: Holds = "number"
    if faults[rows].any():
        table.take(np.sort(rows)).numbers(name)  # says which cell is wrong, and what to do
    elif not varies(known):
        holds = "constant" if len(known) == len(values) else "category"
    elif (distinct == distinct.round()).all():
        holds = _whole_numbers_hold(table, name, distinct, len(known))
        if holds == "category":
            column = replace(column, remark="it is named like a code")
    return replace(_measured(column, everything, rows, sample), holds=holds)


def _whole_numbers_hold(table: Table, name: str, distinct: Array, count: int) -> Holds:
    words = name_words(name)
    if count < TINY:
        return "id" if len(distinct) == count and _named_as_id(table, name) else "number"
    if _named_as_id(table, name) or _CODE_WORDS.intersection(words):
        return _category_or_id(len(distinct), count)
    counts_rows = len(distinct) == count and distinct[-1] < distinct[0] + 1.2 * len(table)
    if counts_rows and not _MEASURE_WORDS.intersection(words):
        return "id"
    if distinct[0] < 1 or len(distinct) < TINY:
        return "number"
    # Numbers that are handed out have about one length. Amounts vary in length, or are round.
    digits = np.bincount(np.log10(distinct).astype(int) + 1)
    if digits.max() < 0.8 * len(distinct) or (distinct % 10 == 0).mean() > 0.3:
        return "number"
    if digits.argmax() >= 4 and _SERIAL_WORDS.intersection(words[-1:]):
        return _category_or_id(len(distinct), count)
    return "serial" if digits.argmax() >= 6 else "number"


def _category_or_id(distinct: int, count: int) -> Holds:
    """An ID that repeats only a little may yet become a category, if it helps on held-out rows."""
    return "category" if distinct <= count / 5 else "id"


def _named_as_id(table: Table, name: str) -> bool:
    if _NAMELESS.fullmatch(name):
        # pandas and R write their index first and nameless. With no header, all are nameless.
        named = [not _NAMELESS.fullmatch(other) for other in table.columns]
        return any(named[1:-1] or named) and not any(named[: list(table.columns).index(name)])
    words = name_words(name)
    return bool(_ID_WORDS.intersection(words)) or " ".join(words) in _ID_NAMES


def _mean_words(texts: Collection[str]) -> float:
    """Where words have no spaces between them, one is about two characters long."""
    counts = (max(len(text.split(None, 20)), unspaced_letters(text) / 2) for text in texts)
    return sum(counts) / max(len(texts), 1)
