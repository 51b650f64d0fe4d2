"""An LSTM is a recurrent layer with a cell: a memory that gates write to, keep and read.

    o, f, i = sigmoid(their sums)    the output, forget and input gates, each from 0 to 1
    new     = tanh(its sums)         what might be written
    cell    = f × cell before + i × new
    state   = o × tanh(cell)

Each of the four has its own weighted sums of the token and the state before. While f is near 1,
the gradient passes back along the cell unshrunk, which is how an LSTM remembers for longer.
"""

import numpy as np

from ..autograd import Array, Op
from ..autograd.ops import sigmoid
from .layer import Block, Builder, initial_std
from .lstm_working import working
from .recurrence import Recurrent, Unrolled, delayed, recurrent_op
from .signal import Signal, unit_names

PARTS = ("output", "forget", "input", "new", "cell", "state")  # The first four have weights.


def _split(value: Array) -> Array:
    """From (rows, tokens, the parts side by side) to (tokens, parts, size, rows)."""
    rows, tokens, _ = value.shape
    return value.transpose(1, 2, 0).reshape(tokens, len(PARTS), -1, rows)


def _forward(x: Array, w: Array, b: Array) -> Array:
    """As in the textbooks, each example is a column here, so a state is (size, rows)."""
    (rows, tokens, width), size = x.shape, w.shape[1] // 4
    w_token, w_state = w[:width].T, w[width:].T
    from_tokens = w_token @ x.transpose(1, 2, 0).copy() + b.T  # (tokens, 4 × size, rows)
    parts = np.empty((tokens, len(PARTS), size, rows), w.dtype)
    cell = state = np.zeros((size, rows), w.dtype)
    for t in range(tokens):
        sums = (from_tokens[t] + w_state.dot(state)).reshape(4, size, rows)
        o, f, i = parts[t, :3] = sigmoid(sums[:3])
        new = parts[t, 3] = np.tanh(sums[3])
        cell = parts[t, 4] = f * cell + i * new
        state = parts[t, 5] = o * np.tanh(cell)
    return parts.reshape(tokens, -1, rows).transpose(2, 0, 1)


def _unroll(grad: Array, out: Array, w_state: Array) -> Unrolled:
    """`d_cell` is short for the gradient at the cell, and so on."""
    parts = _split(out)
    o, f, i, new, cell, state = parts.swapaxes(0, 1)
    # Each gradient starts as what the layers above send, and the loop adds the rest.
    d_parts = _split(grad).copy()

    # The local derivatives need no loop.
    squashed, cell_before = np.tanh(cell), delayed(cell)
    state_by_cell = o * (1 - squashed * squashed)
    slopes = parts[:, :4] * (1 - parts[:, :4])  # a sigmoid's is s × (1 − s)
    slopes[:, 3] = 1 - new * new  # and a tanh's is 1 − tanh²

    from_next_state = from_next_cell = np.zeros_like(state[0])
    for t in reversed(range(len(state))):
        d_o, d_f, d_i, d_new, d_cell, d_state = d_parts[t]
        d_state += from_next_state
        # state = o × tanh(cell)
        d_o += d_state * squashed[t]
        d_cell += d_state * state_by_cell[t] + from_next_cell
        # cell = f × cell before + i × new
        d_f += d_cell * cell_before[t]
        d_i += d_cell * new[t]
        d_new += d_cell * i[t]
        from_next_cell = d_cell * f[t]
        # Back through the three sigmoids and the tanh to their sums, and then through the weights.
        d_sums = d_parts[t, :4]
        d_sums *= slopes[t]
        from_next_state = w_state.dot(d_sums.reshape(-1, len(out)))
    d_sums = d_parts[:, :4].reshape(len(state), -1, len(out))
    by_column = d_sums, d_parts[:, 5], delayed(state), d_parts[:, 4]
    return Unrolled(*(value.swapaxes(1, 2) for value in by_column))


def _to_parts(grad: Array, out: Array, parts: Array) -> Array:
    spread = np.zeros_like(parts)
    spread[:, :, -grad.shape[2] :] = grad
    return spread


STATE = Op(
    "state",
    lambda parts: parts[:, :, -parts.shape[2] // len(PARTS) :],
    [_to_parts],
    formula="the state in {0}",
    derivatives=["1"],
    elementwise=False,
)


class Lstm(Recurrent, frozen=True, kw_only=True, tag="lstm"):
    """A recurrent layer that can learn to remember for longer."""

    parts = PARTS

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        size, seen = self.size, len(below.units) + self.size
        builder.require_room(seen, 4 * size)
        names = [name for part in PARTS for name in unit_names(part, tag, size)]
        states = names[-size:]
        weights = builder.weights(
            f"lstm {tag}".strip(),
            [*below.units, *states],
            names[: 4 * size],
            symbols=(f"G{tag}", f"k{tag}"),
            std=initial_std(seen),
            bias_mean=np.repeat([0.0, 1.0, 0.0, 0.0], size),  # It starts by forgetting little.
        )
        formula = "gates, cell and state from SUMS"
        op = recurrent_op("lstm", formula, _forward, _unroll, builder.bias)
        like = below.with_units(names)
        inputs = below.node, *weights.nodes
        parts = builder.apply(
            f"gates{tag}", op, *inputs, like=like, working=working(tag, _unroll)
        ).node
        out = builder.apply(f"state{tag}", STATE, parts, like=below.with_units(states))
        return Block(self, below, out, weights, parts, values=seen + 16 * size, loop_cost=40)
