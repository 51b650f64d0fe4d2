"""Counting n-grams with arrays: each token becomes a number once, and no n-gram is a string yet.

Rows are kept in chunks, so that the working memory stays small however many there are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from msgspec import Struct

from ... import limits
from ...arrays import Array, Rows
from ...data.ragged import csr, lengths_of, offsets, ranges
from .gram_names import Grams
from .numbering import Numbering, unique_counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CHUNK_SIZE = 200_000  # A chunk holds about this many characters.
ROW_SIZE = 16  # Each row counts as this many more, so that a chunk of empty rows is small too.

Report = Callable[[int, int], None]  # A progress callback, which is given (done, total).


def quiet(done: int, total: int) -> None:
    """The progress callback for work that is too short to show."""


def stacked(chunks: Sequence[csr_array]) -> csr_array:
    """Matrices one above the other."""
    from scipy.sparse import vstack

    return cast("csr_array", vstack(chunks, format="csr")) if len(chunks) > 1 else chunks[0]


def chunk_bounds(lengths: Array) -> Iterable[tuple[int, int]]:
    """A chunk ends wherever the running total of characters passes a multiple of CHUNK_SIZE."""
    cuts = np.flatnonzero(np.diff(np.cumsum(lengths + ROW_SIZE) // CHUNK_SIZE)) + 1
    return pairwise([0, *cuts.tolist(), len(lengths)])


class Chunk(NamedTuple):
    """The tokens of consecutive rows, stored end to end as data/ragged.py describes."""

    ids: Array
    starts: Array  # (rows + 1,)

    def rows(self) -> Array:
        """The row of each token."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def where(self, keep: Array) -> Chunk:
        """The same rows, with only the tokens for which `keep` is true."""
        # A row now starts at the number of tokens that were kept before its old start.
        return Chunk(self.ids[keep], offsets(keep)[self.starts])


class Store:
    """One array for the tokens of all the chunks.

    The system gives a large array memory only as it is filled, and takes it all back when it is
    freed. Many small ones would leave theirs with the allocator.
    """

    def __init__(self, most: int) -> None:
        self._ids, self._end = np.empty(most, np.int32), 0

    def add(self, ids: Array) -> Array:
        kept = self._ids[self._end : self._end + len(ids)]
        kept[:], self._end = ids, self._end + len(ids)
        return kept


class Tokens(Struct, frozen=True):
    """Rows of tokens, each token being an index into `words`."""

    words: list[str]
    chunks: list[Chunk]

    @classmethod
    def of(
        cls, rows: Sequence[Any], split: Callable[[Any], Sequence[str]], report: Report = quiet
    ) -> Tokens:
        """Split each row into tokens, and number the distinct tokens as they first appear."""
        # Looking up a new token gives it the next free number.
        ids: dict[str, int] = defaultdict(count().__next__)
        chunks = []
        for start, end in chunk_bounds(lengths_of(rows)):
            parts = list(map(split, rows[start:end]))
            starts = offsets(lengths_of(parts))
            numbered = map(ids.__getitem__, chain.from_iterable(parts))
            chunks.append(Chunk(np.fromiter(numbered, np.int32, starts[-1]), starts))
            report(end, len(rows))
        return cls(list(ids), chunks)

    def split(self, split: Callable[[str], Sequence[str]]) -> Tokens:
        """Replace each token by its parts. `split` sees each distinct token once."""
        return self.replaced(Tokens.of(self.words, split))

    def replaced(self, parts: Tokens) -> Tokens:
        """Replace each word by the tokens in its row of `parts`."""
        flat, sizes = np.concatenate([chunk.ids for chunk in parts.chunks]), parts.lengths()
        firsts, chunks = offsets(sizes), []
        store = Store(sum(int(sizes.take(chunk.ids).sum()) for chunk in self.chunks))
        for ids, starts in self.chunks:
            # `parts` has a row for each word, so selecting a row for each token lists their parts.
            lengths = sizes.take(ids)
            indices = ranges(firsts.take(ids), lengths)
            chunks.append(Chunk(store.add(flat.take(indices)), offsets(lengths).take(starts)))
        return Tokens(parts.words, chunks)

    def renamed(self, names: Sequence[str]) -> Tokens:
        """Give each word a new name, and sort them. Equal names merge; an empty one is dropped."""
        words = sorted(set(names) - {""})
        rank = dict(zip(words, count())) | {"": -1}
        new = np.fromiter(map(rank.__getitem__, names), np.int32, len(names))
        chunks = [Chunk(new.take(ids), starts) for ids, starts in self.chunks]
        if "" in names:
            chunks = [chunk.where(chunk.ids >= 0) for chunk in chunks]
        return Tokens(words, chunks)

    def above(self, other: Tokens) -> Tokens:
        """These rows and then the other's, with one sorted list of words."""
        below = [Chunk(ids + len(self.words), starts) for ids, starts in other.chunks]
        words = self.words + other.words
        return Tokens(words, self.chunks + below).renamed(words)

    def lengths(self) -> Array:
        """The number of tokens in each row."""
        return np.concatenate([np.diff(chunk.starts) for chunk in self.chunks])

    def totals(self, values: Array) -> Array:
        """For each row, the sum over its tokens of a value given for each word."""
        sums = [np.bincount(c.rows(), values[c.ids], len(c.starts) - 1) for c in self.chunks]
        return np.concatenate(sums)

    def listed(self) -> list[str]:
        """Every token in turn, for showing one row."""
        return [self.words[i] for chunk in self.chunks for i in chunk.ids.tolist()]


class Counts(Struct, frozen=True):
    """How often each row holds each item, such as an n-gram.

    Items are given names only on request, because most are too rare to be kept.
    """

    matrix: Any  # This is (rows, items), in the smallest type that holds it: often one byte.
    grams: Grams

    def name(self, items: Array, prefix: str) -> list[str]:
        """The names of these items, which must be in rising order."""
        return self.grams.name(items, prefix)

    @property
    def width(self) -> int:
        return self.matrix.shape[1]

    def rows_with(self, rows: Rows) -> Array:
        """For each item, how many of the given rows hold it: its document frequency."""
        wanted, total = np.zeros(self.matrix.shape[0], bool), np.zeros(self.width, np.int64)
        wanted[rows] = True
        for part, entries, lengths in stretches(self.matrix.indptr):
            # A row lists each of its items once, so add 1 for every entry of a wanted row.
            items = self.matrix.indices[entries][wanted[part].repeat(lengths)]
            np.add.at(total, items.astype(np.intp), 1)
        return total


def stretches(starts: Array) -> Iterator[tuple[slice, slice, Array]]:
    """A sparse matrix, a few rows at a time: those rows, their entries, and how many each has."""
    lengths = np.diff(starts)
    for first, end in chunk_bounds(lengths * 4):
        yield slice(first, end), slice(int(starts[first]), int(starts[end])), lengths[first:end]


def within_limit(chunks: Iterable[csr_array]) -> list[csr_array]:
    """Collect chunks as they are made, and stop as soon as they are too large together."""
    kept, stored = [], 0
    for chunk in chunks:
        stored += chunk.nnz
        limits.require(stored, limits.CELLS, "feature values", "Use fewer n-grams or fewer rows.")
        kept.append(chunk)
    return kept


def has_room(chunk: Chunk, n: int) -> Array:
    """A mask of the tokens that start an n-gram, which is all but the last n - 1 of each row."""
    mask, ends, lengths = np.ones(len(chunk.ids), bool), chunk.starts[1:], np.diff(chunk.starts)
    for back in range(1, n):
        mask[ends[lengths >= back] - back] = False
    return mask


def count_grams(
    tokens: Tokens, lengths: Sequence[int], joiner: str = " ", report: Report = quiet
) -> Counts:
    """Count each row's runs of n tokens, for each n in `lengths`."""
    lengths = sorted(set(lengths))
    total = sum(len(chunk.ids) for chunk in tokens.chunks) * len(lengths)
    limits.require(total, limits.CELLS, "n-grams", "Use fewer values of n or fewer rows.")
    # One array holds first every n-gram's number and then, written over those, each row's items.
    items = np.empty(total, np.int32)
    keys, ranks = _number_grams(tokens, lengths, items, report)
    grams = Grams(tokens.words, keys, lengths, joiner)
    *firsts, width = grams.firsts.tolist()
    bits, counts, read, end = width.bit_length(), np.empty(total, np.uint8), 0, 0
    starts: list[Array] = [np.zeros(1, np.int64)]
    for done, chunk in enumerate(tokens.chunks, len(tokens.chunks) + 1):
        # Pack (row, item) into one integer, with the row in the upper bits. One sort then counts
        # the repeats and leaves them in the order that a sparse matrix needs.
        packed = np.int32 if len(chunk.starts) << bits < 2**31 else np.int64
        bases, parts = np.arange(len(chunk.starts), dtype=packed) << bits, []
        for n, first in zip(lengths, firsts, strict=True):
            part = (bases[:-1] + first).repeat(np.maximum(np.diff(chunk.starts) - n + 1, 0))
            numbers = items[read : (read := read + len(part))]
            part += ranks[n].take(numbers) if n > 1 else numbers
            parts.append(part)
        cells, repeats = unique_counts(np.concatenate(parts))
        starts.append(np.searchsorted(cells, bases[1:]) + end)
        if (most := int(repeats.max(initial=0))) > np.iinfo(counts.dtype).max:
            counts = counts.astype(np.min_scalar_type(most))
        kept = slice(end, end := end + len(cells))
        items[kept], counts[kept] = cells & (1 << bits) - 1, repeats
        report(done, 2 * len(tokens.chunks))
    items.resize(end, refcheck=False)  # This gives the rest back. No view of it is used again.
    return Counts(csr(counts[:end], items, np.concatenate(starts), width), grams)


def _number_grams(
    tokens: Tokens, lengths: list[int], out: Array, report: Report
) -> tuple[dict[int, Array], dict[int, Array]]:
    """Write to `out` a number for every n-gram, chunk by chunk and in each length by length.

    For each n, this returns the sorted keys (see gram_names.py), and each number's rank among them.
    """
    words, end = len(tokens.words), 0
    numberings = {n: Numbering() for n in range(2, lengths[-1] + 1)}
    for done, chunk in enumerate(tokens.chunks, 1):
        numbers, had_room = chunk.ids, slice(None)
        for n in range(1, lengths[-1] + 1):
            if n > 1:
                # There is a number wherever n - 1 tokens are left. Keep those with one more.
                room = has_room(chunk, n)
                keys = numbers[room[had_room]].astype(np.int64) * words
                keys += chunk.ids[n - 1 :][room[: max(len(room) - n + 1, 0)]]
                numbers, had_room = numberings[n].add(keys), room
            if n in lengths:
                out[end : (end := end + len(numbers))] = numbers
        report(done, 2 * len(tokens.chunks))
    all_keys: dict[int, Array] = {1: np.arange(words)}
    ranks = all_keys.copy()
    for n, numbering in numberings.items():
        heads, last = np.divmod(numbering.keys, max(words, 1))
        keys = ranks[n - 1].take(heads).astype(np.int64) * words + last
        order, ranks[n] = np.argsort(keys), np.empty(len(keys), np.int32)
        all_keys[n], ranks[n][order] = keys[order], np.arange(len(keys))
    return all_keys, ranks
