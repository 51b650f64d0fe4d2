"""A graph, with where each of its leaves comes from: the weights or the data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..arrays import Array
from . import ops
from .graph import Graph, Values
from .stages import Stage


@dataclass(frozen=True, eq=False)
class Layer:
    """A matrix of weights, with a row for each input and a column for each unit."""

    name: str
    inputs: Sequence[str]
    units: Sequence[str]
    node: int  # the leaf that holds the matrix
    bias_node: int | None
    deviation: float  # of its random initial weights
    bias_start: Array | float = 0.0  # its biases, when the weights start random

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.inputs), len(self.units)

    @property
    def leaves(self) -> tuple[int, ...]:
        return (self.node,) if self.bias_node is None else (self.node, self.bias_node)


@dataclass(frozen=True)
class Slot:
    """Where a leaf's values lie in the one flat vector of parameters."""

    node: int
    start: int
    stop: int
    shape: tuple[int, int]

    def view(self, flat: Array) -> Array:
        return flat[self.start : self.stop].reshape(self.shape)


@dataclass(eq=False)
class Wiring:
    """Filled in once, while a model is built. With sparse input, x must meet the first layer."""

    graph: Graph = field(default_factory=Graph)
    layers: list[Layer] = field(default_factory=list)
    feeds: list[tuple[int, str]] = field(default_factory=list)  # leaves that Inputs.extra fills
    dropouts: list[tuple[int, int]] = field(default_factory=list)  # a mask's leaf, and its width
    labels: dict[int, Sequence[str]] = field(default_factory=dict)  # names for a node's units
    hidden: dict[int, Layer] = field(default_factory=dict)  # by the node of their activations
    constants: set[int] = field(default_factory=set)  # nodes that only hold a given number
    stages: list[Stage] = field(default_factory=list)  # the encoder's layers
    x: int = 0
    embedded: int | None = None  # for sequences, the node of word vectors: (rows, tokens, size)
    encoded: int = 0  # the encoder's last node
    y: int | None = None
    scores: int = 0

    def weights(
        self,
        name: str,
        inputs: Sequence[str],
        units: Sequence[str],
        *,
        bias: bool,
        deviation: float,
        bias_start: Array | float = 0.0,
        symbols: tuple[str, str] = ("w", "b"),
    ) -> Layer:
        node = self.graph.leaf(symbols[0], learns=True)
        bias_node = self.graph.leaf(symbols[1], learns=True) if bias else None
        self.layers.append(Layer(name, inputs, units, node, bias_node, deviation, bias_start))
        return self.layers[-1]

    def feed(self, name: str) -> int:
        self.feeds.append((self.graph.leaf(name), name))
        return self.feeds[-1][0]

    def apply(self, name: str, op: ops.Op, *inputs: int, units: Sequence[str]) -> int:
        node = self.graph.apply(name, op, *inputs)
        self.labels[node] = units
        return node

    @cached_property
    def slots(self) -> dict[int, Slot]:
        """By leaf. All the matrices come first, so the penalised weights are one slice."""
        leaves = [(layer.node, layer.shape) for layer in self.layers] + [
            (layer.bias_node, (1, len(layer.units)))
            for layer in self.layers
            if layer.bias_node is not None
        ]
        slots: dict[int, Slot] = {}
        start = 0
        for node, shape in leaves:
            slots[node] = Slot(node, start, start + shape[0] * shape[1], shape)
            start = slots[node].stop
        return slots

    @cached_property
    def size(self) -> int:
        return max(slot.stop for slot in self.slots.values())

    @cached_property
    def penalised(self) -> int:
        return self.slots[self.layers[-1].node].stop

    def bind(self, weights: Array) -> Values:
        """A list of values whose weight leaves are views: they follow changes to `weights`."""
        values: Values = [None] * len(self.graph.nodes)
        for slot in self.slots.values():
            values[slot.node] = slot.view(weights)
        for node, _ in self.dropouts:
            values[node] = ops.ONE  # nothing is dropped, except in training
        return values
