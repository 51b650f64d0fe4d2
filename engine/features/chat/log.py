"""A chat's messages put in order: one log after another, each from its first message to its last.

A *row* is where a message is in the table, and a *place* is where it is in that order.
"""

from __future__ import annotations

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from ...arrays import Array, Rows
from ...data.table import Table
from ...spec import Spec

DAY = 86_400


class Layout(Spec, frozen=True, kw_only=True):
    """The `[data.chat]` table: which column holds what, and how far back a reply can reach."""

    time: str = "time"
    speaker: str = "speaker"
    text: str = "text"
    log: str | None = None  # unset, a column called "log" or "channel" if there is one
    id: str | None = None  # unset, a column called "id", or else the row numbers
    window: Annotated[int, Meta(ge=1, le=1000)] = 100
    unlinked: Literal["new", "unknown"] = "new"  # what a message with no link is

    def log_column(self, table: Table) -> str | None:
        return self.log or next(filter(table.has, ("log", "channel")), None)

    def id_column(self, table: Table) -> str | None:
        return self.id or ("id" if table.has("id") else None)

    def ids(self, table: Table) -> list[str]:
        """What each row is called by the links to it."""
        if column := self.id_column(table):
            return [text.strip() for text in table.texts(column)]
        return [str(row + 1) for row in range(len(table))]


class Log:
    def __init__(self, table: Table, layout: Layout) -> None:
        self.layout, self.window, size = layout, layout.window, len(table)
        column = layout.log_column(table)
        logs = numbered(table.texts(column)) if column else np.zeros(size, np.intp)
        rows = np.argsort(logs, kind="stable")
        logs, times = logs[rows], table.times(layout.time)[rows]
        self.first = np.searchsorted(logs, logs)  # by place: the place where its log starts
        self.last = np.searchsorted(logs, logs, "right") - 1
        within = np.arange(size) > self.first

        # A message with no time keeps its position, beside the nearest one that has a time.
        known = ~np.isnan(times)
        before, after = latest(known), size - 1 - latest(known[::-1])[::-1]
        source = np.where(before >= self.first, before, np.where(after <= self.last, after, size))
        times = np.append(times, 0.0)[source]
        steps = np.diff(times, prepend=0.0) * within
        ties = np.arange(size)
        if size and times.min() >= 0 and times.max() < DAY:  # times of day, which wrap at midnight
            times = times + DAY * np.cumsum(steps < -DAY / 2)
            steps = np.diff(times, prepend=0.0) * within
        if np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0):  # written newest first
            ties = -ties
        order = np.lexsort((ties, times, logs))
        self.rows, self.seconds = rows[order], times[order]  # by place
        self.places = np.argsort(self.rows)  # by row

    def __len__(self) -> int:
        return len(self.rows)

    def candidates(self, places: Rows) -> tuple[Rows, Array]:
        """(messages, 1 + window): the places of each message and those before it, nearest first.

        Also which of them exist. One that does not is given the message's own place.
        """
        own = places[:, None]
        earlier = own - np.arange(self.window + 1)
        exists = earlier >= self.first.take(own)
        return np.where(exists, earlier, own), exists


def numbered(names: list[str]) -> Array:
    """A number for each name, in the order that they first appear."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def latest(marked: Array) -> Rows:
    """For each position, the last marked one up to it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))
