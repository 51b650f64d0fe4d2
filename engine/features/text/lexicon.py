"""Sentiment from a list of scored words, which knows words that the training rows never use."""

from __future__ import annotations

import numpy as np

from ...arrays import Array
from ...data.table import Table
from ..measured import Measured
from ..template import Fitted, Resources, Span
from .tokens import NEGATED, Tokenizer


class Lexicon(Measured, frozen=True, kw_only=True, tag="lexicon"):
    """How many positive and negative words a text has, by a word list, and their total score."""

    column: str
    lexicon: str = "vader"  # This may also name a file of words, each with an optional score.
    negation: bool = True  # Whether a negated word counts with the opposite sign.

    def reads(self) -> list[str]:
        return [self.column]

    def names(self) -> list[str]:
        parts = ["positive words", "negative words", "score"]
        return [f"{self.column} {self.lexicon} {part}" for part in parts]

    def scores(self, words: list[str], resources: Resources) -> list[float]:
        listed = resources.lexicon(self.lexicon)
        return [
            (-1 if word.startswith(NEGATED) else 1) * listed.get(word.removeprefix(NEGATED), 0.0)
            for word in words
        ]

    def measure(self, table: Table, resources: Resources) -> list[Array]:
        tokens = Tokenizer(negation=self.negation)(table.texts(self.column))
        scores = np.array(self.scores(tokens.words, resources), float)
        return [tokens.totals(values) for values in (scores > 0, scores < 0, scores)]

    def scored(self, row: Table, resources: Resources) -> list[tuple[int, int, str, float]]:
        located = Tokenizer(negation=self.negation).located(row.texts(self.column)[0])
        scores = self.scores([word for _, _, word in located], resources)
        return [(*token, score) for token, score in zip(located, scores, strict=True) if score]

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        listed = [f"{word} {score:+g}" for _, _, word, score in self.scored(row, resources)]
        return [("text", row.texts(self.column)[0]), ("listed words", " | ".join(listed))]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        return [
            Span(self.column, start, end, feature)
            for start, end, _, score in self.scored(row, resources)
            # A word counts towards the positive or the negative words, and towards the score.
            for feature in (0 if score > 0 else 1, 2)
        ]
