"""A text as its tokens in order, for layers that read a sequence."""

from __future__ import annotations

from functools import partial
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field

from ... import limits
from ...arrays import Array, Rows
from ...data.inputs import Inputs, renumber
from ...data.ragged import offsets, select_rows
from ...data.table import Table
from ...figures import counted
from ...spec import Count
from ..template import Fitted, Resources, Span, Template, Training, index_of
from .grams import Chunk, Tokens
from .tokens import Mask, Tokenizer
from .vocabulary import most_common

UNSEEN = "<unseen word>"  # No token has a space in it, so none can be mistaken for this.
SEPARATOR = "<second text>"  # It stands between the two texts of a pair.
PADDING = -1


class Sequences(Inputs):
    """x is (rows, tokens): each token's feature, then PADDING up to the longest row's length."""

    sparse = True

    def __init__(self, tokens: Rows, starts: Array, width: int, context: int) -> None:
        self._tokens, self._starts, self.width, self.context = tokens, starts, width, context
        self.lengths = self._lengths = np.diff(starts)
        self.active = len(tokens) / max(len(starts) - 1, 1)

    def block(self, rows: Rows) -> Array:
        lengths, indices = select_rows(self._starts, rows)
        return padded(self._tokens.take(indices), lengths)

    def batch(self, rows: Rows) -> tuple[Array, Rows]:
        lengths, indices = select_rows(self._starts, rows)
        used, tokens = renumber(self._tokens.take(indices).astype(np.intp), self.width)
        return padded(tokens, lengths), used

    def row(self, index: int) -> tuple[Rows, Array]:
        """The row's tokens in order, so a word that is used twice is listed twice."""
        tokens = self._tokens[self._starts[index] : self._starts[index + 1]]
        return tokens.astype(np.intp), np.ones(len(tokens))

    def column(self, feature: int) -> Array:
        # Find each use of the word, and then the row in whose range of offsets it lies.
        rows = self._starts.searchsorted(np.flatnonzero(self._tokens == feature), "right") - 1
        return np.bincount(rows, minlength=len(self._lengths)).astype(float)

    def extra(self, name: str, rows: Rows) -> Array:
        return self._lengths.take(rows)[:, None]


def padded(tokens: Rows, lengths: Array) -> Array:
    """Lay the tokens out with one row for each length, and fill the rest with PADDING."""
    x = np.full((len(lengths), max(lengths.max(), 1)), PADDING)
    x[np.arange(x.shape[1]) < lengths[:, None]] = tokens
    return x


class TokenSequence(Template, frozen=True, kw_only=True, tag="tokens"):
    """The words of a text in their order, for a model that starts with an embedding."""

    column: str
    second: str | None = None  # For a pair of texts, the column that is read after the first.
    # This many training texts must hold a word. Rarer words count as unseen.
    min_count: Count = 1
    max_features: Count | None = None  # Only this many of the commonest words are kept.
    max_length: Annotated[int, Meta(ge=1, le=100_000)] = 1000  # Of a text; the rest is not read.
    lower: bool = True
    tokens: Literal["words", "whitespace"] = "words"
    masks: list[Mask] = field(default_factory=list)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.lower, self.tokens == "whitespace", tuple(self.masks))

    def reads(self) -> list[str]:
        return [self.column, self.second] if self.second else [self.column]

    @property
    def _context(self) -> int:
        return 2 * self.max_length + 1 if self.second else self.max_length

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Inputs]:
        tokens, chosen = self._read(table, resources), np.zeros(len(table), bool)
        chosen[training.rows] = True
        chosen = chosen.repeat(len(self.reads()))
        rows_with, first = np.zeros(len(tokens.words), np.int64), 0
        for chunk in tokens.chunks:
            rows = chunk.rows()
            # Count the training rows that hold each word. (row, word) is packed into one integer,
            # so that sorting puts repeats side by side, and only the first of them is counted.
            pairs = np.sort((rows << 32 | chunk.ids)[chosen[first + rows]])
            np.add.at(rows_with, pairs[np.diff(pairs, prepend=-1) > 0] & 0xFFFFFFFF, 1)
            first += len(chunk.starts) - 1
        kept = most_common(rows_with, self.min_count, self.max_features)
        marks = [UNSEEN, SEPARATOR] if self.second else [UNSEEN]
        words = sorted([*marks, *(tokens.words[word] for word in kept.tolist())])
        fitted = Fitted([f"{self.column}:{word}" for word in words])
        return fitted, self._numbered(tokens, fitted)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Inputs:
        return self._numbered(self._read(table, resources), fitted)

    def notes(self, table: Table, fitted: Fitted, key: str) -> list[str]:
        # A text has no more tokens than characters, so only the long ones need counting.
        long = [text for text in self._texts(table) if len(text) > self.max_length]
        if not long:
            return []
        lengths = self.tokenizer(long).lengths()
        if not (cut := int((lengths > self.max_length).sum())):
            return []
        return [
            f"Tokens past the first {self.max_length:,} are not read: {counted(cut, 'text')} in "
            f"{' and '.join(self.reads())}. To read them all, train with {key}.max_length set to "
            f"{lengths.max()}."
        ]

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        stages, read = [], []
        for text in self._texts(row):
            tokens = self.tokenizer([text]).listed()
            read += [SEPARATOR] * bool(stages)
            read += (
                UNSEEN if self._find(t, fitted) is None else t for t in tokens[: self.max_length]
            )
            if (unread := len(tokens) - self.max_length) > 0:
                read.append(f"({unread:,} more, past max_length)")
            stages += [("second" if stages else "text", text), ("tokens", " | ".join(tokens))]
        return [*stages, ("as read", " | ".join(read))]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        """One for each token that is read, in order. The separator's covers no characters."""
        spans = []
        for index, (column, text) in enumerate(zip(self.reads(), self._texts(row), strict=True)):
            located = [(0, 0, SEPARATOR)] * index + self.tokenizer.located(text)[: self.max_length]
            spans += (Span(column, a, b, self._find(word, fitted)) for a, b, word in located)
        return spans

    def blank_row(self, fitted: Fitted) -> Inputs:
        none, starts = np.zeros(0, np.int32), np.zeros(2, np.intp)
        return Sequences(none, starts, len(fitted.names), self._context)

    def _find(self, token: str, fitted: Fitted) -> int | None:
        return index_of(fitted.names, f"{self.column}:{token}")

    def _texts(self, table: Table) -> list[str]:
        """Of pairs, each row's first text and then its second."""
        return [text for row in zip(*map(table.texts, self.reads()), strict=True) for text in row]

    def _read(self, table: Table, resources: Resources) -> Tokens:
        report = partial(resources.progress, f"reading {self.label}")

        def cut(chunk: Chunk) -> Chunk:
            position_in_row = np.arange(len(chunk.ids)) - chunk.starts[chunk.rows()]
            return chunk.where(position_in_row < self.max_length)

        tokens = self.tokenizer(self._texts(table), report)
        return Tokens(tokens.words, list(map(cut, tokens.chunks)))

    def _numbered(self, tokens: Tokens, fitted: Fitted) -> Sequences:
        starts = offsets(tokens.lengths())
        limits.require(int(starts[-1]), limits.CELLS, "tokens", "Lower max_length.")
        unseen, found = self._find(UNSEEN, fitted), (self._find(w, fitted) for w in tokens.words)
        features = np.array([unseen if index is None else index for index in found], np.int32)
        numbered = np.concatenate([features[chunk.ids] for chunk in tokens.chunks])
        if self.second:  # Every other text joins the one before it, with a separator between them.
            numbered = np.insert(numbered, starts[1::2], self._find(SEPARATOR, fitted) or 0)
            starts = starts[::2] + np.arange(len(starts) // 2 + 1)
        return Sequences(numbered, starts, len(fitted.names), self._context)
