"""An LSTM is a recurrent layer with a cell: a memory that gates write to, keep and read.

    o, f, i = sigmoid(their sums)    the output, forget and input gates, each from 0 to 1
    new     = tanh(its sums)         what might be written
    cell    = f × cell before + i × new
    state   = o × tanh(cell)

Each of the four has its own weighted sums of the token and the state before. While f is near 1,
the gradient passes back along the cell unshrunk, which is how an LSTM remembers for longer.
"""

from operator import iadd

import numpy as np

from ..autograd import Array, Op
from .layer import Block, Builder, initial_std
from .lstm_working import working
from .packing import Packing
from .products import arranged, step_product
from .recurrence import Recurrent, Unrolled, by_gate, recurrent_op
from .signal import Signal, unit_names

PARTS = ("output", "forget", "input", "new", "cell", "state")  # The first four have weights.


def _forward(packing: Packing, x: Array, w: Array, b: Array) -> Array:
    """It gives (rows, tokens, the parts side by side)."""
    count, size, half = len(x), w.shape[1] // 4, np.array(0.5, w.dtype)
    # sigmoid(z) = (1 + tanh(z / 2)) / 2. So with three gates' weights halved, one tanh serves all
    # four. The bias is one more row of weights, which meets a 1.
    weights = arranged(by_gate(np.concatenate((b, w)), size))
    weights[:3] *= half
    inputs = np.zeros((packing.shape[0], len(w) + 1), w.dtype)
    inputs[:, 0] = 1
    # Each step fills a block of (parts, its rows, size), in which every part lies together.
    blocks = np.empty((len(PARTS) * count + 1, size), w.dtype)
    cell = np.zeros((len(inputs), size), w.dtype)
    for start, end in packing.steps:
        rows = end - start
        block = blocks[len(PARTS) * start : len(PARTS) * end].reshape(-1, rows, size)
        seen, sums, gates, cell_before = inputs[:rows], block[:4], block[:3], cell[:rows]
        o, f, i, new, cell, state = block
        seen[:, 1:-size] = x[start:end]
        if start:
            step_product(seen, weights, sums)
        else:  # The first state before is 0, so its weights are left out.
            step_product(seen[:, :-size], weights[..., :-size, :], sums)
        np.tanh(sums, out=sums)
        gates *= half
        gates += half
        np.multiply(f, cell_before, out=cell)
        cell += i * new
        seen[:, -size:] = np.multiply(o, np.tanh(cell), out=state)

    # Find each token's parts among the blocks. Padding takes the spare last row.
    firsts = len(PARTS) * (np.arange(count) - packing.ranks) + packing.ranks
    found = np.full((*packing.shape, len(PARTS)), -1)
    gaps = packing.counts.take(packing.tokens)[:, None] * np.arange(len(PARTS))
    found[packing.rows, packing.tokens] = firsts[:, None] + gaps
    blocks[-1] = 0
    return blocks.take(found, 0).reshape(*packing.shape, -1)


def _unroll(packing: Packing, grad: Array, out: Array, back: Array) -> Unrolled:
    """`d_cell` is short for the gradient at the cell, and so on.

    The layers above read only the state, so that is the only part of `grad` that is not 0.
    """
    # Each gate's weights are brought together first, since numpy then transposes them far sooner.
    size, back = back.shape[2], arranged(back.mT.copy().mT)
    wanted = len(PARTS) * packing.places + np.arange(len(PARTS))[:, None]
    parts = out.reshape(-1, size).take(wanted, 0)
    o, f, i, new, cell, state = parts
    d_states, states_before = packing.pack(grad[:, :, -size:]), packing.delayed(state)

    # The local derivatives need no loop. A sigmoid's is s × (1 − s), and a tanh's is 1 − tanh².
    # Each takes the place of a part, since a pass over new memory takes twice as long.
    # state = o × tanh(cell)
    kept, forget = packing.delayed(cell), f.copy()
    d_cells = np.tanh(cell, out=cell)
    d_cells *= state
    np.subtract(o, d_cells, out=d_cells)  # So far, this is the state's slope by the cell.
    # cell = kept + written, where kept = f × cell before and written = i × new
    kept *= f
    written = i * new
    new *= written
    np.subtract(i, new, out=new)
    np.subtract(1, parts[:3], out=parts[:3])
    o *= state
    f *= kept
    i *= written
    slopes = parts[:4]  # of the state by the output gate's sum, and of the cell by the other three

    from_gates = np.empty((4, packing.shape[0], size), out.dtype)
    from_next_state = from_next_cell = state[:0]
    for start, end in reversed(packing.steps):
        d_state, d_cell, d_sums = d_states[start:end], d_cells[start:end], slopes[:, start:end]
        going_on = len(from_next_state)  # So many of these rows have a next token.
        iadd(d_state[:going_on], from_next_state)
        d_cell *= d_state
        iadd(d_cell[:going_on], from_next_cell)
        # The slopes become the gradients at the sums, which then go back through the weights.
        at_output, at_others = d_sums[0], d_sums[1:]
        at_output *= d_state
        at_others *= d_cell
        if start:
            from_next_cell = d_cell * forget[start:end]
            from_next_state = np.add.reduce(
                step_product(d_sums, back, from_gates[:, : end - start])
            )
    return Unrolled(packing, slopes, d_states, states_before, d_cells)


def _to_parts(grad: Array, out: Array, parts: Array) -> Array:
    spread = np.zeros(parts.shape, parts.dtype)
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
        inputs = below.node, *weights.nodes, *below.extras
        parts = builder.apply(
            f"gates{tag}", op, *inputs, like=like, working=working(tag, _unroll)
        ).node
        out = builder.apply(f"state{tag}", STATE, parts, like=below.with_units(states))
        return Block(self, below, out, weights, parts, values=seen + 16 * size, loop_cost=40)
