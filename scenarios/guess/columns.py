"""What a column holds, judged by its name and its training rows."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.cells import Fault, cell_text, is_missing, read_numbers
from ...engine.table import Kind, Table, quoted
from ...engine.times import read_times

Holds = Literal["number", "category", "date", "text", "name", "id", "constant", "nothing"]
SAMPLE = 5_000  # rows enough to tell what a column is
TINY = 20  # under this many rows, distinct values and perfect fits happen by chance

_ID_WORDS = {"id", "uuid", "guid", "idx", "rowid", "rownames", "rownumber", "unnamed"}
_ID_NAMES = {"index", "row", "row number", "key", "no", "nr", "number", ""}
_CODE_WORDS = {"zip", "zipcode", "postcode", "code"}
_MEASURE_WORDS = {"x", "t", "n", "year", "month", "week", "day", "hour", "time", "age", "step"}
_UNREAD = (Fault.NOT_A_NUMBER, Fault.OTHER_UNIT, Fault.NOT_A_TIME)


@dataclass(frozen=True)
class Column:
    name: str
    holds: Holds
    texts: list[str]  # the sampled rows, without outer spaces
    values: Array | None = None  # the same rows as numbers or times
    missing: int = 0  # among all the training rows, for numbers and times
    remark: str = ""

    def as_input(self) -> "Column":
        """An ID as a feature after all."""
        return replace(self, holds="name" if self.values is None else "number")

    @property
    def present(self) -> Array:
        if self.values is not None:
            return ~np.isnan(self.values)
        return np.array([not is_missing(text) for text in self.texts])


def sample_of(rows: Rows, size: int = SAMPLE) -> Rows:
    """Rows from all over the file, in an order that repeats none of its patterns."""
    if len(rows) <= size:
        return np.sort(rows)
    return np.sort(np.random.default_rng(0).choice(np.sort(rows), size, replace=False))


def name_words(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def read_as(kind: Kind, table: Table, name: str, rows: Rows) -> bool:
    """Whether nearly all of a column's filled cells are numbers, or times."""
    column = table.column(name)
    cells = [column[row] for row in sample_of(rows, 300).tolist()]
    values, faults = read_numbers(cells, ".") if kind == "numbers" else read_times(cells, None)
    unread = np.isin(faults, _UNREAD).sum()
    if unread > np.isfinite(values).sum() + np.count_nonzero(faults) - unread:
        return False  # which saves reading a long column of text to its end
    values, faults = (part[rows] for part in table.reading(kind, name))
    filled = np.count_nonzero(~np.isnan(values) | (faults != 0))
    return bool(filled and np.isin(faults, _UNREAD).sum() <= 0.1 * filled)


def examine(table: Table, name: str, rows: Rows, sample: Rows) -> Column:
    cells = table.column(name)
    texts = [cell_text(cells[row]).strip() for row in sample.tolist()]
    if read_as("numbers", table, name, rows):
        return _examine_numbers(table, name, rows, sample, texts)
    filled = [text.casefold() for text in texts if text]
    distinct = set(filled)
    if all(map(is_missing, distinct)):
        return Column(name, "nothing", texts)
    if len(distinct) == 1 and len({cell_text(cells[row]).strip().casefold() for row in rows}) == 1:
        return Column(name, "constant", texts)
    if read_as("times", table, name, rows):
        values = table.reading("times", name).values
        return Column(name, "date", texts, values[sample], int(np.isnan(values[rows]).sum()))
    words = np.mean([len(text.split(None, 20)) for text in distinct])
    repeated = len(distinct) <= len(filled) / 2
    if _named_as_id(name) and words < 2 and len(filled) >= TINY:
        return Column(name, "category" if len(distinct) <= len(filled) / 5 else "id", texts)
    if repeated and (words < 4 or len(distinct) <= min(50, len(filled) / 10)):
        return Column(name, "category", texts)
    if words >= 1.5:
        return Column(name, "text", texts)
    if len(texts) < TINY:
        return Column(name, "category", texts)
    coded = np.mean([bool(re.search("[0-9]", text)) for text in distinct]) > 0.9
    return Column(name, "id" if coded and len(distinct) > 0.9 * len(filled) else "name", texts)


def _examine_numbers(table: Table, name: str, rows: Rows, sample: Rows, texts: list[str]) -> Column:
    everything, faults = table.reading("numbers", name)
    values = everything[rows]
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(odd := rows[np.isin(faults[rows], _UNREAD)]) and len(distinct) <= 12:
        cell = quoted(table.column(name)[odd.min()])  # such as 1, 2, 3 and 4+
        return Column(name, "category", texts, remark=f"{cell} is not a number")
    holds: Holds = "number"
    if faults[rows].any():
        table.take(np.sort(rows)).numbers(name)  # says which cell is wrong, and what to do
    elif len(distinct) == 1:
        holds = "constant" if len(known) == len(values) else "category"
    elif len(known) >= TINY and (distinct == distinct.round()).all():
        holds = _whole_numbers_hold(name, distinct, len(known), len(table), texts)
    return Column(name, holds, texts, everything[sample], len(values) - len(known))


def _whole_numbers_hold(
    name: str, distinct: Array, count: int, rows: int, texts: list[str]
) -> Holds:
    words = set(name_words(name))
    padded = len(set(map(len, filter(None, texts)))) == 1 and any(
        re.fullmatch(r"0\d{3,}", text) for text in texts
    )
    if _named_as_id(name) or padded or words & _CODE_WORDS:
        return "category" if len(distinct) <= count / 5 else "id"
    counts_rows = len(distinct) == count and distinct[-1] < distinct[0] + 1.2 * rows
    return "id" if counts_rows and not words & _MEASURE_WORDS else "number"


def _named_as_id(name: str) -> bool:
    words = name_words(name)
    return bool(_ID_WORDS.intersection(words)) or " ".join(words) in _ID_NAMES
