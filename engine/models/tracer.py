"""Runs a network's graph on rows of data, and keeps every value and gradient for a look inside.

Training goes through the same methods, so what is shown is what is run. A pass is made in the
precision of the weights that it is given.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Rows, stream
from ..autograd import Graph, Node, Values
from ..autograd.losses import Loss
from ..data.dataset import Dataset
from ..data.inputs import Batch, DenseInputs, Inputs
from ..layers.layer import Block, Layer
from ..layers.signal import Form, Signal, Working
from ..layers.weights import Parameter
from .architecture import Architecture
from .edges import Edge, edges_of
from .settings import Train
from .training.batches import Batches
from .training.memory import keep_freed_memory
from .training.objective import objective_for

CACHED_CELLS = 40_000  # so many feature values stay in the processor's cache


@dataclass(frozen=True)
class Trace:
    """One finished forward and backward pass."""

    rows: Rows
    values: Values
    gradients: Values
    used: Rows | None  # with sparse input, the features that x and its matrix are cut down to


class Tracer:
    def __init__(
        self,
        architecture: Architecture,
        dataset: Dataset,
        batches: Batches,
        train: Train,
        loss: Loss | None,
    ) -> None:
        self._architecture, self._built, self.dataset = architecture, architecture.built, dataset
        self.graph, self.parameters = architecture.graph, architecture.parameters
        self.x = architecture.x.node if architecture.x else None
        self.y, self.scores, self.loss = architecture.y, architecture.scores, architecture.loss
        self.blocks: Sequence[Block] = architecture.blocks
        self.edges: list[Edge] = edges_of(self.graph)
        self.objective = objective_for(dataset, train, loss)
        self.sparse = self._sparse_parameter()
        self._batches, self._seed = batches, train.seed
        self.has_noise = bool(self._built.noises)
        self._scoring, self.dtype = Graph(self.scores), architecture.dtype
        if dataset.inputs.lengths is not None or not dataset.inputs.sparse:
            keep_freed_memory()

    # What the layers said of their nodes

    def signal(self, node: Node) -> Signal | None:
        """What a node's axes mean, and the names of its units."""
        return self._built.signals.get(node)

    def working(self, node: Node) -> Working:
        return self._built.workings.get(node) or Working()

    def blocks_of(self, kind: type[Layer], form: Form) -> list[Block]:
        """The layers of a kind that read this form."""
        return [b for b in self.blocks if isinstance(b.layer, kind) and b.below.form is form]

    @cached_property
    def embedded(self) -> Node | None:
        """For a sequence, the node of its words' vectors."""
        return next((b.out.node for b in self.blocks if b.below.form is Form.TOKENS), None)

    # Passes

    def trace(self, weights: Array, step: int, index: int | None = None, count: int = 1) -> Trace:
        """The pass of the update that follows a step; or that of `count` of its rows, alone."""
        rows = self._batches.after(step)
        if index is not None:
            rows = rows[index : index + count]
        leaves = self.leaves(weights)
        with np.errstate(all="ignore"):
            used = self.load_inputs(leaves, weights, self.dataset.inputs, rows)
            self.load_noise(leaves, weights, len(rows), step, index or 0)
            if self.y:
                leaves[self.y] = self.objective.targets(rows, weights.dtype)
            values = self.graph.evaluate(leaves)
            factors = self.objective.row_factors(rows, weights.dtype)
            return Trace(rows, values, self.graph.backward(values, factors), used)

    def activations(self, weights: Array, inputs: Inputs, rows: Rows) -> Values:
        """The forward pass as far as the scores, as it is made outside training."""
        leaves = self.leaves(weights)
        with np.errstate(all="ignore"):
            self.load_inputs(leaves, weights, inputs, rows, cut=False)
            return self._scoring.evaluate(leaves)

    def score_trace(
        self, weights: Array, inputs: Inputs, row: int, signs: Array | None = None
    ) -> Trace:
        """The gradients of one row's highest score, as far back as its features.

        Typed input has no label, and so no loss whose gradient could be taken. With `signs`, they
        are the gradients of the scores' sum, when each score is multiplied by its sign.
        """
        leaves, rows = self.leaves(weights), np.array([row])
        with np.errstate(all="ignore"):
            used = self.load_inputs(leaves, weights, inputs, rows)
            values = self._explaining.evaluate(leaves)
            chosen = np.zeros(values[self.scores].shape, weights.dtype)
            # Where every token has scores, those of the last are the row's.
            scores, last = (
                each.reshape(-1, each.shape[-1])[-1] for each in (values[self.scores], chosen)
            )
            last[:] = np.arange(len(last)) == scores.argmax() if signs is None else signs
            return Trace(rows, values, self._explaining.backward(values, chosen), used)

    def gradient(self, trace: Trace) -> Array:
        """The gradient of the batch's loss, with an entry for each parameter."""
        flat = np.zeros(self.parameters.size, trace.values[self.scores].dtype)
        for parameter in self.parameters.ordered:
            rows = trace.used if parameter is self.sparse else slice(None)
            self.parameters.view(parameter, flat)[rows] = trace.gradients[parameter.node]
        return flat

    # Filling the leaves

    def leaves(self, weights: Array) -> Values:
        """Those that no row affects. Noise starts at 1, which leaves things as they are."""
        quiet = {noise.node: np.ones((), weights.dtype) for noise in self._built.noises}
        return self._architecture.given | self.parameters.leaves(weights) | quiet

    def row_by_row(self, weights: Array, rows: Rows) -> Values:
        """The leaves that can be filled for many batches at once, and then sliced for each."""
        inputs, found = self.dataset.inputs, {}
        if self.y:
            found[self.y] = self.objective.targets(rows, weights.dtype)
        if self.x and isinstance(inputs, DenseInputs) and len(rows) * inputs.width <= CACHED_CELLS:
            found[self.x] = _in_precision(inputs.block_as(rows, weights.dtype), weights)
        return found

    def load_inputs(
        self,
        leaves: Values,
        weights: Array,
        inputs: Inputs,
        rows: Rows,
        cut: bool = True,
        batch: Batch | None = None,
    ) -> Rows | None:
        """Fill x. If it is sparse, cut it and its matrix to the features in use, and give those.

        `batch` is that of these rows, if it has been made already.
        """
        if self.x is None:
            return None
        if cut and self.sparse:
            x, used = batch or inputs.batch(rows)
        else:
            x, used = inputs.block_as(rows, weights.dtype), None
        leaves[self.x] = _in_precision(x, weights)
        if self.sparse and used is not None:
            leaves[self.sparse.node] = self.parameters.view(self.sparse, weights).take(used, 0)
        for node in self._built.feeds:
            leaves[node] = _in_precision(inputs.extra(node.name, rows), weights)
        return used

    def load_noise(
        self, leaves: Values, weights: Array, count: int, step: int, first: int = 0
    ) -> None:
        """Draw the noise for so many rows of a step's batch, from the row at index `first`."""
        each, drawn = self.dataset.inputs.candidates, first + count
        chosen: Rows | slice = slice(first, None)
        # A row keeps its noise when others are dropped, so that the edit is the only difference.
        if self._built.noises and (places := self._batches.places(step)) is not None:
            chosen = places[first : first + count]
            drawn = int(chosen.max()) + 1
        for noise in self._built.noises:
            random = stream(self._seed, "dropout", noise.key, step)
            uniform = random.random((drawn, each, *noise.shape))[chosen].reshape(-1, *noise.shape)
            leaves[noise.node] = (uniform < noise.keep) * weights.dtype.type(1 / noise.keep)

    @cached_property
    def _explaining(self) -> Graph:
        return Graph(self.scores, wrt=filter(None, [self.embedded or self.x]))

    def _sparse_parameter(self) -> Parameter | None:
        """The matrix that sparse input meets. If it has another use too, it cannot be cut."""
        if not (self.dataset.inputs.sparse and self.x):
            return None
        weights = next(block.weights for block in self.blocks if block.below.node is self.x)
        assert weights
        uses = sum(edge.input is weights.matrix.node for edge in self.edges)
        return weights.matrix if uses == 1 else None


def _in_precision(value: Array, weights: Array) -> Array:
    """Whole numbers, such as those of tokens, stay as they are."""
    if value.dtype is weights.dtype or value.dtype.kind != "f":
        return value
    return value.astype(weights.dtype)
