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
from .recurrence import Recurrent, Unrolled, delayed, recurrent_op, swap_time
from .signal import Signal, unit_names

PARTS = ("output", "forget", "input", "new", "cell", "state")  # The first four have weights.


def _by_part(w: Array) -> Array:
    """From four matrices side by side to (4, inputs, size), so that `@` applies each of them."""
    return np.ascontiguousarray(w.reshape(len(w), 4, -1).swapaxes(0, 1))


def _forward(x: Array, w: Array, b: Array) -> Array:
    (rows, tokens, width), size = x.shape, w.shape[1] // 4
    w_token, w_state = _by_part(w[:width]), _by_part(w[width:])
    from_tokens = swap_time(x)[:, None] @ w_token + _by_part(b)  # (tokens, 4, rows, size)
    steps, cell = [], np.zeros((rows, size), w.dtype)
    state = cell
    for t in range(tokens):
        sums = from_tokens[t] + state @ w_state
        o, f, i = sigmoid(sums[:3])
        new = np.tanh(sums[3])
        cell = f * cell + i * new
        state = o * np.tanh(cell)
        steps.append((o, f, i, new, cell, state))
    return np.array(steps).transpose(2, 0, 1, 3).reshape(rows, tokens, -1)


def _split(value: Array) -> Array:
    """From (rows, tokens, parts side by side) to (parts, tokens, rows, size)."""
    rows, tokens, _ = value.shape
    return value.reshape(rows, tokens, len(PARTS), -1).transpose(2, 1, 0, 3).copy()


def _unroll(grad: Array, out: Array, w_state: Array) -> Unrolled:
    """`d_cell` is short for the gradient at the cell, and so on."""
    o, f, i, new, cell, state = _split(out)
    # Each gradient starts as what the layers above send, and the loop adds the rest.
    d_o, d_f, d_i, d_new, d_cell, d_state = d_parts = _split(grad)
    squashed, cell_before = np.tanh(cell), delayed(cell)
    state_by_cell = o * (1 - squashed * squashed)
    d_sums = np.stack((o * (1 - o), f * (1 - f), i * (1 - i), 1 - new * new))  # so far, the slopes
    w_back = _by_part(w_state).swapaxes(1, 2)

    from_next_state = from_next_cell = np.zeros_like(state[0])
    for t in reversed(range(len(state))):
        d_state[t] += from_next_state
        # state = o × tanh(cell)
        d_o[t] += d_state[t] * squashed[t]
        d_cell[t] += d_state[t] * state_by_cell[t] + from_next_cell
        # cell = f × cell before + i × new
        d_f[t] += d_cell[t] * cell_before[t]
        d_i[t] += d_cell[t] * new[t]
        d_new[t] += d_cell[t] * i[t]
        from_next_cell = d_cell[t] * f[t]
        # Back through the three sigmoids and the tanh, and then through the weights.
        d_sums[:, t] *= d_parts[:4, t]
        from_next_state = (d_sums[:, t] @ w_back).sum(axis=0)
    return Unrolled(np.concatenate(d_sums, axis=2), d_state, delayed(state))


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
        parts = builder.apply(f"gates{tag}", op, below.node, *weights.nodes, like=like).node
        out = builder.apply(f"state{tag}", STATE, parts, like=below.with_units(states))
        return Block(self, below, out, weights, parts, values=seen + 16 * size, loop_cost=40)
