"""How a column writes its numbers or dates: found in the training file, and asked of later ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Array
from .parse_dates import Order, times_and_order
from .parse_numbers import (
    Column,
    Fault,
    Mark,
    Reading,
    cell_text,
    hashable,
    is_bound,
    is_currency,
    is_placeholder,
    mark_votes,
    number,
    numbers_and_units,
    read_numbers,
    usual_unit,
)
from .spelling import AS_WRITTEN, counted, quoted

# "times" are written dates, or else plain numbers, which pass through. "dates" must be written.
Kind = Literal["numbers", "times", "dates"]
ASKING = (Fault.WHICH_MARK, Fault.WHICH_ORDER)  # faults that only need a question answered

_MARKS = {".": "point", ",": "comma"}
_COMPLAINTS = {
    Fault.NOT_A_NUMBER: "is not a number. Correct the cell, or empty it if the value is missing.",
    Fault.INFINITE: "is infinite. Correct the cell, or empty it if the value is missing.",
    Fault.OTHER_UNIT: "does not have the unit of the column's other numbers. Use one unit.",
    Fault.OTHER_MARK: "does not use the column's decimal mark. "
    "Correct the cell, or name the mark with --set data.decimal=, or --set data.decimal=.",
    Fault.WHICH_MARK: "could hold decimals or thousands. "
    "Name the decimal mark with --set data.decimal=, or --set data.decimal=.",
    Fault.NOT_A_TIME: "is not a date or time like the column's others. Write it as 2024-01-31.",
    Fault.WHICH_ORDER: "could start with the day or the month. "
    "Say which with --set data.dates=day-first or --set data.dates=month-first.",
}


class Format(NamedTuple):
    """One column's way of writing. A mark or an order is None where no cell needed one."""

    dated: bool = False  # its cells are written dates, and not numbers
    unit: str = ""
    mark: Mark | None = None
    order: Order | None = None
    low: float | None = None  # the range of the training rows, once it is learned
    high: float | None = None
    whole: bool = False  # they held only whole numbers

    def agrees_with(self, learned: Format) -> bool:
        return self[:4] == learned[:4]

    def over(self, values: Array) -> Format:
        """With the range of these values."""
        if not len(known := values[~np.isnan(values)]):
            return self
        low, high, whole = float(known.min()), float(known.max()), (known == known.round()).all()
        return self._replace(low=low, high=high, whole=bool(whole))

    @property
    def likely(self) -> tuple[float, float]:
        """The range, widened on each side by its own width."""
        if self.low is None or self.high is None:
            return -np.inf, np.inf
        width = max(self.high - self.low, 1e-6 * abs(self.high))
        return self.low - width, self.high + width

    def far(self, values: Array) -> Array:
        low, high = self.likely
        return (values < low) | (values > high)


_PLAIN = Format()


class Parsed(NamedTuple):
    reading: Reading
    format: Format
    notes: tuple[str, ...] = ()  # what had to be assumed


def error_message(fault: int, cell: Any, learned: Format | None) -> str:
    """What is wrong with a cell and what to do, to follow the cell's name in a message."""
    if learned and fault == Fault.OTHER_UNIT:
        text = cell_text(cell).strip().lstrip("<>≤≥= ")
        _, unit = number(text, ".") or number(text, ",") or (0, "")
        if not _same_unit(unit, learned.unit):
            has = f"is in {unit}" if unit else "has no unit"
            had = f"numbers in {learned.unit}" if learned.unit else "numbers with no unit"
            cure = f"Write it in {learned.unit}." if learned.unit else "Write it as those were."
            return f"{has}, but the model learned from {had}. {cure}"
    if learned and learned.order and fault == Fault.NOT_A_TIME:
        other = "month-first" if learned.order == "day-first" else "day-first"
        return (
            f"is not a {learned.order} date, as those in training were. Write it as 2024-01-31, "
            f"or use --set data.dates={other} if the whole file is so."
        )
    return _COMPLAINTS[Fault(fault)]


def _same_unit(first: str, second: str) -> bool:
    """KG is kg, but the m of mW is not the M of MW."""
    return first.casefold() == second.casefold() and first.startswith("M") == second.startswith("M")


@dataclass(frozen=True)
class Reader:
    """Reads one column of one file: as it was `learned`, or else by what its own cells show."""

    cells: Column
    place: str
    learned: Format | None

    def dates(self, setting: Order | None) -> Parsed:
        usual = self.learned and self.learned.order
        reading, order = times_and_order(self.cells, setting, usual)
        notes = ()
        if usual and order != usual and not setting:
            notes = (
                f"The dates in {self.place} are {order}, though those in training were {usual}. "
                f"If they are not, set data.dates to {usual}.",
            )
        return Parsed(reading, Format(dated=True, order=order), notes)

    def numbers(
        self, setting: Mark | None, files: Callable[[], Mark | None], exact: bool
    ) -> Parsed:
        """`files` gives the mark that the file's other columns show."""
        cells, learned, notes = self.cells, self.learned, []
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub":
            reading, units, mark = Reading.of(cells.astype(float)), {}, None
            if not (learned and learned.unit):
                return Parsed(reading, _PLAIN)
        else:
            lead, doubts = (0, 0) if setting else mark_votes(cells)
            mark = setting or self._choose_mark(lead, doubts, files)
            reading, units = numbers_and_units(cells, mark, learned and learned.unit, exact)
            if learned and doubts:
                notes += self._check_mark(reading, mark, learned, proved=lead != 0)
            mark = mark or ("." if doubts and not reading.faults.any() else None)
            notes += self._marks_read(reading, units)
        if learned:
            notes += self._check_units(reading, units, learned)
        return Parsed(reading, Format(unit=usual_unit(units), mark=mark), tuple(notes))

    def _choose_mark(self, lead: int, doubts: int, files: Callable[[], Mark | None]) -> Mark | None:
        """The learned mark holds unless more cells prove the other than suit both."""
        usual = self.learned.mark if self.learned else None
        if abs(lead) > (doubts if usual else 0):
            return "." if lead > 0 else ","
        return (files() if doubts and not lead else None) or usual

    def _check_mark(
        self, reading: Reading, mark: Mark | None, learned: Format, proved: bool
    ) -> list[str]:
        # 2.558 is a thousand times out if it was not meant as training's 2,558. And among whole
        # numbers, which show no mark, it may well be 2558.
        odd = learned.far(reading.values) | (learned.whole and mark is None)
        if not proved and odd.any():
            other = read_numbers(self.cells, "." if mark == "," else ",").values
            likely = ~np.isnan(other) & ~learned.far(other) & (other != reading.values)
            _refuse(reading, odd & likely, Fault.WHICH_MARK)
        if mark is None or learned.mark in (mark, None):
            return []
        return [
            f"The numbers in {self.place} have a decimal {_MARKS[mark]}, though those in training "
            f'had a {_MARKS[learned.mark]}. If they do not, set data.decimal to "{learned.mark}".'
        ]

    def _marks_read(self, reading: Reading, units: dict[Any, str]) -> list[str]:
        notes = []
        if bounds := set(filter(is_bound, units)):
            found = [cell for cell in hashable(self.cells) if cell in bounds]
            notes.append(
                f"Bounds such as {quoted(found[0])} are read as the number itself: "
                f"{counted(len(found), 'cell')} in {self.place}. {AS_WRITTEN}"
            )
        empty = np.flatnonzero(np.isnan(reading.values) & (reading.faults == 0)).tolist()
        if found := [self.cells[row] for row in empty if is_placeholder(self.cells[row])]:
            notes.append(
                f"{quoted(found[0])} is read as a missing value: "
                f"{counted(len(found), 'cell')} in {self.place}. {AS_WRITTEN}"
            )
        return notes

    def _check_units(self, reading: Reading, units: dict[Any, str], learned: Format) -> list[str]:
        """Refuse another unit. One that is only left off may pass, if the value is a likely one."""
        notes = []
        for unit in sorted(set(units.values())) or [""]:
            if _same_unit(unit, learned.unit) or (not unit and is_currency(learned.unit)):
                continue
            rows = np.array([units.get(cell, "") == unit for cell in hashable(self.cells)], bool)
            rows &= ~np.isnan(reading.values)
            # A spreadsheet shows 0.5 as 50%, so a model may have learned from either.
            fractions = unit == "%" and learned.high is not None and learned.high <= 2
            if not unit:
                _refuse(reading, rows & learned.far(reading.values), Fault.OTHER_UNIT)
            elif learned.unit or not (is_currency(unit) or fractions):
                _refuse(reading, rows, Fault.OTHER_UNIT)
            if rows.any():
                meant = "fractions, so that 0.5 is 50%" if "%" in (unit, learned.unit) else None
                notes.append(
                    f"Numbers {f'in {unit}' if unit else 'with no unit'} are taken as "
                    f"{meant or learned.unit or 'plain numbers'}, to match training: "
                    f"{counted(int(rows.sum()), 'cell')} in {self.place}."
                )
        return notes


def _refuse(reading: Reading, rows: Array, fault: Fault) -> None:
    reading.values[rows], reading.faults[rows] = np.nan, fault
