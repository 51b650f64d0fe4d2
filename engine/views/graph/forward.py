"""The forward pass in words: the features, and then each node's formula and numbers."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...autograd import Node
from ...debugger.explain.stepping import arithmetic
from ...debugger.explain.stepping.numerals import SHOWN, equation
from ...models.learner import Learner
from ..mentions import caption
from ..picking import SHORT, telling
from . import softmax, strips
from .account import HIDDEN, Account, effect
from .reader import Reader

FEATURES = 80  # the most that are listed


def of_features(reader: Reader, learner: Learner, row: int) -> Account:
    if reader.is_expression:
        return Account(
            remark="The inputs are given. Each node is worked out from those that lead to it."
        )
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
    if len(classes) == 2 and reader.trace.values[reader.tracer.scores].shape[-1] == 1:
        remark += f" y is +1 for {classes[1]} and -1 for {classes[0]}."
    is_text = dataset.inputs.sparse or reader.tracer.embedded is not None
    return Account([caption(dataset, row)] if is_text else [], remark=remark, features=features)


def of_forward(reader: Reader, node: Node) -> Account:
    if softmax.is_over_classes(reader, node):
        return softmax.of_probabilities(reader, node)
    account = replace(_of_value(reader, node), strip=strips.of_node(reader, node))
    if node is reader.loss and reader.is_scaled:
        account.formulas.append(_total(reader))
    return account


def _total(reader: Reader) -> str:
    """What the gradients are taken of, where that is not the loss node's one value."""
    numerals, name = reader.numerals, reader.loss.name
    losses, factors = reader.trace.values[reader.loss], reader.trace.gradients[reader.loss]
    total = numerals.figure((losses * factors).sum())
    if reader.tracer.dataset.task.per_token:
        numbers = f"{numerals.figure(losses.sum())} / {numerals.figure(1 / factors.flat[0])}"
        return equation(reader.goal, f"Σ {name} / a row's mean length", numbers, total)
    if (factors == 1).all() and losses.size <= SHOWN:
        return equation(reader.goal, f"Σ {name}", numerals.total(losses.ravel().tolist()), total)
    formula = f"{'Σ ' * (losses.size > 1)}the row's weight × {name}"
    return equation(reader.goal, formula, numerals.sum_of((factors.ravel(), losses.ravel())), total)


def _of_value(reader: Reader, node: Node) -> Account:
    numerals, values, index = reader.numerals, reader.trace.values, reader.focus(node)
    label, value = reader.label(node, index), values[node].flat[index]
    formula = None if reader.is_product(node) else reader.formula(node)
    working, operands = reader.tracer.working(node), [values[each] for each in node.inputs]
    numbers = numerals.filled(values, node, index, arithmetic.formula_of(node))
    if working.terms:
        numbers = numerals.sum_of(working.terms(index, *operands))
    if working.lines:
        lines = working.lines(index, values[node], *operands)
        if lines[0].name:  # The node has several parts, and each has a line.
            return Account(list(map(numerals.written, lines)), remark=working.legend)
        numbers = numerals.numbers_of(lines[0])
    if node is reader.loss and (p := reader.shown.probabilities):
        right = reader.label_cell(index)
        formula = f"−log {reader.label(p, right)}"
        if softmax.underflows(reader, right):
            written = equation(label, formula, numerals.figure(value))
            return Account([written], remark=softmax.UNDERFLOW)
        numbers = f"−log({numerals.figure(values[p].flat[right])})"

    def account(**rest: Any) -> Account:
        return Account([equation(label, formula, numbers, numerals.figure(value))], **rest)

    if value == -np.inf:
        remark = "exp(-∞) is 0, so that token will get no attention."
        return account(remark=remark * reader.is_masked(node))
    edge = next((e for e in reader.shown.edges if e.node is node and values[e.input].size), None)
    if edge is None:
        return account()

    # The input that moves this value most is the one to nudge.
    slopes = arithmetic.input_slopes(values, edge, index)
    # An elementwise op reads its input at the same index, even where the slope there is 0.
    same_index = edge.op.elementwise and slopes.shape == values[node].shape
    same_index = same_index or reader.is_masked(edge.input)
    source = index if same_index else int(np.abs(slopes).argmax())
    slope, cause = float(slopes.flat[source]), reader.label(edge.input, source)
    if numbers is None:  # The slopes show whether the op picks out one value, or is a weighted sum.
        inputs = values[edge.input]
        pairs = list(zip(slopes[slopes != 0].tolist(), inputs[slopes != 0].tolist(), strict=True))
        if pairs == [(1, value)]:
            numbers = cause
        elif pairs and arithmetic.adds_up(pairs, value):
            numbers = numerals.product_sum(pairs)
    if reader.is_masked(edge.input) and not np.isfinite(values[edge.input].flat[source]):
        return account(remark=HIDDEN)
    if node.inputs.count(edge.input) > 1:
        cause = f"only the left {cause}"
    check = arithmetic.nudge_node(reader.tracer, values, edge, source, index, slope)
    return account(remark=effect(cause, label, slope, check, numerals), nudge=check)
