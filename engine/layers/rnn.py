"""The simplest recurrent layer: state = tanh(token · w_token + state before · w_state + b)."""

import numpy as np

from ..autograd import Array
from .layer import Block, Builder, initial_std
from .packing import Packing
from .products import weighted_sums
from .recurrence import Recurrent, Unrolled, before, recurrent_op
from .signal import Calculation, Signal, Working, own_line, unit_names


def _forward(packing: Packing, x: Array, w: Array, b: Array) -> Array:
    w_token, w_state = w[: x.shape[1]], w[x.shape[1] :]
    states = weighted_sums(x, w_token, b)  # This part needs no state, so it needs no loop.
    state = np.zeros((packing.shape[0], len(w_state)), w.dtype)
    for start, end in packing.steps:
        sums = states[start:end]
        if end - start < len(state):  # Some texts have ended.
            state = state[: end - start]
        sums += state.dot(w_state)
        state = np.tanh(sums, sums)
    return packing.unpack(states)


def _unroll(packing: Packing, grad: Array, out: Array, back: Array) -> Unrolled:
    states, d_states = packing.pack(out), packing.pack(grad)
    d_sums = 1 - states * states  # So far, this is only the tanh's slope.
    from_next_token, back = d_states[:0], back[0].copy()
    for start, end in reversed(packing.steps):
        d_state, d_sum = d_states[start:end], d_sums[start:end]
        if len(from_next_token) < end - start:  # Some texts end here.
            d_state[: len(from_next_token)] += from_next_token
        else:
            d_state += from_next_token
        d_sum *= d_state
        from_next_token = d_sum.dot(back)
    return Unrolled(packing, d_sums[None], d_states, packing.delayed(states))


def _lines(index: int, out: Array, x: Array, w: Array, *rest: Array) -> list[Calculation]:
    (row, token, unit), bias = np.unravel_index(index, out.shape), rest[:-1]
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
        inputs, like = (below.node, *weights.nodes, *below.extras), below.with_units(units)
        out = builder.apply(f"r{tag}", op, *inputs, like=like, working=Working(lines=_lines))
        return Block(self, below, out, weights, out.node, values=seen + 2 * self.size, loop_cost=12)
