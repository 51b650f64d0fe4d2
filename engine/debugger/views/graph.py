"""One example's way through the graph: every node's value and gradient, and the stop in words."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import Array
from ...models.graph import Edge
from ...models.network import Network, Trace
from ...models.optimizers import OPTIMIZERS
from ...models.weights import weight_at, weight_name
from ..arithmetic import (
    Nudge,
    chain,
    figure,
    filled,
    local_slopes,
    nudge,
    product_sum,
    operand,
    pulled,
)
from ..debugger import Debugger
from ..stops import Stop, stops
from .pane import Pane, has_weights

MOST = 24  # values of one node


@dataclass(frozen=True)
class Line:
    """A node; or, for a small matrix, one unit's weights."""

    node: int
    inputs: tuple[int, ...]
    text: str
    shape: str
    is_weight: bool
    values: list[float] | None  # None until the pass has reached it
    gradients: list[float] | None
    count: int
    focus: int | None  # which of the values is being spelled out


@dataclass(frozen=True)
class Update:
    name: str
    old: float
    gradient: float
    direction: float
    new: float


@dataclass(frozen=True)
class GraphView:
    example: str
    lines: list[Line]
    phase: str  # nothing, before stepping in
    progress: tuple[int, int]  # within the phase
    node: int
    source: int  # going backward, the node that the gradient comes from
    unit: int
    units: int
    token: tuple[int, int] | None  # in a sequence: which, and of how many
    parameters: int
    formulas: list[str] = field(default_factory=list)
    remark: str = ""
    nudge: Nudge | None = None
    features: list[tuple[str, float]] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    rate: float = 0.0


class _Reader:
    """Picks out of each node's array the few values worth showing, and knows their names."""

    def __init__(self, debugger: Debugger, network: Network, trace: Trace) -> None:
        self.network, self.trace, self.display = network, trace, debugger.display
        self.graph, self.wiring = network.graph, network.wiring
        self.is_expression = network.wiring.y is None
        self.matrices = {
            layer.node: layer for layer in network.wiring.layers if not self.is_expression
        }
        self.unit = debugger.display.unit or 0

    def name(self, node: int) -> str:
        return self.graph.nodes[node].name

    def places(self, node: int, unit: int | None = None) -> Array:
        """Positions in the flattened array: one unit's weights, or one row's or token's values."""
        value = self.trace.values[node]
        width = value.shape[-1]
        if self.is_expression or not value.size:
            return np.arange(value.size)
        if node in self.matrices:
            return np.arange((self.unit if unit is None else unit) % width, value.size, width)
        rows, row = value.size // width, 0
        if value.ndim == 3:
            row = min(self.display.token, rows - 1)
        elif rows == self.network.dataset.inputs.candidates:
            row = int(self.trace.values[self.wiring.scores].argmax()) if rows > 1 else 0
        elif rows > 1:
            weight = value if self.trace.gradients[node] is None else self.trace.gradients[node]
            row = int(np.abs(weight).argmax()) // width
        return np.arange(row * width, (row + 1) * width)

    def focus(self, node: int) -> int:
        places = self.places(node)
        if not len(places):
            return 0
        if node in self.matrices or (self.display.unit is None and len(places) > 8):
            weight = self.trace.gradients[node]
            weight = self.trace.values[node] if weight is None else weight
            return int(places[np.abs(weight.flat[places]).argmax()])
        return int(places[self.unit % len(places)])

    def feature(self, column: int) -> int:
        return column if self.trace.used is None else int(self.trace.used[column])

    def term(self, node: int) -> str:
        """A name that can follow ∂."""
        return f"({self.name(node)})" if "·" in self.name(node) else self.name(node)

    def label(self, node: int, place: int) -> str:
        """Such as `z[h2]`, or `V[x1→h2]`."""
        value, name = self.trace.values[node], self.term(node)
        if value.size == 1 and node not in self.matrices:
            return name
        row, column = divmod(place, value.shape[-1])
        if layer := self.matrices.get(node):
            row = self.feature(row) if layer is self.wiring.layers[0] else row
            return f"{name}[{weight_name(layer.inputs[row], layer.units[column])}]"
        layer = next((x for x in self.wiring.layers if x.bias_node == node), None)
        units = layer.units if layer else self.wiring.labels.get(node, ())
        if node == self.wiring.x or len(units) != value.shape[-1]:
            return f"{name}[{(place if self.is_expression else column) + 1}]"
        return units[column] if node in self.wiring.hidden else f"{name}[{units[column]}]"

    def formula(self, node: int, text: str | None = None) -> str:
        op, names = self.graph.nodes[node].op, map(self.name, self.graph.nodes[node].inputs)
        assert op
        return (text or op.formula).format(*names, out=self.name(node))


def look(debugger: Debugger) -> GraphView:
    network, state, dataset = debugger.network, debugger.state, debugger.dataset
    batch = network.batches.after(state.step)
    place = int(np.argmax(batch == debugger.example))
    reader = _Reader(debugger, network, network.trace(state, place))
    every = stops(network)
    passed = every[: debugger.stop] if debugger.stop else every
    stop = passed[-1] if debugger.stop else None
    phase = [other for other in every if stop and other.phase == stop.phase]
    example = "" if reader.is_expression else f"example {batch[place] + 1}"
    if len(batch) > 1:
        example += f", {place + 1} of {len(batch)} in the batch"
    embedded = reader.wiring.embedded
    tokens = len(dataset.inputs.row(batch[place])[0]) if embedded is not None else 0
    view = GraphView(
        example,
        _lines(reader, passed, every[len(passed) :], stop),
        stop.phase if stop else "",
        (phase.index(stop) + 1 if stop else 0, len(phase)),
        stop.node if stop else -1,
        stop.edge.node if stop and stop.edge else -1,
        reader.unit,
        max(
            max(layer.shape[0 if reader.is_expression else 1] for layer in reader.wiring.layers), 1
        ),
        (min(debugger.display.token, tokens - 1), tokens) if tokens else None,
        network.size,
    )
    with np.errstate(all="ignore"):
        if stop is None:
            return view
        if stop.phase == "features":
            return _features(view, reader, debugger, int(batch[place]))
        if stop.phase == "forward":
            return _forward(view, reader, stop.node)
        return _backward(view, reader, stop.edge) if stop.edge else _update(view, debugger)


def _lines(reader: _Reader, passed: list[Stop], ahead: list[Stop], stop: Stop | None) -> list[Line]:
    graph, trace, wiring = reader.graph, reader.trace, reader.wiring
    given = {i for i, node in enumerate(graph.nodes) if not node.op or i in wiring.constants}
    known = given | {each.node for each in passed if each.phase == "forward"}
    # A gradient is shown once every path to it has been added.
    summed = {s.node for s in passed if s.edge} - {s.node for s in ahead if s.edge}
    summed |= {len(graph.nodes) - 1} if any(each.edge for each in passed) else set()
    order: dict[int, None] = {}  # a given value comes just before its first use
    for index, node in enumerate(graph.nodes):
        if index not in given:
            order |= dict.fromkeys((*node.inputs, index))

    lines = []
    for index in order:
        value, layer = trace.values[index], reader.matrices.get(index)
        text = (
            reader.name(index)
            if index in given
            else f"{reader.name(index)} = {reader.formula(index)}"
        )
        if index not in given and "·" in reader.name(index):
            text = reader.name(index)
        width = len(layer.units) if layer else 1
        shape = (
            "×".join(map(str, layer.shape if layer else value.shape[len(value) == 1 :]))
            if not reader.is_expression
            else ""
        )
        for unit in range(width) if width == 2 else [reader.unit % width]:
            places, focus = reader.places(index, unit), reader.focus(index)
            at = np.flatnonzero(places == focus) if stop and index == stop.node else []
            start = int(at[0]) // 4 * 4 if len(at) and at[0] >= 4 else 0
            shown = places[start : start + MOST]
            lines.append(
                Line(
                    index,
                    () if index in given else graph.nodes[index].inputs,
                    f"{text} to {layer.units[unit]}" if layer and width > 1 else text,
                    shape,
                    index in wiring.slots,
                    value.flat[shown].tolist() if index in known else None,
                    trace.gradients[index].flat[shown].tolist() if index in summed else None,
                    len(places),
                    int(at[0]) - start if len(at) else None,
                )
            )
    return lines


def _features(view: GraphView, reader: _Reader, debugger: Debugger, row: int) -> GraphView:
    if reader.is_expression:
        return replace(
            view, remark="The inputs are given. Each node is worked out from those above it."
        )
    dataset = debugger.dataset
    places, values = dataset.inputs.row(row)
    kept = np.flatnonzero(values) if len(values) > 16 else np.arange(len(values))
    if len(values) > 16 and reader.wiring.embedded is None:
        kept = kept[np.argsort(-np.abs(values[kept]), kind="stable")]
    features = [(dataset.pipeline.names[places[i]], float(values[i])) for i in kept[:80]]
    total = dataset.inputs.width
    remark = (
        f"x holds the features: {len(kept):,} of {total:,} are not 0."
        if len(kept) < total
        else "x holds the features."
    )
    if (
        len(classes := getattr(dataset.task, "classes", ())) == 2
        and reader.network.loss != "cross-entropy"
    ):
        remark += f" y is +1 for {classes[1]} and -1 for {classes[0]}."
    return replace(
        view,
        features=features,
        remark=remark,
        formulas=[dataset.caption(row)[:300]] * dataset.inputs.sparse,
    )


def _forward(view: GraphView, reader: _Reader, node: int) -> GraphView:
    graph, values, place = reader.graph, reader.trace.values, reader.focus(node)
    op, label = graph.nodes[node].op, reader.label(node, place)
    assert op
    parts = (
        label,
        None if "·" in reader.name(node) else reader.formula(node),
        filled(graph, values, node, place, op.formula),
        figure(values[node].flat[place]),
    )
    view = replace(view, formulas=[_equation(*parts)])
    edge = next(
        (edge for edge in graph.edges if edge.node == node and values[edge.input].size), None
    )
    if edge is None:
        return view
    # The input that moves this value most is the one to nudge.
    slopes = pulled(
        graph, values, edge, np.eye(1, values[node].size, place).reshape(values[node].shape)
    )
    source = (
        place
        if op.elementwise and slopes.shape == values[node].shape
        else int(np.abs(slopes).argmax())
    )
    slope, name = float(slopes.flat[source]), reader.label(edge.input, source)
    check = nudge(graph, reader.trace, edge, source, slope, place)
    return replace(view, remark=_effect(name, label, slope), nudge=check)


def _backward(view: GraphView, reader: _Reader, edge: Edge) -> GraphView:
    graph, trace, place = reader.graph, reader.trace, reader.focus(edge.input)
    if not trace.values[edge.input].size:
        return replace(
            view, remark="This example has no known features, so these weights get no gradient."
        )
    loss, node, label = reader.name(-1), reader.term(edge.node), reader.label(edge.input, place)
    part = float(pulled(graph, trace.values, edge, trace.gradients[edge.node]).flat[place])
    slopes, factors = (
        local_slopes(graph, trace.values, edge, place),
        chain(graph, trace, edge, place),
    )
    rule = f"∂{loss}/∂{node} × ∂{node}/∂{reader.term(edge.input)}"
    local = f"∂{node}/∂{reader.term(edge.input)}", reader.formula(edge.node, edge.rule.slope)
    if slopes is None:
        formulas = [
            f"∂{loss}/∂{label} = Σ {rule}",
            f"  over all of {node} = {figure(part)}",
            _equation(*local),
        ]
    elif factors:
        ((at, slope),) = slopes.items()
        numbers = filled(graph, trace.values, edge.node, at, edge.rule.slope)
        if edge.node == len(graph.nodes) - 1:
            rule = reader.formula(edge.node, edge.rule.slope)
        steps = " × ".join(operand(slope) for *_, slope in factors)
        path = " ← ".join([loss] + [reader.name(below) for _, below, _ in factors])
        formulas = [
            _equation(*local, numbers, figure(slope)),
            f"∂{loss}/∂{label} = {rule}",
            f"  = {_equation(steps, figure(part))}",
        ]
        if len(factors) > 1:
            formulas.append(f"  along {path}")
    else:
        pairs = [(trace.gradients[edge.node].flat[at], slope) for at, slope in slopes.items()]
        formulas = [
            _equation(*local),
            f"∂{loss}/∂{label} = Σ {rule}, over the {len(pairs)} values of {node}",
            f"  = {product_sum(pairs)} = {figure(part)}",
        ]
    remark = _effect(label, loss, part)
    if (paths := sum(other.input == edge.input for other in graph.edges)) > 1:
        remark = f"This is one of {paths} paths, which add up to {figure(trace.gradients[edge.input].flat[place])}."
    return replace(
        view, formulas=formulas, remark=remark, nudge=nudge(graph, trace, edge, place, part)
    )


def _equation(*sides: str | None) -> str:
    """a = b = c, with no side said twice."""
    bare = (re.sub(r"^\(([^()]*)\)$", r"\1", side).replace("−1", "-1") for side in sides if side)
    return " = ".join(dict.fromkeys(bare))


def _effect(cause: str, effect: str, slope: float) -> str:
    if not slope:
        return f"Raising {cause} by ε leaves {effect} as it is."
    size = "" if abs(slope) == 1 else f"{abs(slope):.4g} "
    return f"Raising {cause} by ε {'raises' if slope > 0 else 'lowers'} {effect} by {size}ε."


def _update(view: GraphView, debugger: Debugger) -> GraphView:
    network, state = debugger.network, debugger.state
    train, after = debugger.timeline.train_at(state.step), state.copy()
    try:
        network.advance(after, state.step + 1, train)
    except FloatingPointError:
        return replace(view, remark="This update overflows, so it cannot be made.")
    trace, rate = network.trace(state), train.rate_at(state.step, network.batches.per_epoch)
    gradient, change = network.gradient(trace), state.weights - after.weights
    places = (
        np.arange(network.size)
        if network.size <= 8
        else np.argsort(-np.abs(change), kind="stable")[:60]
    )
    updates = [
        Update(
            weight_at(network.wiring, p).name,
            state.weights[p],
            gradient[p],
            change[p] / rate if rate else gradient[p],
            after.weights[p],
        )
        for p in places.tolist()
    ]
    remarks = [f"The gradient is the mean over the batch of {len(trace.rows)}."] * (
        len(trace.rows) > 1
    )
    extras = [name for name in ("l2", "l1", "clip") if getattr(train, name)]
    if extras or train.optimizer != "sgd":
        also = f", with {' and '.join(extras)}" if extras else ""
        remarks.append(f"The direction is the {OPTIMIZERS[train.optimizer].formula}{also}.")
    word = "direction" if extras or train.optimizer != "sgd" else "gradient"
    return replace(view, updates=updates, rate=rate, remark=" ".join(remarks), formulas=[word])


PANE = Pane(look, has_weights)
