"""What recurrent layers share. They read one token at a time, and carry a state to the next.

Such a layer is one dense layer used again at every token, whose inputs are the token and the
state before. Going backward retraces the tokens from last to first: backpropagation through time.
The gradient is multiplied by the same weights at every step, so it tends to vanish or to explode.

Padding comes after a row's last token, so it can never affect a real one. The loops simply run
through it, and the layers above ignore what they make there.
"""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from ..autograd import Array, Op
from ..spec import Count
from .layer import Layer
from .shared_weights import SharedWeightsOp
from .signal import Form


class Recurrent(Layer, frozen=True, kw_only=True):
    takes = (Form.SEQUENCE,)
    # What its op gives for each token, side by side. The last is the state.
    parts: ClassVar[tuple[str, ...]] = ("state",)

    size: Count = 16


class Unrolled(NamedTuple):
    """What backpropagation through time finds. Each is (tokens, rows, units)."""

    d_sums: Array  # the gradient at each step's weighted sums
    d_states: Array  # the gradient at each step's state, by every path
    states_before: Array  # the state that each step started from
    d_cells: Array | None = None  # in an LSTM, the gradient at each step's cell


def swap_time(value: Array) -> Array:
    """From (rows, tokens, units) to (tokens, rows, units), so that [t] is one step; and back."""
    return value.swapaxes(0, 1)


def delayed(by_time: Array) -> Array:
    """What each step had from the one before. The first starts from 0."""
    return np.concatenate((np.zeros_like(by_time[:1]), by_time[:-1]))


def before(by_time: Array, token: int) -> Array:
    """The same, for one step."""
    return by_time[token - 1] if token else np.zeros_like(by_time[0])


def recurrent_op(
    name: str,
    formula: str,
    forward: Callable[[Array, Array, Array], Array],
    unroll: Callable[[Array, Array, Array], Unrolled],
    bias: bool,
) -> Op:
    """The op's inputs are x, w and, if there is a bias, b.

    The upper rows of w weigh the token, and the lower ones the state before. The two functions
    are `forward(x, w, b)` and `unroll(grad, out, w_state)`.
    """

    def prepare(grad: Array, out: Array, x: Array, w: Array, *rest: Array) -> Unrolled:
        return unroll(grad, out, w[x.shape[2] :])

    return SharedWeightsOp(
        name,
        forward if bias else lambda x, w: forward(x, w, np.zeros_like(w[:1])),
        [_to_tokens, _to_weights, *[_to_bias] * bias],
        formula=formula.replace("SUMS", "[{0}, state before] · {1}" + " + {2}" * bias),
        derivatives=[
            "{1}, back through the later tokens",
            "[{0}, state before], summed over the tokens",
            "1, summed over the tokens",
        ],
        elementwise=False,
        prepare=prepare,
        by_row=_by_row,
    )


# Once the gradient at every step's sums is known, the rules are those of a dense layer.


def _to_tokens(found: Unrolled, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    tokens, rows, units = found.d_sums.shape
    d_x = found.d_sums.reshape(-1, units).dot(w[: x.shape[2]].T)
    return swap_time(d_x.reshape(tokens, rows, -1))


def _to_weights(found: Unrolled, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    inputs = np.concatenate((swap_time(x), found.states_before), axis=2)
    return inputs.reshape(-1, len(w)).T.dot(found.d_sums.reshape(-1, w.shape[1]))


def _to_bias(found: Unrolled, *operands: Array) -> Array:
    return found.d_sums.sum(axis=0).sum(axis=0, keepdims=True)


def _by_row(
    position: int, i: int, j: int, found: Unrolled, out: Array, x: Array, *_: Array
) -> Array:
    if position == 2:  # A bias meets a 1 at every token.
        return found.d_sums[:, :, j].sum(axis=0)
    width = x.shape[2]
    met = swap_time(x)[:, :, i] if i < width else found.states_before[:, :, i - width]
    return (met * found.d_sums[:, :, j]).sum(axis=0)


def _last(states: Array, lengths: Array) -> Array:
    return states[np.arange(len(states)), lengths[:, 0] - 1] * (lengths > 0)


def _to_last(grad: Array, out: Array, states: Array, lengths: Array) -> Array:
    spread = np.zeros_like(states)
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
