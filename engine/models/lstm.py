"""An LSTM is a recurrent layer with a cell: a memory that gates write to, keep and read.

    cell  = forget × cell before + input × new
    state = output × tanh(cell)

The three gates are sigmoids, and `new` is a tanh, of weighted sums of the token and the state
before. While `forget` is near 1 the gradient passes back along the cell unshrunk.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..spec import Count
from .ops import EXP_LIMIT, ONE, Op, Rule
from .recurrence import Unrolled, by_row, by_time, delayed, recurrent, token_sums, unpadded
from .stages import EncoderLayer, Signal, Stage, require_room, unit_names
from .wiring import Wiring

# The op gives all of these for each token, side by side. The first four have weights.
PARTS = ("output", "forget", "input", "new", "cell", "state")


def _parts(value: Array) -> Array:
    """From (tokens, parts × units, rows) to (tokens, parts, units, rows)."""
    return value.reshape(len(value), len(PARTS), -1, value.shape[2])


def _forward(x: Array, w: Array, *rest: Array) -> Array:
    (rows, tokens, width), size = x.shape, w.shape[1] // 4
    # sigmoid(z) = 1 / (1 + exp(−z)) and tanh(z) = 2 sigmoid(2z) − 1, so one exp serves all four.
    # It is also more than twice as quick as numpy's tanh.
    factors = np.repeat([-1.0, -2.0], [3 * size, size])
    w = w * factors
    all_sums = token_sums(x, w, (*(b * factors for b in rest[:-1]), rest[-1]))
    out, again = np.empty((tokens, len(PARTS) * size, rows)), w[width:].T
    cell_before = state_before = np.zeros((size, rows))
    for sums, squashed, parts in zip(all_sums, out[:, : 4 * size], _parts(out), strict=True):
        output, forget, let_in, new, cell, state = parts
        sums += again.dot(state_before)
        np.exp(np.minimum(sums, EXP_LIMIT, out=sums), out=sums)
        np.reciprocal(sums + ONE, out=squashed)
        np.subtract(new + new, ONE, out=new)
        cell_before = np.add(forget * cell_before, let_in * new, out=cell)
        state_before = np.multiply(output, np.tanh(cell), out=state)
    return by_row(unpadded(by_row(out), rest[-1], out))


def _unroll(g: Array, out: Array, x: Array, w: Array, *rest: Array) -> Unrolled:
    values, found = _parts(by_time(out)), _parts(unpadded(g, rest[-1]))
    output, forget, let_in, new, cell, state = values.swapaxes(0, 1)
    # The local slopes need no loop.
    squashed = np.tanh(cell)
    state_to_cell = output * (ONE - squashed * squashed)
    slopes = ONE - values[:, :4]
    slopes *= values[:, :4]
    slopes[:, 3] = ONE - new * new
    partners = np.stack((delayed(cell), new, let_in), axis=1)  # what the last three multiply

    again, at_sums = w[x.shape[2] :], found[:, :4].reshape(len(found), -1, len(x))
    to_state = to_cell = np.zeros_like(cell[0])  # from the next token
    for t in reversed(range(len(found))):
        at_output, at_cell, at_state = found[t, 0], found[t, 4], found[t, 5]
        at_state += to_state
        at_cell += to_cell + at_state * state_to_cell[t]
        at_output += at_state * squashed[t]
        found[t, 1:4] += at_cell * partners[t]
        found[t, :4] *= slopes[t]
        to_state, to_cell = again.dot(at_sums[t]), at_cell * forget[t]
    return Unrolled(at_sums, found[:, 5], delayed(state))


def _state(parts: Array) -> Array:
    return parts[:, :, -parts.shape[2] // len(PARTS) :]


def _to_state(g: Array, out: Array, parts: Array) -> Array:
    spread = np.zeros_like(parts)
    spread[:, :, -g.shape[2] :] = g
    return spread


STATE = Op("state", "the state in {0}", _state, (Rule("1", _to_state),), elementwise=False)


class Lstm(EncoderLayer, frozen=True, kw_only=True, tag="lstm"):
    """A recurrent layer that can learn to remember for longer."""

    takes = ("sequence",)

    size: Count = 16

    def wire(self, wiring: Wiring, below: Signal, tag: str, bias: bool) -> Stage:
        size, seen = self.size, len(below.units) + self.size
        require_room(wiring, seen, 4 * size)
        names = [name for part in PARTS for name in unit_names(part, tag, size)]
        units = names[-size:]
        weights = wiring.weights(
            f"lstm {tag}".strip(),
            [*below.units, *units],
            names[: 4 * size],
            bias=bias,
            deviation=seen**-0.5,
            bias_start=np.repeat([0.0, 1.0, 0.0, 0.0], size),  # it starts by forgetting little
            symbols=(f"G{tag}", f"k{tag}"),
        )
        op = recurrent("lstm", "gates, cell and state from SUMS", _forward, _unroll, bias)
        inputs = below.node, *weights.leaves, *below.extras
        parts = wiring.apply(f"gates{tag}", op, *inputs, units=names)
        out = replace(
            below, node=wiring.apply(f"state{tag}", STATE, parts, units=units), units=units
        )
        return Stage(self, below, out, seen + 16 * size, weights, inner=parts, loop_cost=40)
