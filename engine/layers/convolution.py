"""A convolution is one small dense layer, used again at every position of a sliding window.

Each of its units is a filter. Since the same weights look everywhere, what a filter learns to
find in one location it finds in all of them, and its gradient is the sum over all of them.
"""

from typing import NamedTuple

import numpy as np

from ..autograd import Array, Op
from ..spec import Count, Natural
from .affine import sum_of_rows
from .layer import Activation, Block, Builder, Layer, initial_std
from .products import weight_gradients, weighted_sums
from .shared_weights import SharedWeightsOp
from .signal import Form, Signal, Working, position_names, unit_names
from .sliding import slide
from .windows import Window, Windows


class AtWindows(NamedTuple):
    """What the backward rules share."""

    windows: Windows
    grad: Array  # (windows, filters)


def convolve(window: Window, bias: bool, sequence: bool) -> tuple[Op, Working]:
    """Its inputs are x and w; then b, if there is a bias; then the lengths, for a sequence."""

    def windows_of(x: Array, rest: tuple[Array, ...]) -> Windows:
        return window.over(x, rest[-1] if sequence else None)

    def forward(x: Array, w: Array, *rest: Array) -> Array:
        windows = windows_of(x, rest)
        return windows.unpack(weighted_sums(windows.as_rows(x), w, rest[0] if bias else None))

    def prepare(grad: Array, out: Array, x: Array, w: Array, *rest: Array) -> AtWindows:
        windows = windows_of(x, rest)
        return AtWindows(windows, windows.pack(grad))

    def terms(index: int, x: Array, w: Array, *rest: Array) -> tuple[Array, Array]:
        windows, (position, unit) = windows_of(x, rest), divmod(index, w.shape[1])
        seen = windows.unpack(windows.as_rows(x)).reshape(-1, len(w))[position]
        if bias:
            return np.append(seen, 1), np.append(w[:, unit], rest[0][0, unit])
        return seen, w[:, unit]

    op = SharedWeightsOp(
        "conv",
        forward,
        [_to_input, _to_filters, *[_to_bias] * bias, *[None] * sequence],
        formula="each window of {0} · {1}" + " + {2}" * bias,
        derivatives=[
            "{1}, from each window that covers it",
            "{0}, summed over the windows",
            "1, summed over the windows",
        ],
        elementwise=False,
        prepare=prepare,
        by_row=_by_row,
        linear=True,
    )
    return op, Working(terms)


def _to_input(at: AtWindows, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    # Each location in a window has its own rows of w, and so its own product.
    by_location = w.reshape(-1, x.shape[-1], w.shape[1])
    return at.windows.scatter(at.grad @ by_location.mT.copy())


def _to_filters(at: AtWindows, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    return weight_gradients(at.windows.as_rows(x), at.grad)


def _to_bias(at: AtWindows, *operands: Array) -> Array:
    return sum_of_rows(at.grad)


def _by_row(position: int, i: int, j: int, at: AtWindows, out: Array, x: Array, *_: Array) -> Array:
    if position == 2:  # A bias meets a 1 in every window.
        return at.windows.total_by_row(at.grad[:, j])
    offset, unit = divmod(i, x.shape[-1])
    met = at.windows.gather(x[..., unit : unit + 1])[offset, :, 0]
    return at.windows.total_by_row(met * at.grad[:, j])


class Conv(Layer, frozen=True, kw_only=True, tag="conv"):
    """Slides filters over an image, or along a sequence."""

    takes = (Form.IMAGE, Form.SEQUENCE)

    filters: Count = 8
    size: Count = 3  # tokens, or pixels along each side
    stride: Count = 1
    padding: Natural = 0
    activation: Activation = "relu"

    @property
    def looks_ahead(self) -> bool:
        return True

    def __post_init__(self) -> None:
        if self.padding >= self.size:
            raise ValueError("`padding` must be less than `size`, or a window would see nothing.")

    def build(self, builder: Builder, below: Signal, tag: str) -> Block:
        window = Window(self.size, self.stride, self.padding)
        sides = len(below.grid) or 1
        seen = self.size**sides * len(below.units)
        shape = slide(builder, below, window, self.filters)
        builder.require_room(seen, self.filters)
        like = shape.with_units(unit_names("f", tag, self.filters))
        filters = builder.weights(
            f"conv {tag}".strip(),
            position_names(below.units, [self.size] * sides),
            like.units,
            symbols=(f"F{tag}", f"a{tag}"),
            std=initial_std(seen, self.activation),
        )
        op, working = convolve(window, builder.bias, below.form is Form.SEQUENCE)
        inputs = below.node, *filters.nodes, *below.extras
        sums = builder.apply(f"conv{tag}", op, *inputs, like=like, working=working).node
        bend = builder.activations[self.activation]
        out = builder.apply(f"f{tag}", bend, sums, like=like)
        values = seen + 2 * self.filters
        return Block(self, below, out, filters, sums, self.activation, window, values, bend=bend)
