"""Which held-out rows are not independent of each other, and so tell less than their number."""

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.features.chat.log import ChatLog, numbered
from ..format.schema import Data
from .copies import copy_groups
from .raw_data import RawData

STRETCHES = 20  # Rows in time order are cut into so many, each taken as a group.
FEWEST_LOGS = 5  # Fewer logs could not show how much they differ, so they are cut into stretches.


def row_groups(raw_data: RawData, data: Data, rows: Rows) -> Array | None:
    """For each of `rows`, its group's number, from 0 with no gaps. None if each stands alone."""
    table = raw_data.table
    if raw_data.is_stream:
        groups = _stretches(rows)
    elif data.group:
        labels = table.labels(data.group)
        # A row with no group is a group of its own, and no label starts with a space.
        groups = numbered([labels[row] or f" {row}" for row in rows.tolist()])
    elif raw_data.links is not None:
        log = ChatLog(table, data.layout)
        groups = log.first[positions := log.positions[rows]]
        groups = groups if len(np.unique(groups)) >= FEWEST_LOGS else _stretches(positions)
    elif data.time:
        groups = _stretches(table.times(data.time)[rows])
    elif data.copies:
        groups = copy_groups(table, data.copies, rows)
    else:
        return None
    distinct, numbers = np.unique(groups, return_inverse=True)
    return numbers if len(distinct) < len(rows) else None


def _stretches(times: Array) -> Array:
    """Rows that are close in time are alike, but long stretches are nearly independent."""
    return np.searchsorted(np.sort(times), times) * STRETCHES // len(times)
