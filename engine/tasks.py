"""What is to be predicted: how a score becomes an answer, and how answers are measured."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from .arrays import Array, Rows
from .spec import Spec

Metrics = dict[str, float]


class Task(Spec, frozen=True, tag_field="kind"):
    """Its methods take `truth`, the right answers of some rows, in the form that it defines."""

    losses: ClassVar[tuple[str, ...]] = ()
    headline: ClassVar[str] = "loss"  # the metric that sums a model up
    metric_names: ClassVar[tuple[str, ...]] = ()
    chooses: ClassVar[bool] = False  # its answer is one of several, and so is right or wrong

    @property
    def default_loss(self) -> str:
        return self.losses[0]

    def units(self, loss: str) -> list[str]:
        """A name for each score."""
        return ["out"]

    def targets(self, truth: Array, loss: str) -> Callable[[Rows], Array]:
        """How to get y for some rows, shaped like their scores."""
        column = truth.reshape(-1, 1)
        return lambda rows: column.take(rows, 0)

    def predict(self, scores: Array) -> Array:
        return scores[:, 0]

    def constant_answer(self, truth: Array) -> float:
        """The best answer to give without looking at a row: the mean, or the commonest."""
        return float(truth.mean())

    def right(self, predicted: Array, truth: Array) -> Array | None:
        """Which answers are right, where an answer can be."""
        return None

    def measure(self, predicted: Array, truth: Array) -> Metrics:
        return {}

    def name(self, answer: float) -> str:
        return f"{answer:.4g}"


class Classify(Task, frozen=True, tag="classify"):
    """The truth is a position in `classes`. Of two classes, the second is the positive one."""

    classes: list[str]

    losses = ("logistic", "cross-entropy", "hinge", "perceptron", "squared", "absolute")
    headline = "accuracy"
    metric_names = ("accuracy", "f1")
    chooses = True

    @property
    def default_loss(self) -> str:
        return "logistic" if len(self.classes) == 2 else "cross-entropy"

    def units(self, loss: str) -> list[str]:
        return ["out"] if len(self.classes) == 2 and loss != "cross-entropy" else self.classes

    def targets(self, truth: Array, loss: str) -> Callable[[Rows], Array]:
        codes = np.eye(len(self.classes))
        if loss != "cross-entropy":
            # Each score sets its class against the rest, and two classes need only one score.
            codes = (2 * codes - 1)[:, -len(self.units(loss)) :].copy()
        if len(truth) * codes.shape[1] > 2**20:
            return lambda rows: codes.take(truth.take(rows), 0)
        every = codes[truth]
        return lambda rows: every.take(rows, 0)

    def predict(self, scores: Array) -> Array:
        return (scores[:, 0] >= 0).astype(np.intp) if scores.shape[1] == 1 else scores.argmax(1)

    def constant_answer(self, truth: Array) -> int:
        return int(np.bincount(truth).argmax())

    def right(self, predicted: Array, truth: Array) -> Array:
        return predicted == truth

    def confusion(self, predicted: Array, truth: Array) -> Array:
        """Counts, with a row for each true class and a column for each predicted one."""
        size = len(self.classes)
        return np.bincount(truth * size + predicted, minlength=size * size).reshape(size, size)

    def measure(self, predicted: Array, truth: Array) -> Metrics:
        size = len(self.classes)
        hits = np.bincount(truth[predicted == truth], minlength=size).tolist()
        seen = np.bincount(np.concatenate((truth, predicted)), minlength=size).tolist()
        # F1 is the positive class's, or the mean over the classes that occur.
        counted = [1] if size == 2 else [c for c in range(size) if seen[c]]
        f1 = sum(2 * hits[c] / max(seen[c], 1) for c in counted) / len(counted)
        return {"accuracy": sum(hits) / len(truth), "f1": f1}

    def name(self, answer: float) -> str:
        return self.classes[int(answer)]


class Regress(Task, frozen=True, tag="regress"):
    """The truth is a number. The model learns (truth − centre) / spread."""

    centre: float = 0.0
    spread: float = 1.0

    losses = ("squared", "absolute")
    headline = "r2"
    metric_names = ("rmse", "r2")

    def targets(self, truth: Array, loss: str) -> Callable[[Rows], Array]:
        return super().targets((truth - self.centre) / self.spread, loss)

    def predict(self, scores: Array) -> Array:
        with np.errstate(all="ignore"):  # a diverged model still has to answer
            return scores[:, 0] * self.spread + self.centre

    def measure(self, predicted: Array, truth: Array) -> Metrics:
        error, variance = float(np.square(predicted - truth).mean()), float(truth.var())
        r2 = 1 - error / variance if variance else float(error == 0)
        return {"rmse": error**0.5, "r2": r2}


class Rank(Task, frozen=True, tag="rank"):
    """The truth counts a row's links to each of its candidates, and then those out of reach."""

    losses = ("cross-entropy",)
    headline = "f1"
    metric_names = ("precision", "recall", "f1")
    chooses = True

    def targets(self, truth: Array, loss: str) -> Callable[[Rows], Array]:
        def shares(rows: Rows) -> Array:
            links = truth.take(rows, 0)[:, :-1].astype(float)
            # A row with every link out of reach counts as linking to its first candidate: itself.
            links[:, 0] += ~links.any(axis=1)
            return links / links.sum(axis=1, keepdims=True)

        return shares

    def predict(self, scores: Array) -> Array:
        return scores.argmax(1)

    def constant_answer(self, truth: Array) -> int:
        return int(truth[:, :-1].sum(axis=0).argmax())

    def right(self, predicted: Array, truth: Array) -> Array:
        return truth[np.arange(len(truth)), predicted] > 0

    def measure(self, predicted: Array, truth: Array) -> Metrics:
        hits, links = int(self.right(predicted, truth).sum()), max(int(truth.sum()), 1)
        f1 = 2 * hits / (len(truth) + links)
        return {"precision": hits / len(truth), "recall": hits / links, "f1": f1}

    def name(self, answer: float) -> str:
        return f"{int(answer)} back" if answer else "new"


class Minimise(Task, frozen=True, tag="minimise"):
    """A `[graph]` has no answers: its last node is simply made smaller."""

    losses = ("squared",)


AnyTask = Classify | Regress | Rank | Minimise
