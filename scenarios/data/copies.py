"""Finds the rows that are copies of one another, so that they can stay in one split."""

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.parse_numbers import Column, cell_text
from ...engine.data.table import Table


def copy_groups(table: Table, lists: Sequence[Sequence[str]], rows: Rows) -> Array:
    """For each of `rows`, the position among them of its first copy, which may be itself.

    Each list of columns gives a row a key, and rows that share a key are copies. So two lists of
    one column each also join a text in the first column to the same text in the second.
    """
    links = []
    for width in sorted({len(names) for names in lists}):
        alike = [names for names in lists if len(names) == width]
        links += np.split(_first_with_key(table, alike, rows) % max(len(rows), 1), len(alike))
    if len(links) == 1:
        return links[0]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = np.tile(np.arange(len(rows)), len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(len(rows), len(rows)))
    return _first_equal(connected_components(graph, directed=False)[1])


def cell_codes(column: Column, rows: Rows, numbers: dict[str, int]) -> Array:
    """A number for each cell, whatever its case and spaces. `numbers` holds those given so far."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiub":
        distinct, inverse = np.unique(column[rows], return_inverse=True)
        return cell_codes(distinct.tolist(), np.arange(len(distinct)), numbers)[inverse]
    cells = [column[row] for row in rows.tolist()]
    texts = [cell if type(cell) is str else cell_text(cell) for cell in cells]
    code = {
        text: numbers.setdefault(text.casefold().strip().replace(" ", ""), len(numbers))
        for text in dict.fromkeys(texts)
    }
    return np.fromiter(map(code.__getitem__, texts), np.int64, len(texts))


def _first_with_key(table: Table, lists: Sequence[Sequence[str]], rows: Rows) -> Array:
    """Of each list's keys in turn, the position of the first that is equal to each."""
    first = np.arange(len(lists) * len(rows))
    # Only keys that have agreed with another so far need their next column read.
    live, keys, filled = first.copy(), np.zeros_like(first), np.zeros(len(first), bool)
    for names in zip(*lists, strict=True):
        if not len(live):
            break
        numbers, (which, row) = {"": 0}, np.divmod(live, len(rows))
        parts = [
            cell_codes(table.column(name), rows[row[which == at]], numbers)
            for at, name in enumerate(names)
        ]
        codes = np.concatenate(parts)
        filled[live] |= codes > 0
        _, keys, counts = np.unique(
            keys * len(numbers) + codes, return_inverse=True, return_counts=True
        )
        repeated = counts[keys] > 1
        live, keys = live[repeated], keys[repeated]
    live, keys = live[filled[live]], keys[filled[live]]  # empty cells are no copy of anything
    first[live] = live[_first_equal(keys)]
    return first


def _first_equal(values: Array) -> Array:
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]
