"""A convolution is one small dense layer, used again at every position of a sliding window.

Each of its units is a filter. Since the same weights look everywhere, what a filter learns to
find in one place it finds in all of them, and its gradient is the sum over all of them.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..spec import Count, Natural
from .ops import ACTIVATIONS, Activation, Op, Rule
from .stages import EncoderLayer, Signal, Stage, place_names, require_room, slide, unit_names
from .windows import Window, Windows
from .wiring import Wiring

Packed = tuple[Windows, Array]  # the windows, and the gradient at each: (windows, filters)


def convolve(window: Window, bias: bool, sequence: bool) -> Op:
    """Its inputs are x and w; then b, if there is a bias; then the lengths, for a sequence."""

    def forward(x: Array, w: Array, *rest: Array) -> Array:
        windows = window.over(x, rest[-1] if sequence else None)
        sums = windows.gather(x).reshape(-1, len(w)).dot(w)
        if bias:
            sums += rest[0]
        return windows.unpack(sums)

    def prepare(g: Array, out: Array, x: Array, w: Array, *rest: Array) -> Packed:
        windows = window.over(x, rest[-1] if sequence else None)
        return windows, windows.pack(g)

    formula = "each window of {0} · {1}"
    rules: list[Rule | None] = [
        Rule("{1}, from each window that covers it", _to_input),
        Rule("{0}, summed over the windows", _to_filters, _to_filters_by_row),
    ]
    if bias:
        formula += " + {2}"
        rules.append(Rule("1, summed over the windows", _to_bias, _to_bias_by_row))
    if sequence:
        rules.append(None)  # the lengths
    return Op("conv", formula, forward, tuple(rules), elementwise=False, prepare=prepare)


def _to_input(packed: Packed, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    windows, g = packed
    return windows.scatter(g.dot(w.T).reshape(*windows.places.shape, x.shape[-1]))


def _to_filters(packed: Packed, out: Array, x: Array, w: Array, *rest: Array) -> Array:
    windows, g = packed
    return windows.gather(x).reshape(-1, len(w)).T.dot(g)


def _to_filters_by_row(i: int, j: int, packed: Packed, out: Array, x: Array, *rest: Array) -> Array:
    (windows, g), (place, unit) = packed, divmod(i, x.shape[-1])
    return windows.total_by_row(windows.gather(x[..., unit : unit + 1])[:, place, 0] * g[:, j])


def _to_bias(packed: Packed, *operands: Array) -> Array:
    return np.ones((1, len(packed[1]))).dot(packed[1])


def _to_bias_by_row(i: int, j: int, packed: Packed, *operands: Array) -> Array:
    windows, g = packed
    return windows.total_by_row(g[:, j])


class Conv(EncoderLayer, frozen=True, kw_only=True, tag="conv"):
    """Slides filters over an image, or along a sequence."""

    takes = ("image", "sequence")

    filters: Count = 8
    size: Count = 3  # tokens, or pixels along each side
    stride: Count = 1
    padding: Natural = 0
    activation: Activation = "relu"

    def __post_init__(self) -> None:
        if self.padding >= self.size:
            raise ValueError("`padding` must be less than `size`, or a window would see nothing.")

    def wire(self, wiring: Wiring, below: Signal, tag: str, bias: bool) -> Stage:
        window = Window(self.size, self.stride, self.padding)
        sides = len(below.grid) or 1
        seen = self.size**sides * len(below.units)
        shape = slide(wiring, below, window, self.filters)
        require_room(wiring, seen, self.filters)
        units = unit_names("f", tag, self.filters)
        filters = wiring.weights(
            f"conv {tag}".strip(),
            place_names(below.units, [self.size] * sides),
            units,
            bias=bias,
            deviation=((2.0 if self.activation == "relu" else 1.0) / seen) ** 0.5,
            symbols=(f"F{tag}", f"a{tag}"),
        )
        op = convolve(window, bias, below.form == "sequence")
        inputs = below.node, *filters.leaves, *below.extras
        sums = wiring.apply(f"conv{tag}", op, *inputs, units=units)
        node = wiring.apply(f"f{tag}", ACTIVATIONS[self.activation], sums, units=units)
        out = replace(shape, node=node, units=units)
        return Stage(self, below, out, seen + 2 * self.filters, filters, window, sums)
