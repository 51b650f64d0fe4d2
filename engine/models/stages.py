"""What passes from one encoder layer to the next, and what every such layer does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from .. import limits
from ..errors import UserError
from ..spec import Spec
from .ops import Op
from .windows import Window

if TYPE_CHECKING:
    from .wiring import Layer, Wiring

Form = Literal["tokens", "sequence", "image", "vector"]


@dataclass(frozen=True)
class Signal:
    """A node of the graph, with the shape that it has for one example."""

    form: Form
    node: int
    units: Sequence[str]  # the names along its last axis
    grid: tuple[int, ...] = ()  # an image's height and width
    lengths: int | None = None  # for tokens and sequences, the node that counts each row's

    def __str__(self) -> str:
        count = len(self.units)
        if self.form == "image":
            return f"an image of {count}@{self.grid[0]}x{self.grid[1]}"
        if self.form == "tokens":
            return "a sequence of words"
        return (
            f"a sequence of tokens x {count}" if self.form == "sequence" else f"a vector of {count}"
        )

    @property
    def extras(self) -> tuple[int, ...]:
        """What an op that reads it takes as its last input."""
        return () if self.lengths is None else (self.lengths,)


@dataclass(frozen=True)
class Stage:
    """One encoder layer, as it was wired."""

    spec: EncoderLayer
    below: Signal
    out: Signal
    cells: int  # how many values it works out for each place: a pixel of its output, or a token
    weights: Layer | None = None
    window: Window | None = None
    inner: int | None = None  # the node before the output: a filter's sums, or an LSTM's gates
    loop_cost: int = 0  # rough microseconds for each token, where they must be taken in turn


class EncoderLayer(Spec, frozen=True, kw_only=True, tag_field="kind"):
    """One table of `model.encoder`. A subclass is tagged with its `kind`."""

    takes: ClassVar[tuple[Form, ...]]

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def wire(self, wiring: Wiring, below: Signal, tag: str, bias: bool) -> Stage:
        """Add its nodes. `tag` tells it from others of its kind, and is empty if there are none."""
        raise NotImplementedError


def unit_names(stem: str, tag: str, count: int) -> list[str]:
    return [f"{stem}{tag}.{unit}" if tag else f"{stem}{unit}" for unit in range(1, count + 1)]


def place_names(units: Sequence[str], grid: Sequence[int]) -> list[str]:
    """A name for each unit at each place: `f2@1,3` is f2 in the first row and the third column."""
    places = map(",".join, product(*(map(str, range(1, side + 1)) for side in grid)))
    return [f"{unit}@{place}" for place in places for unit in units]


def require_room(wiring: Wiring, inputs: int, units: int) -> None:
    """Refuse a matrix that is too large, before so much as its names are made."""
    cure = "Make this layer smaller."
    earlier = sum(prod(layer.shape) for layer in wiring.layers)
    limits.require(earlier + inputs * units, limits.PARAMETERS, "parameters", cure)
    limits.require(max(inputs, units), limits.FEATURES, "inputs or units", cure)


def slide(wiring: Wiring, below: Signal, window: Window, units: int) -> Signal:
    """The shape that a window leaves. The caller fills in the node and the units."""
    if below.lengths is not None:
        if window.stride == 1 and window.size == 2 * window.padding + 1:
            return below
        count = Op("windows", "windows in {0} tokens", window.count, (None,))
        return replace(below, lengths=wiring.graph.apply("lengths", count, below.lengths))
    if window.size > min(below.grid) + 2 * window.padding:
        raise UserError(
            f"a window of {window.size}x{window.size} does not fit in {below}. "
            "Lower its size, or give a conv layer more padding."
        )
    grid = tuple(int(window.count(side)) for side in below.grid)
    cure = "Use fewer filters, or a longer stride."
    limits.require(prod(grid) * units, limits.FEATURES, "values for one image", cure)
    seen = prod(grid) * window.size**2 * len(below.units)
    limits.require(seen, limits.CELLS, "values in one image's windows", "Lower its size.")
    return replace(below, grid=grid)


def workload(stages: Sequence[Stage], tokens: Any) -> tuple[Any, Any]:
    """The values and the multiplications for an image, or for texts of so many tokens."""
    cells = products = 0.0
    for stage in stages:
        if stage.below.form == "image":
            places = prod(stage.out.grid if stage.window else stage.below.grid)
        else:
            places = tokens = stage.window.count(tokens) if stage.window else tokens
        cells = cells + places * float(stage.cells)
        if stage.weights and stage.below.form != "tokens":  # an embedding is only looked up
            products = products + places * float(prod(stage.weights.shape))
    return cells, products
