"""What made a prediction: each column's or feature's part, or the examples that voted."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...arrays import Array


@dataclass(frozen=True)
class Term:
    feature: str
    value: float
    weight: float  # for a network, the score's gradient with respect to the feature
    part: float  # value × weight
    index: int = -1  # among the features; -1 for the bias


@dataclass(frozen=True)
class Neighbor:
    example: int  # counted from 1
    distance: float
    vote: float
    label: str
    caption: str


@dataclass(frozen=True)
class ColumnParts:
    """The way from the average row to this one: average_row + the parts = this_row."""

    parts: dict[str, float]  # by column, the largest first
    average_row: float
    this_row: float
    # "prediction", in the target's units; or for classes "log-odds", or "score" if there are no
    # probabilities. A positive part then counts for one class and against another.
    unit: str
    towards: str
    against: str
    cells: dict[str, str] = field(default_factory=dict)  # what this row holds in each column
    # With a log target, the same parts as factors: average_row × the factors = this_row.
    factors: dict[str, float] = field(default_factory=dict)

    @property
    def difference(self) -> float:
        return self.this_row - self.average_row


@dataclass(frozen=True)
class Explanation:
    prediction: str
    confidence: float | None  # None unless the model's scores stand for probabilities
    score: float
    towards: str = ""  # what a higher score means
    # "value × weight", whose terms sum to the score; "gradient × input"; or "neighbours". A
    # contrast of two candidates has "difference × weight", whose terms sum to the score too.
    method: str = ""
    terms: list[Term] = field(default_factory=list)  # the largest first
    token_parts: list[float] = field(default_factory=list)  # of a sequence, in its own order
    hidden: list[tuple[str, Array]] = field(default_factory=list)  # each layer's activations
    neighbors: list[Neighbor] = field(default_factory=list)
    columns: ColumnParts | None = None  # for a table
    # For a mistake among several scores: the terms of the prediction's lead over the label.
    contrast: Explanation | None = None
    against: str = ""  # In a contrast, this is the label.
    # In an example of the next-token task, the token that did follow those of `token_parts`.
    following: str = ""
