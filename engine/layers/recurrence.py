"""What recurrent layers share. They read one token at a time, and carry a state to the next.

Such a layer is one dense layer used again at every token, whose inputs are the token and the
state before. Going backward retraces the tokens from last to first: backpropagation through time.
The gradient is multiplied by the same weights at every step, so it tends to vanish or to explode.

The loops skip the padding: see packing.py. What they give there is 0.
"""

from collections.abc import Callable
from functools import partial, reduce
from typing import ClassVar, NamedTuple

import numpy as np

from ..autograd import Array, Op
from ..spec import Count
from .affine import ones
from .layer import Layer
from .packing import Packing
from .products import weight_gradients
from .shared_weights import SharedWeightsOp
from .signal import Form


class Recurrent(Layer, frozen=True, kw_only=True):
    takes = (Form.SEQUENCE,)
    # What its op gives for each token, side by side. The last is the state.
    parts: ClassVar[tuple[str, ...]] = ("state",)

    size: Count = 16


class Unrolled(NamedTuple):
    """What backpropagation through time finds. Each is packed: for one text, (tokens, units)."""

    packing: Packing
    d_sums: Array  # the gradient at each step's weighted sums: one such array for each gate
    d_states: Array  # the gradient at each step's state, by every path
    states_before: Array  # the state that each step started from
    d_cells: Array | None = None  # in an LSTM, the gradient at each step's cell


Unroll = Callable[[Packing, Array, Array, Array], Unrolled]


def before(by_time: Array, token: int) -> Array:
    """What one text had at the token before. The first starts from 0."""
    return by_time[token - 1] if token else np.zeros_like(by_time[0])


def by_gate(w: Array, size: int) -> Array:
    """(gates, inputs, size). An LSTM has four sets of columns, and a plain RNN has one."""
    return w.reshape(len(w), -1, size).swapaxes(0, 1)


def unrolled(unroll: Unroll, grad: Array, out: Array, x: Array, w: Array, *rest: Array) -> Unrolled:
    """Takes what a backward rule does."""
    w_state = w[x.shape[2] :]
    back = by_gate(w_state, len(w_state)).mT
    return unroll(Packing.of(x, rest[-1]), grad, out, back)


def recurrent_op(
    name: str,
    formula: str,
    forward: Callable[[Packing, Array, Array, Array], Array],
    unroll: Unroll,
    bias: bool,
) -> Op:
    """The op's inputs are x and w; then b, if there is a bias; then the lengths.

    The upper rows of w weigh the token, and the lower ones the state before. The two functions
    are `forward(packing, packed x, w, b)` and `unroll(packing, grad, out, back)`, where `back` is
    the transpose of each gate's weights on the state.
    """

    def run(x: Array, w: Array, *rest: Array) -> Array:
        packing = Packing.of(x, rest[-1])
        return forward(packing, packing.pack(x), w, rest[0] if bias else np.zeros_like(w[:1]))

    return SharedWeightsOp(
        name,
        run,
        [_to_tokens, _to_weights, *[_to_bias] * bias, None],
        formula=formula.replace("SUMS", "[{0}, state before] · {1}" + " + {2}" * bias),
        derivatives=[
            "{1}, back through the later tokens",
            "[{0}, state before], summed over the tokens",
            "1, summed over the tokens",
        ],
        elementwise=False,
        prepare=partial(unrolled, unroll),
        by_row=_by_row,
    )


# Once the gradient at every step's sums is known, the rules are those of a dense layer.


def _to_tokens(found: Unrolled, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    w_token = by_gate(w[: x.shape[2]], found.d_sums.shape[2])
    return found.packing.unpack(reduce(np.add, found.d_sums @ w_token.mT.copy()))


def _to_weights(found: Unrolled, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    packing, d_sums, gradient = found.packing, found.d_sums, np.empty_like(w)
    gates, width = by_gate(gradient, d_sums.shape[2]), x.shape[2]
    later = slice(packing.shape[0], None)  # The first state before is 0, and would add nothing.
    gates[:, :width] = weight_gradients(packing.pack(x), d_sums)
    gates[:, width:] = weight_gradients(found.states_before[later], d_sums[:, later])
    return gradient


def _to_bias(found: Unrolled, *operands: Array) -> Array:
    d_sums = found.d_sums
    return (ones(d_sums.shape[1], d_sums.dtype) @ d_sums).reshape(1, -1)


def _by_row(
    position: int, i: int, j: int, found: Unrolled, out: Array, x: Array, *_: Array
) -> Array:
    packing, width = found.packing, x.shape[2]
    gate, unit = divmod(j, found.d_sums.shape[2])
    d_sum = found.d_sums[gate, :, unit]
    if position == 2:  # A bias meets a 1 at every token.
        return packing.total_by_row(d_sum)
    met = packing.pack(x)[:, i] if i < width else found.states_before[:, i - width]
    return packing.total_by_row(met * d_sum)


def _last(states: Array, lengths: Array) -> Array:
    return states[np.arange(len(states)), lengths[:, 0] - 1] * (lengths > 0)


def _to_last(grad: Array, out: Array, states: Array, lengths: Array) -> Array:
    spread = np.zeros(states.shape, states.dtype)
    spread[np.arange(len(states)), lengths[:, 0] - 1] = grad * (lengths > 0)
    return spread


LAST = Op(
    "last",
    _last,
    [_to_last, None],
    formula="{0} at the last token",
    derivatives=["[this is the last token]"],
    elementwise=False,
)
