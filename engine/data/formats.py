"""How a column writes its numbers or dates: learned in training, and required of later files."""

from __future__ import annotations

from collections.abc import Callable
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec import Struct

from ..arrays import Array
from ..figures import counted
from .columns import CellFault, Column, ColumnValues, as_texts, cell_text, hashable
from .parse_dates import Order, Zone, times_and_order, zone_of
from .parse_numbers import (
    Mark,
    Parser,
    is_bound,
    is_currency,
    is_placeholder,
    mark_votes,
    missing_marks,
    number_or_duration,
    number_with_either_mark,
    numbers_and_units,
    quantity,
    read_numbers,
    usual_unit,
    without_bound,
)
from .spelling import AS_WRITTEN, Spelling, is_lenient, quoted
from .units import DURATION, SHORT_DURATION, same_unit

# "dates" accepts only written dates. "times" also accepts a column of plain numbers, unchanged.
ParseAs = Literal["numbers", "times", "dates"]
# A cell with one of these faults can be parsed once the decimal mark or the date order is known.
AMBIGUOUS = (CellFault.AMBIGUOUS_MARK, CellFault.AMBIGUOUS_ORDER)

_MARKS = {".": "point", ",": "comma"}
_ERROR_MESSAGES = {
    CellFault.NOT_A_NUMBER: "is not a number. "
    "Correct the cell, or empty it if the value is missing.",
    CellFault.INFINITE: "is infinite. Correct the cell, or empty it if the value is missing.",
    CellFault.OTHER_UNIT: "does not have the unit of the column's other numbers. Use one unit.",
    CellFault.OTHER_MARK: "does not use the column's decimal mark. "
    "Correct the cell, or name the mark with --set data.decimal=, or --set data.decimal=.",
    CellFault.AMBIGUOUS_MARK: "could hold decimals or thousands. "
    "Name the decimal mark with --set data.decimal=, or --set data.decimal=.",
    CellFault.NOT_A_TIME: "is not a date or time like the column's others. Write it as 2024-01-31.",
    CellFault.AMBIGUOUS_ORDER: "could start with the day or the month. "
    "Say which with --set data.dates=day-first or --set data.dates=month-first.",
}


class Format(NamedTuple):
    """How one column is written. `mark` and `order` are None if no cell needed them."""

    dated: bool = False  # Whether its cells are written dates, rather than numbers.
    unit: str = ""
    mark: Mark | None = None
    order: Order | None = None
    zone: Zone | None = None
    missing: tuple[str, ...] = ()  # The column's own words for a missing value, such as "n/d".
    low: float | None = None  # `low` and `high` are the range of the training rows.
    high: float | None = None
    whole: bool = False  # Whether the training rows held only whole numbers.

    def agrees_with(self, learned: Format) -> bool:
        """Whether the two are written alike, whatever their ranges."""
        return self[:6] == learned[:6]

    def with_range(self, values: Array) -> Format:
        """A copy that records the range of these values."""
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
        """A mask of the values that lie outside the likely range."""
        low, high = self.likely
        return (values < low) | (values > high)


_PLAIN = Format()


class ParsedColumn(NamedTuple):
    reading: ColumnValues
    format: Format
    notes: tuple[str, ...] = ()  # These tell the user what had to be assumed.


def needs_format(reading: ColumnValues, first: Format) -> bool:
    """Whether a later file, read alone, has faults that the first file's format may clear."""
    return bool((reading.faults if first.missing else np.isin(reading.faults, AMBIGUOUS)).any())


def error_message(fault: int, cell: Any, learned: Format | None) -> str:
    """What is wrong with a cell and what to do, to follow the cell's name in a message."""
    if learned and fault == CellFault.OTHER_UNIT:
        _, unit = number_with_either_mark(without_bound(cell_text(cell)), quantity) or (0, "")
        if not same_unit(unit, learned.unit):
            has = f"is in {unit}" if unit else "has no unit"
            had = f"numbers in {learned.unit}" if learned.unit else "numbers with no unit"
            cure = f"Write it in {learned.unit}." if learned.unit else "Write it like them."
            return f"{has}, but the training rows hold {had}. {cure}"
    if learned and fault == CellFault.OTHER_ZONE:
        if learned.zone == "none":
            return (
                "has a time zone, but the times in training had none. "
                "Write it as those were, in the same local time."
            )
        return (
            "has no time zone, but the times in training had one. "
            "Add its offset from UTC, as in 2024-01-31 09:30-05:00."
        )
    if learned and learned.order and fault == CellFault.NOT_A_TIME:
        other = "month-first" if learned.order == "day-first" else "day-first"
        return (
            f"is not a {learned.order} date, as those in training were. Write it as 2024-01-31, "
            f"or use --set data.dates={other} if the whole file is so."
        )
    return _ERROR_MESSAGES[CellFault(fault)]


class ColumnParser(Struct, frozen=True):
    """Parses one column of one file: in the `learned` format, or else as its own cells suggest."""

    cells: Column
    description: str  # The column and its file, as a note names them.
    learned: Format | None
    spelling: Spelling | None

    @property
    def parse(self) -> Parser:
        return quantity if is_lenient(self.spelling) else number_or_duration

    def dates(self, setting: Order | None) -> ParsedColumn:
        usual = self.learned and self.learned.order
        reading, order = times_and_order(self.cells, setting, usual)
        notes = ()
        if usual and order != usual and not setting:
            notes = (
                f"The dates in {self.description} are {order}, though those in training "
                f"were {usual}. If they are not, set data.dates to {usual}.",
            )
        texts = as_texts(self.cells)
        zone = zone_of(list(compress(texts, (~np.isnan(reading.values)).tolist())))
        notes += self._check_zones(reading, texts, zone)
        return ParsedColumn(reading, Format(dated=True, order=order, zone=zone), notes)

    def _check_zones(self, reading: ColumnValues, texts: list[str], zone: Zone) -> tuple[str, ...]:
        """Refuse times that would be hours out beside those of training, and note any doubt."""
        usual = (self.learned and self.learned.zone) or zone
        if zone != "mixed" and (zone == usual or "none" not in (zone, usual)):
            return ()
        zones = np.array([zone_of([text]) for text in texts])
        odd = ((zones == "none") != (usual == "none")) & ~np.isnan(reading.values)
        # Scenarios written before data.spelling must still open, so they get only the note.
        if self.spelling:
            shifted = (zones == "offset") | (usual == "offset")
            _mark_faulty(reading, odd & shifted, CellFault.OTHER_ZONE)
        if not odd.any():
            return ()
        where = f"{counted(int(odd.sum()), 'cell')} in {self.description}"
        if usual == "none":
            return (
                f"Times with a zone are read in UTC, though those in training had none: {where}. "
                "If those were local times, write these so too.",
            )
        return (
            f"Times with no zone are read as UTC, though others have one: {where}. "
            "If they are local times, add their offset, such as -05:00.",
        )

    def numbers(self, setting: Mark | None, table_mark: Callable[[], Mark | None]) -> ParsedColumn:
        """`table_mark` gives the decimal mark that the file's other columns prove."""
        cells, learned, notes = self.cells, self.learned, []
        missing: tuple[str, ...] = ()
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiub":
            reading, units, mark = ColumnValues.of(cells.astype(float)), {}, None
            if not (learned and learned.unit):
                return ParsedColumn(reading, _PLAIN)
        else:
            lead, ambiguous = (0, 0) if setting else mark_votes(cells, self.parse)
            mark = setting or self._choose_mark(lead, ambiguous, table_mark)
            expected, exact = learned and learned.unit, self.spelling == "exact"
            reading, units = numbers_and_units(cells, mark, expected, exact, self.parse)
            missing = self._accept_missing(reading)
            if learned and ambiguous:
                notes += self._check_mark(reading, mark, learned, proved=lead != 0)
            mark = mark or ("." if ambiguous and not reading.faults.any() else None)
            notes += self._lenient_notes(reading, units, missing)
        if learned:
            notes += self._check_units(reading, units, learned)
        unit = usual_unit(units)
        if not learned and unit in (DURATION, SHORT_DURATION):
            notes.append(
                f"The cells in {self.description} are read as durations, {unit}, in seconds. "
                f"{AS_WRITTEN}"
            )
        elif not learned and unit and not number_with_either_mark(cell_text(next(iter(units)))):
            notes.append(
                f"The cells in {self.description} are read as numbers in {unit}. {AS_WRITTEN}"
            )
        return ParsedColumn(reading, Format(unit=unit, mark=mark, missing=missing), tuple(notes))

    def _accept_missing(self, reading: ColumnValues) -> tuple[str, ...]:
        """Clear the faults of the column's own words for a missing value, and give those words."""
        if not is_lenient(self.spelling):
            return ()
        marks = self.learned.missing if self.learned else missing_marks(self.cells, reading)
        if marks:
            unread = np.flatnonzero(reading.faults).tolist()
            rows = [row for row in unread if cell_text(self.cells[row]).strip() in marks]
            reading.faults[rows] = CellFault.NONE
        return marks

    def _choose_mark(
        self, lead: int, ambiguous: int, table_mark: Callable[[], Mark | None]
    ) -> Mark | None:
        """Keep the learned mark, unless the proof against it outnumbers the ambiguous cells."""
        usual = self.learned.mark if self.learned else None
        if abs(lead) > (ambiguous if usual else 0):
            return "." if lead > 0 else ","
        return (table_mark() if ambiguous and not lead else None) or usual

    def _check_mark(
        self, reading: ColumnValues, mark: Mark | None, learned: Format, proved: bool
    ) -> list[str]:
        """Refuse cells that are likelier under the other mark, and note a change of mark."""
        # Under the wrong mark, 2.558 is off by a factor of 1,000. So a value is suspect if it is
        # far from the training range, or if training held only whole numbers and showed no mark.
        suspect = learned.far(reading.values) | (learned.whole and mark is None)
        if not proved and suspect.any():
            other = read_numbers(self.cells, "." if mark == "," else ",", self.parse).values
            likely = ~np.isnan(other) & ~learned.far(other) & (other != reading.values)
            _mark_faulty(reading, suspect & likely, CellFault.AMBIGUOUS_MARK)
        if mark is None or learned.mark in (mark, None):
            return []
        return [
            f"The numbers in {self.description} have a decimal {_MARKS[mark]}, though those in "
            f"training had a {_MARKS[learned.mark]}. "
            f'If they do not, set data.decimal to "{learned.mark}".'
        ]

    def _lenient_notes(
        self, reading: ColumnValues, units: dict[Any, str], missing: tuple[str, ...]
    ) -> list[str]:
        """Notes on the bounds and the marks for a missing value that were accepted."""
        notes = []
        if bounds := set(filter(is_bound, units)):
            found = [cell for cell in hashable(self.cells) if cell in bounds]
            notes.append(
                f"Bounds such as {quoted(found[0])} are read as the number itself: "
                f"{counted(len(found), 'cell')} in {self.description}. {AS_WRITTEN}"
            )
        empty = np.flatnonzero(np.isnan(reading.values) & (reading.faults == 0)).tolist()
        texts = (cell_text(self.cells[row]).strip() for row in empty)
        if found := [text for text in texts if text in missing or is_placeholder(text)]:
            first, *others = map(quoted, dict.fromkeys(found))
            too = f", like {', '.join(others)}" if others else ""
            notes.append(
                f"{first} is read as a missing value{too}: "
                f"{counted(len(found), 'cell')} in {self.description}. {AS_WRITTEN}"
            )
        return notes

    def _check_units(
        self, reading: ColumnValues, units: dict[Any, str], learned: Format
    ) -> list[str]:
        """Refuse a unit other than training's. A missing unit passes if the value is likely."""
        notes = []
        for unit in sorted(set(units.values())) or [""]:
            if same_unit(unit, learned.unit) or (not unit and is_currency(learned.unit)):
                continue
            rows = np.array([units.get(cell, "") == unit for cell in hashable(self.cells)], bool)
            rows &= ~np.isnan(reading.values)
            # A spreadsheet shows 0.5 as 50%, so a model may have learned from either.
            fractions = unit == "%" and learned.high is not None and learned.high <= 2
            timed = learned.unit in (DURATION, SHORT_DURATION)
            # A typed number could be a duration in seconds, hours or a spreadsheet's days. An
            # array comes from a program, which is taken to give seconds.
            if not unit and (not timed or isinstance(self.cells, np.ndarray)):
                _mark_faulty(reading, rows & learned.far(reading.values), CellFault.OTHER_UNIT)
            elif learned.unit or not (is_currency(unit) or fractions):
                _mark_faulty(reading, rows, CellFault.OTHER_UNIT)
            if rows.any():
                meant = "fractions, so that 0.5 is 50%" if "%" in (unit, learned.unit) else None
                meant = "seconds" if timed else meant
                notes.append(
                    f"Numbers {f'in {unit}' if unit else 'with no unit'} are taken as "
                    f"{meant or learned.unit or 'plain numbers'}, to match training: "
                    f"{counted(int(rows.sum()), 'cell')} in {self.description}."
                )
        return notes


def _mark_faulty(reading: ColumnValues, rows: Array, fault: CellFault) -> None:
    reading.values[rows], reading.faults[rows] = np.nan, fault
