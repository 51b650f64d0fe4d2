"""Sentence shapes, in the style of Tsur, Davidov and Rappoport (2010).

Frequent words and punctuation stay, and every other word becomes the slot CW (content word).
"Trees died for this book?" becomes "CW CW for this CW ?", whatever the trees and the book were.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from ...arrays import Array
from ...data.ragged import csr, offsets
from ...data.table import Table
from ...spec import Count, Fraction, Positive
from ..measured import require_room
from ..template import Fitted, Resources, Span, Template, Training
from .grams import Chunk, Report, Tokens, count_grams, stacked, within_limit
from .tokens import Tokenizer, is_word
from .vocabulary import gram_spans, most_common

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SLOT = "CW"  # Tokens are in lower case, so no word is spelled like this.
LENGTHS = range(3, 13)  # A pattern has 2 to 6 frequent words and 1 to 6 slots.
MINED_TOKENS = 1_000_000  # A sample of this size is plenty for finding the commonest patterns.
# This many rows × patterns are matched at once, so that they stay in the processor's cache.
BLOCK_CELLS = 2**16
# These match the word at one end of a pattern, with the slots that stand next to it.
_FIRST_WORD = re.compile(rf"\A[^ ]+ (?:{SLOT} )*")
_LAST_WORD = re.compile(rf"(?: {SLOT})* [^ ]+\Z")


class Match(NamedTuple):
    """Where all the parts of a pattern stand in one text."""

    feature: int
    places: list[tuple[int, int]]  # where each part starts and ends
    skipped: int  # how many other tokens stand between the parts; 0 in an exact match


class Compiled(NamedTuple):
    """Patterns as bit masks. A pattern's parts are symbols: frequent words, signs or the slot."""

    symbols: dict[str, int]
    # The shape is (symbols + 1, patterns). Bit i is set if part i of the pattern is that symbol.
    # The last row is all zeros, for tokens that are in no pattern.
    masks: Array
    lengths: Array  # (patterns,)


@lru_cache(8)
def compiled(names: tuple[str, ...], prefix: str) -> Compiled:
    patterns = [name.removeprefix(prefix).split(" ") for name in names]
    symbols = {
        part: index for index, part in enumerate({part for parts in patterns for part in parts})
    }
    masks = np.zeros((len(symbols) + 1, len(patterns)), np.uint16)
    for column, parts in enumerate(patterns):
        for bit, part in enumerate(parts):
            masks[symbols[part], column] |= 1 << bit
    return Compiled(symbols, masks, np.array([len(parts) for parts in patterns], np.uint16))


def match(chunk: Chunk, patterns: Compiled) -> tuple[Array, Array]:
    """For each row and pattern: whether it occurs exactly, and how many parts appear in order.

    A pattern's progress fits in the bits of one integer, so all rows and patterns advance together,
    a token at a time: by shift-and for exact matches, and by Hyyrö's rule for the longest common
    subsequence.
    """
    lengths = np.diff(chunk.starts)
    # With the longest rows first, those that still have tokens left are always the top ones.
    order = np.argsort(-lengths)
    shape = len(order), len(patterns.lengths)
    runs, seen = np.zeros(shape, np.uint16), np.zeros(shape, np.uint16)
    unmatched, one = ~seen, np.uint16(1)
    height = max(BLOCK_CELLS // max(shape[1], 1), 1)
    for top in range(0, len(order), height):
        rows = order[top : top + height]
        starts, longest = chunk.starts[rows], int(lengths[rows[0]])
        # `active` is the number of rows in this block that are longer than `step`.
        for step, active in enumerate(
            np.searchsorted(-lengths[rows], -np.arange(longest)).tolist()
        ):
            mask = patterns.masks.take(chunk.ids[starts[:active] + step], axis=0)
            run, left = runs[top : top + active], unmatched[top : top + active]
            # Bit i of `run` says that parts 0 to i match the tokens that end here. Doubling shifts
            # each match on by one part, and adding 1 starts a new one.
            np.bitwise_and(run + run + one, mask, out=run)
            seen[top : top + active] |= run
            # `left` has one zero bit for each part in the longest common subsequence so far.
            mask &= left
            np.bitwise_or(left + mask, left - mask, out=left)
    # Undo the sort. A match is exact if the bit of the pattern's last part was ever set.
    back = np.argsort(order)
    return (seen >> (patterns.lengths - one) > 0)[back], np.bitwise_count(~unmatched)[back]


class Patterns(Template, frozen=True, kw_only=True, tag="patterns"):
    """Sentence shapes such as "does not CW much about", where CW is any content word."""

    column: str
    frequent: Count = 50  # This many of the commonest training words stay as they are.
    min_count: Count = 3  # This many training rows must hold a pattern exactly.
    max_features: Annotated[int, Meta(ge=1, le=20_000)] = 300  # The commonest are kept.
    prune: bool = True  # Whether to leave out patterns that only repeat another. See `_pruned`.
    gapped: Fraction = 0.1  # The value of a match with other words in between. An exact one is 1.
    # If only n of the N parts appear in order, the value is this × n/N. Every text holds a slot, so
    # above 0 every row has every pattern.
    partial: Fraction = 0.0
    weight: Positive = 1.0

    @property
    def prefix(self) -> str:
        return f"{self.column} pattern:"

    def reads(self) -> list[str]:
        return [self.column]

    def shapes(self, tokens: Tokens, frequent: list[str]) -> Tokens:
        kept = set(frequent)
        return tokens.renamed([SLOT if w not in kept and is_word(w) else w for w in tokens.words])

    def fit(
        self, table: Table, training: Training, resources: Resources
    ) -> tuple[Fitted, csr_array]:
        texts = table.texts(self.column)
        sample = [texts[row] for row in training.rows.tolist()]
        # Thin the rows evenly to about MINED_TOKENS, taking a token to be five characters.
        sample = sample[:: sum(map(len, sample)) // (5 * MINED_TOKENS) + 1]
        tokens = Tokenizer()(sample)
        uses = np.bincount(np.concatenate([chunk.ids for chunk in tokens.chunks]))
        uses *= np.array([is_word(word) for word in tokens.words], bool)
        frequent = [tokens.words[index] for index in most_common(uses, 1, self.frequent)]

        counts = count_grams(self.shapes(tokens, frequent), LENGTHS)
        rows_with = counts.rows_with(np.arange(len(sample)))
        items = most_common(rows_with, self.min_count, None)
        found = counts.name(items, "")
        slots = np.array([name.count(SLOT) for name in found], int)
        words = np.array([name.count(" ") + 1 for name in found], int) - slots
        allowed = (slots >= 1) & (slots <= 6) & (words >= 2) & (words <= 6)
        if self.prune:
            usable = {found[i]: int(rows_with[items[i]]) for i in np.flatnonzero(allowed).tolist()}
            chosen = _pruned(usable)[: self.max_features]
        else:
            chosen = [
                found[i] for i in most_common(rows_with[items] * allowed, 1, self.max_features)
            ]
        fitted = Fitted(sorted(self.prefix + name for name in chosen), {"frequent": frequent})
        return fitted, self.transform(table, fitted, resources)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> csr_array:
        # Nearly every row holds some part of every pattern, so the matrix is in effect dense.
        if self.partial:
            require_room(len(table), len(fitted.names), f"max_features of {self.label}")
        shapes = self.shapes(Tokenizer()(table.texts(self.column)), fitted.state["frequent"])
        report = partial(resources.progress, f"matching {self.label}")
        return stacked(within_limit(self.values(shapes, fitted.names, report)))

    def values(self, shapes: Tokens, names: list[str], report: Report) -> Iterator[csr_array]:
        patterns = compiled(tuple(names), self.prefix)
        symbol = np.array([patterns.symbols.get(word, -1) for word in shapes.words], int)
        for done, (ids, starts) in enumerate(shapes.chunks):
            exact, parts = match(Chunk(symbol[ids], starts), patterns)
            values = self.partial * parts / patterns.lengths
            values[parts == patterns.lengths] = self.gapped
            values[exact] = 1
            nonzero = values > 0
            columns = np.broadcast_to(np.arange(len(names), dtype=np.int32), nonzero.shape)[nonzero]
            yield csr(values[nonzero] * self.weight, columns, offsets(nonzero.sum(1)), len(names))
            report(done + 1, len(shapes.chunks))

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        text = row.texts(self.column)[0]
        tokens = Tokenizer()([text])
        shape = self.shapes(tokens, fitted.state["frequent"]).listed()
        return [
            ("text", text),
            ("tokens", " | ".join(tokens.listed())),
            ("pattern", " ".join(shape)),
        ]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        """Only exact matches have spans, since the others are not one stretch of the text."""
        located = self.located(row.texts(self.column)[0], fitted)
        spans = gram_spans(self.column, located, LENGTHS, self.prefix, fitted.names)
        return [span for span in spans if span.feature is not None]

    def located(self, text: str, fitted: Fitted) -> list[tuple[int, int, str]]:
        """Each symbol of a text's shape, with where its token starts and ends."""
        shape = self.shapes(Tokenizer()([text]), fitted.state["frequent"]).listed()
        tokens = zip(Tokenizer().located(text), shape, strict=True)
        return [(start, end, symbol) for (start, end, _), symbol in tokens]

    def matches(self, text: str, fitted: Fitted, features: Iterable[int]) -> Iterator[Match]:
        """The shortest stretch of a text that holds each of these patterns, if any does."""
        located = self.located(text, fitted)
        shape = [symbol for _, _, symbol in located]
        for feature in features:
            parts = fitted.names[feature].removeprefix(self.prefix).split(" ")
            if found := _tightest(parts, shape):
                places = [located[index][:2] for index in found]
                yield Match(feature, places, skipped=found[-1] - found[0] + 1 - len(parts))


def _pruned(rows_with: dict[str, int]) -> list[str]:
    """The patterns that say something of their own, the commonest first.

    A slot at either end says almost nothing: "CW and the" and "and the CW" are only two names for
    "and the". Nor does "says CW like", if all its rows hold the longer "nothing says CW like".
    """
    bounded = {p: n for p, n in rows_with.items() if not (p.startswith(SLOT) or p.endswith(SLOT))}
    # If two patterns have the same rows, so has each one between them. It is therefore enough to
    # compare a pattern with those that are one word shorter.
    repeats = {
        shorter
        for pattern, count in bounded.items()
        for shorter in (_FIRST_WORD.sub("", pattern), _LAST_WORD.sub("", pattern))
        if bounded.get(shorter) == count
    }
    return sorted((p for p in bounded if p not in repeats), key=lambda pattern: -bounded[pattern])


def _tightest(parts: list[str], shape: list[str]) -> list[int]:
    """The indices at which the parts stand in order and closest together, or none."""
    best: list[int] = []
    for start in (index for index, symbol in enumerate(shape) if symbol == parts[0]):
        found = [start]
        try:
            for part in parts[1:]:
                found.append(shape.index(part, found[-1] + 1))
        except ValueError:  # A later start has even less of the text to look in.
            break
        if not best or found[-1] - start < best[-1] - best[0]:
            best = found
    return best
