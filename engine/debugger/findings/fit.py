"""How well a model fits, beside what simple rules get out of the same features.

A poor score alone proves nothing, since the task may be hard. A simple rule that does better does.
Everything is measured by one squared error, for which a class is a 1 among 0s.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from ...arrays import Array, Rows
from ...data.inputs import DenseInputs, SparseInputs
from ...models.learner import Learner

ROWS = 400  # the most that the simple rules learn from
NEIGHBOURS = 7
WIDE_LEAD = 0.15  # in R²
SURE = 3  # standard errors: a difference this large is no accident


class Scored(Struct, frozen=True):
    """Some rows of one split, in a random order, with the model's scores for them."""

    rows: Rows
    labels: Array
    scores: Array


@dataclass(frozen=True)
class Contest:
    """The model and a rival, on the same rows. Each array is (rows, classes), or (rows, 1)."""

    rival_name: str
    targets: Array
    model: Array
    rival: Array
    weights: Array  # for each row, with a mean of 1

    def errors(self, answers: Array) -> Array:
        """Each row's squared error, on a scale where always giving the mean has an error of 1."""
        return self.weights * np.square(answers - self.targets).sum(axis=1) / self._spread

    def gain(self, answers: Array) -> float:
        """The share of the target's variance that some answers explain, which is R²."""
        return 1 - float(self.errors(answers).mean())

    @property
    def accuracies(self) -> tuple[float, float]:
        """The model's and the rival's, if they choose among classes."""
        labels = self.targets.argmax(1)
        right, better = (float((a.argmax(1) == labels).mean()) for a in (self.model, self.rival))
        return right, better

    @cached_property
    def _spread(self) -> float:
        centred = self.targets - self.weights @ self.targets / len(self.weights)
        return float(self.weights @ np.square(centred).sum(axis=1)) / len(centred) or np.inf

    @cached_property
    def is_lost(self) -> bool:
        """Whether the rival is better by much, and by more than chance."""
        model, rival = self.gain(self.model), self.gain(self.rival)
        is_wide = 1 - model > 1.5 * (1 - rival) and rival - model > WIDE_LEAD
        # A model that is as often right, but less sure of itself, has to be far behind.
        right, better = self.accuracies
        by_much = model < rival / 2 or (
            is_wide and (self.targets.shape[1] == 1 or better > right + 0.05)
        )
        # A wild answer would inflate the standard error, and so hide how bad it is.
        lead = np.minimum(self.errors(self.model) - self.errors(self.rival), 10)
        return bool(rival > 0.03 and by_much and lead.mean() * len(lead) ** 0.5 > SURE * lead.std())


class Fit:
    def __init__(self, learner: Learner, training: Scored, validation: Scored) -> None:
        self._learner, self._rows, self._validation = learner, training.rows[:ROWS], validation
        targets = targets_of(learner, training.labels[:ROWS])
        model = answers_of(learner, training.scores[:ROWS])
        self._alone = Contest("", targets, model, model, _weights(learner, self._rows))
        self.training_gain = self._alone.gain(model)
        self.has_rules = isinstance(learner.dataset.inputs, DenseInputs | SparseInputs)

    @cached_property
    def rules(self) -> list[Contest]:
        """The best first. Each training row is left out of the rule that answers it."""
        if not self.has_rules:
            return []
        learner, targets = self._learner, self._alone.targets
        x = _features(learner, self._rows)
        products = x @ x.T if isinstance(x, np.ndarray) else (x @ x.T).toarray()
        answers = {
            "a linear rule": _by_ridge(x, products, targets),
            "a vote of the nearest rows": _by_neighbours(products, targets),
        }
        if learner.dataset.task.chooses and not learner.gives_probabilities:
            # The model can only be right or wrong, so its rivals may not hedge either.
            answers = {name: targets_of(learner, a.argmax(1)) for name, a in answers.items()}
        found = [replace(self._alone, rival_name=name, rival=a) for name, a in answers.items()]
        return sorted(found, key=lambda rule: -rule.gain(rule.rival))

    @cached_property
    def lost(self) -> Contest | None:
        """A contest that shows the model to fit worse than it easily could."""
        # A few hundred rows teach a rule little about thousands of words.
        unbeatable = 0.4 if self._learner.dataset.inputs.sparse else 1 - WIDE_LEAD
        rules = self.rules if self.training_gain < unbeatable else []
        contests = [*rules, _bolder(self._learner, self._validation)]
        return next((contest for contest in contests if contest and contest.is_lost), None)

    @property
    def falls_short(self) -> bool:
        """Sequences have no simple rule, so a model of them has only to learn something."""
        return bool(self.lost) or not (self.has_rules or self.training_gain > 0.01)


def targets_of(learner: Learner, labels: Array) -> Array:
    task = learner.dataset.task
    if task.chooses:
        return (labels[:, None] == np.arange(len(task.class_names))).astype(float)
    return task.as_score(labels)[:, None]


def answers_of(learner: Learner, scores: Array) -> Array:
    task = learner.dataset.task
    if task.chooses and not learner.gives_probabilities:
        return targets_of(learner, task.predict(scores))
    return np.nan_to_num(learner.probabilities(scores) if task.chooses else scores).clip(
        -1e30, 1e30
    )


def agreement(answers: Array, targets: Array) -> float:
    """How closely answers follow the targets, in standard errors from what a shuffle would give."""
    answers, targets = answers - answers.mean(axis=0), targets - targets.mean(axis=0)
    variance = float(((answers.T @ answers) * (targets.T @ targets)).sum()) / len(targets)
    return float((answers * targets).sum()) / variance**0.5 if variance > 0 else 0.0


def _weights(learner: Learner, rows: Rows) -> Array:
    """A model that was told to favour some rows is judged in the same way."""
    if not learner.tracer:
        return np.ones(len(rows))
    weights = learner.tracer.objective.row_factors(rows, float)[:, 0]
    return weights / (weights.mean() or 1)


def _features(learner: Learner, rows: Rows) -> Any:
    """On a common scale, so that the rules work even where the model's own inputs lack one."""
    x = learner.dataset.inputs.block(rows)
    if learner.dataset.inputs.sparse:
        lengths = np.sqrt(x.multiply(x).sum(axis=1))
        return x.multiply(1 / np.maximum(lengths, 1e-12)[:, None]).tocsr()
    # The floor keeps a feature that is seldom on from swamping the others when it is.
    return np.nan_to_num((x - x.mean(axis=0)) / np.maximum(x.std(axis=0), np.ptp(x, axis=0) / 6))


def _by_ridge(x: Any, products: Array, targets: Array) -> Array:
    """Ridge regression. One formula gives each row's answer from a fit to all the other rows."""
    rows, width = x.shape
    mean, penalty = targets.mean(axis=0), max(float(products.trace()) / rows, 1e-9)
    if isinstance(x, np.ndarray) and width < rows:
        solved = x @ np.linalg.inv(x.T @ x + penalty * np.eye(width))
        fitted, leverage = solved @ (x.T @ (targets - mean)), (solved * x).sum(axis=1)
    else:
        hat = np.eye(rows) - penalty * np.linalg.inv(products + penalty * np.eye(rows))
        fitted, leverage = hat @ (targets - mean), hat.diagonal()
    return targets - (targets - mean - fitted) / (1 - leverage)[:, None]


def _by_neighbours(products: Array, targets: Array) -> Array:
    sizes, distances = products.diagonal().astype(np.float32), products.astype(np.float32)
    distances *= -2
    distances += sizes
    distances += sizes[:, None]
    distances[distances <= 1e-5 * sizes.mean()] = np.inf  # A row, or a copy of it, has no vote.
    return targets[np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]].mean(axis=1)


def _bolder(learner: Learner, validation: Scored) -> Contest | None:
    """A model that has hardly learned often leans the right way, but by too little."""
    if len(validation.rows) < 30:
        return None
    targets, model = targets_of(learner, validation.labels), answers_of(learner, validation.scores)
    leaning, mean = model - model.mean(axis=0), targets.mean(axis=0)
    stretch = float((leaning * (targets - mean)).sum()) / (float(np.square(leaning).sum()) or 1)
    if not stretch > 2:
        return None
    return Contest("", targets, model, mean + stretch * leaning, _weights(learner, validation.rows))
