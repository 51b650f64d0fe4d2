"""What two messages in one row have in common: their words, their speaker, a name."""

from __future__ import annotations

from typing import Annotated, Literal, get_args

import numpy as np
from msgspec import Meta, field

from ...arrays import Array, Matrix, beside
from ...data.inputs import as_matrix
from ...data.table import Table
from ..measured import Measured, require_distinct
from ..template import Fitted, Resources, Span, Training, index_of
from .grams import Counts, count_grams
from .tokens import is_word
from .vocabulary import gram_spans
from .words import WordGrams

Shared = Literal["count", "cosine", "words"]


class Overlap(WordGrams, frozen=True, kw_only=True, tag="overlap"):
    """The words that two texts share: each one, how many, and how alike that makes the texts."""

    first: str
    second: str
    measures: Annotated[list[Shared], Meta(min_length=1)] = field(
        default_factory=lambda: list(get_args(Shared))
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        require_distinct(self.measures, "measures")

    @property
    def prefix(self) -> str:
        return "shared:"

    @property
    def totals(self) -> list[str]:
        """The measures that are one number each. They come before the words."""
        return [measure for measure in self.measures if measure != "words"]

    def reads(self) -> list[str]:
        return [self.first, self.second]

    def compare(self, table: Table, resources: Resources) -> tuple[Array, Counts]:
        """The `totals` of each row, and the counts of the n-grams that its two texts share."""
        columns = [table.texts(name) for name in self.reads()]
        tokens = self.tokenizer.in_turn(columns, self.reporter("reading", resources))
        tokens = tokens.renamed([word if is_word(word) else "" for word in tokens.words])
        counts = count_grams(tokens, self.n)
        first, second, grams = (
            counts.matrix[: len(table)],
            counts.matrix[len(table) :],
            counts.grams,
        )
        del counts  # This frees their memory before more is needed.
        shared = first.minimum(second)
        first, second = first.astype(float), second.astype(float)
        lengths = np.sqrt(first.multiply(first).sum(1) * second.multiply(second).sum(1))
        # The entries that a sparse row stores are the distinct n-grams that the texts share.
        measured = {
            "count": np.diff(shared.indptr),
            "cosine": first.multiply(second).sum(1) / np.maximum(lengths, 1),
        }
        totals = np.array([measured[name] for name in self.totals], float)
        totals = totals.reshape(len(self.totals), len(table)).T
        return totals * self.weight, Counts(shared, grams)

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        totals, shared = self.compare(table, resources)
        names = [f"shared {measure}" for measure in self.totals]
        if "words" not in self.measures:
            return Fitted(names), totals
        words, values = self.learn(shared, training)
        return Fitted(names + words.names, words.state), beside([totals, as_matrix(values)])

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        totals, shared = self.compare(table, resources)
        if "words" not in self.measures:
            return totals
        skipped = len(self.totals)
        words = fitted.derived("words", lambda: Fitted(fitted.names[skipped:], fitted.state))
        return beside([totals, as_matrix(self.apply(shared, words))])

    def located(self, row: Table, column: str) -> list[tuple[int, int, str]]:
        return [
            token for token in self.tokenizer.located(row.texts(column)[0]) if is_word(token[2])
        ]

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        _, shared = self.compare(row, resources)
        words = shared.name(np.sort(shared.matrix.indices), "")
        texts = [(column, row.texts(column)[0]) for column in self.reads()]
        return [*texts, ("shared", " | ".join(words))]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        _, shared = self.compare(row, resources)
        names = sorted(shared.name(np.sort(shared.matrix.indices), self.prefix))
        skipped = len(self.totals)
        words, spans = fitted.names[skipped:], []
        for column in self.reads():
            for span in gram_spans(column, self.located(row, column), self.n, self.prefix, names):
                if span.feature is not None:
                    own = index_of(words, names[span.feature])
                    features = [*range(skipped), *([] if own is None else [skipped + own])]
                    spans += [span._replace(feature=feature) for feature in features]
        return spans


class Same(Measured, frozen=True, kw_only=True, tag="same"):
    """Whether two columns hold the same value, such as the same speaker."""

    first: str
    second: str

    def reads(self) -> list[str]:
        return [self.first, self.second]

    def names(self) -> list[str]:
        return [f"{self.first} = {self.second}"]

    def measure(self, table: Table, resources: Resources) -> list[list[bool]]:
        sides = ([text.strip().casefold() for text in table.texts(name)] for name in self.reads())
        return [[first == second != "" for first, second in zip(*sides, strict=True)]]


def mention(text: str, name: str) -> tuple[int, int] | None:
    """Where a name first stands in a text as a whole word, in any letter case."""
    # İ is the one letter whose lower case is longer, which would shift the offsets.
    text, name = (s.replace("İ", "i").lower() for s in (text, name.strip().removeprefix("@")))
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        # A neighbouring letter makes it part of a longer word only if that letter has a case,
        # because scripts such as Chinese put no spaces between words.
        neighbours = text[start - 1 : start] + text[end : end + 1]
        if not any(sign.islower() or sign.isdigit() or sign == "_" for sign in neighbours):
            return start, end
        start = text.find(name, start + 1)
    return None


class Mentions(Measured, frozen=True, kw_only=True, tag="mentions"):
    """Whether a text names the person in another column."""

    column: str
    who: str  # This column holds the names.

    def reads(self) -> list[str]:
        return [self.column, self.who]

    def names(self) -> list[str]:
        return [f"{self.column} mentions {self.who}"]

    def measure(self, table: Table, resources: Resources) -> list[list[bool]]:
        return [list(map(bool, map(mention, table.texts(self.column), table.texts(self.who))))]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        region = mention(row.texts(self.column)[0], row.texts(self.who)[0])
        return [Span(self.column, *region, 0)] if region else []
