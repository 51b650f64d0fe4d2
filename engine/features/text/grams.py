"""Counting n-grams with arrays: each token becomes a number once, and no n-gram is a string yet.

Rows are kept in chunks, so that the working memory stays small however many there are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from ... import limits
from ...arrays import Array, Rows
from ...data.ragged import csr, lengths_of, offsets, select_rows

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


@dataclass(frozen=True)
class Tokens:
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
        # A chunk ends wherever the running total of characters passes a multiple of CHUNK_SIZE.
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths_of(rows) + ROW_SIZE) // CHUNK_SIZE)) + 1
        chunks = []
        for start, end in pairwise([0, *cuts.tolist(), len(rows)]):
            parts = list(map(split, rows[start:end]))
            starts = offsets(lengths_of(parts))
            numbered = map(ids.__getitem__, chain.from_iterable(parts))
            chunks.append(Chunk(np.fromiter(numbered, np.int32, starts[-1]), starts))
            report(end, len(rows))
        return cls(list(ids), chunks)

    def split(self, split: Callable[[str], Sequence[str]]) -> Tokens:
        """Replace each token by its parts. `split` sees each distinct token once."""
        parts = Tokens.of(self.words, split)
        flat = np.concatenate([chunk.ids for chunk in parts.chunks])
        firsts = offsets(parts.lengths())
        chunks = []
        for ids, starts in self.chunks:
            # `parts` has a row for each word, so selecting a row for each token lists their parts.
            lengths, indices = select_rows(firsts, ids)
            chunks.append(Chunk(flat[indices], offsets(lengths)[starts]))
        return Tokens(parts.words, chunks)

    def renamed(self, names: Sequence[str]) -> Tokens:
        """Give each word a new name, and sort them. Equal names merge; an empty one is dropped."""
        words = sorted(set(names) - {""})
        rank = dict(zip(words, count())) | {"": -1}
        new = np.fromiter(map(rank.__getitem__, names), np.int32, len(names))
        chunks = [Chunk(new[ids], starts) for ids, starts in self.chunks]
        if "" in names:
            chunks = [chunk.where(chunk.ids >= 0) for chunk in chunks]
        return Tokens(words, chunks)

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


@dataclass(frozen=True)
class Counts:
    """How often each row holds each item, such as an n-gram.

    Items are given names only on request, because most are too rare to be kept.
    """

    chunks: list[csr_array]  # Each is a (rows, items) matrix of counts.
    # Given items in rising order and a prefix, this returns their names.
    name: Callable[[Array, str], list[str]]

    @property
    def width(self) -> int:
        return self.chunks[0].shape[1]  # pyright: ignore[reportOptionalSubscript]

    def rows_with(self, rows: Rows) -> Array:
        """For each item, how many of the given rows hold it: its document frequency."""
        wanted = np.zeros(sum(len(chunk.indptr) - 1 for chunk in self.chunks), bool)
        wanted[rows] = True
        total, first = np.zeros(self.width, np.int64), 0
        for chunk in self.chunks:
            lengths = np.diff(chunk.indptr)
            # A row lists each of its items once, so add 1 for every entry of a wanted row.
            entries = np.repeat(wanted[first:][: len(lengths)], lengths)
            np.add.at(total, chunk.indices[entries], 1)
            first += len(lengths)
        return total


def within_limit(chunks: Iterable[csr_array]) -> list[csr_array]:
    """Collect chunks as they are made, and stop as soon as they are too large together."""
    kept, stored = [], 0
    for chunk in chunks:
        stored += chunk.nnz
        limits.require(stored, limits.CELLS, "feature values", "Use fewer n-grams or fewer rows.")
        kept.append(chunk)
    return kept


def unique_counts(keys: Array) -> tuple[Array, Array]:
    """Sort `keys` in place, and give each different one with how often it occurs."""
    keys.sort()
    # An edge is where a run of equal keys starts or ends, so the gaps between edges are counts.
    edges = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=edges[1:-1])
    firsts = np.flatnonzero(edges)
    return keys[firsts[:-1]], np.diff(firsts)


def tokens_left(chunk: Chunk) -> Array:
    """For each token, how many are left in its row, which is the longest n-gram it can start."""
    return np.repeat(chunk.starts[1:], np.diff(chunk.starts)) - np.arange(len(chunk.ids))


def longer_grams(tokens: Tokens, shorter: list[Array], n: int) -> tuple[Array, list[Array]]:
    """Number the n-grams, given the numbers of each chunk's (n-1)-grams in `shorter`.

    An n-gram is an (n-1)-gram and one more token, so its key is the (n-1)-gram's number × the
    number of words + that token. Its own number is the rank of its key. This returns the sorted
    keys, and for each chunk the number of the n-gram at every token that starts one.
    """
    local = []
    for chunk, heads in zip(tokens.chunks, shorter, strict=True):
        left = tokens_left(chunk)
        # `heads` has an entry wherever n - 1 tokens are left. Keep those with room for one more.
        keys = heads[left[left >= n - 1] >= n].astype(np.int64) * len(tokens.words)
        keys += chunk.ids[np.flatnonzero(left >= n) + n - 1]
        found, which = np.unique(keys, return_inverse=True)
        local.append((found, which.astype(np.int32)))
    # Each chunk numbered its own keys. Merge them, and translate to the shared numbers.
    keys, _ = unique_counts(np.concatenate([found for found, _ in local]))
    return keys, [np.searchsorted(keys, found).astype(np.int32)[which] for found, which in local]


def count_grams(
    tokens: Tokens, lengths: Sequence[int], joiner: str = " ", report: Report = quiet
) -> Counts:
    """Count each row's runs of n tokens, for each n in `lengths`."""
    lengths = sorted(set(lengths))
    total = sum(len(chunk.ids) for chunk in tokens.chunks) * len(lengths)
    limits.require(total, limits.CELLS, "n-grams", "Use fewer values of n or fewer rows.")
    keys = {1: np.arange(len(tokens.words))}
    grams = {1: [chunk.ids for chunk in tokens.chunks]}
    for n in range(2, lengths[-1] + 1):
        shorter = grams[n - 1] if n - 1 in lengths else grams.pop(n - 1)
        keys[n], grams[n] = longer_grams(tokens, shorter, n)
    # Items are numbered by length and then by key, so these are the first items of each length.
    firsts = offsets(lengths_of([keys[n] for n in lengths]))
    width, words = int(firsts[-1]), np.array(tokens.words, object)

    def tally() -> Iterator[csr_array]:
        for done, chunk in enumerate(tokens.chunks):
            # Pack (row, item) into one integer, with the row in the upper 32 bits. One sort then
            # counts the repeats and leaves them in the order that a sparse matrix needs.
            left, base = tokens_left(chunk), chunk.rows() << 32
            cells = [
                base[left >= n] + grams[n].pop(0) + first
                for n, first in zip(lengths, firsts, strict=False)
            ]
            cells, counts = unique_counts(np.concatenate(cells))
            starts = np.searchsorted(cells, np.arange(len(chunk.starts)) << 32)
            yield csr(counts.astype(np.int32), cells & 0xFFFFFFFF, starts, width)
            report(done + 1, len(tokens.chunks))

    def name(items: Array, prefix: str) -> list[str]:
        names: list[str] = []
        openers, bounds = prefix + words, np.searchsorted(items, firsts)
        for index, n in enumerate(lengths):
            heads, tails = items[bounds[index] : bounds[index + 1]] - firsts[index], []
            # Undo the keys: each division takes one token off the end of every n-gram.
            for level in range(n, 1, -1):
                heads, last = np.divmod(keys[level][heads], len(words))
                tails.insert(0, words[last].tolist())
            names += map(joiner.join, zip(openers[heads].tolist(), *tails, strict=True))
        return names

    return Counts(within_limit(tally()), name)
