"""The graph as a table: a row for each node, with what the pass has worked out so far."""

from dataclasses import dataclass

from ...arrays import Rows
from ..arithmetic import op_of
from ..stops import Stop
from .graph_reader import IMAGE_AXES, Reader

REACH = 16  # values each side of the one that must be in sight
FEW_UNITS = 2  # a matrix with no more gets a row for each


@dataclass(frozen=True)
class Row:
    """A node; or, for a matrix, one unit's weights."""

    node: int
    inputs: tuple[int, ...]
    text: str
    short_text: str  # for a narrow table
    shape: str
    is_weight: bool
    count: int  # how many values it has
    anchor: int  # which of them must be in sight
    is_focus: bool  # that one is being spelled out
    first: int  # which of them the lists below start with
    values: list[float] | None  # None until the pass has reached it
    gradients: list[float] | None


def rows(reader: Reader, passed: list[Stop], ahead: list[Stop], stop: Stop | None) -> list[Row]:
    graph, trace = reader.graph, reader.trace
    given = {i for i, node in enumerate(graph.nodes) if not node.op} | reader.wiring.constants
    known = given | {each.node for each in passed if each.phase == "forward"}
    # A gradient is shown once every path to it has been added.
    summed = {each.node for each in passed if each.edge}
    if summed:
        summed.add(reader.loss)
    summed -= {each.node for each in ahead if each.edge}

    current = stop.node if stop else None
    focus = anchor = length = 0
    if current is not None and current >= 0 and len(places := reader.places(current)):
        focus = reader.focus(current)
        anchor, length = int(places.searchsorted(focus)), len(places)

    def row(node: int, text: str, places: Rows) -> Row:
        # Rows of one length scroll together, so that a unit keeps its column.
        at = anchor if len(places) == length else 0
        first = max(at - REACH, 0)
        shown = places[first : first + 2 * REACH]
        gradient = reader.gradient(node) if node in summed else None
        return Row(
            node=node,
            inputs=() if node in given else graph.nodes[node].inputs,
            text=text,
            short_text=text if node in given else min(text, _as_call(reader, node), key=len),
            shape=_shape(reader, node),
            is_weight=node in reader.wiring.slots,
            count=len(places),
            anchor=at,
            is_focus=node == current and focus in shown,
            first=first,
            values=trace.values[node].flat[shown].tolist() if node in known else None,
            gradients=None if gradient is None else gradient.flat[shown].tolist(),
        )

    order: dict[int, None] = {}  # a given value comes just before its first use
    for index, node in enumerate(graph.nodes):
        if index not in given:
            order |= dict.fromkeys((*node.inputs, index))
    return [row(node, *part) for node in order for part in _parts(reader, node, node in given)]


def _parts(reader: Reader, node: int, given: bool) -> list[tuple[str, Rows]]:
    """The text and the places of each of a node's rows."""
    name, layer = reader.name(node), reader.matrices.get(node)
    if layer and (width := len(layer.units)) > 1:
        units = range(width) if width <= FEW_UNITS else [reader.unit % width]
        return [(f"{name} to {layer.units[unit]}", reader.places(node, unit)) for unit in units]
    text = name if given or reader.is_product(node) else f"{name} = {reader.formula(node)}"
    return [(text, reader.places(node))]


def _as_call(reader: Reader, node: int) -> str:
    """Such as `gates = lstm(e)`. An op that is named by a sign has no such form."""
    op, inputs = op_of(reader.graph, node), reader.graph.nodes[node].inputs
    if op.name == "dot" or not op.name[0].isalpha():
        return f"{reader.name(node)} = {reader.formula(node)}"
    name, source = reader.name(node), reader.name(inputs[0])
    return f"{name} of {source}" if name == op.name else f"{name} = {op.name}({source})"


def _shape(reader: Reader, node: int) -> str:
    """For one example. That of a matrix ends with how many parameters it has."""
    if layer := reader.matrices.get(node):
        inputs, units = layer.shape
        return f"{inputs}×{units}={inputs * units}"
    value = reader.trace.values[node]
    if reader.is_expression:
        return str(value.size)
    if value.ndim == IMAGE_AXES:
        _, height, width, units = value.shape
        return f"{units}@{height}×{width}"
    return "×".join(map(str, value.shape[1:] if len(value) == 1 else value.shape))
