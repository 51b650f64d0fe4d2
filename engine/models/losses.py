"""A loss says how wrong a score is. Each adds its nodes to the graph, in small teachable steps.

For classes, y is +1 or −1, so the margin, score × y, is positive when the answer is right.
"""

from collections.abc import Callable

from . import ops
from .graph import Graph


def squared(graph: Graph, score: int, y: int) -> int:
    return graph.apply("loss", ops.SQUARE, graph.apply("residual", ops.SUBTRACT, score, y))


def absolute(graph: Graph, score: int, y: int) -> int:
    return graph.apply("loss", ops.ABSOLUTE, graph.apply("residual", ops.SUBTRACT, score, y))


def hinge(graph: Graph, score: int, y: int) -> int:
    margin = graph.apply("margin", ops.MULTIPLY, score, y)
    return graph.apply("loss", ops.RELU, graph.apply("shortfall", ops.ONE_MINUS, margin))


def perceptron(graph: Graph, score: int, y: int) -> int:
    return graph.apply("loss", ops.PERCEPTRON, graph.apply("margin", ops.MULTIPLY, score, y))


def logistic(graph: Graph, score: int, y: int) -> int:
    return graph.apply("loss", ops.LOGISTIC, graph.apply("margin", ops.MULTIPLY, score, y))


def cross_entropy(graph: Graph, scores: int, y: int) -> int:
    return graph.apply("loss", ops.CROSS_ENTROPY, scores, y)


LOSSES: dict[str, Callable[[Graph, int, int], int]] = {
    "squared": squared,
    "absolute": absolute,
    "hinge": hinge,
    "perceptron": perceptron,
    "logistic": logistic,
    "cross-entropy": cross_entropy,
}
