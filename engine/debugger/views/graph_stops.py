"""Each kind of stop in words: its formula, its numbers, and a check made by nudging."""

import re
from dataclasses import dataclass, field

import numpy as np

from ...models.graph import Edge
from ...models.optimizers import OPTIMIZERS
from ...models.weights import weight_at
from .. import arithmetic
from ..arithmetic import Factor, Nudge, figure, filled, nudge, op_of, operand, product_sum
from ..debugger import Debugger
from .graph_reader import Reader
from .listing import caption, class_names
from .picking import SHORT, by_size, telling

FEATURES, UPDATES = 80, 60  # the most that are listed
FEW_WEIGHTS = 8  # so few are listed in their own order


@dataclass(frozen=True)
class Update:
    name: str
    old: float
    gradient: float
    direction: float  # what the optimizer makes of the gradient
    new: float


@dataclass(frozen=True)
class Updates:
    rate: float
    plain: bool  # the direction is the gradient itself
    weights: list[Update]


@dataclass(frozen=True)
class Account:
    formulas: list[str] = field(
        default_factory=list
    )  # one that starts with = goes on from the last
    path: str = ""  # the nodes that the chain rule's factors lead through
    remark: str = ""
    nudge: Nudge | None = None
    features: list[tuple[str, float]] = field(default_factory=list)
    updates: Updates | None = None


def of_features(reader: Reader, row: int) -> Account:
    if reader.is_expression:
        return Account(remark="The inputs are given. Each node is worked out from those above it.")
    dataset = reader.network.dataset
    places, values = dataset.inputs.row(row)
    names, total = dataset.pipeline.names, dataset.inputs.width
    if reader.wiring.embedded is not None:
        features, remark = [], f"x numbers the {len(places)} tokens, among {total:,} known words."
    else:
        features = [(names[places[i]], float(values[i])) for i in telling(values, FEATURES)]
        remark = "x holds the features."
        if len(values) < total or total > SHORT:
            remark = f"x holds the features: {np.count_nonzero(values):,} of {total:,} are not 0."
    classes = class_names(dataset)
    if len(classes) == 2 and reader.network.loss != "cross-entropy":
        remark += f" y is +1 for {classes[1]} and -1 for {classes[0]}."
    is_text = dataset.inputs.sparse or reader.wiring.embedded is not None
    return Account([caption(dataset, row)] if is_text else [], remark=remark, features=features)


def of_forward(reader: Reader, node: int) -> Account:
    graph, values, place = reader.graph, reader.trace.values, reader.focus(node)
    op, label, value = op_of(graph, node), reader.label(node, place), values[node].flat[place]
    formula = None if reader.is_product(node) else reader.formula(node)
    numbers = filled(graph, values, node, place, op.formula)
    edge = next((e for e in graph.edges if e.node == node and values[e.input].size), None)
    if edge is None:
        return Account([_equation(label, formula, numbers, figure(value))])

    # The input that moves this value most is the one to nudge.
    slopes = arithmetic.input_slopes(graph, values, edge, place)
    in_step = op.elementwise and slopes.shape == values[node].shape
    source = place if in_step else int(np.abs(slopes).argmax())
    slope, cause = float(slopes.flat[source]), reader.label(edge.input, source)
    if numbers is None:  # it may pick one value out, or take a mean
        inputs = values[edge.input]
        pairs = list(zip(slopes[slopes != 0].tolist(), inputs[slopes != 0].tolist(), strict=True))
        if pairs == [(1, value)]:
            numbers = cause
        elif pairs and arithmetic.adds_up(pairs, value):
            numbers = product_sum(pairs)
    if graph.nodes[node].inputs.count(edge.input) > 1:
        cause = f"only the first {cause}"
    return Account(
        [_equation(label, formula, numbers, figure(value))],
        remark=_effect(cause, label, slope),
        nudge=nudge(graph, reader.trace, edge, source, slope, watched=place),
    )


def of_backward(reader: Reader, edge: Edge) -> Account:
    graph, trace, place = reader.graph, reader.trace, reader.focus(edge.input)
    if not trace.values[edge.input].size:
        return Account(remark="This example has no known features, so no weight gets a gradient.")
    passed = arithmetic.pulled(graph, trace.values, edge, trace.gradients[edge.node])
    part = float(passed.flat[place])
    if factors := arithmetic.chain(graph, trace, edge, place):
        formulas = _one_path(reader, edge, place, factors, part)
    else:
        formulas = _many_paths(reader, edge, place, part)

    remark = _effect(reader.label(edge.input, place), reader.name(reader.loss), part)
    if (uses := sum(other.input == edge.input for other in graph.edges)) > 1:
        total = figure(trace.gradients[edge.input].flat[place])
        remark = f"This is one of {uses} paths, which add up to {total}."
    elif edge.input in reader.through_time and (whole := reader.gradient(edge.input)) is not None:
        total = float(whole.flat[place])
        if total != part:
            later = figure(total - part)
            remark = f"Back through time, later tokens add {later}, making {figure(total)}."
    check = nudge(graph, trace, edge, place, part)
    return Account(formulas, path=_path(reader, factors), remark=remark, nudge=check)


def _one_path(
    reader: Reader, edge: Edge, place: int, factors: list[Factor], part: float
) -> list[str]:
    """The value reaches the loss through one value of the node, so its gradient is a product."""
    graph, values = reader.graph, reader.trace.values
    wanted, above, local = _derivatives(reader, edge, place)
    at = next(iter(arithmetic.local_slopes(graph, values, edge, place) or {}))
    slope = (
        reader.formula(edge.node, edge.rule.slope),
        filled(graph, values, edge.node, at, edge.rule.slope),
        figure(factors[-1].slope),
    )
    if len(factors) == 1:  # the node is the loss itself
        return [_equation(wanted, *slope)]
    product = " × ".join(operand(factor.slope) for factor in factors)
    return [
        _equation(local, *slope),
        f"{wanted} = {above} × {local}",
        f"= {product} = {figure(part)}",
    ]


def _many_paths(reader: Reader, edge: Edge, place: int, part: float) -> list[str]:
    """The value reaches several values of the node, so its gradient is a sum of products."""
    graph, trace = reader.graph, reader.trace
    wanted, above, local = _derivatives(reader, edge, place)
    if slopes := arithmetic.local_slopes(graph, trace.values, edge, place):
        pairs = [(trace.gradients[edge.node].flat[at], slope) for at, slope in slopes.items()]
    else:
        pairs = arithmetic.measured_terms(graph, trace, edge, place)
    # Slopes that are measured at a corner do not add up, and are left unsaid.
    numbers = product_sum(pairs) if arithmetic.adds_up(pairs, part) else None
    return [
        _equation(local, reader.formula(edge.node, edge.rule.slope)),
        f"{wanted} = Σ {above} × {local}, over {reader.term(edge.node)}",
        f"= {_equation(numbers, figure(part))}",
    ]


def _derivatives(reader: Reader, edge: Edge, place: int) -> tuple[str, str, str]:
    """Their names: the one that is wanted, the one that came from above, and the local one."""
    loss, node = reader.term(reader.loss), reader.term(edge.node)
    wanted = f"∂{loss}/∂{reader.label(edge.input, place)}"
    return wanted, f"∂{loss}/∂{node}", f"∂{node}/∂{reader.term(edge.input)}"


def _path(reader: Reader, factors: list[Factor]) -> str:
    if len(factors) < 2:
        return ""
    names = [reader.name(factor.node) for factor in factors]
    if factors[0].node == reader.loss:  # its factor is the weight of the example's class
        return " ← ".join(names)
    skipped = ["…"] if factors[0].joined else []
    return " ← ".join([reader.name(reader.loss), *skipped, *names])


def of_update(debugger: Debugger) -> Account:
    network, state = debugger.network, debugger.state
    train, after = debugger.timeline.train_at(state.step), state.copy()
    try:
        network.advance(after, state.step + 1, train)
    except FloatingPointError:
        return Account(remark="This update overflows, so it cannot be made.")
    trace, rate = network.trace(state), train.rate_at(state.step, network.batches.per_epoch)
    gradient, change = network.gradient(trace), state.weights - after.weights
    few = network.size <= FEW_WEIGHTS
    weights = [
        Update(
            name=weight_at(network.wiring, place).name,
            old=state.weights[place],
            gradient=gradient[place],
            direction=change[place] / rate if rate else gradient[place],
            new=after.weights[place],
        )
        for place in (range(network.size) if few else by_size(change, UPDATES).tolist())
    ]

    remarks = []
    if len(trace.rows) > 1:
        remarks.append(f"The gradient is the mean over the batch of {len(trace.rows)}.")
    extras = [name for name in ("l2", "l1", "clip") if getattr(train, name)]
    plain = train.optimizer == "sgd" and not extras
    if not plain:
        also = f", with {' and '.join(extras)}" if extras else ""
        remarks.append(f"The direction is the {OPTIMIZERS[train.optimizer].formula}{also}.")
    return Account(remark=" ".join(remarks), updates=Updates(rate, plain, weights))


def _equation(*sides: str | None) -> str:
    """a = b = c, with no side said twice."""
    bare = (re.sub(r"^\(([^()]*)\)$", r"\1", side).replace("−1", "-1") for side in sides if side)
    return " = ".join(dict.fromkeys(bare))


def _effect(cause: str, effect: str, slope: float) -> str:
    if not slope:
        return f"Raising {cause} by ε leaves {effect} as it is."
    size = "" if abs(slope) == 1 else f"{abs(slope):.4g} "
    return f"Raising {cause} by ε {'raises' if slope > 0 else 'lowers'} {effect} by {size}ε."
