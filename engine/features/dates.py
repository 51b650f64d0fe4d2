"""A date as a steady trend, and as its place in the year, the week and the day."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

import numpy as np
from msgspec import Meta, field

from ..arrays import Array
from ..errors import UserError
from ..table import Table
from .measured import require_distinct, require_room
from .template import Fitted, Supplies, Template, Training

Part = Literal["trend", "month", "weekday", "hour"]
CYCLES = {
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
    "hour": [f"{hour:02}" for hour in range(24)],
}
FARTHEST = 3e11  # seconds from 1970: about the year 11,000
NEAREST = 1e8  # early in 1973; years, 20240131 and a spreadsheet's count of days are all less


def places(seconds: Array, cycle: str) -> Array:
    """Each time's position in CYCLES[cycle], or -1 where it is missing."""
    whole = np.floor(np.nan_to_num(seconds)).astype(np.int64)
    if cycle == "month":
        count = whole.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    elif cycle == "weekday":
        count = whole // 86_400 + 3  # 1970 began on a Thursday
    else:
        count = whole // 3_600
    return np.where(np.isnan(seconds), -1, count % len(CYCLES[cycle]))


class Date(Template, frozen=True, kw_only=True, tag="date"):
    """How late a date is, and its month, weekday and hour."""

    column: str
    parts: Annotated[list[Part], Meta(min_length=1)] = field(
        default_factory=lambda: list(get_args(Part))
    )

    def __post_init__(self) -> None:
        require_distinct(self.parts, "parts")

    def reads(self) -> list[str]:
        return [self.column]

    def seconds(self, table: Table) -> Array:
        seconds = table.times(self.column)
        if len(far := np.flatnonzero(np.abs(seconds) > FARTHEST)):
            raise UserError(
                f"{table.where(int(far[0]))}: {self.column!r} is too large for a date. "
                "Write a date, or seconds since 1970."
            )
        return seconds

    def require_dates(self, table: Table, seconds: Array) -> None:
        """Refuse a column of small numbers, which would all be read as moments in 1970."""
        known = np.flatnonzero(~np.isnan(seconds))
        if not len(known) or np.abs(seconds[known]).max() >= NEAREST:
            return
        if not table.reading("numbers", self.column).faults.any():
            raise UserError(
                f"{table.where(int(known[0]))}: {self.column!r} holds numbers, but the model "
                "learned from dates. Format the column as dates, such as 2024-01-31."
            )

    def fit(self, table: Table, training: Training, supplies: Supplies) -> tuple[Fitted, Array]:
        known = self.seconds(table)[training.rows]
        known = known[~np.isnan(known)]
        names, trend, seen = [], [], []
        if "trend" in self.parts:
            names.append(f"{self.column} trend")
            varies = len(known) and known.min() < known.max()
            trend = [float(known.mean()), float(known.std())] if varies else [0.0, 0.0]
        for cycle, labels in CYCLES.items():
            found = np.unique(places(known, cycle)).tolist()
            if cycle in self.parts and len(found) > 1:  # plain dates all share the hour 00
                names += [f"{self.column} {cycle}={labels[place]}" for place in found]
                seen.append([cycle, found])
        if flagged := len(known) < len(training.rows):
            names.append(f"{self.column} is missing")
        dated = bool((np.abs(known) >= NEAREST).any())
        state = {"trend": trend, "seen": seen, "flagged": flagged, "dated": dated}
        fitted = Fitted(names, state)
        return fitted, self.transform(table, fitted, supplies)

    def transform(self, table: Table, fitted: Fitted, supplies: Supplies) -> Array:
        require_room(len(table), len(fitted.names), self.label)
        seconds = self.seconds(table)[:, None]
        if fitted.state.get("dated"):
            self.require_dates(table, seconds[:, 0])
        blocks = [np.zeros((len(table), 0))]
        if fitted.state["trend"]:
            mean, deviation = fitted.state["trend"]
            blocks.append(np.nan_to_num((seconds - mean) / (deviation or np.inf)))
        blocks += [places(seconds, cycle) == found for cycle, found in fitted.state["seen"]]
        if fitted.state["flagged"]:
            blocks.append(np.isnan(seconds))
        return np.hstack(blocks)
