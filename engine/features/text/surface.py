"""How a text looks, whatever it says: its length, punctuation and capitals."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field

from ...arrays import Array
from ...data.table import Table
from ..measured import Measured, require_distinct
from ..template import Fitted, Resources, Span
from .pieces import pieces_of

Measure = Literal[
    "characters", "words", "exclamations", "questions", "quotes", "capitalised", "capitals",
    "ellipses", "colons", "mentions", "hashtags", "urls", "has_digit", "asks_retweet",
    "is_retweet", "says_please",
]  # fmt: skip
USUAL: list[Measure] = ["words", "exclamations", "questions", "quotes", "capitalised", "capitals"]


def occurrences(pattern: str) -> Callable[[str], int]:
    return lambda piece: len(re.findall(pattern, piece))


def is_capitalised(piece: str) -> bool:
    return next(filter(str.isalpha, piece), "").isupper()


# These are summed over the pieces between spaces, each different piece being examined once.
PER_PIECE: dict[Measure, Callable[[str], int]] = {
    "words": lambda piece: 1,
    "exclamations": lambda piece: piece.count("!") + piece.count("！"),
    "questions": lambda piece: piece.count("?") + piece.count("？"),
    "quotes": lambda piece: sum(map(piece.count, '"“”„«»')),
    "capitalised": is_capitalised,
    "capitals": lambda piece: piece.isupper() and sum(map(str.isalpha, piece)) > 1,
    "ellipses": occurrences(r"\.{3,}|…"),
    "colons": occurrences(r":(?!//)"),
    "mentions": occurrences(r"(?<!\w)@\w"),
    "hashtags": occurrences(r"(?<!\w)#\w"),
    "urls": occurrences(r"(?i)https?://|^www\."),
}
# These are 1 if the text has a match, and 0 if not. A URL's digits are not the writer's.
FLAGS: dict[Measure, str] = {
    "has_digit": r"(?<!\S)(?!\S*://)[^\s\d]*\d",
    "asks_retweet": r"(?i)\b(?:retweet|rt)\b(?!\s*@)",
    "is_retweet": r"\bRT\s*@",
    "says_please": r"(?i)\b(?:please|pls|plz)\b",
}


class Surface(Measured, frozen=True, kw_only=True, tag="surface"):
    """A text's length, and its counts of !, ?, quotes, capitals and the like."""

    column: str
    measures: Annotated[list[Measure], Meta(min_length=1)] | Literal["all"] = field(
        default_factory=USUAL.copy
    )
    scale: Literal["none", "standard"] = "standard"  # A raw length would drown the rest.

    def __post_init__(self) -> None:
        require_distinct(self.chosen, "measures")

    @property
    def chosen(self) -> list[Measure]:
        return ["characters", *PER_PIECE, *FLAGS] if self.measures == "all" else self.measures

    def reads(self) -> list[str]:
        return [self.column]

    def names(self) -> list[str]:
        return [f"{self.column} {measure.replace('_', ' ')}" for measure in self.chosen]

    def measure(self, table: Table, resources: Resources) -> list[Array]:
        texts = table.texts(self.column)
        pieces = pieces_of(texts)

        def values(measure: Measure) -> Array:
            if measure == "characters":
                return np.array([len(text) for text in texts])
            if measure in FLAGS:
                return np.array(list(map(bool, map(re.compile(FLAGS[measure]).search, texts))))
            return pieces.totals(np.array(list(map(PER_PIECE[measure], pieces.words)), float))

        return [values(measure) for measure in self.chosen]

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        measured = zip(self.chosen, self.measure(row, resources), strict=True)
        counts = " | ".join(f"{measure} {int(values[0])}" for measure, values in measured)
        return [("text", row.texts(self.column)[0]), ("counts", counts)]

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        text, spans = row.texts(self.column)[0], []
        for feature, measure in enumerate(self.chosen):
            if measure in FLAGS:
                found = list(re.finditer(FLAGS[measure], text))
            elif measure in ("characters", "words"):  # Length belongs to no one word.
                found = []
            else:
                found = [
                    piece for piece in re.finditer(r"\S+", text) if PER_PIECE[measure](piece[0])
                ]
            spans += [Span(self.column, *match.span(), feature) for match in found]
        return spans
