"""What passes from one layer to the next: a node, with what its axes mean."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import product
from typing import NamedTuple

from msgspec import Struct

from ..autograd import Array, Node
from ..figures import counted


class Form(Enum):
    """The axes of a node's array. The first is always the batch's rows."""

    TOKENS = "a sequence of words"  # (rows, tokens): each token's number in the vocabulary
    SEQUENCE = "a sequence of tokens x units"  # (rows, tokens, units)
    IMAGE = "an image of units@height x width"  # (rows, height, width, units)
    VECTOR = "a vector"  # (rows, units)
    # Inside attention: (rows, heads, the token that asks, the token that it looks at).
    PAIRS = "each head's pairs of tokens"

    def position(self, shape: Sequence[int], index: int) -> str:
        """Where a value of a flattened array lies: `@3` is a token, and `@3,4` a pixel."""
        location = index // shape[-1]
        if self is Form.PAIRS:  # `@5,3` is token 5, looking at token 3.
            return f"@{location % shape[2] + 1},{index % shape[3] + 1}"
        if self is Form.IMAGE:
            return f"@{location // shape[2] % shape[1] + 1},{location % shape[2] + 1}"
        return f"@{location % shape[1] + 1}" if self is Form.SEQUENCE else ""

    def size(self, shape: Sequence[int]) -> str:
        """One example's shape, as it is written on screen."""
        if self is Form.IMAGE:
            return f"{shape[3]}@{shape[1]}×{shape[2]}"
        return "×".join(map(str, shape[1:] if shape[0] == 1 else shape))

    def axes(self, shape: Sequence[int], unit: str = "unit") -> str:
        """The same, with what each axis counts. A vector needs no telling."""
        if self is Form.IMAGE:
            return f"{counted(shape[3], 'map')} of {shape[1]} × {shape[2]} pixels"
        if self is Form.PAIRS:
            return (
                f"{counted(shape[1], 'head')} × {counted(shape[2], 'token')} × {shape[3]} looked at"
            )
        if self is Form.SEQUENCE:
            return f"{counted(shape[1], 'token')} × {counted(shape[2], unit)}"
        return ""


@dataclass(frozen=True)
class Signal:
    node: Node
    form: Form
    units: Sequence[str]  # the names along its last axis
    grid: tuple[int, ...] = ()  # an image's height and width
    lengths: Node | None = None  # for tokens and sequences, the node that counts each row's

    def __str__(self) -> str:
        count = len(self.units)
        return {
            Form.SEQUENCE: f"a sequence of tokens x {count}",
            Form.IMAGE: f"an image of {count}@{'x'.join(map(str, self.grid))}",
            Form.VECTOR: f"a vector of {count}",
        }.get(self.form, self.form.value)

    @property
    def extras(self) -> tuple[Node, ...]:
        """An op that looks along a sequence takes its lengths as a last input."""
        return () if self.lengths is None else (self.lengths,)

    def with_units(self, units: Sequence[str]) -> Signal:
        return replace(self, units=units)

    def as_vector(self, units: Sequence[str] | None = None) -> Signal:
        return Signal(self.node, Form.VECTOR, units or self.units)


Terms = tuple[Array, Array]  # two arrays, whose products are added up


class Calculation(NamedTuple):
    """One line of arithmetic: name = formula = numbers = value."""

    name: str  # empty for the value that is being explained, whose formula is its op's
    formula: str
    numbers: str  # with a blank for each operand
    operands: Sequence[float | Terms]
    value: float


class Working(Struct, frozen=True):
    """How the graph view can show the arithmetic of a node that is not elementwise.

    Each part is optional. An index counts through a flattened array.
    """

    # (index, *inputs) gives two arrays, whose products add up to that value of the node.
    terms: Callable[..., Terms] | None = None
    # (input's position, index, *inputs) gives, by their indices, the derivatives of the node's
    # values with respect to that value of the input.
    derivatives: Callable[..., dict[int, float]] | None = None
    # (index, out, *inputs) gives the lines that lead to that value, where it is no plain sum.
    lines: Callable[..., list[Calculation]] | None = None
    # (index, grad, out, *inputs) gives those for the gradients inside a node of several parts.
    lines_back: Callable[..., list[Calculation]] | None = None
    # What the reader must know to follow each of those.
    legend: str = ""
    legend_back: str = ""


def own_line(numbers: str, *operands: float | Terms, value: float) -> list[Calculation]:
    return [Calculation("", "", numbers, operands, value)]


def unit_names(stem: str, tag: str, count: int) -> list[str]:
    """`f1`, `f2`...; or, in the second of several such layers, `f2.1`, `f2.2`...

    Weights are named after their units, so each kind of layer needs a stem of its own.
    """
    return [f"{stem}{tag}.{unit}" if tag else f"{stem}{unit}" for unit in range(1, count + 1)]


def position_names(units: Sequence[str], grid: Sequence[int]) -> list[str]:
    """A name for each unit at each position: `f2@1,3` is f2 in row 1 and column 3."""
    positions = map(",".join, product(*(map(str, range(1, side + 1)) for side in grid)))
    return [f"{unit}@{position}" for position in positions for unit in units]
