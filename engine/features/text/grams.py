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

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CHUNK_SIZE = 200_000  # characters
ROW_SIZE = 16  # what a row counts for besides, so that a chunk of empty rows is small too

Report = Callable[[int, int], None]  # (done, total)


def quiet(done: int, total: int) -> None:
    """The report of work that is too short to show."""


def sizes(items: Sequence[Any]) -> Array:
    return np.fromiter(map(len, items), np.int64, len(items))


def offsets(lengths: Array) -> Array:
    """Where each row starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths)))


def sparse(values: Array, columns: Array, starts: Array, width: int) -> csr_array:
    from scipy.sparse import csr_array

    indices = columns.astype(np.int32, copy=False), starts.astype(np.int32, copy=False)
    return csr_array((values, *indices), shape=(len(starts) - 1, width))


def stacked(chunks: Sequence[csr_array]) -> csr_array:
    """Matrices one above the other."""
    from scipy.sparse import vstack

    return cast("csr_array", vstack(chunks, format="csr")) if len(chunks) > 1 else chunks[0]


class Chunk(NamedTuple):
    ids: Array  # the tokens of consecutive rows, end to end
    starts: Array  # (rows + 1,)

    def rows(self) -> Array:
        """The row of each token."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def where(self, keep: Array) -> Chunk:
        return Chunk(self.ids[keep], offsets(keep)[self.starts])


@dataclass(frozen=True)
class Tokens:
    """Rows of tokens, each token being a position in `words`."""

    words: list[str]
    chunks: list[Chunk]

    @classmethod
    def of(
        cls, rows: Sequence[Any], split: Callable[[Any], Sequence[str]], report: Report = quiet
    ) -> Tokens:
        ids: dict[str, int] = defaultdict(count().__next__)
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes(rows) + ROW_SIZE) // CHUNK_SIZE)) + 1
        chunks = []
        for start, end in pairwise([0, *cuts.tolist(), len(rows)]):
            parts = list(map(split, rows[start:end]))
            starts = offsets(sizes(parts))
            numbered = map(ids.__getitem__, chain.from_iterable(parts))
            chunks.append(Chunk(np.fromiter(numbered, np.int32, starts[-1]), starts))
            report(end, len(rows))
        return cls(list(ids), chunks)

    def split(self, split: Callable[[str], Sequence[str]]) -> Tokens:
        """Replace each token by its parts. `split` sees each distinct token once."""
        parts = Tokens.of(self.words, split)
        flat = np.concatenate([chunk.ids for chunk in parts.chunks])
        firsts = offsets(np.concatenate([np.diff(chunk.starts) for chunk in parts.chunks]))
        lengths = np.diff(firsts)
        chunks = []
        for ids, starts in self.chunks:
            placed = offsets(lengths[ids])
            source = np.repeat(firsts[ids] - placed[:-1], lengths[ids]) + np.arange(placed[-1])
            chunks.append(Chunk(flat[source], placed[starts]))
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

    def totals(self, values: Array) -> Array:
        """For each row, the sum over its tokens of a value given for each word."""
        sums = [np.bincount(c.rows(), values[c.ids], len(c.starts) - 1) for c in self.chunks]
        return np.concatenate(sums)

    def listed(self) -> list[str]:
        """Every token in turn, for showing one row."""
        return [self.words[i] for chunk in self.chunks for i in chunk.ids.tolist()]


@dataclass(frozen=True)
class Counts:
    """How often each row holds each item. Items are named only on request: most are dropped."""

    chunks: list[csr_array]  # (rows, items), whole numbers
    name: Callable[[Array, str], list[str]]  # (items in rising order, prefix) -> their names

    @property
    def width(self) -> int:
        return self.chunks[0].shape[1]  # pyright: ignore[reportOptionalSubscript]

    def rows_with(self, rows: Rows) -> Array:
        """For each item, how many of the given rows hold it."""
        wanted = np.zeros(sum(len(chunk.indptr) - 1 for chunk in self.chunks), bool)
        wanted[rows] = True
        total, first = np.zeros(self.width, np.int64), 0
        for chunk in self.chunks:
            lengths = np.diff(chunk.indptr)
            np.add.at(total, chunk.indices[np.repeat(wanted[first:][: len(lengths)], lengths)], 1)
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


def distinct(keys: Array) -> tuple[Array, Array]:
    """Sort `keys` in place, and give each different one with how often it occurs."""
    keys.sort()
    edges = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=edges[1:-1])
    firsts = np.flatnonzero(edges)
    return keys[firsts[:-1]], np.diff(firsts)


def room(chunk: Chunk) -> Array:
    """For each token, the longest n-gram that can start at it."""
    return np.repeat(chunk.starts[1:], np.diff(chunk.starts)) - np.arange(len(chunk.ids))


def longer_grams(tokens: Tokens, shorter: list[Array], n: int) -> tuple[Array, list[Array]]:
    """Number the n-grams, each being an (n-1)-gram and one more token.

    Gives their keys in order, and for each chunk the number of every n-gram that it holds.
    """
    local = []
    for chunk, heads in zip(tokens.chunks, shorter, strict=True):
        left = room(chunk)
        keys = heads[left[left >= n - 1] >= n].astype(np.int64) * len(tokens.words)
        keys += chunk.ids[np.flatnonzero(left >= n) + n - 1]
        found, which = np.unique(keys, return_inverse=True)
        local.append((found, which.astype(np.int32)))
    keys, _ = distinct(np.concatenate([found for found, _ in local]))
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
    firsts = offsets(sizes([keys[n] for n in lengths]))  # items are numbered by length, then key
    width, words = int(firsts[-1]), np.array(tokens.words, object)

    def tally() -> Iterator[csr_array]:
        for done, chunk in enumerate(tokens.chunks):
            left, base = room(chunk), chunk.rows() << 32
            cells = [
                base[left >= n] + grams[n].pop(0) + first
                for n, first in zip(lengths, firsts, strict=False)
            ]
            cells, times = distinct(np.concatenate(cells))
            starts = np.searchsorted(cells, np.arange(len(chunk.starts)) << 32)
            yield sparse(times.astype(np.int32), cells & 0xFFFFFFFF, starts, width)
            report(done + 1, len(tokens.chunks))

    def name(items: Array, prefix: str) -> list[str]:
        names: list[str] = []
        openers, bounds = prefix + words, np.searchsorted(items, firsts)
        for at, n in enumerate(lengths):
            heads, tails = items[bounds[at] : bounds[at + 1]] - firsts[at], []
            for level in range(n, 1, -1):
                heads, last = np.divmod(keys[level][heads], len(words))
                tails.insert(0, words[last].tolist())
            names += map(joiner.join, zip(openers[heads].tolist(), *tails, strict=True))
        return names

    return Counts(within_limit(tally()), name)
