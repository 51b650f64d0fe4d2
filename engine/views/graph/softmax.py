"""Softmax in words: each score's power, their total, and the probabilities side by side."""

from dataclasses import replace

import numpy as np

from ...autograd import Node, ops
from ...debugger.explain.stepping.numerals import equation
from ...debugger.explain.stepping.shown_graph import TINY
from ..picking import by_size
from .account import Account
from .reader import Reader
from .strips import around

IN_ORDER = 12  # Of more classes than this, the likeliest are put first.
LISTED = 40  # the most classes that are listed
BESIDE = 3  # The class in focus comes after at most so many others, however unlikely it is.
LARGEST_POWER = 9  # The exp of a larger score has too many digits to write out.
UNDERFLOW = "The label's probability rounds to 0, so training works from the scores directly."


def is_over_classes(reader: Reader, node: Node) -> bool:
    """Attention has a softmax too, but shows it as a row of tokens."""
    return bool(node.op and node.op.name == ops.SOFTMAX.name) and node not in reader.attention


def underflows(reader: Reader, index: int) -> bool:
    p = reader.shown.probabilities
    return p is not None and reader.trace.values[p].flat[index] < TINY


def of_probabilities(reader: Reader, node: Node) -> Account:
    (source,), values, figure = node.inputs, reader.trace.values, reader.numerals.figure
    indices, index = reader.indices(node), reader.focus(node)
    scores, p = values[source].flat[indices], values[node].flat[indices]
    own, name, power = int(indices.searchsorted(index)), source.name, "exp"
    remark = "exp makes each one positive. Dividing by their total makes them add up to 1."
    shifted = scores
    if abs(scores.max()) > LARGEST_POWER:
        shifted, name, power = scores - scores.max(), f"{name} − max", f"exp({name} − max)"
        remark = "Taking off the largest keeps exp from overflowing, and changes no probability."
    powers = np.exp(shifted)
    formula = equation(
        reader.label(node, index),
        f"exp({name}) / Σ exp({name})",
        f"{figure(powers[own])} / {figure(powers.sum())}",
        figure(p[own]),
    )

    order, corner = np.arange(len(p)), ""
    if len(p) > IN_ORDER:
        order, corner = by_size(p, min(LISTED, len(p))), "likeliest"
        if own not in order[:BESIDE]:
            order = np.array([*order[:BESIDE], own, *(at for at in order[BESIDE:] if at != own)])
    units = reader.units(node)
    columns = [units[at] if len(units) == len(p) else str(at + 1) for at in order.tolist()]
    rows = [(source.name, scores), (power, powers), (node.name, p)]
    listed = [(title, numbers[order].tolist()) for title, numbers in rows]
    strip = around(corner, columns, listed, order.tolist().index(own))
    return Account([formula], remark=remark, strip=replace(strip, total=len(p), bars=True))


def slope_formulas(reader: Reader, index: int, label: int) -> tuple[str, str]:
    """∂p[label]/∂score, in symbols and then in numbers."""
    p, operand = reader.shown.probabilities, reader.numerals.operand
    assert p
    formula = "{0} × (1 − {0})" if index == label else "−{0} × {1}"
    names = (reader.label(p, at) for at in (label, index))
    numbers = (operand(reader.trace.values[p].flat[at]) for at in (label, index))
    return formula.format(*names), formula.format(*numbers)


def shortcut(reader: Reader, index: int, label: int) -> str:
    """The two steps back from the loss come to something simple, which is what training uses."""
    p = reader.shown.probabilities
    assert p
    numbers = (
        f"{reader.numerals.figure(reader.trace.values[p].flat[index])} − {int(index == label)}"
    )
    scale = f", times ∂{reader.goal}/∂{reader.loss.name}" * reader.is_scaled
    return f"That is p − y = {numbers}{scale}."
