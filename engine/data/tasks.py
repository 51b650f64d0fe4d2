"""What is to be predicted: the targets to train on, and how scores become answers and metrics."""

from __future__ import annotations

from typing import ClassVar, Literal

import numpy as np
from msgspec import field

from ..arrays import Array
from ..autograd.losses import Loss, probabilities
from ..figures import brief
from ..spec import Spec
from . import metrics
from .metric_names import OF_ORDER
from .metrics import Metrics

LARGEST_TARGET = 1e150  # the squares of many such still add up to a finite number
LOWEST_SCORE = -10  # of a label that has no logarithm, which training rows never have


class Task(Spec, frozen=True, tag_field="kind"):
    """Each task defines the form of its `labels`, which are the right answers of some rows."""

    losses: ClassVar[tuple[str, ...]] = ()  # The names of the losses that suit it.
    takes_any_loss: ClassVar[bool] = False  # Whether an op of the user's can be its loss.
    headline: ClassVar[str] = "loss"  # The one metric that is shown when there is room for one.
    chooses: ClassVar[bool] = False  # Whether it picks an answer, which is right or wrong.
    ranks: ClassVar[bool] = False  # Whether it picks among candidates that are scored separately.
    has_examples: ClassVar[bool] = True
    per_token: ClassVar[bool] = False  # Whether a row has an answer at each of its tokens.

    @property
    def metric_names(self) -> tuple[str, ...]:
        return ()

    @property
    def default_loss(self) -> str:
        return self.losses[0]

    @property
    def class_names(self) -> list[str]:
        """Empty, unless it classifies."""
        return []

    def score_names(self, loss: Loss) -> list[str]:
        return ["out"]

    def targets(self, labels: Array, loss: Loss) -> Array:
        """y, with a row for each of the labels, shaped like their scores."""
        return self.as_score(labels).reshape(len(labels), -1)

    def mask(self, labels: Array) -> Array | None:
        """Where a row has several answers, which of them are known. None if they all are."""
        return None

    def as_score(self, labels: Array) -> Array:
        """The scores that would predict these numbers."""
        return labels

    def predict(self, scores: Array) -> Array:
        return scores[:, 0]

    def constant_scores(self, labels: Array) -> Array:
        """The scores of a baseline that gives every row the mean, or the commonest answer."""
        return self.as_score(labels).reshape(len(labels), -1).mean(axis=0)

    def right(self, predicted: Array, labels: Array) -> Array | None:
        """A mask of the right answers, or None if answers are not simply right or wrong."""
        return None

    def margins(self, scores: Array, labels: Array) -> Array | None:
        """How far the right answer's score leads the best other one, or None if it picks none."""
        return None

    def measure(self, scores: Array, labels: Array) -> Metrics:
        return {}

    def measure_quickly(self, scores: Array, labels: Array) -> Metrics:
        """All but the metrics that take a sort."""
        return self.measure(scores, labels)

    def name(self, answer: float) -> str:
        """An answer as it is shown to the user."""
        return brief(answer)

    @property
    def scaling(self) -> str:
        """How a score becomes a prediction, if that needs saying."""
        return ""

    @property
    def score_unit(self) -> str:
        """What a score counts, if not the answer's own units. A loss is on that scale too."""
        return ""


class Classify(Task, frozen=True, tag="classify"):
    """A label is an index into `classes`. Of two classes, the second is the positive one."""

    classes: list[str]
    # The probability from which the positive class is predicted. Unset, the likelier class wins.
    threshold: float | None = None
    votes: bool = False  # whether the scores are shares of a vote, and so probabilities already

    losses = ("logistic", "cross-entropy", "hinge", "perceptron", "squared", "absolute")
    takes_any_loss = True
    headline = "accuracy"
    chooses = True

    @property
    def metric_names(self) -> tuple[str, ...]:
        of_two = ("precision", "recall", *OF_ORDER) if len(self.classes) == 2 else ()
        return ("accuracy", "f1", "balanced_accuracy", *of_two)

    @property
    def default_loss(self) -> str:
        return "logistic" if len(self.classes) == 2 else "cross-entropy"

    @property
    def class_names(self) -> list[str]:
        return self.classes

    def score_names(self, loss: Loss) -> list[str]:
        # With signs, each score sets its class against the rest, so two classes need only one.
        return ["out"] if len(self.classes) == 2 and loss.encoding == "sign" else self.classes

    def targets(self, labels: Array, loss: Loss) -> Array:
        one_hot = self._one_hot(labels).astype(float)
        if loss.encoding == "one-hot":
            return one_hot
        # This turns 0 and 1 into -1 and +1. With one score, only the positive class is kept.
        return 2 * one_hot[:, -len(self.score_names(loss)) :] - 1

    def predict(self, scores: Array) -> Array:
        if self.threshold is not None:
            return (self.positive_probability(scores) >= self.threshold).astype(np.intp)
        return (scores[:, 0] >= 0).astype(np.intp) if scores.shape[1] == 1 else scores.argmax(1)

    @np.errstate(all="ignore")
    def positive_probability(self, scores: Array) -> Array:
        # Eight votes of 0.1 add up to a little under 0.8, which the rounding puts right.
        return scores[:, 1].round(12) if self.votes else probabilities(scores)[:, 1]

    @np.errstate(all="ignore")
    def positive_score(self, scores: Array) -> Array:
        """One number that orders the rows. Unlike a probability near 1, it keeps them apart."""
        if self.votes:
            return self.positive_probability(scores)
        return scores[:, 0] if scores.shape[1] == 1 else scores[:, 1] - scores[:, 0]

    def constant_scores(self, labels: Array) -> Array:
        return np.bincount(labels, minlength=len(self.classes)) / len(labels)

    def right(self, predicted: Array, labels: Array) -> Array:
        return predicted == labels

    def margins(self, scores: Array, labels: Array) -> Array:
        if scores.shape[1] == 1:
            return scores[:, 0] * (2 * labels - 1)
        return _margins(scores, self._one_hot(labels))

    def measure(self, scores: Array, labels: Array) -> Metrics:
        found = self.measure_quickly(scores, labels)
        if len(self.classes) == 2:
            found |= metrics.of_order(self.positive_score(scores), labels)
        return found

    def measure_quickly(self, scores: Array, labels: Array) -> Metrics:
        return metrics.of_classes(self.predict(scores), labels, len(self.classes))

    def name(self, answer: float) -> str:
        return self.classes[int(answer)]

    def _one_hot(self, labels: Array) -> Array:
        return labels[:, None] == np.arange(len(self.classes))


class Regress(Task, frozen=True, tag="regress"):
    """A label is a number. The model learns it standardised, as (label − mean) / std."""

    # The second names are those under which run files store them.
    mean: float = field(default=0.0, name="centre")
    std: float = field(default=1.0, name="spread")
    log: bool = False  # If set, it learns log(label), and `mean` and `std` are of the logarithms.
    # Above this log(label), predictions go on along the tangent of exp, and so cannot explode.
    bend: float | None = None

    losses = ("squared", "absolute")
    takes_any_loss = True
    headline = "r2"

    @property
    def metric_names(self) -> tuple[str, ...]:
        return ("rmse", "r2", "mae")

    def as_score(self, labels: Array) -> Array:
        if not self.log:
            return (labels - self.mean) / self.std
        logs = np.log(np.where(labels > 0, labels, 1))
        return np.where(labels > 0, (logs - self.mean) / self.std, LOWEST_SCORE)

    def predict(self, scores: Array) -> Array:
        with np.errstate(all="ignore"):  # A diverged model still has to answer.
            value = scores[:, 0] * self.std + self.mean
            if not self.log:
                return value
            curved = value if self.bend is None else np.minimum(value, self.bend)
            beyond = np.where(value > curved, value - curved, 0)
            # Far outside the training range, this would overflow; in float32, very soon.
            return np.minimum(np.exp(curved, dtype=np.float64) * (1 + beyond), LARGEST_TARGET)

    def constant_scores(self, labels: Array) -> Array:
        return self.as_score(labels.mean(keepdims=True))

    def measure(self, scores: Array, labels: Array) -> Metrics:
        return metrics.of_numbers(self.predict(scores), labels)

    @property
    def scaling(self) -> str:
        line = f"score × {brief(self.std, 6)} + {brief(self.mean, 6)}"
        if self.log:
            top = "" if self.bend is None else f", straight above {brief(np.exp(self.bend))}"
            return f"exp({line}){top}"
        return "" if self == Regress() else line

    @property
    def score_unit(self) -> str:
        return ("log " if self.log else "") + ("standard deviations" if self.std != 1 else "")


class Rank(Task, frozen=True, tag="rank"):
    """A label counts a row's links to each candidate, and lastly its links outside the window."""

    losses = ("cross-entropy",)
    headline = "f1"
    chooses = ranks = True

    @property
    def metric_names(self) -> tuple[str, ...]:
        return ("precision", "recall", "f1")

    def targets(self, labels: Array, loss: Loss) -> Array:
        links = self._links(labels)
        return links / links.sum(axis=1, keepdims=True)

    def predict(self, scores: Array) -> Array:
        return scores.argmax(1)

    def constant_scores(self, labels: Array) -> Array:
        return labels[:, :-1].mean(axis=0)

    def right(self, predicted: Array, labels: Array) -> Array:
        return labels[np.arange(len(labels)), predicted] > 0

    def margins(self, scores: Array, labels: Array) -> Array:
        return _margins(scores, self._links(labels) > 0)

    def measure(self, scores: Array, labels: Array) -> Metrics:
        hits = int(self.right(self.predict(scores), labels).sum())
        return metrics.of_links(hits, len(labels), int(labels.sum()))

    def name(self, answer: float) -> str:
        return f"{int(answer)} back" if answer else "new"

    def _links(self, labels: Array) -> Array:
        links = labels[:, :-1].astype(float)
        # A row with every link out of reach counts as linking to its first candidate: itself.
        links[:, 0] += ~links.any(axis=1)
        return links


class NextToken(Task, frozen=True, tag="next-token"):
    """A text is its own label, so a row's label is empty, and its targets come with its inputs.

    Where a row has just one set of scores, they are for the token after the last that it reads.
    """

    tokens: list[str] = []  # as they are shown; the first is the line break
    unit: Literal["characters", "words"] = "characters"
    lines: bool = True  # whether each row is a whole line, and not a window on one stream
    context: int = 1  # the most tokens that it reads at once

    losses = ("cross-entropy",)
    chooses = per_token = True

    @property
    def metric_names(self) -> tuple[str, ...]:
        return ("perplexity", "accuracy")

    def score_names(self, loss: Loss) -> list[str]:
        return self.tokens

    def predict(self, scores: Array) -> Array:
        return scores.argmax(-1)

    def name(self, answer: float) -> str:
        return self.tokens[int(answer)]

    @property
    def score_unit(self) -> str:
        # A loss among more tokens, or among longer ones, is on another scale.
        return f"nats for each of {len(self.tokens):,} {self.unit}"


class Minimise(Task, frozen=True, tag="minimise"):
    """A `[graph]` has no answers: its last node is simply made smaller."""

    has_examples = False


AnyTask = Classify | Regress | Rank | NextToken | Minimise


def _margins(scores: Array, right: Array) -> Array:
    """In each row, the best score of a right answer minus the best score of a wrong one."""
    best_right = scores.max(axis=1, where=right, initial=-np.inf)
    return best_right - scores.max(axis=1, where=~right, initial=-np.inf)
