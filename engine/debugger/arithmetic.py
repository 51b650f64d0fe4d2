"""Spells out one node or edge of a trace with its numbers, and checks it by nudging an input.

A place is a position in a node's flattened array.
"""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Array
from ..models.graph import Edge, Graph, Values
from ..models.network import Trace
from ..models.ops import Op

SHOWN = 4  # terms of a sum
FEW = 32  # values of a node; the slopes of so many can be worked out one by one
EPSILON = 1e-6  # the size of a nudge, to a value of at most 1

Pairs = list[tuple[float, float]]  # the factors of each term of a sum


@dataclass(frozen=True)
class Nudge:
    """A slope measured from outside, by moving a value a little each way."""

    measured: float
    verdict: Literal["agrees", "corner", "differs"]  # at a corner, the two sides differ


@dataclass(frozen=True)
class Factor:
    """One link of the chain rule."""

    node: int  # that it leads down to
    slope: float
    joined: bool = False  # it is the node's whole gradient, as several paths meet there


def figure(value: float) -> str:
    """Six decimals, or fewer if that is exact."""
    if value and not 1e-4 <= abs(value) < 1e7:
        return f"{value:.3g}"
    text = f"{value + 0.0:.6f}"  # adding 0 turns -0 into 0
    return text.rstrip("0").rstrip(".") if abs(value - float(text)) < 1e-9 else text


def operand(value: float) -> str:
    return f"({figure(value)})" if value < 0 else figure(value)


def product_sum(pairs: Pairs) -> str:
    """a × b + c × d + ..., with only the largest terms if there are many."""
    shown = pairs
    if len(pairs) > SHOWN:
        shown = sorted(pairs, key=lambda pair: -abs(pair[0] * pair[1]))[: SHOWN - 1]
    terms = [f"{operand(a)} × {operand(b)}" for a, b in shown]
    if len(shown) < len(pairs):
        terms.append(f"{len(pairs) - len(shown)} more")
    return " + ".join(terms) or "0"


def adds_up(pairs: Pairs, total: float) -> bool:
    return bool(np.isclose(sum(a * b for a, b in pairs), total, rtol=1e-5, atol=1e-9))


def op_of(graph: Graph, node: int) -> Op:
    op = graph.nodes[node].op
    assert op, "a leaf has no op"
    return op


def filled(graph: Graph, values: Values, node: int, place: int, formula: str) -> str | None:
    """A formula of a node, with the numbers behind one of its values; None if they are many."""
    op, out = op_of(graph, node), values[node]
    inputs = [values[index] for index in graph.nodes[node].inputs]
    if op.elementwise:
        numbers = [operand(np.broadcast_to(x, out.shape).flat[place]) for x in inputs]
        text = formula.format(*numbers, out=operand(out.flat[place]))
        return re.sub(r"\((\([^()]*\))\)", r"\1", text)  # tanh((-1)) needs only one pair
    if formula != op.formula:
        return None
    if op.name == "dot":
        left, right = inputs
        row, unit = divmod(place, out.shape[-1])
        x, w = left.reshape(-1, len(right))[row], right[:, unit]
        used = np.flatnonzero(x) if len(x) > SHOWN else np.arange(len(x))
        return product_sum(list(zip(x[used].tolist(), w[used].tolist(), strict=True)))
    if op.name == "conv":
        return product_sum(_window_terms(graph, values, node, place))
    if op.name == "cross-entropy":
        return f"−log({figure(np.exp(-out.flat[place]))})"
    return None


def _window_terms(graph: Graph, values: Values, node: int, place: int) -> Pairs:
    """A filter's sum is linear in its weights, so each one's slope is the input that it meets."""
    image = graph.nodes[node].inputs[0]
    pairs: Pairs = []
    for edge in graph.edges:
        if edge.node == node and edge.input != image:
            met, weights = input_slopes(graph, values, edge, place), values[edge.input]
            pairs += zip(met[met != 0].tolist(), weights[met != 0].tolist(), strict=True)
    return pairs


def pulled(graph: Graph, values: Values, edge: Edge, g: Array) -> Array:
    """What an edge passes back, given this gradient at its node."""
    operands = [values[index] for index in (edge.node, *graph.nodes[edge.node].inputs)]
    if prepare := op_of(graph, edge.node).prepare:
        g = prepare(g, *operands)
    return edge.rule.pull(g, *operands)


def input_slopes(graph: Graph, values: Values, edge: Edge, place: int) -> Array:
    """∂(one value of the node)/∂(each value of the input)."""
    out = values[edge.node]
    return pulled(graph, values, edge, np.eye(1, out.size, place).reshape(out.shape))


def local_slopes(graph: Graph, values: Values, edge: Edge, place: int) -> dict[int, float] | None:
    """∂(each value of the node)/∂(one value of the input), where not 0; None if they are many."""
    out, source, op = values[edge.node], values[edge.input], op_of(graph, edge.node)
    if op.elementwise and out.shape == source.shape:
        return {place: float(pulled(graph, values, edge, np.ones(out.shape)).flat[place])}
    if op.name == "dot" and out.ndim == source.ndim == 2 and len(out) == 1 and out.size > 1:
        x, w = (values[index] for index in graph.nodes[edge.node].inputs)
        if source is w:
            row, unit = divmod(place, out.size)
            return {unit: float(x[0, row])}
        return dict(enumerate(w[place].tolist()))
    if out.size > FEW or op.prepare:
        return None
    slopes = (float(input_slopes(graph, values, edge, k).flat[place]) for k in range(out.size))
    return {k: slope for k, slope in enumerate(slopes) if slope} or {0: 0.0}


def measured_terms(graph: Graph, trace: Trace, edge: Edge, place: int) -> Pairs:
    """Where `local_slopes` has too many: each gradient that counts, with its slope as measured."""
    size = _nudge_size(trace.values[edge.input].flat[place])
    low, high = (_moved(graph, trace.values, edge, place, shift) for shift in (-size, size))
    slopes, gradients = (high - low) / (2 * size), trace.gradients[edge.node]
    counts = np.nan_to_num(slopes * gradients) != 0
    return list(zip(gradients[counts].tolist(), slopes[counts].tolist(), strict=True))


def chain(graph: Graph, trace: Trace, edge: Edge, place: int) -> list[Factor]:
    """From the loss down to this edge's input, or from the last node where paths join.

    It is empty if they join at this very edge.
    """
    factors: list[Factor] = []
    while (slopes := local_slopes(graph, trace.values, edge, place)) and len(slopes) == 1:
        ((place, slope),) = slopes.items()
        factors.insert(0, Factor(edge.input, slope))
        top = edge.node
        above = [other for other in graph.edges if other.input == top]
        if len(above) != 1:
            break
        edge = above[0]
    else:
        top = edge.input
    gradient = float(trace.gradients[top].flat[place])
    if not factors or (top == len(graph.nodes) - 1 and gradient == 1):
        return factors
    return [Factor(top, gradient, joined=True), *factors]


def nudge(
    graph: Graph, trace: Trace, edge: Edge, place: int, expected: float, watched: int | None = None
) -> Nudge:
    """Move one value where it enters a node. Watch the loss, or one value of that node."""

    def outcome(shift: float) -> float:
        values = list(trace.values)
        values[edge.node] = _moved(graph, values, edge, place, shift)
        if watched is not None:
            return values[edge.node].flat[watched]
        graph.forward(values, edge.node + 1)
        return (values[-1] * trace.gradients[-1]).sum()

    size = _nudge_size(trace.values[edge.input].flat[place])
    low, middle, high = outcome(-size), outcome(0), outcome(size)
    left, right = (middle - low) / size, (high - middle) / size
    measured = float(left + right) / 2
    rounding = 1e-15 * abs(middle) / size
    slack = 1e-5 * (1 + abs(expected)) + rounding
    if abs(measured - expected) <= slack:
        return Nudge(measured, "agrees")
    return Nudge(measured, "corner" if abs(left - right) > slack else "differs")


def _nudge_size(value: float) -> float:
    return EPSILON * max(1.0, abs(float(value)))


def _moved(graph: Graph, values: Values, edge: Edge, place: int, shift: float) -> Array:
    """The node's values, with one value shifted on its way along this edge only."""
    op = op_of(graph, edge.node)
    inputs = [values[index] for index in graph.nodes[edge.node].inputs]
    position = op.rules.index(edge.rule)
    inputs[position] = inputs[position].copy()
    inputs[position].flat[place] += shift
    return op.forward(*inputs)
