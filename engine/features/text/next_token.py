"""A text as a language model takes it: at each position a token, and the token that follows.

    the line "ava"     x = ⏎ a v a     y = a v a ⏎

A row of a stream is a window on it. Its x starts with the token before the window, in place of ⏎,
and its y ends with the window's own last token.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from ... import limits
from ...arrays import Array, Rows
from ...data.inputs import Inputs
from ...data.ragged import offsets, ranges, select_rows
from ...data.table import Table
from ...errors import UserError, suggest
from ...spec import Count
from ..template import Fitted, Resources, Span, Surprise, Template, Training
from .sequences import PADDING, Sequences, padded
from .units import LINE_BREAK, Read, Unit, composed, numbered, token_bounds, visible

TEXT, BEFORE = "text", "before"  # The columns. Only a stream has the second.
UNSEEN = "<unseen>"  # It stands for the tokens that the vocabulary leaves out.
LONGEST = 100  # the most characters that a message quotes
# With no more tokens than these, cutting the embedding to a batch costs more than it saves.
FEW_TOKENS = 512


class Texts(Sequences):
    """Sequences that hold their own targets. Token 0 is the line break."""

    def __init__(
        self, tokens: Rows, following: Rows, starts: Array, width: int, context: int
    ) -> None:
        """`following` is PADDING where the next token is not known, as after a prompt."""
        super().__init__(tokens, starts, width, context)
        self._following, self.sparse = following, width > FEW_TOKENS

    def targets(self, rows: Rows) -> Array:
        """y, which is shaped and padded as x is."""
        lengths, indices = select_rows(self._starts, rows)
        return padded(self._following.take(indices), lengths)

    def pairs(self, rows: Rows) -> tuple[Rows, Rows]:
        """Every token that these rows of a dataset read, and the token that follows each."""
        indices = select_rows(self._starts, rows)[1]
        return self._tokens.take(indices).astype(np.intp), self._following.take(indices)

    def prompts(self, x: Array) -> Texts:
        """Rows of equal length, as the same model takes them: only their last tokens may fit."""
        x = x[:, -self.context :]
        starts = np.arange(len(x) + 1) * x.shape[1]
        following = np.pad(x[:, 1:], [(0, 0), (0, 1)], constant_values=PADDING)
        return Texts(x.ravel(), following.ravel(), starts, self.width, self.context)

    def prefix(self, row: int, position: int) -> Texts:
        """One row as far as a position, so that the last prediction is the one made there."""
        part = slice(self._starts[row], self._starts[row] + position + 1)
        starts = np.array([0, position + 1])
        return Texts(self._tokens[part], self._following[part], starts, self.width, self.context)


def as_texts(inputs: Inputs) -> Texts:
    """For the type checker: the inputs of the next-token task are always Texts."""
    assert isinstance(inputs, Texts)
    return inputs


class Vocabulary(Template, frozen=True, kw_only=True, tag="vocabulary"):
    """The tokens that a next-token model reads and writes."""

    min_count: Count = 1  # A token that the training rows use less often counts as unseen.
    # Only this many tokens are kept, the commonest first.
    max_features: Annotated[int, Meta(ge=3, le=limits.VOCABULARY)] | None = None
    lower: bool = False
    unit: Unit | None = None  # The scenario fills it in, from data.unit.

    @property
    def label(self) -> str:
        return f"vocabulary of {self._unit}"

    @property
    def _unit(self) -> Unit:
        return self.unit or "characters"

    def reads(self) -> list[str]:
        return [TEXT]

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Inputs]:
        found, indices, lengths = read = self._read(table.texts(TEXT))
        in_training = select_rows(offsets(lengths), training.rows)[1]
        counts = np.bincount(indices.take(in_training), minlength=len(found))
        ranked = sorted(zip((-counts).tolist(), found, strict=True))
        others = [token for _, token in ranked if token != LINE_BREAK]
        kept = [t for count, t in ranked if -count >= self.min_count and t != LINE_BREAK]
        if self.max_features and len(others) >= self.max_features:
            kept = kept[: self.max_features - 2]
        if not kept:
            raise UserError("no token is as common as that. Lower it.", key="min_count")
        tokens = [LINE_BREAK, *sorted(kept), *[UNSEEN] * (len(kept) < len(others))]
        cure = "Raise min_count, or set max_features."
        limits.require(len(tokens), limits.VOCABULARY, f"different {self._unit}", cure)
        lines = not table.has(BEFORE)
        state = {"tokens": tokens, "lines": lines, "context": int(lengths.max()) + lines}
        fitted = Fitted(list(map(visible, tokens)), state)
        return fitted, self._texts(table, fitted, read)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Inputs:
        return self._texts(table, fitted, self._read(table.texts(TEXT)))

    def notes(self, table: Table, fitted: Fitted, key: str) -> list[str]:
        if UNSEEN not in fitted.state["tokens"]:
            return []
        found, indices, _ = self._read(table.texts(TEXT))
        known = _numbers(fitted)
        is_unseen = np.array([token not in known for token in found], bool)
        if not is_unseen.any():
            return []
        cure = f" To keep more, change {key}.min_count or max_features."
        return [
            f"{is_unseen.sum():,} of the {len(found):,} different {self._unit} are too rare in the "
            f"training text, and count as {UNSEEN}: {is_unseen[indices].mean():.2%} of the text."
            + cure
            * bool(self.min_count > 1 or self.max_features)
        ]

    def require_known(self, text: str, fitted: Fitted) -> None:
        """Refuse typed text that the model cannot read as it is written."""
        self._require_known(self._read([text]), fitted)

    def _require_known(self, read: Read, fitted: Fitted, table: Table | None = None) -> None:
        (found, indices, lengths), known = read, _numbers(fitted)
        is_unseen = np.array([token not in known for token in found], bool)
        if not is_unseen.any():
            return
        first = int(is_unseen[indices].argmax())
        token, row = found[indices[first]], int(lengths.cumsum().searchsorted(first, "right"))
        if self._unit == "words":
            close = suggest(token, known)
            cure = close if close.startswith("Did") else "Use words of its training text."
        else:
            listed = [name for name in fitted.names[1:] if name != UNSEEN]
            cure = (
                f"It knows only these: {''.join(listed[:LONGEST])}{'…' * (len(listed) > LONGEST)}"
            )
        what = f"{self._unit[:-1]} {token[:LONGEST]!r}"
        if table is not None and len(table) > 1:
            raise UserError(f"the model does not know the {what}. {cure}", place=table.where(row))
        raise UserError(f"The model does not know the {what}. {cure}")

    def surprises(self, table: Table, fitted: Fitted) -> Iterator[Surprise]:
        (found, indices, lengths), known = self._read(table.texts(TEXT)), _numbers(fitted)
        is_unseen = np.array([token not in known for token in found], bool)[indices]
        yield Surprise(TEXT, "unseen", np.diff(offsets(is_unseen)[offsets(lengths)]) > 0)

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        texts, first = self._texts(row, fitted, self._read(row.texts(TEXT))), np.array([0])
        x, y = (
            " | ".join(fitted.names[token] for token in tokens[0] if token != PADDING)
            for tokens in (texts.block(first), texts.targets(first))
        )
        return [("text", row.texts(TEXT)[0]), ("it reads", x), ("it predicts", y)]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        """One for each token of x. The first comes before the text, and so covers none of it."""
        text = row.texts(TEXT)[0]
        tokens = self.transform(row, fitted, resources).row(0)[0].tolist()
        bounds = [[0, 0], *token_bounds(text, self._unit).tolist()]
        bounds = bounds[: len(tokens)] if row.has(BEFORE) else bounds[-len(tokens) :]
        return [Span(TEXT, a, b, token) for (a, b), token in zip(bounds, tokens, strict=False)]

    def blank_row(self, fitted: Fitted) -> Inputs:
        one = np.zeros(1, np.int32)
        return Texts(one, one, np.arange(2), len(fitted.names), fitted.state["context"])

    def _read(self, texts: list[str]) -> Read:
        read = numbered(list(map(composed, texts)), self._unit)
        if not self.lower:
            return read
        merged: dict[str, int] = {}
        new = [merged.setdefault(token.lower(), len(merged)) for token in read.found]
        return Read(list(merged), np.array(new, np.int32)[read.indices], read.lengths)

    def _numbered(self, read: Read, fitted: Fitted, table: Table) -> Array:
        (found, indices, _), known = read, _numbers(fitted)
        if UNSEEN not in known:
            self._require_known(read, fitted, table)
        return np.array([known.get(token, known.get(UNSEEN)) for token in found], np.int32)[indices]

    def _texts(self, table: Table, fitted: Fitted, read: Read) -> Texts:
        tokens, lengths, context = (
            self._numbered(read, fitted, table),
            read.lengths,
            fitted.state["context"],
        )
        starts = offsets(lengths)
        # Each row gains a first token in x, and a last one in y.
        first = np.zeros(len(lengths), np.int32)
        if is_window := table.has(BEFORE) and not fitted.state["lines"]:
            before = self._read(table.texts(BEFORE))
            given = before.lengths > 0
            first[given] = self._numbered(before, fitted, table)[before.lengths.cumsum()[given] - 1]
        x = np.insert(tokens, starts[:-1], first)
        y = np.insert(tokens, starts[1:], 0 if fitted.state["lines"] else PADDING)
        # What follows a window is the next one's to predict. Of a long prompt, the end is read.
        ends = offsets(lengths + 1)[1:] - is_window * (lengths > 0)
        kept = np.minimum(np.maximum(lengths + 1 - is_window, 1), context)
        indices = ranges(ends - kept, kept)
        return Texts(x[indices], y[indices], offsets(kept), len(fitted.names), context)


def _numbers(fitted: Fitted) -> dict[str, int]:
    tokens = fitted.state["tokens"]
    return dict(zip(tokens, range(len(tokens)), strict=True))
