"""The building blocks of every model: small functions of arrays, each with its derivative.

An op knows how to go forward, and has one rule per input for going backward. A rule is given
`g`, the gradient of the loss at the op's output, with the output and the inputs. It returns the
gradient at its own input: `g` times the local slope. That is the whole of the chain rule.

Arrays are (rows, units), with a row for each example of the batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ..arrays import Array


@dataclass(frozen=True)
class Rule:
    slope: str  # ∂output/∂input, written with the inputs {0}, {1} and the output {out}
    pull: Callable[..., Array]  # (g, out, *inputs) -> the gradient at this input
    # For an input that holds weights: (i, j, g, out, *inputs) -> each row's part of pull[i, j].
    by_row: Callable[..., Array] | None = None


@dataclass(frozen=True)
class Op:
    name: str
    formula: str  # written with the inputs {0}, {1}
    forward: Callable[..., Array]
    rules: tuple[Rule | None, ...]  # None where no gradient flows
    elementwise: bool = True  # each output value depends on the same place in the inputs
    skippable: bool = False  # finite on finite input, and no rule reads the output
    prepare: Callable[..., Any] | None = None  # work that the rules share; it replaces their g


# numpy combines two arrays faster than an array and a Python number.
ZERO, ONE, MINUS_ONE, TWO = np.array(0.0), np.array(1.0), np.array(-1.0), np.array(2.0)
EXP_LIMIT = np.array(700.0)  # exp overflows just above this


@lru_cache(maxsize=16)
def _ones(count: int) -> Array:
    """A product with these is a sum, and is quicker than `sum` on small arrays."""
    return np.ones((1, count))


def _column(x: Array, i: int) -> Array:
    """x[:, i], in a way that suits a sparse x too."""
    chosen = np.zeros(x.shape[1])
    chosen[i] = 1
    return x.dot(chosen)


def sigmoid(z: Array) -> Array:
    return ONE / (ONE + np.exp(np.minimum(-z, EXP_LIMIT)))


def softmax(scores: Array) -> Array:
    """exp(score) / Σ exp(scores). Taking off the largest score changes nothing but the overflow."""
    powers = np.exp(scores - np.maximum.reduce(scores, axis=1, keepdims=True))
    powers /= powers.dot(_ones(scores.shape[1]).T)
    return powers


def _cross_entropy(scores: Array, y: Array) -> Array:
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_total = np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return (y * (log_total - shifted)).sum(axis=1, keepdims=True)


# Arithmetic

ADD = Op("+", "{0} + {1}", np.add, (
    Rule("1", lambda g, out, a, b: g),
    Rule("1", lambda g, out, a, b: g),
))  # fmt: skip
SUBTRACT = Op("−", "{0} − {1}", np.subtract, (
    Rule("1", lambda g, out, a, b: g),
    Rule("−1", lambda g, out, a, b: -g),
))  # fmt: skip
MULTIPLY = Op("×", "{0} × {1}", np.multiply, (
    Rule("{1}", lambda g, out, a, b: g * b),
    Rule("{0}", lambda g, out, a, b: g * a),
))  # fmt: skip
MAX = Op("max", "max({0}, {1})", np.maximum, (
    Rule("[{0} > {1}]", lambda g, out, a, b: g * (a > b)),
    Rule("[{0} ≤ {1}]", lambda g, out, a, b: g * (a <= b)),
))  # fmt: skip
ONE_MINUS = Op("1−", "1 − {0}", lambda a: ONE - a, (Rule("−1", lambda g, out, a: -g),))
SQUARE = Op("square", "{0}²", np.square, (Rule("2 × {0}", lambda g, out, a: g * TWO * a),))
ABSOLUTE = Op("abs", "|{0}|", np.abs, (Rule("sign({0})", lambda g, out, a: g * np.sign(a)),))

# Layers. x is (rows, inputs), w is (inputs, units) and b is (1, units).

DOT = Op("dot", "{0} · {1}", lambda x, w: x.dot(w), (
    Rule("{1}", lambda g, out, x, w: g.dot(w.T)),
    Rule("{0}", lambda g, out, x, w: x.T.dot(g),
         lambda i, j, g, out, x, w: _column(x, i) * g[:, j]),
), elementwise=False)  # fmt: skip
BIAS = Op("+", "{0} + {1}", np.add, (
    Rule("1", lambda g, out, z, b: g),
    Rule("1", lambda g, out, z, b: _ones(len(g)).dot(g),  # every row uses it, so they add up
         lambda i, j, g, out, z, b: g[:, j]),
))  # fmt: skip

# Activations

SIGMOID = Op("sigmoid", "sigmoid({0})", sigmoid, (
    Rule("{out} × (1 − {out})", lambda g, out, z: g * out * (ONE - out)),
))  # fmt: skip
TANH = Op("tanh", "tanh({0})", np.tanh, (
    Rule("1 − {out}²", lambda g, out, z: g * (ONE - out * out)),
))  # fmt: skip
RELU = Op("relu", "max({0}, 0)", lambda z: np.maximum(z, ZERO), (
    Rule("[{0} > 0]", lambda g, out, z: g * (z > ZERO)),
))  # fmt: skip
STEP = Op("step", "[{0} ≥ 0]", lambda z: (z >= ZERO) * ONE, (
    Rule("0", lambda g, out, z: g * ZERO),
))  # fmt: skip
LINEAR = Op("linear", "{0}", lambda z: z, (Rule("1", lambda g, out, z: g),))

Activation = Literal["sigmoid", "tanh", "relu", "step", "linear"]
ACTIVATIONS = {op.name: op for op in (SIGMOID, TANH, RELU, STEP, LINEAR)}

# Losses that are one op: the first for its slope at 0, the others to keep exp from overflowing.

PERCEPTRON = Op("perceptron", "max(−{0}, 0)", lambda m: np.maximum(-m, ZERO), (
    Rule("−[{0} ≤ 0]", lambda g, out, m: -g * (m <= ZERO)),
), skippable=True)  # fmt: skip
LOGISTIC = Op("logistic", "log(1 + exp(−{0}))", lambda m: np.logaddexp(ZERO, -m), (
    Rule("−1 / (1 + exp({0}))",
         lambda g, out, m: g / (MINUS_ONE - np.exp(np.minimum(m, EXP_LIMIT)))),
), skippable=True)  # fmt: skip
CROSS_ENTROPY = Op("cross-entropy", "−log softmax({0})[{1}]", _cross_entropy, (
    # A row of y sums to 1: it is the right answer, as probabilities.
    Rule("softmax({0}) − {1}", lambda g, out, scores, y: g * (softmax(scores) - y)),
    None,
), elementwise=False, skippable=True)  # fmt: skip


def regroup(*shape: int) -> Op:
    """The same values, with this shape to a row."""
    rule = Rule("1", lambda g, out, a: g.reshape(a.shape))
    return Op(
        "regroup", "regroup({0})", lambda a: a.reshape(-1, *shape), (rule,), elementwise=False
    )
