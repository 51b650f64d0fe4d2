"""A model that learns by gradient descent: forward, backward, update, and again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array, Rows, stream
from ..dataset import Dataset
from ..errors import UserError, suggest
from ..inputs import Inputs
from ..tasks import Classify
from . import ops
from .graph import Values, picker
from .layers import initial_weights, wire_network
from .learner import Assessment, Learner, State
from .optimizers import OPTIMIZERS, descend
from .settings import Model, Train
from .stages import workload
from .wiring import Wiring


@dataclass(frozen=True)
class Trace:
    """One finished forward and backward pass."""

    rows: Rows
    values: Values
    gradients: Values
    used: Rows | None  # with sparse input, the features that x and the first layer are cut to


class Network(Learner):
    BLOCK_CELLS = 200_000  # rows are scored in blocks of this many values, to stay in cache

    def __init__(self, dataset: Dataset, model: Model, train: Train) -> None:
        super().__init__(dataset, model, train)
        task = dataset.task
        self.loss = train.loss or task.default_loss
        if self.loss not in task.losses:
            raise UserError(
                f"train.loss: {self.loss!r} does not suit this task. "
                f"Use {' or '.join(task.losses)}."
            )
        self.wiring = self._wire()
        self.graph, self.size = self.wiring.graph, self.wiring.size
        self._targets = task.targets(dataset.truth, self.loss)
        self._row_weights = _row_weights(dataset, train)
        self._outputs = 1 if self.loss == "cross-entropy" else len(task.units(self.loss))
        self._estimate_costs()

    def _wire(self) -> Wiring:
        return wire_network(self.dataset, self.model, self.loss)

    @property
    def description(self) -> str:
        model, layers = self.model, self.wiring.layers
        dense = layers[-1 - len(model.hidden) :]
        sizes = "-".join(map(str, [dense[0].shape[0], *(layer.shape[1] for layer in dense)]))
        encoder = "".join(f"{layer.name}, " for layer in layers[: -len(dense)])
        return f"{encoder}{sizes} {model.activation if model.hidden else 'linear'}"

    def start(self) -> State:
        array = np.zeros((1 + OPTIMIZERS[self.train.optimizer].memories, self.size))
        array[0] = initial_weights(self.wiring, self.model, self.train.seed)
        return State(0, array)

    def advance(
        self, state: State, stop: int, train: Train, watch: Callable[[Trace], None] | None = None
    ) -> None:
        """`watch` sees each pass just before its update."""
        wiring, optimizer = self.wiring, OPTIMIZERS[train.optimizer](train)
        whole, values = list(state.array), wiring.bind(state.weights)
        leaf_gradients, per_epoch = picker(tuple(wiring.slots)), self.batches.per_epoch
        # The value of the loss is not needed for its gradient.
        last_op = self.graph.nodes[-1].op
        last = len(values) - 2 if last_op and last_op.skippable else None
        # When unused weights stay as they are, a sparse batch need only visit the ones it uses.
        in_part = optimizer.rests and not (train.l1 or train.l2)

        with np.errstate(over="raise", invalid="raise", divide="raise", under="ignore"):
            for rows in self.batches.between(state.step, stop):
                used = self._load(values, whole[0], rows, state.step)
                self.graph.forward(values, 0, last)
                gradients = self.graph.backward(values, self._seed(rows))
                if watch:
                    watch(Trace(rows, values, gradients, used))
                g = np.concatenate(leaf_gradients(gradients), axis=None)
                rate, count = train.rate_at(state.step, per_epoch), state.step + 1
                if used is None:
                    descend(optimizer, whole, g, rate, count, wiring.penalised)
                elif in_part:
                    places = wiring.places(used)
                    part = [array.take(places) for array in whole]
                    descend(optimizer, part, g, rate, count, 0)
                    for array, changed in zip(whole, part, strict=True):
                        array[places] = changed
                else:
                    descend(optimizer, whole, self._widen(g, used), rate, count, wiring.penalised)
                state.step = count

    def trace(self, state: State, place: int | None = None) -> Trace:
        """The pass that the next update will make; or that of one row of its batch, alone."""
        rows = self.batches.after(state.step)
        if place is not None:
            rows = rows[place : place + 1]
        values = self.wiring.bind(state.weights)
        with np.errstate(all="ignore"):
            used = self._load(values, state.weights, rows, state.step, place or 0)
            self.graph.forward(values)
            return Trace(rows, values, self.graph.backward(values, self._seed(rows)), used)

    def gradient(self, trace: Trace) -> Array:
        """The gradient of the batch's loss, with an entry for each parameter."""
        g = np.concatenate([trace.gradients[node] for node in self.wiring.slots], axis=None)
        return g if trace.used is None else self._widen(g, trace.used)

    def look(self, state: State, inputs: Inputs, rows: Rows) -> Values:
        """The forward pass as far as the scores, as it is made outside training."""
        wiring = self.wiring
        values = wiring.bind(state.weights)
        values[wiring.x] = inputs.block(rows)
        for node, name in wiring.feeds:
            values[node] = inputs.extra(name, rows)
        with np.errstate(all="ignore"):
            self.graph.forward(values, 0, wiring.scores)
        return values

    def scores(self, state: State, inputs: Inputs, rows: Rows) -> Array:
        node, blocks = self.wiring.scores, self.blocks(inputs, rows)
        if len(blocks) <= 1:
            return self.look(state, inputs, rows)[node]
        found = np.concatenate([self.look(state, inputs, rows[block])[node] for block in blocks])
        return found if inputs.lengths is None else found[np.argsort(np.concatenate(blocks))]

    def blocks(self, inputs: Inputs, rows: Rows) -> list[Any]:
        """Indices into `rows` that cut them into groups, each small enough for one pass."""
        if inputs.lengths is None:
            size = max(1, int(self.BLOCK_CELLS / (self._cells + inputs.active * inputs.candidates)))
            return [slice(start, start + size) for start in range(0, len(rows), size)]
        # A block is padded to its longest row, so rows of like length go together.
        lengths = inputs.lengths.take(rows)
        order, blocks = np.argsort(-lengths, kind="stable"), []
        cells = self._cells + workload(self.wiring.stages, lengths)[0]
        while len(order):
            size = max(1, int(self.BLOCK_CELLS / cells[order[0]]))
            blocks.append(order[:size])
            order = order[size:]
        return blocks

    def assess(self, state: State, rows: Rows) -> Assessment:
        wiring = self.wiring
        values: Values = [None] * len(self.graph.nodes)
        values[wiring.scores] = scores = self.scores(state, self.dataset.inputs, rows)
        if wiring.y is not None:
            values[wiring.y] = self._targets(rows)
        with np.errstate(all="ignore"):
            self.graph.forward(values, wiring.scores + 1)
            return Assessment(scores, self.dataset.task.predict(scores), values[-1].sum(axis=1))

    def chances(self, scores: Array) -> Array:
        with np.errstate(all="ignore"):
            if scores.shape[1] == 1:
                return ops.sigmoid(np.hstack((-scores, scores)))
            return ops.softmax(scores)

    def load_inputs(
        self, values: Values, weights: Array, inputs: Inputs, rows: Rows
    ) -> Rows | None:
        """Fill x. If it is sparse, cut it and the first layer to the features used; give those."""
        wiring = self.wiring
        values[wiring.x], used = inputs.batch(rows)
        if used is not None:
            first = wiring.slots[wiring.layers[0].node]
            values[first.node] = first.view(weights).take(used, 0)
        for node, name in wiring.feeds:
            values[node] = inputs.extra(name, rows)
        return used

    def _load(
        self, values: Values, weights: Array, rows: Rows, step: int, place: int = 0
    ) -> Rows | None:
        """Fill the leaves for training on some rows, which start at `place` in a step's batch."""
        wiring, inputs = self.wiring, self.dataset.inputs
        used = self.load_inputs(values, weights, inputs, rows)
        if wiring.y is not None:
            values[wiring.y] = self._targets(rows)
        for node, width in wiring.dropouts:
            keep, each = 1 - self.model.dropout, inputs.candidates
            random = stream(self.train.seed, "dropout", node, step)
            draws = random.random(((place + len(rows)) * each, width))[place * each :]
            values[node] = (draws < keep) / keep
        return used

    def _seed(self, rows: Rows) -> Array:
        """The batch's loss is the mean over its rows, so each row's loss has slope 1/rows."""
        seed = _even_shares(len(rows), self._outputs)
        return seed if self._row_weights is None else seed * self._row_weights.take(rows, 0)

    def _widen(self, g: Array, used: Rows) -> Array:
        wide = np.zeros(self.size)
        wide[self.wiring.places(used)] = g
        return wide

    def _estimate_costs(self) -> None:
        """Size the work from one row's forward pass, and refuse a batch that cannot fit."""
        inputs, wiring = self.dataset.inputs, self.wiring
        batch, train = self.batches.size, self.train
        # The encoder is sized from its shapes. One long text pads the whole of its batch.
        longest = 0 if inputs.lengths is None else int(inputs.lengths.max())
        cure = f"Lower train.batch{' or max_length' * bool(longest)}."
        largest = 3 * workload(wiring.stages, longest)[0]  # with gradients and working space
        limits.require(int(largest * batch), limits.CELLS, "values in a batch", cure)
        values = self.look(State(0, np.zeros((1, self.size))), inputs, np.zeros(1, np.intp))
        self._cells, products = 0, 0.0  # values worked out for one row, and multiplications
        for node, value in list(zip(self.graph.nodes, values, strict=True))[wiring.encoded :]:
            if node.op and value is not None:
                self._cells += value.size
                for slot in (wiring.slots[i] for i in node.inputs if i in wiring.slots):
                    thin = inputs.sparse and slot.start == 0
                    products += value.size * (
                        min(inputs.active, slot.shape[0]) if thin else slot.shape[0]
                    )
        typical, encoding = workload(wiring.stages, inputs.active)
        cells = self._cells + typical + inputs.active * inputs.candidates
        self._cells += 0 if inputs.lengths is not None else typical
        limits.require(int(cells * batch), limits.CELLS, "values in a batch", cure)
        self.row_cost = 0.03 + cells * 0.003 + (products + encoding) * 0.0001
        rests = inputs.sparse and OPTIMIZERS[train.optimizer].rests and not (train.l1 or train.l2)
        moved = min(self.size, products * batch) if rests else self.size
        overhead = len(values) + 30 * inputs.sparse
        overhead += inputs.active * sum(stage.loop_cost for stage in wiring.stages)
        self.step_cost = overhead + 3 * batch * self.row_cost + moved * 0.002


@lru_cache(maxsize=8)
def _even_shares(rows: int, outputs: int) -> Array:
    return np.full((rows, outputs), 1 / rows)


def _row_weights(dataset: Dataset, train: Train) -> Array | None:
    """(rows, 1): how much each row counts, where classes are weighted."""
    task, chosen = dataset.task, train.class_weights
    if chosen is None:
        return None
    if not isinstance(task, Classify):
        raise UserError("train.class_weights: this task has no classes. Remove the key.")
    if chosen == "balanced":
        counts = np.bincount(dataset.truth[dataset.splits["train"]], minlength=len(task.classes))
        weights = counts.sum() / max(np.count_nonzero(counts), 1) / np.maximum(counts, 1)
    else:
        for name in chosen.keys() - set(task.classes):
            raise UserError(
                f"train.class_weights: no class {name!r}. {suggest(name, task.classes)}"
            )
        weights = np.array([chosen.get(name, 1.0) for name in task.classes])
    return weights[dataset.truth][:, None]
