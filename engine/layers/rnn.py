"""The simplest recurrent layer: state = tanh(token · w_token + state before · w_state + b)."""

import numpy as np

from ..autograd import Array
from .layer import Block, Builder, initial_std
from .recurrence import Recurrent, Unrolled, before, delayed, recurrent_op, swap_time
from .signal import Calculation, Signal, Working, own_line, unit_names


def _forward(x: Array, w: Array, b: Array) -> Array:
    w_token, w_state = w[: x.shape[2]], w[x.shape[2] :]
    from_tokens = swap_time(x) @ w_token + b  # This part needs no state, so it needs no loop.
    states, state = np.empty_like(from_tokens), np.zeros_like(from_tokens[0])
    for t in range(len(states)):
        states[t] = state = np.tanh(from_tokens[t] + state.dot(w_state))
    return swap_time(states)


def _unroll(grad: Array, out: Array, w_state: Array) -> Unrolled:
    states, d_states = swap_time(out), swap_time(grad).copy()
    tanh_slopes, d_sums = 1 - states * states, np.empty_like(d_states)
    from_next_token = np.zeros_like(states[0])
    for t in reversed(range(len(states))):
        d_states[t] += from_next_token
        d_sums[t] = d_sum = d_states[t] * tanh_slopes[t]
        from_next_token = d_sum.dot(w_state.T)
    return Unrolled(d_sums, d_states, delayed(states))


def _lines(index: int, out: Array, x: Array, w: Array, *bias: Array) -> list[Calculation]:
    row, token, unit = np.unravel_index(index, out.shape)
    inputs = np.concatenate((x[row, token], before(out[row], int(token)), np.ones(len(bias))))
    return own_line("tanh({})", (inputs, np.vstack((w, *bias))[:, unit]), value=out.flat[index])


class Rnn(Recurrent, frozen=True, kw_only=True, tag="rnn"):
    """Reads a text in order. Each state is the tanh of a weighted sum."""

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        seen = len(below.units) + self.size
        builder.require_room(seen, self.size)
        units = unit_names("r", tag, self.size)
        weights = builder.weights(
            f"rnn {tag}".strip(),
            [*below.units, *units],
            units,
            symbols=(f"R{tag}", f"d{tag}"),
            std=initial_std(seen),
        )
        op = recurrent_op("rnn", "tanh(SUMS)", _forward, _unroll, builder.bias)
        inputs, like = (below.node, *weights.nodes), below.with_units(units)
        out = builder.apply(f"r{tag}", op, *inputs, like=like, working=Working(lines=_lines))
        return Block(self, below, out, weights, out.node, values=seen + 2 * self.size, loop_cost=12)
