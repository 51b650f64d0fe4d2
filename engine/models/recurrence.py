"""A recurrent layer reads one token at a time, and carries a state from each to the next.

It is one dense layer used again at every token, whose inputs are the token and the state before.
Going backward retraces the tokens from last to first: backpropagation through time. The gradient
is multiplied by the same weights at every step, which is why it tends to vanish or to explode.

Inside the loops arrays are (tokens, units, rows), so that one step's values lie together.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..spec import Count
from .ops import ONE, Op, Rule
from .stages import EncoderLayer, Signal, Stage, require_room, unit_names
from .windows import real_tokens
from .wiring import Wiring


class Unrolled(NamedTuple):
    """What backpropagation through time finds. Each is (tokens, units, rows)."""

    sums: Array  # the gradient at each step's weighted sums
    states: Array  # the gradient at each step's state, by every path
    before: Array  # the state that each step started from


def by_time(value: Array) -> Array:
    return value.transpose(1, 2, 0)


def by_row(value: Array) -> Array:
    return value.transpose(2, 0, 1)


def unpadded(value: Array, lengths: Array, out: Array | None = None) -> Array:
    """By time, and 0 past each row's end. Padding comes last, so it never reaches a real token."""
    real = real_tokens(value, lengths).T.astype(float, order="C")[:, None]
    return np.multiply(by_time(value), real, out=out, order="C")


def token_sums(x: Array, w: Array, rest: tuple[Array, ...]) -> Array:
    """The part of every step's sums that needs no state, so is worked out for all at once."""
    sums = w[: x.shape[2]].T @ np.ascontiguousarray(by_time(x))
    if len(rest) > 1:
        sums += rest[0].T
    return sums


def delayed(states: Array) -> Array:
    """Each step's previous state. The first starts from 0."""
    return np.concatenate((np.zeros_like(states[:1]), states[:-1]))


def recurrent(
    name: str,
    formula: str,
    forward: Callable[..., Array],
    unroll: Callable[..., Unrolled],
    bias: bool,
) -> Op:
    """Its inputs are x and w; then b, if there is a bias; then the lengths."""
    sums = "[{0}, state before] · {1}"
    rules = [
        Rule("{1}, back through the later tokens", _to_tokens),
        Rule("[{0}, state before], summed over the tokens", _to_weights, _to_weights_by_row),
    ]
    if bias:
        sums += " + {2}"
        rules.append(Rule("1, summed over the tokens", _to_bias, _to_bias_by_row))
    formula = formula.replace("SUMS", sums)
    return Op(name, formula, forward, (*rules, None), elementwise=False, prepare=unroll)


def _to_tokens(found: Unrolled, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    return by_row(w[: x.shape[2]] @ found.sums)


def _to_weights(found: Unrolled, out: Array, x: Array, *rest: Array) -> Array:
    inputs = np.concatenate((by_time(x), found.before), axis=1)
    return np.tensordot(inputs, found.sums, ((0, 2), (0, 2)))


def _to_weights_by_row(
    i: int, j: int, found: Unrolled, out: Array, x: Array, *rest: Array
) -> Array:
    source = x[:, :, i] if i < x.shape[2] else found.before[:, i - x.shape[2]].T
    return (source * found.sums[:, j].T).sum(axis=1)


def _to_bias(found: Unrolled, *operands: Array) -> Array:
    return found.sums.sum(axis=0).sum(axis=1)[None]


def _to_bias_by_row(i: int, j: int, found: Unrolled, *operands: Array) -> Array:
    return found.sums[:, j].sum(axis=0)


def _forward(x: Array, w: Array, *rest: Array) -> Array:
    states, again = token_sums(x, w, rest), w[x.shape[2] :].T
    state = np.zeros_like(states[0])
    for sums in states:
        sums += again.dot(state)
        state = np.tanh(sums, out=sums)
    return by_row(unpadded(by_row(states), rest[-1], states))


def _unroll(g: Array, out: Array, x: Array, w: Array, *rest: Array) -> Unrolled:
    states, again = by_time(out), w[x.shape[2] :]
    at_states, at_sums = unpadded(g, rest[-1]), ONE - states * states  # so far, tanh's slope
    later = np.zeros_like(at_sums[0])
    for at_state, at_sum in zip(at_states[::-1], at_sums[::-1], strict=True):
        at_state += again.dot(later)
        at_sum *= at_state
        later = at_sum
    return Unrolled(at_sums, at_states, delayed(states))


def _last(states: Array, lengths: Array) -> Array:
    return states[np.arange(len(states)), lengths[:, 0] - 1] * (lengths > 0)


def _to_last(g: Array, out: Array, states: Array, lengths: Array) -> Array:
    spread = np.zeros_like(states)
    spread[np.arange(len(states)), lengths[:, 0] - 1] = g * (lengths > 0)
    return spread


LAST = Op("last", "{0} at the last token", _last, (
    Rule("[this is the last token]", _to_last),
    None,
), elementwise=False)  # fmt: skip


class Rnn(EncoderLayer, frozen=True, kw_only=True, tag="rnn"):
    """The simplest recurrent layer: each state is the tanh of the sums."""

    takes = ("sequence",)

    size: Count = 16

    def wire(self, wiring: Wiring, below: Signal, tag: str, bias: bool) -> Stage:
        seen = len(below.units) + self.size
        require_room(wiring, seen, self.size)
        units = unit_names("r", tag, self.size)
        weights = wiring.weights(
            f"rnn {tag}".strip(),
            [*below.units, *units],
            units,
            bias=bias,
            deviation=seen**-0.5,
            symbols=(f"R{tag}", f"d{tag}"),
        )
        op = recurrent("rnn", "tanh(SUMS)", _forward, _unroll, bias)
        node = wiring.apply(f"r{tag}", op, below.node, *weights.leaves, *below.extras, units=units)
        out = replace(below, node=node, units=units)
        return Stage(self, below, out, seen + 2 * self.size, weights, inner=node, loop_cost=12)
