"""A date as a steady trend, and as its month, weekday and hour."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Literal, get_args

import numpy as np
from msgspec import Meta, field

from ...arrays import Array
from ...data.formats import Format, ParseAs
from ...data.numbered_dates import Numbering, example, numbered_seconds
from ...data.parse_dates import DAY
from ...data.spelling import quoted
from ...data.table import Table
from ...errors import UserError
from ..measured import require_distinct, require_room
from ..template import Fitted, Resources, Surprise, Template, Training, number_surprises

Part = Literal["trend", "month", "weekday", "hour"]
CYCLES = {
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "hour": [f"{hour:02}" for hour in range(24)],
}
SHEET_DAYS = "a spreadsheet's day numbers"
MAX_SECONDS = 3e11  # In seconds since 1970, this is about the year 11,000.
# This is early in 1973. A smaller number is more likely a year, a date written as 20240131 or a
# spreadsheet's day number than a count of seconds.
MIN_SECONDS = 1e8


def cycle_indices(seconds: Array, cycle: str) -> Array:
    """Each time's index in CYCLES[cycle], or -1 where it is missing."""
    whole = np.floor(np.nan_to_num(seconds)).astype(np.int64)
    if cycle == "month":
        count = whole.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    elif cycle == "weekday":
        count = whole // DAY + 3  # 1970 began on a Thursday.
    else:
        count = whole // 3_600
    return np.where(np.isnan(seconds), -1, count % len(CYCLES[cycle]))


class Date(Template, frozen=True, kw_only=True, tag="date"):
    """How late a date is, and its month, weekday and hour."""

    column: str
    parts: Annotated[list[Part], Meta(min_length=1)] = field(
        default_factory=lambda: list(get_args(Part))
    )

    # This says what a plain number in the column stands for. By default it is seconds since 1970.
    numbers: Numbering | None = None

    def __post_init__(self) -> None:
        require_distinct(self.parts, "parts")

    def reads(self) -> list[str]:
        return [self.column]

    @property
    def numbered(self) -> bool:
        return self.numbers is not None

    def parsed_columns(self) -> dict[str, ParseAs]:
        return {self.column: "dates" if self.numbered else "times"}

    def seconds(self, table: Table) -> Array:
        seconds = self._numbered_seconds(table) if self.numbered else table.times(self.column)
        if len(far := np.flatnonzero(np.abs(seconds) > MAX_SECONDS)):
            raise UserError(
                f"{self.column!r} is too large for a date. Write a date, or seconds since 1970.",
                place=table.where(int(far[0])),
            )
        return seconds

    def _numbered_seconds(self, table: Table) -> Array:
        """Each cell may be a number that stands for a date, or a date written out."""
        values, faults = table.values_and_faults("numbers", self.column)
        seconds = numbered_seconds(values, self.numbers or "seconds")
        if len(wrong := np.flatnonzero(np.isnan(seconds) & ~np.isnan(values))):
            like = example(self.numbers or "seconds")
            raise UserError(
                f"{quoted(table.column(self.column)[wrong[0]])} in "
                f"column {self.column!r} is not a date. Write it as {like} or 2024-01-31.",
                place=table.where(int(wrong[0])),
            )
        if len(written := np.flatnonzero(faults)):
            dates, faults = table.values_and_faults("dates", self.column)
            if len(wrong := written[faults[written] != 0]):
                table.refuse(self.column, int(wrong[0]), faults)
            seconds[written] = dates[written]
        return seconds

    def require_dates(self, table: Table, seconds: Array) -> None:
        """Refuse a column of small numbers, which would all be read as moments in 1970."""
        known = np.flatnonzero(~np.isnan(seconds))
        if not len(known) or np.abs(seconds[known]).max() >= MIN_SECONDS:
            return
        if not table.parsed("times", self.column).format.dated:
            raise UserError(
                f"{self.column!r} holds numbers, but the model "
                "learned from dates. Format the column as dates, such as 2024-01-31.",
                place=table.where(int(known[0])),
            )

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Array]:
        written = not self.numbered or table.values_and_faults("numbers", self.column).faults.any()
        format = (
            table.parsed(self.parsed_columns()[self.column], self.column).format
            if written
            else Format()
        )
        if self.numbered:
            format = format._replace(missing=table.parsed("numbers", self.column).format.missing)
        known = self.seconds(table)[training.rows]
        known = known[~np.isnan(known)]
        names, trend, seen = [], [], []
        if "trend" in self.parts:
            names.append(f"{self.column} trend")
            varies = len(known) and known.min() < known.max()
            trend = [float(known.mean()), float(known.std())] if varies else [0.0, 0.0]
        for cycle, labels in CYCLES.items():
            found = np.unique(cycle_indices(known, cycle)).tolist()
            # A part that never varies is left out, as the hour is for dates with no time.
            if cycle in self.parts and len(found) > 1:
                names += [f"{self.column} {cycle}={labels[index]}" for index in found]
                seen.append([cycle, found])
        if flagged := len(known) < len(training.rows):
            names.append(f"{self.column} is missing")
        dated = bool((np.abs(known) >= MIN_SECONDS).any())
        state = {"trend": trend, "seen": seen, "flagged": flagged, "dated": dated}
        fitted = Fitted(names, state).with_formats({self.column: format.with_range(known)})
        return fitted, self.transform(table, fitted, resources)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Array:
        require_room(len(table), len(fitted.names), self.label)
        table = table.read_as(fitted.formats)
        seconds = self.seconds(table)[:, None]
        if fitted.state.get("dated") and self.numbers in (None, "seconds"):
            self.require_dates(table, seconds[:, 0])
        blocks = [np.zeros((len(table), 0))]
        if fitted.state["trend"]:
            mean, std = fitted.state["trend"]
            # Dividing by infinity makes the trend 0 if training had only one date.
            blocks.append(np.nan_to_num((seconds - mean) / (std or np.inf)))
        blocks += [cycle_indices(seconds, cycle) == found for cycle, found in fitted.state["seen"]]
        if fitted.state["flagged"]:
            blocks.append(np.isnan(seconds))
        return np.hstack(blocks)

    def notes(self, table: Table, fitted: Fitted, key: str) -> list[str]:
        if self.numbered and not table.values_and_faults("numbers", self.column).faults.any():
            return list(table.parsed("numbers", self.column).notes)
        notes = super().notes(table, fitted, key)
        found = table.read_as(fitted.formats).parsed("times", self.column)
        known = found.reading.values[~np.isnan(found.reading.values)]
        if (
            self.numbers
            or found.format.dated
            or not len(known)
            or np.abs(known).max() >= MIN_SECONDS
        ):
            return notes
        compact = not np.isnan(numbered_seconds(known, "yyyymmdd")).any()
        meant, setting = ("dates such as 20240131", "yyyymmdd") if compact else (SHEET_DAYS, "days")
        return [
            *notes,
            f"The numbers in {self.column} are read as seconds since 1970. "
            f'If they are {meant}, set {key}.numbers to "{setting}".',
        ]

    def surprises(self, table: Table, fitted: Fitted) -> Iterator[Surprise]:
        seconds = self.seconds(table.read_as(fitted.formats))
        return number_surprises({self.column: seconds}, fitted)
