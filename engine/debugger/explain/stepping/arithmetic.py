"""Takes a gradient apart into the chain rule's terms, and checks a slope by nudging a value.

An index counts through a node's flattened array.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ....arrays import Array
from ....autograd import Node, Values
from ....models.edges import Edge
from ....models.tracer import Trace, Tracer
from .numerals import Pairs
from .shown_graph import label_cells, shown_graph

FEW = 32  # A node with up to this many values can afford a backward pass for each of them.
EPSILON = 1e-6  # the size of a nudge; for a value above 1, it grows in proportion


@dataclass(frozen=True)
class Nudge:
    """A slope measured by moving a value a little each way: a finite-difference gradient check."""

    measured: float
    verdict: Literal["agrees", "corner", "differs"]  # At a corner, the two sides differ.


class Term(NamedTuple):
    """One value of an input reaches the loss through one value of a node."""

    at: int  # the index of that value of the node
    gradient: float  # ∂loss/∂node
    slope: float  # ∂node/∂input, the local derivative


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


def input_slopes(values: Values, edge: Edge, index: int) -> Array:
    """∂(one value of the node)/∂(each value of the input)."""
    out = values[edge.node]
    # A gradient that is 1 at this value and 0 elsewhere comes back as this value's own slopes.
    return edge.backward(values, np.eye(1, out.size, index).reshape(out.shape))


def terms(tracer: Tracer, trace: Trace, edge: Edge, index: int) -> list[Term]:
    """What this edge passes back to one value of its input is the sum of gradient × slope."""
    gradients = trace.gradients[edge.node]
    if (slopes := _local_slopes(tracer, trace.values, edge, index)) is None:
        # A backward pass for each value would take too long, but one nudge moves them all.
        size = _nudge_size(tracer, trace.values, edge.input, index)
        low, high = (_moved(trace.values, edge, index, shift) for shift in (-size, size))
        measured = (high - low) / (2 * size)
        reached = np.flatnonzero(np.nan_to_num(measured * gradients))
        slopes = dict(zip(reached.tolist(), measured.flat[reached].tolist(), strict=True))
    above = gradients.flat[list(slopes)].tolist() if slopes else []
    return list(map(Term, slopes, above, slopes.values()))


def _local_slopes(
    tracer: Tracer, values: Values, edge: Edge, index: int
) -> dict[int, float] | None:
    """∂(each value of the node that it reaches)/∂(one value of the input); None if too costly."""
    out, source, shown = values[edge.node], values[edge.input], shown_graph(tracer)
    if edge.op.elementwise and out.shape == source.shape:
        return {index: float(edge.backward(values, np.ones(out.shape)).flat[index])}
    if shown.probabilities and edge.node in (shown.probabilities, shown.loss):
        # The loss reads only the label's probability, so no other is on a path to it.
        p, row = values[shown.probabilities], index // source.shape[-1]
        label = int(label_cells(p, values[shown.loss.inputs[1]])[row])
        if edge.node is shown.loss:
            return {row: float(edge.backward(values, np.ones(out.shape)).flat[index])}
        return {label: float(p.flat[label] * ((index == label) - p.flat[index]))}
    if derivatives := tracer.working(edge.node).derivatives:
        return derivatives(edge.position, index, *edge.operands(values)[1:])
    if out.size > FEW or edge.op.prepare:
        return None
    slopes = (float(input_slopes(values, edge, k).flat[index]) for k in range(out.size))
    return {k: slope for k, slope in enumerate(slopes) if slope or out.size == 1}


def nudge_node(
    tracer: Tracer, values: Values, edge: Edge, index: int, watched: int, expected: float
) -> Nudge | None:
    """Move one value where it enters a node, and watch one value of that node."""

    def outcome(shift: float) -> float:
        return _moved(values, edge, index, shift).flat[watched]

    size = _nudge_size(tracer, values, edge.input, index)
    return _judged(outcome, values[edge.node].flat[watched], size, expected)


def nudge_loss(
    tracer: Tracer, trace: Trace, edges: Sequence[Edge], index: int, expected: float
) -> Nudge | None:
    """Move one value of a node on its way along one of its edges, or along all. Watch the loss."""
    shown, values, node = shown_graph(tracer), trace.values, edges[0].input
    start, size = trace.gradients[shown.loss], _nudge_size(tracer, values, node, index)

    def outcome(shift: float) -> float:
        if len(edges) == 1:
            moved = edges[0].node, _moved(values, edges[0], index, shift)
        else:
            moved = node, _shifted(values[node], index, shift)
        return (shown.loss_after(values, *moved) * start).sum()

    return _judged(outcome, (values[shown.loss] * start).sum(), size, expected)


def _judged(
    outcome: Callable[[float], float], middle: float, size: float, expected: float
) -> Nudge | None:
    left, right = (middle - outcome(-size)) / size, (outcome(size) - middle) / size
    measured = float(left + right) / 2
    if not np.isfinite([measured, expected]).all():  # After an overflow there is nothing to check.
        return None
    rounding = 1e-15 * abs(middle) / size
    slack = 1e-5 * (1 + abs(expected)) + rounding
    if abs(measured - expected) <= slack:
        return Nudge(measured, "agrees")
    return Nudge(measured, "corner" if abs(left - right) > slack else "differs")


def _nudge_size(tracer: Tracer, values: Values, node: Node, index: int) -> float:
    size = abs(float(values[node].flat[index]))
    # A probability may be far smaller than a nudge, and must stay above 0.
    return EPSILON * (size or 1.0 if node is shown_graph(tracer).probabilities else max(size, 1.0))


def _shifted(value: Array, index: int, shift: float) -> Array:
    value = value.copy()
    value.flat[index] += shift
    return value


def _moved(values: Values, edge: Edge, index: int, shift: float) -> Array:
    """The node's values, with one value shifted on its way along this edge only."""
    inputs = edge.operands(values)[1:]
    inputs[edge.position] = _shifted(inputs[edge.position], index, shift)
    return edge.op.forward(*inputs)
