"""Spells out one node or edge of a trace with its numbers, and checks it by nudging an input.

An index counts through a node's flattened array.
"""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Array
from ...autograd import Node, Values
from ...figures import brief
from ...layers.signal import Calculation, Terms
from ...models.edges import Edge
from ...models.tracer import Trace, Tracer

SHOWN = 4  # the most terms of a sum that are written out
FEW = 32  # A node with up to this many values can afford a backward pass for each of them.
EPSILON = 1e-6  # the size of a nudge; for a value above 1, it grows in proportion

Pairs = list[tuple[float, float]]  # the factors of each term of a sum


@dataclass(frozen=True)
class Nudge:
    """A slope measured by moving a value a little each way: a finite-difference gradient check."""

    measured: float
    verdict: Literal["agrees", "corner", "differs"]  # At a corner, the two sides differ.


@dataclass(frozen=True)
class Factor:
    """One link of the chain rule."""

    node: Node  # the input that this link leads down to
    slope: float
    joined: bool = False  # whether several paths meet at the node, so that this is their sum


def figure(value: float) -> str:
    """Six decimals, or fewer if that is exact."""
    if np.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value and not 1e-4 <= abs(value) < 1e7:
        return brief(value, 3)
    text = f"{value + 0.0:.6f}"  # Adding 0 turns -0 into 0.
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


def formula_of(node: Node) -> str:
    """A node's formula, with {0} and {1} for its inputs. If the op gives none, it is a call."""
    assert node.op
    blanks = ", ".join(f"{{{position}}}" for position in range(len(node.inputs)))
    return node.op.formula or f"{node.op.name}({blanks})"


def derivative_of(edge: Edge) -> str:
    """The formula of an edge's local derivative, or an empty string if the op gives none."""
    return edge.op.derivatives[edge.position] if edge.position < len(edge.op.derivatives) else ""


def filled(values: Values, node: Node, index: int, formula: str) -> str | None:
    """A formula of an elementwise node, with the numbers behind one of its values."""
    if not (node.op and node.op.elementwise):
        return None
    out = values[node]
    numbers = [operand(np.broadcast_to(values[x], out.shape).flat[index]) for x in node.inputs]
    return _tidied(formula.format(*numbers, out=operand(out.flat[index])))


def worked_out(tracer: Tracer, values: Values, node: Node, index: int) -> str | None:
    """The arithmetic that gives one of a node's values, if its layer can say."""
    working = tracer.working(node)
    if working.terms:
        return _sum_of(working.terms(index, *(values[source] for source in node.inputs)))
    return filled(values, node, index, formula_of(node))


def numbers_of(line: Calculation) -> str:
    shown = (_sum_of(each) if isinstance(each, tuple) else operand(each) for each in line.operands)
    return _tidied(line.numbers.format(*shown))


def _sum_of(terms: Terms) -> str:
    left, right = terms
    used = np.flatnonzero(left) if len(left) > SHOWN else np.arange(len(left))
    return product_sum(list(zip(left[used].tolist(), right[used].tolist(), strict=True)))


def _tidied(text: str) -> str:
    return re.sub(r"\((\([^()]*\))\)", r"\1", text)  # tanh((-1)) needs only one pair.


def input_slopes(values: Values, edge: Edge, index: int) -> Array:
    """∂(one value of the node)/∂(each value of the input)."""
    out = values[edge.node]
    # A gradient that is 1 at this value and 0 elsewhere comes back as this value's own slopes.
    return edge.backward(values, np.eye(1, out.size, index).reshape(out.shape))


def local_slopes(tracer: Tracer, values: Values, edge: Edge, index: int) -> dict[int, float] | None:
    """∂(each value of the node)/∂(one value of the input), where not 0; None if they are many."""
    out, source = values[edge.node], values[edge.input]
    if edge.op.elementwise and out.shape == source.shape:
        return {index: float(edge.backward(values, np.ones(out.shape)).flat[index])}
    if derivatives := tracer.working(edge.node).derivatives:
        return derivatives(edge.position, index, *edge.operands(values)[1:])
    if out.size > FEW or edge.op.prepare:
        return None
    slopes = (float(input_slopes(values, edge, k).flat[index]) for k in range(out.size))
    return {k: slope for k, slope in enumerate(slopes) if slope} or {0: 0.0}


def measured_terms(trace: Trace, edge: Edge, index: int) -> Pairs:
    """The terms of a gradient's sum, found by nudging, for where `local_slopes` gives None."""
    size = _nudge_size(trace.values[edge.input].flat[index])
    low, high = (_moved(trace.values, edge, index, shift) for shift in (-size, size))
    slopes, gradients = (high - low) / (2 * size), trace.gradients[edge.node]
    counts = np.nan_to_num(slopes * gradients) != 0
    return list(zip(gradients[counts].tolist(), slopes[counts].tolist(), strict=True))


def chain(tracer: Tracer, trace: Trace, edge: Edge, index: int) -> list[Factor]:
    """The chain rule's factors, from the loss down to this edge's input.

    Where paths join, the gradient is a sum and not a product, so the list starts at the last such
    node. It is empty if they join at this very edge.
    """
    factors: list[Factor] = []
    while (slopes := local_slopes(tracer, trace.values, edge, index)) and len(slopes) == 1:
        ((index, slope),) = slopes.items()
        factors.insert(0, Factor(edge.input, slope))
        top = edge.node
        above = [other for other in tracer.edges if other.input is top]
        if len(above) != 1:
            break
        edge = above[0]
    else:
        top = edge.input
    gradient = float(trace.gradients[top].flat[index])
    if not factors or (top is tracer.loss and gradient == 1):
        return factors
    return [Factor(top, gradient, joined=True), *factors]


def nudge(
    tracer: Tracer,
    trace: Trace,
    edge: Edge,
    index: int,
    expected: float,
    watched: int | None = None,
) -> Nudge:
    """Move one value where it enters a node. Watch the loss, or one value of that node."""
    # The nodes made after this one may depend on it, so their values are worked out afresh.
    unchanged = {
        node: value
        for node, value in trace.values.items()
        if node.op is None or node.serial_number < edge.node.serial_number
    }

    def outcome(shift: float) -> float:
        moved = _moved(trace.values, edge, index, shift)
        if watched is not None:
            return moved.flat[watched]
        values = tracer.graph.evaluate(unchanged | {edge.node: moved})
        return (values[tracer.loss] * trace.gradients[tracer.loss]).sum()

    size = _nudge_size(trace.values[edge.input].flat[index])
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


def _moved(values: Values, edge: Edge, index: int, shift: float) -> Array:
    """The node's values, with one value shifted on its way along this edge only."""
    inputs = edge.operands(values)[1:]
    inputs[edge.position] = inputs[edge.position].copy()
    inputs[edge.position].flat[index] += shift
    return edge.op.forward(*inputs)
