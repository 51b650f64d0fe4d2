"""A chat's messages put in order: one log after another, each from its first message to its last.

A *row* is where a message is in the table, and a *position* is where it is in that order.
"""

from __future__ import annotations

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from ...arrays import Array, Rows, last_true
from ...data.parse_dates import DAY
from ...data.table import Table
from ...spec import Spec


class Layout(Spec, frozen=True, kw_only=True):
    """The `[data.chat]` table: which column holds what, and how far back a reply can reach."""

    time: str = "time"
    speaker: str = "speaker"
    text: str = "text"
    # By default, this is the column called "log" or "channel", if there is one.
    log: str | None = None
    # By default, this is the column called "id". Without one, links are row numbers.
    id: str | None = None
    window: Annotated[int, Meta(ge=1, le=1000)] = 100
    unlinked: Literal["new", "unknown"] = "new"  # This says what a missing link means.

    def log_column(self, table: Table) -> str | None:
        return self.log or next(filter(table.has, ("log", "channel")), None)

    def id_column(self, table: Table) -> str | None:
        return self.id or ("id" if table.has("id") else None)

    def ids(self, table: Table) -> list[str]:
        """What each row is called by the links to it."""
        if column := self.id_column(table):
            return [text.strip() for text in table.texts(column)]
        return [str(row + 1) for row in range(len(table))]


class ChatLog:
    """The order of a chat's messages.

    `rows`, `seconds`, `first` and `last` are indexed by position. The last two give the positions
    at which a message's own log starts and ends.
    """

    def __init__(self, table: Table, layout: Layout) -> None:
        self.layout, self.window, size = layout, layout.window, len(table)
        column = layout.log_column(table)
        logs = numbered(table.texts(column)) if column else np.zeros(size, np.intp)
        rows = np.argsort(logs, kind="stable")
        logs, times = logs[rows], table.times(layout.time)[rows]
        self.first = np.searchsorted(logs, logs)
        self.last = np.searchsorted(logs, logs, "right") - 1
        continues_log = np.arange(size) > self.first

        # A message with no time borrows that of the nearest earlier message in its log, or else of
        # the nearest later one, so that sorting leaves it where it is. Failing both, its time is 0.
        known = ~np.isnan(times)
        before, after = last_true(known), size - 1 - last_true(known[::-1])[::-1]
        source = np.where(before >= self.first, before, np.where(after <= self.last, after, size))
        times = np.append(times, 0.0)[source]
        steps = np.diff(times, prepend=0.0) * continues_log
        ties = np.arange(size)
        # Times with no date wrap at midnight, so each large step back adds a day.
        if size and times.min() >= 0 and times.max() < DAY:
            times = times + DAY * np.cumsum(steps < -DAY / 2)
            steps = np.diff(times, prepend=0.0) * continues_log
        # If the file is written newest first, messages with equal times must be reversed too.
        if np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0):
            ties = -ties
        # lexsort takes its main key last: this sorts by log, then time, then order in the file.
        order = np.lexsort((ties, times, logs))
        self.rows, self.seconds = rows[order], times[order]
        self.positions = np.argsort(self.rows)  # This is the inverse of `rows`.

    def __len__(self) -> int:
        return len(self.rows)

    def candidates(self, positions: Rows) -> tuple[Rows, Array]:
        """The positions of each message and of those before it, and a mask of which exist.

        Both are (messages, 1 + window), nearest first. A candidate from before the start of the log
        does not exist, and is given the message's own position so that it is still a valid index.
        """
        own = positions[:, None]
        earlier = own - np.arange(self.window + 1)
        exists = earlier >= self.first.take(own)
        return np.where(exists, earlier, own), exists


def numbered(names: list[str]) -> Array:
    """A number for each name, in the order that they first appear."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)
