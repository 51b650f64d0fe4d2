"""One edge of the backward pass in words: the chain rule, with one number for each symbol.

Along a path, the gradient of the node is multiplied by the edge's local derivative. A value that
is used more than once has a path for each use, and its gradient is their sum.
"""

import numpy as np

from ...debugger.explain.stepping import arithmetic
from ...debugger.explain.stepping.arithmetic import Term, derivative_of, nudge_loss
from ...debugger.explain.stepping.numerals import equation
from ...models.edges import Edge
from . import softmax, strips
from .account import HIDDEN, Account, effect
from .reader import Reader

NAMED_PATHS = 3  # Of more paths than this, only the first and the last are named in their sum.


def of_backward(reader: Reader, edge: Edge) -> Account:
    tracer, trace, numerals, node = reader.tracer, reader.trace, reader.numerals, edge.input
    if not trace.values[node].size:
        return Account(
            remark="This example has no known features, so these weights get no gradient."
        )
    index = reader.focus(node)
    label, strip = reader.label(node, index), strips.of_node(reader, node, with_gradient=True)
    wanted = f"∂{reader.goal}/∂{label}"
    if reader.is_masked(node) and trace.values[node].flat[index] == -np.inf:
        return Account([f"{wanted} = 0"], remark=HIDDEN, strip=strip)
    if (working := tracer.working(node)).lines_back:
        operands = (trace.values[each] for each in (node, *node.inputs))
        lines = working.lines_back(index, trace.gradients[node], *operands)
        return Account(list(map(numerals.written, lines)), remark=working.legend_back)
    if (p := reader.shown.probabilities) and p in (node, edge.node):
        right = reader.label_cell(index // trace.values[p].shape[-1])
        if softmax.underflows(reader, right):
            is_infinite = node is p and index == right
            value = numerals.figure(-np.inf if is_infinite else trace.gradients[node].flat[index])
            return Account([f"{wanted} = {value}"], remark=softmax.UNDERFLOW)

    uses = reader.shown.uses(node)
    taken = uses[: uses.index(edge) + 1]
    parts = [float(e.backward(trace.values, trace.gradients[e.node]).flat[index]) for e in taken]
    whole = reader.gradient(node) if node in reader.through_time else None
    later = 0.0 if whole is None else float((whole - trace.gradients[node]).flat[index])
    terms = arithmetic.terms(tracer, trace, edge, index)
    name = f"path {len(taken)}" if len(uses) > 1 or later else wanted
    formulas = _along(reader, edge, index, name, terms, parts[-1])

    if len(taken) < len(uses):
        remark = f"{label} has {len(uses)} paths to {reader.goal}. This is only path {len(taken)}."
        check = nudge_loss(tracer, trace, [edge], index, parts[-1])
        return Account(formulas, remark=remark, nudge=check, strip=strip)
    if len(parts) > 1 or later:
        formulas.append(_sum_of_paths(reader, wanted, parts, later))
    check = nudge_loss(tracer, trace, uses, index, sum(parts))
    remark = effect(label, reader.goal, sum(parts), check, numerals)
    if later:  # The state that the next token reads lies inside the op, out of a nudge's reach.
        remark = "Back through time, later tokens add to it. The nudge leaves those out."
    elif edge.node is p:
        remark = softmax.shortcut(reader, index, terms[0].at)
    return Account(formulas, remark=remark, nudge=check, strip=strip)


def _along(
    reader: Reader, edge: Edge, index: int, name: str, terms: list[Term], part: float
) -> list[str]:
    """The local derivative, and then what the edge passes back, which is called `name`."""
    numerals, node, source = reader.numerals, reader.term(edge.node), _source(reader, edge)
    formula, result = reader.formula(edge.node, derivative_of(edge)), numerals.figure(part)
    pairs = [(term.gradient, term.slope) for term in terms]
    # Slopes measured at a corner, such as ReLU's at 0, do not add up, so they are not shown.
    numbers = numerals.product_sum(pairs) if arithmetic.adds_up(pairs, part) else None
    is_one = len(terms) == 1 and numbers is not None
    if edge.node is reader.shown.probabilities:  # The score and the label are different classes.
        node, source = reader.label(edge.node, terms[0].at), reader.label(edge.input, index)
    above, local = f"∂{reader.goal}/∂{node}", f"∂{node}/∂{source}"
    if edge.node in reader.through_time:  # Its own rule adds what comes back through time.
        above = f"({above} from above)"
    if not is_one:
        chain = f"Σ {above} × {local}, over {node}"
        return [*[equation(local, formula)] * bool(formula), equation(name, chain, numbers, result)]

    (term,) = terms
    filled = numerals.filled(reader.trace.values, edge.node, term.at, derivative_of(edge))
    if edge.node is reader.shown.probabilities:
        formula, filled = softmax.slope_formulas(reader, index, term.at)
    elif edge.input is reader.shown.probabilities:
        if index != reader.label_cell(term.at):
            formula = ""  # The loss does not read this class's probability.
        else:
            filled = f"−1 / {numerals.figure(reader.trace.values[edge.input].flat[index])}"
    slope = formula, filled, numerals.figure(term.slope)
    if edge.node is reader.loss and not reader.is_scaled:  # There is no chain to multiply yet.
        return [equation(name, local if name.startswith("path") else None, *slope)]
    return [equation(local, *slope), equation(name, f"{above} × {local}", numbers, result)]


def _source(reader: Reader, edge: Edge) -> str:
    """The input's name, and which use of it this is, where ∂node/∂input might mean them all."""
    name, inputs = edge.input.name, edge.node.inputs
    is_reused = edge.node is reader.loss and len(reader.shown.uses(edge.input)) > 1
    if is_reused or inputs.count(edge.input) > 1:
        return f"({('left', 'right')[edge.position] if len(inputs) == 2 else 'this'} {name})"
    return reader.term(edge.input)


def _sum_of_paths(reader: Reader, wanted: str, parts: list[float], later: float) -> str:
    names = [f"path {number}" for number in range(1, len(parts) + 1)]
    if len(names) > NAMED_PATHS:
        names[1:-1] = ["…"]
    if later:
        names, parts = [*names, "later tokens"], [*parts, later]
    numerals = reader.numerals
    return equation(wanted, " + ".join(names), numerals.total(parts), numerals.figure(sum(parts)))
