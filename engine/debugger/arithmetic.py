"""Spells out one node or edge of a trace with its numbers, and checks it by nudging an input."""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..models.graph import Edge, Graph, Values
from ..models.network import Trace

SHOWN = 4  # terms of a sum


@dataclass(frozen=True)
class Nudge:
    """A slope measured from outside, by moving a value a little each way."""

    measured: float
    verdict: str  # "agrees", "corner" (the two sides differ) or "differs"


def figure(value: float) -> str:
    """Six decimals, or fewer if that is exact."""
    if value and not 1e-4 <= abs(value) < 1e7:
        return f"{value:.3g}"
    text = f"{value + 0.0:.6f}"
    return text.rstrip("0").rstrip(".") if abs(value - float(text)) < 1e-9 else text


def operand(value: float) -> str:
    return f"({figure(value)})" if value < 0 else figure(value)


def product_sum(pairs: list[tuple[float, float]]) -> str:
    """a × b + c × d + ..., with the largest terms if there are many."""
    if len(pairs) > SHOWN:
        pairs = sorted(pairs, key=lambda pair: -abs(pair[0] * pair[1]))
    terms = [f"{operand(a)} × {operand(b)}" for a, b in pairs[:SHOWN]] or ["0"]
    return " + ".join(terms + [f"{len(pairs) - SHOWN} more"] * (len(pairs) > SHOWN))


def filled(graph: Graph, values: Values, node: int, place: int, formula: str) -> str | None:
    """A formula of a node, with the numbers behind one of its values; None if they are many."""
    op, out = graph.nodes[node].op, values[node]
    inputs = [values[index] for index in graph.nodes[node].inputs]
    assert op
    if op.elementwise:
        numbers = [operand(np.broadcast_to(x, out.shape).flat[place]) for x in inputs]
        text = formula.format(*numbers, out=operand(out.flat[place]))
        return re.sub(r"\((\([^()]*\))\)", r"\1", text)  # tanh((-1)) needs only one pair
    if op.name == "dot" and formula == op.formula:
        left, right = inputs
        if left.shape[-1] != right.shape[0] or (left.shape == right.shape and out.size == 1):
            left = left.T  # the two columns of a [graph]
        row, unit = divmod(place, out.shape[-1])
        x, w = left.reshape(-1, len(right))[row], right[:, unit]
        used = np.flatnonzero(x) if len(x) > SHOWN else range(len(x))
        return product_sum([(x[i], w[i]) for i in used])
    if op.name == "cross-entropy" and formula == op.formula:
        return f"−log({figure(np.exp(-out.flat[place]))})"
    return None


def pulled(graph: Graph, values: Values, edge: Edge, g: Array) -> Array:
    """What an edge passes back, given this gradient at its node."""
    node = graph.nodes[edge.node]
    operands = [values[index] for index in (edge.node, *node.inputs)]
    assert node.op
    return edge.rule.pull(node.op.prepare(g, *operands) if node.op.prepare else g, *operands)


def local_slopes(graph: Graph, values: Values, edge: Edge, place: int) -> dict[int, float] | None:
    """∂(each value of the node)/∂(one value of the input), where not 0; None if too many to list."""
    out, source, op = values[edge.node], values[edge.input], graph.nodes[edge.node].op
    assert op
    if op.elementwise and out.shape == source.shape:
        return {place: float(pulled(graph, values, edge, np.ones(out.shape)).flat[place])}
    if op.name == "dot" and out.ndim == source.ndim == 2 and len(out) == 1 and out.size > 1:
        x, w = (values[index] for index in graph.nodes[edge.node].inputs)
        if source is w:
            row, unit = divmod(place, out.size)
            return {unit: float(x[0, row])}
        return dict(enumerate(w[place].tolist()))
    if out.size > 32 or op.prepare:
        return None
    picks = np.eye(out.size).reshape(-1, *out.shape)
    slopes = {k: float(pulled(graph, values, edge, g).flat[place]) for k, g in enumerate(picks)}
    return {k: slope for k, slope in slopes.items() if slope} or {0: 0.0}


def chain(graph: Graph, trace: Trace, edge: Edge, place: int) -> list[tuple[int, int, float]]:
    """From the loss down to this edge, while there is one path: each node, its input and the slope.

    Where paths join, the list starts with (-1, node, the gradient summed at that node).
    """
    factors: list[tuple[int, int, float]] = []
    while (slopes := local_slopes(graph, trace.values, edge, place)) and len(slopes) == 1:
        ((place, slope),) = slopes.items()
        factors.insert(0, (edge.node, edge.input, slope))
        above = [other for other in graph.edges if other.input == edge.node]
        if len(above) != 1:
            node = edge.node
            break
        edge = above[0]
    else:
        node = edge.input
    start = float(trace.gradients[node].flat[place])
    at_loss = node == len(graph.nodes) - 1 and start == 1
    return factors if at_loss or not factors else [(-1, node, start), *factors]


def nudge(
    graph: Graph, trace: Trace, edge: Edge, place: int, expected: float, watched: int | None = None
) -> Nudge:
    """Move one value where it enters a node. Watch the loss, or one value of that node."""
    node = graph.nodes[edge.node]
    assert node.op
    position = node.op.rules.index(edge.rule)
    size = 1e-6 * max(1.0, abs(float(trace.values[edge.input].flat[place])))
    results = []
    for shift in (-size, 0, size):
        values, inputs = list(trace.values), [trace.values[index] for index in node.inputs]
        inputs[position] = inputs[position].copy()
        inputs[position].flat[place] += shift
        values[edge.node] = node.op.forward(*inputs)
        if watched is None:
            graph.forward(values, edge.node + 1)
        results.append(
            (values[-1] * trace.gradients[-1]).sum()
            if watched is None
            else values[edge.node].flat[watched]
        )
    left, right = np.diff(results) / size
    measured, slack = (
        float((left + right) / 2),
        1e-5 * (1 + abs(expected)) + 1e-15 * abs(results[1]) / size,
    )
    if abs(measured - expected) <= slack:
        return Nudge(measured, "agrees")
    return Nudge(measured, "corner" if abs(left - right) > slack else "differs")
