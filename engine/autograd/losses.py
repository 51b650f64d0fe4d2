"""A loss says how wrong a score is. Each builds its nodes in small steps that can be taught."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from . import ops
from .node import Node
from .op import Array, Op


@dataclass(frozen=True)
class Loss:
    name: str
    build: Callable[[Node, Node], Node]  # from the scores and y, to each row's loss
    # How y gives a class. "sign": +1 if a score's class is the row's, else −1, so that the margin,
    # score × y, is positive when the answer is right. "one-hot": 1 for the row's class, else 0.
    encoding: Literal["sign", "one-hot"] = "sign"
    # Only some losses train scores that can be turned into probabilities.
    gives_probabilities: bool = False


def probabilities(scores: Array) -> Array:
    """(rows, classes). A single score is the second of two classes' lead over the first."""
    if scores.shape[1] == 1:
        return ops.sigmoid(np.hstack((-scores, scores)))
    return ops.softmax(scores)


def negative_log_likelihood(scores: Array, y: Array) -> Array:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    log_probabilities = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return (y * -log_probabilities).sum(axis=-1, keepdims=True)


# fmt: off
ONE_MINUS = Op("1−", lambda a: 1.0 - a, [lambda grad, out, a: -grad], "1 − {0}", ["−1"])
# Unlike max(−margin, 0) made from parts, this has a gradient at 0, so it learns from zero weights.
PERCEPTRON = Op("perceptron", lambda m: np.maximum(-m, 0), [lambda grad, out, m: -grad * (m <= 0)],
                "max(−{0}, 0)", ["−[{0} ≤ 0]"])
# These two could be made from exp and log, but would then overflow on large scores.
LOGISTIC = Op("logistic", lambda m: np.logaddexp(0, -m),
              [lambda grad, out, m: grad / (-1.0 - np.exp(m))],
              "log(1 + exp(−{0}))", ["−1 / (1 + exp({0}))"])
CROSS_ENTROPY = Op("cross-entropy", negative_log_likelihood,
                   [lambda grad, out, scores, y: grad * (ops.softmax(scores) - y), None],
                   "−log softmax({0})[{1}]", ["softmax({0}) − {1}", ""], elementwise=False)
# fmt: on


def squared(score: Node, y: Node) -> Node:
    return Node("loss", ops.SQUARE, Node("residual", ops.SUBTRACT, score, y))


def absolute(score: Node, y: Node) -> Node:
    return Node("loss", ops.ABS, Node("residual", ops.SUBTRACT, score, y))


def hinge(score: Node, y: Node) -> Node:
    margin = Node("margin", ops.MULTIPLY, score, y)
    return Node("loss", ops.RELU, Node("shortfall", ONE_MINUS, margin))


def perceptron(score: Node, y: Node) -> Node:
    return Node("loss", PERCEPTRON, Node("margin", ops.MULTIPLY, score, y))


def logistic(score: Node, y: Node) -> Node:
    return Node("loss", LOGISTIC, Node("margin", ops.MULTIPLY, score, y))


def cross_entropy(scores: Node, y: Node) -> Node:
    return Node("loss", CROSS_ENTROPY, scores, y)


LOSSES = {
    loss.name: loss
    for loss in (
        Loss("squared", squared),
        Loss("absolute", absolute),
        Loss("hinge", hinge),
        Loss("perceptron", perceptron),
        Loss("logistic", logistic, gives_probabilities=True),
        Loss("cross-entropy", cross_entropy, "one-hot", gives_probabilities=True),
    )
}
