"""Finds the rows that are copies of one another, so that they can stay in one split."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.columns import Column, as_texts
from ...engine.data.table import Table

# Signs such as + and - are not among these, since they tell A+ from A- and 1 from -1.
_OUTER_PUNCTUATION = ".,;:!?…¡¿\"'“”„‘’«»()[]。，、；：！？．（）「」『』《》؟،۔।"
# This translates ASCII to lower case, and all of it that is no letter or digit to 0.
_LOWER = bytes(byte * (byte > 127 or chr(byte).isalnum()) for byte in range(256)).lower()
# Comparing cells is the slow part, and the guesses and every split ask about the same columns.
_KEYS: WeakKeyDictionary[Table, dict[str, Array]] = WeakKeyDictionary()


def copy_groups(table: Table, lists: Sequence[Sequence[str]], rows: Rows) -> Array:
    """For each of `rows`, the index among them of its first copy, which may be itself.

    Each list of columns gives a row a key, and rows that share a key are copies. So two lists of
    one column each also join a text in the first column to the same text in the second.
    """
    known, links = _KEYS.setdefault(table, {}), []
    for width in sorted({len(names) for names in lists}):
        alike = [list(names) for names in lists if len(names) == width]
        if repr(alike) not in known:
            known[repr(alike)] = _keys(table, alike, np.arange(len(table)))
        first = _first_equal(known[repr(alike)][:, rows].ravel())
        links += np.split(first % max(len(rows), 1), len(alike))
    if len(links) == 1:
        return links[0]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = np.tile(np.arange(len(rows)), len(links)), np.concatenate(links)
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(len(rows), len(rows)))
    return _first_equal(connected_components(graph, directed=False)[1])


def equal_rows(table: Table, names: Sequence[str], rows: Rows) -> Array:
    """As `copy_groups` with one list of columns, but it reads only `rows`. This suits a sample."""
    return _keys(table, [names], rows)[0]


def cell_codes(column: Column, rows: Rows, codes: dict[str, int]) -> Array:
    """A number for each cell, which its copies share. `codes` holds those given so far."""
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiub":
        distinct, inverse = np.unique(column[rows], return_inverse=True)
        return cell_codes(distinct.tolist(), np.arange(len(distinct)), codes)[inverse]
    texts = as_texts([column[row] for row in rows.tolist()])
    code = {text: codes.setdefault(_plain(text), len(codes)) for text in dict.fromkeys(texts)}
    return np.fromiter(map(code.__getitem__, texts), np.int64, len(texts))


def _plain(text: str) -> str:
    """Without case, spaces and outer punctuation, unless punctuation is all that it holds."""
    text = text.casefold().strip().replace(" ", "")
    return text.strip(_OUTER_PUNCTUATION) or text


def _keys(table: Table, lists: Sequence[Sequence[str]], rows: Rows) -> Array:
    """(lists, rows): each key, as the flat index of the first key that has the same cells.

    The lists must be equally long. A key whose cells are all empty equals no other.
    """
    first = np.arange(len(lists) * len(rows))
    # Columns are compared one at a time, and only keys that still tie need the next one read.
    tied, keys, filled = first.copy(), np.zeros_like(first), np.zeros(len(first), bool)
    for names in zip(*lists, strict=True):
        if not len(tied):
            break
        columns, known = [table.column(name) for name in names], {"": 0}
        if any(map(_holds_long_texts, columns)):
            # Few long texts are copies, and their hashes rule out the rest with no text being kept.
            hashes = np.concatenate([_hashes(*cells) for cells in _cells_of(columns, rows, tied)])
            _, inverse, counts = np.unique(hashes, return_inverse=True, return_counts=True)
            tied, keys = tied[counts[inverse] > 1], keys[counts[inverse] > 1]
        codes = np.concatenate([cell_codes(*c, known) for c in _cells_of(columns, rows, tied)])
        filled[tied] |= codes > 0
        _, keys, counts = np.unique(
            keys * len(known) + codes, return_inverse=True, return_counts=True
        )
        repeated = counts[keys] > 1
        tied, keys = tied[repeated], keys[repeated]
    tied, keys = tied[filled[tied]], keys[filled[tied]]
    first[tied] = tied[_first_equal(keys)]
    return first.reshape(len(lists), len(rows))


def _cells_of(columns: Sequence[Column], rows: Rows, keys: Array) -> list[tuple[Column, Rows]]:
    """Each list's column, with the rows of it that these flat indices of keys stand for."""
    list_index, row_index = np.divmod(keys, len(rows))
    return [(column, rows[row_index[list_index == n]]) for n, column in enumerate(columns)]


def _holds_long_texts(column: Column) -> bool:
    return sum(len(cell) for cell in column[:100] if isinstance(cell, str)) > 3000


def _hashes(column: Column, rows: Rows) -> Array:
    """Texts that are equal once `_plain` get equal hashes. So may a few others."""
    hashes: list[int] = []
    for start in range(0, len(rows), 500):
        texts = as_texts(list(map(column.__getitem__, rows[start : start + 500].tolist())))
        # Dropping the zeros drops all that `_plain` would from ASCII, and is much quicker.
        encoded = [
            (text if text.isascii() else _plain(text)).encode("utf-8", "replace") for text in texts
        ]
        # UTF-8 never holds the byte 255.
        joined = np.frombuffer(b"\xff".join(encoded).translate(_LOWER), np.uint8)
        hashes += map(hash, joined.compress(joined != 0).tobytes().split(b"\xff"))
    return np.array(hashes, np.int64)


def _first_equal(values: Array) -> Array:
    """For each value, the index at which it first occurs."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]
