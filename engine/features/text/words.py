"""The bag of words: a text is the n-grams of words, or of characters, that it holds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec import field

from ...data.table import Table
from ..template import Fitted, Resources, Span
from .grams import Counts, Tokens, count_grams, stacked, stretches, within_limit
from .tokens import STOP_WORDS, Mask, Tokenizer, plain, stemmer
from .vocabulary import BagOfItems, Lengths, gram_spans

EDGE = "·"  # This stands for the start or the end of a word.


def stop_list(stop_words: bool | list[str]) -> frozenset[str]:
    listed = STOP_WORDS.split() if stop_words is True else stop_words or []
    return frozenset(plain(word.lower()) for word in listed)


def _narrow(counts: Any) -> Any:
    counts.data = counts.data.astype(np.min_scalar_type(counts.data.max(initial=0)))
    return counts


class WordGrams(BagOfItems, frozen=True, kw_only=True):
    """The settings that decide what counts as the same word."""

    n: Lengths = field(default_factory=lambda: [1])
    lower: bool = True
    tokens: Literal["words", "whitespace"] = "words"  # "whitespace" leaves punctuation on.
    masks: list[Mask] = field(default_factory=list)  # Each URL becomes <url>, and so on.
    stop_words: bool | list[str] = False  # True means a short English list.
    stem: bool | str = False  # True means English; a string names another language.
    negation: bool = False  # "not good" becomes "not NOT_good", up to the next punctuation

    def __post_init__(self) -> None:
        if self.stem and isinstance(self.stem, str):
            stemmer(self.stem)  # This refuses an unknown language before any data is read.

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(
            lower=self.lower,
            whitespace=self.tokens == "whitespace",
            masks=tuple(self.masks),
            stop_words=stop_list(self.stop_words),
            stem="english" if self.stem is True else self.stem or None,
            negation=self.negation,
        )


class Words(WordGrams, frozen=True, kw_only=True, tag="words"):
    """Each word of a text, and each run of n words."""

    column: str

    @property
    def prefix(self) -> str:
        return f"{self.column}:"

    def reads(self) -> list[str]:
        return [self.column]

    def count(self, table: Table, resources: Resources) -> Counts:
        return self.count_in([table.texts(self.column)], resources)

    def count_in(self, columns: Sequence[list[str]], resources: Resources) -> Counts:
        """The counts of each column's texts in turn."""
        reading, counting = (self.reporter(verb, resources) for verb in ("reading", "counting"))
        return count_grams(self.tokenizer.in_turn(columns, reading), self.n, " ", counting)

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        text = row.texts(self.column)[0]
        return [("text", text), ("tokens", " | ".join(self.tokenizer([text]).listed()))]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        located = self.tokenizer.located(row.texts(self.column)[0])
        items = "words" if min(self.n) == 1 else "phrases"
        return gram_spans(self.column, located, self.n, self.prefix, fitted.names, items=items)


class Characters(BagOfItems, frozen=True, kw_only=True, tag="characters"):
    """Each run of n characters, which catches endings, misspellings and CAPITALS."""

    column: str
    n: Lengths = field(default_factory=lambda: [3])
    within_words: bool = True  # False removes the spaces, so that runs cross from word to word.
    lower: bool = True
    masks: list[Mask] = field(default_factory=list)

    @property
    def prefix(self) -> str:
        return f"{self.column} chars:"

    @property
    def has_fragments(self) -> bool:
        return True

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(lower=self.lower, whitespace=True, masks=tuple(self.masks))

    def reads(self) -> list[str]:
        return [self.column]

    def spell(self, word: str) -> str:
        return f"{EDGE}{word}{EDGE}" if self.within_words else word

    def count(self, table: Table, resources: Resources) -> Counts:
        return self.count_in([table.texts(self.column)], resources)

    def count_in(self, columns: Sequence[list[str]], resources: Resources) -> Counts:
        """The counts of each column's texts in turn."""
        words = self.tokenizer.in_turn(columns, self.reporter("reading", resources))
        report = self.reporter("counting", resources)
        letters = Tokens.of(words.words, self.spell) if self.within_words else words.split(list)
        # Renaming sorts the letters, so that ties are not broken by the order of the rows.
        letters = letters.renamed(letters.words)
        if not self.within_words:
            return count_grams(letters, self.n, "", report)
        # Each distinct word is cut into n-grams only once. The product of the counts, (rows, words)
        # @ (words, n-grams), then gives each row's n-grams.
        grams = count_grams(letters, self.n, "")
        of_word, rows = grams.matrix.astype(np.int32), count_grams(words, [1], " ", report).matrix
        chunks = (rows[part] @ of_word for part, _, _ in stretches(rows.indptr))
        return Counts(stacked(within_limit(map(_narrow, chunks))), grams.grams)

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        text = row.texts(self.column)[0]
        words = map(self.spell, self.tokenizer([text]).listed())
        return [("text", text), ("characters", (" " if self.within_words else "").join(words))]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        # A run is credited to the whole of each word that it touches.
        runs = [
            [(*piece.span(), letter) for letter in self.spell(self.tokenizer.normal(piece[0]))]
            for piece in re.finditer(r"\S+", row.texts(self.column)[0])
        ]
        if not self.within_words:
            runs = [[letter for run in runs for letter in run]]
        return [
            span
            for run in runs
            for span in gram_spans(
                self.column, run, self.n, self.prefix, fitted.names, "", "letters"
            )
        ]
