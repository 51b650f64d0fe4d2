"""What made a prediction: each feature's part of the score, or the examples that voted."""

from dataclasses import dataclass, field

from ..arrays import Array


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
class Explanation:
    prediction: str
    confidence: float | None  # None unless the model's scores stand for probabilities
    score: float
    towards: str = ""  # what a higher score means
    # "value × weight", whose terms sum to the score; "gradient × input"; or "neighbours".
    method: str = ""
    terms: list[Term] = field(default_factory=list)  # the largest first
    token_parts: list[float] = field(default_factory=list)  # of a sequence, in its own order
    hidden: list[tuple[str, Array]] = field(default_factory=list)  # each layer's activations
    neighbors: list[Neighbor] = field(default_factory=list)
