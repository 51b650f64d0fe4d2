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
    """Matrices one above the other, in a type wide enough to calculate with."""
    from scipy.sparse import vstack

    wide = np.result_type(np.int32, *{chunk.dtype for chunk in chunks})
    return cast("csr_array", vstack(chunks, format="csr", dtype=wide))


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
        flat = np.concatenate([chunk.ids for chunk in parts.chunks])
        firsts = offsets(parts.lengths())
        chunks = []
        for ids, starts in self.chunks:
            # `parts` has a row for each word, so selecting a row for each token lists their parts.
            lengths, indices = select_rows(firsts, ids.astype(np.intp))
            chunks.append(Chunk(flat.take(indices), offsets(lengths).take(starts)))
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


@dataclass(frozen=True)
class Counts:
    """How often each row holds each item, such as an n-gram.

    Items are given names only on request, because most are too rare to be kept.
    """

    chunks: list[csr_array]  # Each is a (rows, items) matrix of counts.
    grams: Grams

    def name(self, items: Array, prefix: str) -> list[str]:
        """The names of these items, which must be in rising order."""
        return self.grams.name(items, prefix)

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
            np.add.at(total, chunk.indices[entries].astype(np.intp), 1)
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


def has_room(chunk: Chunk, n: int) -> Array:
    """A mask of the tokens that start an n-gram, which is all but the last n - 1 of each row."""
    mask, ends, lengths = np.ones(len(chunk.ids), bool), chunk.starts[1:], np.diff(chunk.starts)
    for back in range(1, n):
        mask[ends[lengths >= back] - back] = False
    return mask


def longer_grams(tokens: Tokens, shorter: list[Array], n: int) -> tuple[Array, list[Array]]:
    """Number the n-grams, given the numbers of each chunk's (n-1)-grams in `shorter`.

    gram_names.py says what an n-gram's key is. Its number is the rank of its key. This returns the
    sorted keys, and for each chunk the number of the n-gram at every token that starts one.
    """
    numbering, numbers = Numbering(), []
    for chunk, heads in zip(tokens.chunks, shorter, strict=True):
        room = has_room(chunk, n)
        # `heads` has an entry wherever n - 1 tokens are left. Keep those with room for one more.
        keys = heads[room if n == 2 else room[has_room(chunk, n - 1)]].astype(np.int64)
        keys *= len(tokens.words)
        keys += chunk.ids[n - 1 :][room[: max(len(room) - n + 1, 0)]]
        numbers.append(numbering.add(keys).astype(np.int32))
    order, ranks = np.argsort(numbering.keys), np.empty(len(numbering), np.int32)
    ranks[order] = np.arange(len(order))
    for found in numbers:
        found[:] = ranks.take(found)
    return numbering.keys[order], numbers


def count_grams(
    tokens: Tokens, lengths: Sequence[int], joiner: str = " ", report: Report = quiet
) -> Counts:
    """Count each row's runs of n tokens, for each n in `lengths`."""
    lengths = sorted(set(lengths))
    total = sum(len(chunk.ids) for chunk in tokens.chunks) * len(lengths)
    limits.require(total, limits.CELLS, "n-grams", "Use fewer values of n or fewer rows.")
    keys = {1: np.arange(len(tokens.words))}
    numbers = {1: [chunk.ids for chunk in tokens.chunks]}
    for n in range(2, lengths[-1] + 1):
        shorter = numbers[n - 1] if n - 1 in lengths else numbers.pop(n - 1)
        keys[n], numbers[n] = longer_grams(tokens, shorter, n)
    grams = Grams(tokens.words, keys, lengths, joiner)
    *firsts, width = grams.firsts.tolist()
    bits = width.bit_length()
    # From here on, `numbers` alone holds the tokens, and lets go of each chunk as it is counted.
    all_starts = [chunk.starts for chunk in tokens.chunks]
    del tokens

    def tally() -> Iterator[csr_array]:
        for done, starts in enumerate(all_starts):
            # Pack (row, item) into one integer, with the row in the upper bits. One sort then
            # counts the repeats and leaves them in the order that a sparse matrix needs.
            packed = np.int32 if len(starts) << bits < 2**31 else np.int64
            bases, sizes = np.arange(len(starts), dtype=packed) << bits, np.diff(starts)
            cells = [
                (bases[:-1] + first).repeat(np.maximum(sizes - n + 1, 0)) + numbers[n].pop(0)
                for n, first in zip(lengths, firsts, strict=True)
            ]
            cells, counts = unique_counts(np.concatenate(cells))
            yield csr(narrow(counts), cells & (1 << bits) - 1, np.searchsorted(cells, bases), width)
            report(done + 1, len(all_starts))

    return Counts(within_limit(tally()), grams)


def narrow(counts: Array) -> Array:
    """Counts in the smallest type that holds them, which is nearly always one byte."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))
