"""A table of chat messages with reply links, turned into the answers of a ranking task."""

import re
from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.parse_numbers import MISSING
from ...engine.data.spelling import quoted
from ...engine.data.table import Table
from ...engine.errors import UserError
from ...engine.features.chat.candidates import require_room
from ...engine.features.chat.log import ChatLog, Layout
from .raw_data import RawData

LINKS = "reply_to"  # the column of links, unless data.target names another
ELSEWHERE = -1  # in place of a parent's row, when the table does not hold it


def read_chat(table: Table, layout: Layout, target: str, held_out: bool = True) -> RawData:
    require_room(table, layout)
    log = ChatLog(table, layout)
    children, parents = _links(table, layout, log, target)
    back = log.positions[children] - log.positions[parents]
    if len(forward := np.flatnonzero((back < 0) & (parents != ELSEWHERE))):
        link = forward[0]
        raise UserError(
            f"it replies to a later message "
            f"({table.where(int(parents[link]))}). Correct the link or the time.",
            place=table.where(int(children[link])),
        )
    back[parents == ELSEWHERE] = layout.window + 1
    links = link_counts(len(table), layout.window, children, back)
    if missing := np.count_nonzero(parents == ELSEWHERE):
        table.notes = [*table.notes, f"Links to messages not in the log: {missing:,}, all misses."]
    if far := np.count_nonzero(back > layout.window) - missing:
        table.notes = [*table.notes, f"Links past data.chat.window: {far:,}, all misses."]
    return RawData(table, target, "rank", held_out=held_out, links=links)


def link_counts(size: int, window: int, children: Rows, back: Array) -> Array:
    """The labels for ranking: how many links each message has at each distance back."""
    links = np.zeros((size, window + 2), np.uint8)
    np.add.at(links, (children, np.minimum(back, window + 1)), 1)
    return links


def parent_names(table: Table, layout: Layout, log: ChatLog, back: Array) -> list[str]:
    """For each row, the id of the message that lies `back` messages before it, or "new"."""
    ids, parents = layout.ids(table), log.rows[log.positions - back].tolist()
    return ["new" if parent == row else ids[parent] for row, parent in enumerate(parents)]


def _links(table: Table, layout: Layout, log: ChatLog, target: str) -> tuple[Rows, Rows]:
    """The row of each link's message, and of its parent."""
    logs, cells = log.first[log.positions].tolist(), table.texts(target)
    rows = _rows_by_id(table, layout.ids(table), logs)
    links: list[tuple[int, int]] = []
    for row, cell in enumerate(map(str.strip, cells)):
        if (logs[row], cell) in rows:
            parents = {cell: rows[logs[row], cell]}
        elif cell.casefold() == "new":
            parents = {cell: row}
        elif cell.casefold() in MISSING:
            parents = {cell: row} if layout.unlinked == "new" else {}
        else:
            # Data frames write whole numbers as 12.0 in a column with gaps.
            names = (name.removesuffix(".0") for name in re.findall(r"[^\s,;\[\]\"']+", cell))
            parents = {name: rows.get((logs[row], name), ELSEWHERE) for name in names}
        if len(parents) > 255:
            raise UserError("it has over 255 links. Keep the nearest.", place=table.where(row))
        links += [(row, parent) for parent in parents.values()]
    if not any(parent not in (row, ELSEWHERE) for row, parent in links):
        column = layout.id_column(table)
        meant = f"values of column {column!r}" if column else "row numbers, counted from 1"
        raise UserError(
            f"column {target!r} links no message to another. Its cells should be "
            f"{meant}; data.chat.id names another column of ids.",
            key="data.target",
        )
    children, parent_rows = np.array(links, np.intp).T
    return children, parent_rows


def _rows_by_id(table: Table, ids: Sequence[str], logs: list[int]) -> dict[tuple[int, str], int]:
    rows: dict[tuple[int, str], int] = {}
    for row, key in enumerate(zip(logs, ids, strict=True)):
        if key[1] and rows.setdefault(key, row) != row:
            raise UserError(
                f"the id {quoted(key[1])} is also that of "
                f"{table.where(rows[key])}. Give each message its own, or name the column that "
                "tells the logs apart in data.chat.log.",
                place=table.where(row),
            )
    return rows
