"""Each kind of substep in words: its formula, its numbers, and a check made by nudging."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from ...autograd import Node
from ...autograd.losses import LOSSES
from ...debugger.debugger import Debugger
from ...debugger.explain import arithmetic
from ...debugger.explain.arithmetic import (
    Factor,
    Nudge,
    figure,
    filled,
    nudge,
    operand,
    product_sum,
)
from ...figures import brief
from ...layers.signal import Calculation
from ...models.edges import Edge
from ...models.learner import Learner
from ...models.state import Diverged
from ...models.weight_names import name_of
from ..mentions import caption
from ..picking import SHORT, by_size, telling
from . import strips
from .reader import Reader
from .strips import Strip

FEATURES, UPDATES = 80, 60  # the most features, and the most updated weights, that are listed
FEW_WEIGHTS = 8  # Up to this many weights are listed in their own order, and not by size.
HIDDEN = "That token is masked, so it gets no attention and passes back no gradient."
DIRECTIONS = {
    "sgd": "gradient",
    "momentum": "velocity, which is momentum × velocity + gradient",
    "adagrad": "gradient / √(sum of squared gradients)",
    "adam": "mean gradient / √(mean squared gradient)",
    "adamw": "mean gradient / √(mean squared gradient) + weight_decay × weight",
}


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
    plain: bool  # whether the direction is simply the gradient
    weights: list[Update]


@dataclass(frozen=True)
class Account:
    """What is said below the graph about one substep."""

    # A formula that starts with = continues the one before it.
    formulas: list[str] = field(default_factory=list)
    path: str = ""  # the nodes that the chain rule's factors lead through
    remark: str = ""
    nudge: Nudge | None = None
    features: list[tuple[str, float]] = field(default_factory=list)
    updates: Updates | None = None
    strip: Strip | None = None


def of_features(reader: Reader, learner: Learner, row: int) -> Account:
    if reader.is_expression:
        return Account(remark="The inputs are given. Each node is worked out from those above it.")
    dataset = learner.dataset
    if tokens := strips.of_tokens(reader):
        remark = f"x and y hold the tokens' numbers, among {dataset.inputs.width:,} that are known."
        return Account(remark=remark, strip=tokens)
    indices, values = dataset.inputs.row(row)
    names, total = dataset.pipeline.names, dataset.inputs.width
    if reader.tracer.embedded is not None:
        features, remark = [], f"x numbers the {len(indices)} tokens, among {total:,} known words."
        if not len(indices):
            remark = "This text has no tokens, so x holds only padding."
    else:
        features = [(names[indices[i]], float(values[i])) for i in telling(values, FEATURES)]
        remark = "x holds the features."
        if len(values) < total or total > SHORT:
            remark = f"x holds the features: {np.count_nonzero(values):,} of {total:,} are not 0."
    classes = dataset.task.class_names
    if len(classes) == 2 and LOSSES[learner.loss_name or ""].encoding == "sign":
        remark += f" y is +1 for {classes[1]} and -1 for {classes[0]}."
    is_text = dataset.inputs.sparse or reader.tracer.embedded is not None
    return Account([caption(dataset, row)] if is_text else [], remark=remark, features=features)


def of_forward(reader: Reader, node: Node) -> Account:
    account = replace(_of_value(reader, node), strip=strips.of_node(reader, node))
    if node is reader.tracer.loss and reader.tracer.dataset.task.per_token:
        losses, factor = reader.trace.values[node].sum(), reader.trace.gradients[node].flat[0]
        total = f"{figure(losses)} / {figure(1 / factor)} = {figure(losses * factor)}"
        account.formulas.append(f"{reader.goal} = Σ loss / a row's mean length = {total}")
    return account


def _of_value(reader: Reader, node: Node) -> Account:
    tracer, values, index = reader.tracer, reader.trace.values, reader.focus(node)
    label, value = reader.label(node, index), values[node].flat[index]
    formula = None if reader.is_product(node) else reader.formula(node)
    numbers = arithmetic.worked_out(tracer, values, node, index)
    if (working := tracer.working(node)).lines:
        lines = working.lines(index, values[node], *(values[each] for each in node.inputs))
        if lines[0].name:  # The node has several parts, and each has a line.
            return Account(list(map(_written, lines)), remark=working.legend)
        numbers = arithmetic.numbers_of(lines[0])
    if value == -np.inf:
        remark = "exp(-∞) is 0, so that token will get no attention."
        return Account(
            [_equation(label, formula, numbers, figure(value))],
            remark=remark * _is_masked(reader, node),
        )
    edge = next((e for e in tracer.edges if e.node is node and values[e.input].size), None)
    if edge is None:
        return Account([_equation(label, formula, numbers, figure(value))])

    # The input that moves this value most is the one to nudge.
    slopes = arithmetic.input_slopes(values, edge, index)
    # An elementwise op reads its input at the same index, even where the slope there is 0.
    same_index = edge.op.elementwise and slopes.shape == values[node].shape
    same_index = same_index or _is_masked(reader, edge.input)
    source = index if same_index else int(np.abs(slopes).argmax())
    slope, cause = float(slopes.flat[source]), reader.label(edge.input, source)
    if numbers is None:  # The slopes show whether the op picks out one value, or is a weighted sum.
        inputs = values[edge.input]
        pairs = list(zip(slopes[slopes != 0].tolist(), inputs[slopes != 0].tolist(), strict=True))
        if pairs == [(1, value)]:
            numbers = cause
        elif pairs and arithmetic.adds_up(pairs, value):
            numbers = product_sum(pairs)
    if _is_masked(reader, edge.input) and not np.isfinite(values[edge.input].flat[source]):
        return Account([_equation(label, formula, numbers, figure(value))], remark=HIDDEN)
    if node.inputs.count(edge.input) > 1:
        cause = f"only the first {cause}"
    return Account(
        [_equation(label, formula, numbers, figure(value))],
        remark=_effect(cause, label, slope),
        nudge=nudge(tracer, reader.trace, edge, source, slope, watched=index),
    )


def of_backward(reader: Reader, edge: Edge) -> Account:
    tracer, trace, index = reader.tracer, reader.trace, reader.focus(edge.input)
    if not trace.values[edge.input].size:
        return Account(
            remark="This example has no known features, so these weights get no gradient."
        )
    strip = strips.of_node(reader, edge.input, with_gradient=True)
    if _is_masked(reader, edge.input) and trace.values[edge.input].flat[index] == -np.inf:
        return Account([f"{_derivatives(reader, edge, index)[0]} = 0"], remark=HIDDEN, strip=strip)
    passed = edge.backward(trace.values, trace.gradients[edge.node])
    part = float(passed.flat[index])
    if (working := tracer.working(edge.input)).lines_back:
        operands = (trace.values[node] for node in (edge.input, *edge.input.inputs))
        lines = working.lines_back(index, trace.gradients[edge.input], *operands)
        return Account(list(map(_written, lines)), remark=working.legend_back)
    if factors := arithmetic.chain(tracer, trace, edge, index):
        formulas = _one_path(reader, edge, index, factors, part)
    else:
        formulas = _many_paths(reader, edge, index, part)

    remark = _effect(reader.label(edge.input, index), reader.goal, part)
    if (uses := sum(other.input is edge.input for other in tracer.edges)) > 1:
        total = figure(trace.gradients[edge.input].flat[index])
        remark = f"This is one of {uses} paths, which add up to {total}."
    elif edge.input in reader.through_time and (whole := reader.gradient(edge.input)) is not None:
        total = float(whole.flat[index])
        if total != part:
            later = figure(total - part)
            remark = f"Back through time, later tokens add {later}, making {figure(total)}."
    check = nudge(tracer, trace, edge, index, part)
    return Account(formulas, path=_path(reader, factors), remark=remark, nudge=check, strip=strip)


def _one_path(
    reader: Reader, edge: Edge, index: int, factors: list[Factor], part: float
) -> list[str]:
    """The value reaches the loss through one value of the node, so its gradient is a product."""
    tracer, values = reader.tracer, reader.trace.values
    wanted, above, local = _derivatives(reader, edge, index)
    at = next(iter(arithmetic.local_slopes(tracer, values, edge, index) or {}))
    slope = (
        reader.formula(edge.node, arithmetic.derivative_of(edge)),
        filled(values, edge.node, at, arithmetic.derivative_of(edge)),
        figure(factors[-1].slope),
    )
    if len(factors) == 1:  # The node is the loss itself, so there is no chain to multiply.
        return [_equation(wanted, *slope)]
    product = " × ".join(operand(factor.slope) for factor in factors)
    return [
        _equation(local, *slope),
        f"{wanted} = {above} × {local}",
        f"= {product} = {figure(part)}",
    ]


def _many_paths(reader: Reader, edge: Edge, index: int, part: float) -> list[str]:
    """The value reaches several values of the node, so its gradient is a sum of products."""
    tracer, trace = reader.tracer, reader.trace
    wanted, above, local = _derivatives(reader, edge, index)
    if slopes := arithmetic.local_slopes(tracer, trace.values, edge, index):
        pairs = [(trace.gradients[edge.node].flat[at], slope) for at, slope in slopes.items()]
    else:
        pairs = arithmetic.measured_terms(trace, edge, index)
    # Slopes measured at a corner, such as ReLU's at 0, do not add up, so they are not shown.
    numbers = product_sum(pairs) if arithmetic.adds_up(pairs, part) else None
    return [
        _equation(local, reader.formula(edge.node, arithmetic.derivative_of(edge))),
        f"{wanted} = Σ {above} × {local}, over {reader.term(edge.node)}",
        f"= {_equation(numbers, figure(part))}",
    ]


def _derivatives(reader: Reader, edge: Edge, index: int) -> tuple[str, str, str]:
    """The names of the chain rule's three derivatives: ∂loss/∂input, ∂loss/∂node, ∂node/∂input."""
    loss, node = reader.goal, reader.term(edge.node)
    wanted = f"∂{loss}/∂{reader.label(edge.input, index)}"
    return wanted, f"∂{loss}/∂{node}", f"∂{node}/∂{reader.term(edge.input)}"


def _path(reader: Reader, factors: list[Factor]) -> str:
    if len(factors) < 2:
        return ""
    names = [factor.node.name for factor in factors]
    # The loss has a factor of its own only if it is scaled, as by its class's weight.
    if factors[0].node is reader.tracer.loss:
        return " ← ".join(dict.fromkeys([reader.goal, *names]))
    skipped = ["…"] if factors[0].joined else []
    return " ← ".join([reader.goal, *skipped, *names])


def of_update(debugger: Debugger) -> Account:
    learner, tracer, state = debugger.learner, debugger.tracer, debugger.state
    train, after = debugger.timeline.train_at(state.step), state.copy()
    traces = []
    try:
        learner.advance(after, state.step + 1, train, traces.append)
    except Diverged:
        return Account(remark="This update overflows, so it cannot be made.")
    (trace,) = traces
    rate = train.rate_at(state.step, learner.batches.per_epoch)
    gradient, change = tracer.gradient(trace), state.weights - after.weights
    few = learner.size <= FEW_WEIGHTS
    weights = [
        Update(
            name=name_of(learner.parameters, index),
            old=float(state.weights[index]),
            gradient=float(gradient[index]),
            direction=float(change[index] / rate if rate else gradient[index]),
            new=float(after.weights[index]),
        )
        for index in (range(learner.size) if few else by_size(change, UPDATES).tolist())
    ]

    remarks = []
    if len(trace.rows) > 1:
        remarks.append(f"The gradient is the mean over the batch of {len(trace.rows)}.")
    extras = [name for name in ("l2", "l1", "clip") if getattr(train, name)]
    plain = train.optimizer == "sgd" and not extras
    if not plain:
        also = f", with {' and '.join(extras)}" if extras else ""
        remarks.append(f"The direction is the {DIRECTIONS[train.optimizer]}{also}.")
    return Account(remark=" ".join(remarks), updates=Updates(rate, plain, weights))


def _is_masked(reader: Reader, node: Node) -> bool:
    return node in reader.attention and node is reader.attention[node].masked


def _written(line: Calculation) -> str:
    return _equation(line.name, line.formula, arithmetic.numbers_of(line), figure(line.value))


def _equation(*sides: str | None) -> str:
    """Join the sides as a = b = c, leaving out any that is missing or repeats another."""
    bare = (re.sub(r"^\(([^()]*)\)$", r"\1", side).replace("−1", "-1") for side in sides if side)
    return " = ".join(dict.fromkeys(bare))


def _effect(cause: str, effect: str, slope: float) -> str:
    if not slope:
        return f"Raising {cause} by ε leaves {effect} as it is."
    size = "" if abs(slope) == 1 else f"{brief(abs(slope))} "
    return f"Raising {cause} by ε {'raises' if slope > 0 else 'lowers'} {effect} by {size}ε."
