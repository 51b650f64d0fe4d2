"""Why a network scores one row of features unlike another: a part for each group of features."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Rows
from ...autograd import Graph, Node
from ...layers.dense import Dense, Output
from ..tracer import Tracer
from .shapley import shapley_values

TIME = 24_000  # microseconds, as a learner's row_cost counts them
FEWEST_POINTS, MOST_POINTS = 256, 4096  # The most makes the parts exact for up to 12 groups.
BLOCK = 512  # so many points stay in the processor's cache


def is_linear(tracer: Tracer) -> bool:
    return isinstance(tracer.blocks[0].layer, Output)


@np.errstate(all="ignore")  # A diverged model still has to answer.
def parts_between(
    tracer: Tracer,
    weights: Array,
    rows: tuple[Array, Array],
    groups: Sequence[Rows],
    signs: Array,
    row_cost: float,
) -> tuple[float, Array]:
    """The first row's score, and each group's part of the way from there to the second row's.

    The score is the sum of the output units, each times its entry in `signs`.
    """
    if is_linear(tracer):
        weights = weights.astype(float)  # It costs little, and the sum keeps all its digits.
    node, start, steps = _as_steps(tracer, weights, *rows, groups)
    # In ranking, the scores come after the output layer: they set the candidates side by side.
    output = tracer.blocks[-1].out.node
    graph, leaves = Graph(output), tracer.leaves(weights)

    def score(points: Array) -> Array:
        blocks = (points[first : first + BLOCK] for first in range(0, len(points), BLOCK))
        return np.concatenate([graph.evaluate(leaves | {node: b})[output] @ signs for b in blocks])

    first = float(score(start[None])[0])
    if is_linear(tracer):  # With no interactions, each group adds the same in any order.
        return first, steps @ signs
    budget = int(np.clip(TIME / row_cost, FEWEST_POINTS, MOST_POINTS))
    return first, shapley_values(score, start, steps, budget)


def _as_steps(
    tracer: Tracer, weights: Array, first: Array, second: Array, groups: Sequence[Rows]
) -> tuple[Node, Array, Array]:
    """A node, its value for the first row, and what each group's change adds to that value.

    The node is x·W where it can be, so that a point costs no more when the features are many.
    """
    assert tracer.x
    block, change = tracer.blocks[0], second - first
    users = [node for node in tracer.graph.nodes if tracer.x in node.inputs]
    if isinstance(block.layer, Dense) and block.weights and len(users) == 1:
        matrix = tracer.parameters.view(block.weights.matrix, weights)
        node, start = users[0], first @ matrix
        steps = np.array([change[features] @ matrix[features] for features in groups])
    else:
        node, start, steps = tracer.x, first, np.zeros((len(groups), len(first)))
        for step, features in zip(steps, groups, strict=True):
            step[features] = change[features]
    return node, start.astype(weights.dtype), steps.reshape(-1, len(start)).astype(weights.dtype)
