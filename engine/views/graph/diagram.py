"""A small graph as boxes and arrows: a box for each node, and a local derivative on each edge."""

from dataclasses import dataclass

from ...arrays import Rows
from ...autograd import Node
from ...debugger.explain.stepping.arithmetic import derivative_of, terms
from ...layers.signal import Form
from ...models.edges import Edge
from .progress import Progress
from .reader import Reader

# A larger network would show only a corner of itself at a time, so it gets the table.
MOST_OPS, MOST_UNITS = 16, 10
MOST_WRITTEN_OPS = 40  # A [graph] was written to be looked at, so it may have more.


@dataclass(frozen=True)
class Box:
    """A node. It has all its numbers from the start, so that it keeps its size as they appear."""

    node: int
    name: str
    formula: str  # empty for a given value
    op: str
    is_weight: bool
    count: int  # how many values it has
    anchor: int  # which of them must be in sight
    first: int  # which of them the lists start with
    values: list[float]
    gradients: list[float]  # empty if it gets none
    shows_values: bool
    shows_gradients: bool
    is_asked: bool = False  # whether the student is to give its gradient


@dataclass(frozen=True)
class Arrow:
    source: int
    target: int
    # The local derivative at each of the source's values; empty if one reaches several, or if no
    # gradient comes this way.
    slopes: list[float]
    symbol: str  # the local derivative as a formula
    is_passed: bool  # whether the gradient has come back along it
    is_current: bool


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]  # Each comes after its inputs, and the loss is the last.
    arrows: list[Arrow]
    is_chain: bool  # whether it is a network, whose layers follow one another


def is_small(reader: Reader) -> bool:
    ops = [node for node in reader.shown.graph.nodes if node.op]
    if reader.is_expression:
        return len(ops) <= MOST_WRITTEN_OPS
    # A ranking task has a row for each candidate, and a box has no room for those.
    shapes = [reader.trace.values[node].shape for node in ops]
    are_vectors = all(reader.form(node) is Form.VECTOR for node in ops)
    are_short = all(shape[0] == 1 and shape[-1] <= MOST_UNITS for shape in shapes)
    return len(ops) <= MOST_OPS and are_vectors and are_short


def diagram(reader: Reader, progress: Progress) -> Diagram:
    nodes = [node for node in reader.shown.graph.nodes if not _is_literal(reader, node)]
    used = {source for node in nodes for source in node.inputs}
    boxes, arrows, sent = [], [], {}
    for node in (node for node in nodes if node.op or node in used):
        box, sent[node] = _box(reader, progress, node)
        boxes.append(box)
        for position, source in enumerate(node.inputs):
            if source in sent:
                arrows.append(_arrow(reader, progress, Edge(node, position), sent[source]))
    return Diagram(boxes, arrows, is_chain=not reader.is_expression)


def _is_literal(reader: Reader, node: Node) -> bool:
    """The 3 of `3 × a` stands in the formula, and a box for it would only repeat its name."""
    value = reader.trace.values[node]
    is_constant = not node.op and node not in reader.tracer.parameters.by_node
    return is_constant and value.size == 1 and node.name == f"{value.flat[0]:g}"


def _box(reader: Reader, progress: Progress, node: Node) -> tuple[Box, Rows]:
    name, indices, gradient = node.name, reader.indices(node), reader.gradient(node)
    if (matrix := reader.matrices.get(node)) and len(matrix.columns) > 1:
        name += f" to {matrix.columns[reader.unit % len(matrix.columns)]}"
    anchor, first, sent = progress.in_reach(node, indices)
    box = Box(
        node=reader.number[node],
        name=name,
        formula=reader.formula(node) if node.op else "",
        op=node.op.name if node.op else "",
        is_weight=node in reader.tracer.parameters.by_node,
        count=len(indices),
        anchor=anchor,
        first=first,
        values=reader.trace.values[node].flat[sent].tolist(),
        gradients=[] if gradient is None else gradient.flat[sent].tolist(),
        shows_values=node in progress.valued,
        shows_gradients=node in progress.summed,
        is_asked=node.name == reader.display.asked,
    )
    return box, sent


def _arrow(reader: Reader, progress: Progress, edge: Edge, sent: Rows) -> Arrow:
    slopes, symbol = [], ""
    # In the drill, a local derivative is for the student to find.
    if edge in (progress.edges if reader.display.asked else reader.shown.edges):
        symbol = reader.formula(edge.node, derivative_of(edge))
        for index in sent.tolist():
            if len(found := terms(reader.tracer, reader.trace, edge, index)) != 1:
                slopes.clear()
                break
            slopes.append(found[0].slope)
    is_current = edge == progress.edge or (progress.edge is None and progress.node is edge.node)
    if reader.display.asked:
        is_current = edge.input.name == reader.display.asked
    return Arrow(
        source=reader.number[edge.input],
        target=reader.number[edge.node],
        slopes=slopes,
        symbol=symbol,
        is_passed=edge in progress.edges,
        is_current=is_current,
    )
