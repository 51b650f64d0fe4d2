"""The graph as a table: a row for each node, with what the pass has worked out so far."""

from dataclasses import dataclass

from ...arrays import Rows
from ...autograd import Node
from ...debugger.explain.stepping.arithmetic import formula_of
from .progress import Progress
from .reader import Reader

FEW_UNITS = 2  # A matrix with up to this many units gets a row for each of them.


@dataclass(frozen=True)
class Row:
    """One line of the table. It shows a node or, for a matrix, one unit's weights."""

    node: int
    inputs: tuple[int, ...]
    text: str
    short_text: str  # for a narrow table
    shape: str
    is_weight: bool
    count: int  # how many values it has
    anchor: int  # which of them must be in sight
    is_focus: bool  # whether that value is the one that the account spells out
    first: int  # which of them the lists below start with
    values: list[float] | None  # None until the pass has reached it
    gradients: list[float] | None


def rows(reader: Reader, progress: Progress) -> list[Row]:
    graph, trace = reader.shown.graph, reader.trace

    def row(node: Node, text: str, indices: Rows) -> Row:
        at, first, shown = progress.in_reach(node, indices)
        gradient = reader.gradient(node) if node in progress.summed else None
        return Row(
            node=reader.number[node],
            inputs=tuple(reader.number[source] for source in node.inputs),
            text=f"{text}  ?" if node.name == reader.display.asked else text,
            short_text=min(text, _as_call(node), key=len) if _is_wordy(node) else text,
            shape=_shape(reader, node),
            is_weight=node in reader.tracer.parameters.by_node,
            count=len(indices),
            anchor=at,
            is_focus=node is progress.node and progress.focus in shown.tolist(),
            first=first,
            values=trace.values[node].flat[shown].tolist() if node in progress.valued else None,
            gradients=None if gradient is None else gradient.flat[shown].tolist(),
        )

    order: dict[Node, None] = {}  # A given value comes just before its first use.
    for node in graph.nodes:
        if node.op:
            order |= dict.fromkeys((*node.inputs, node))
    return [row(node, *part) for node in order for part in _parts(reader, node, not node.op)]


def _parts(reader: Reader, node: Node, given: bool) -> list[tuple[str, Rows]]:
    """For each of a node's rows, its text and the indices of its values."""
    name, matrix = node.name, reader.matrices.get(node)
    if matrix and (width := len(matrix.columns)) > 1:
        units = range(width) if width <= FEW_UNITS else [reader.unit % width]
        return [(f"{name} to {matrix.columns[unit]}", reader.indices(node, unit)) for unit in units]
    text = name if given or reader.is_product(node) else f"{name} = {reader.formula(node)}"
    return [(text, reader.indices(node))]


def _is_wordy(node: Node) -> bool:
    """Whether its formula has words in it. Unlike `a + b`, it may then be shorter as a call."""
    return node.op is not None and any(map(str.isalpha, formula_of(node)))


def _as_call(node: Node) -> str:
    """The node written as a call of its op, such as `gates = lstm(e)`."""
    assert node.op
    name, source = node.name, node.inputs[0].name
    return f"{name} of {source}" if name == node.op.name else f"{name} = {node.op.name}({source})"


def _shape(reader: Reader, node: Node) -> str:
    """The node's shape for one example. A matrix's shape ends with its number of parameters."""
    if matrix := reader.matrices.get(node):
        return f"{matrix.shape[0]}×{matrix.shape[1]}={matrix.size}"
    value = reader.trace.values[node]
    return str(value.size) if reader.is_expression else reader.form(node).size(value.shape)
