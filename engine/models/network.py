"""A model that learns by gradient descent: forward, backward, update, and again."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Rows, stream
from ..dataset import Dataset
from ..errors import UserError
from ..inputs import Inputs
from . import ops
from .costs import Costs, require_room
from .graph import Values
from .layers import describe, initial_weights, wire_network
from .learner import Assessment, Diverged, Learner, State
from .optimizers import OPTIMIZERS
from .settings import Model, Train
from .shares import row_shares
from .updates import Updater, widened
from .wiring import Wiring


@dataclass(frozen=True)
class Trace:
    """One finished forward and backward pass."""

    rows: Rows
    values: Values
    gradients: Values
    used: Rows | None  # with sparse input, the features that x and the first layer are cut to


class Network(Learner):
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
        self._seed = row_shares(dataset, train, self.loss)
        # One row's forward pass shows the shapes, and so what training will cost.
        inputs, batch = dataset.inputs, self.batches.size
        require_room(self.wiring, inputs, batch)
        values = self.look(State(0, np.zeros((1, self.size))), inputs, np.zeros(1, np.intp))
        self.costs = Costs(self.wiring, inputs, values, batch, train)
        self.row_cost, self.step_cost = self.costs.row, self.costs.step

    def _wire(self) -> Wiring:
        return wire_network(self.dataset, self.model, self.loss)

    @property
    def description(self) -> str:
        return describe(self.wiring, self.model)

    def start(self) -> State:
        array = np.zeros((1 + OPTIMIZERS[self.train.optimizer].memories, self.size))
        array[0] = initial_weights(self.wiring, self.model, self.train.seed)
        return State(0, array)

    def advance(
        self, state: State, stop: int, train: Train, watch: Callable[[Trace], None] | None = None
    ) -> Array:
        """The training loop. `watch` sees each pass just before its update."""
        graph, weights, per_epoch = self.graph, state.weights, self.batches.per_epoch
        values = self.wiring.bind(weights)
        updater = Updater(self.wiring, state.array, train, self.dataset.inputs.sparse)
        # The value of the loss is not needed for its gradient.
        last_op = graph.nodes[-1].op
        last = len(values) - 2 if last_op and last_op.skippable and self.wiring.y else None
        rate, scheduled = np.array(float(train.rate)), train.schedule != "constant"
        batches, scores = [], []

        # Divergence is judged by the values. Some BLAS libraries drop the processor's
        # floating-point flags, and others raise false ones.
        with np.errstate(all="ignore"):
            for rows in self.batches.between(state.step, stop):
                used = self._load(values, weights, rows, state.step)
                graph.forward(values, 0, last)
                gradients = graph.backward(values, self._seed(rows))
                batches.append(rows)
                scores.append(values[self.wiring.scores].copy())
                if watch:
                    watch(Trace(rows, values, gradients, used))
                if scheduled:
                    rate[...] = train.rate_at(state.step, per_epoch)
                updater.apply(values, gradients, used, rate, state.step + 1)
                state.step += 1
            sizes = np.array([len(rows) for rows in batches])
            losses = self._losses(np.concatenate(scores), np.concatenate(batches))
            if not (np.isfinite(losses).all() and updater.is_finite()):
                raise Diverged
            return np.add.reduceat(losses / sizes.repeat(sizes), sizes.cumsum() - sizes)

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
        first, *rest = self.wiring.slots.values()
        parts = [widened(trace.gradients[first.node], trace.used, first.shape)]
        return np.concatenate(parts + [trace.gradients[slot.node] for slot in rest], axis=None)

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
        node, blocks = self.wiring.scores, self.costs.blocks(inputs, rows)
        if len(blocks) <= 1:
            return self.look(state, inputs, rows)[node]
        found = np.concatenate([self.look(state, inputs, rows[block])[node] for block in blocks])
        if inputs.lengths is None:
            return found
        return found[np.argsort(np.concatenate(blocks))]  # sequences were grouped by length

    def assess(self, state: State, rows: Rows) -> Assessment:
        scores = self.scores(state, self.dataset.inputs, rows)
        with np.errstate(all="ignore"):
            return Assessment(scores, self.dataset.task.predict(scores), self._losses(scores, rows))

    def _losses(self, scores: Array, rows: Rows) -> Array:
        wiring = self.wiring
        values: Values = [None] * len(self.graph.nodes)
        values[wiring.scores] = scores
        if wiring.y is not None:
            values[wiring.y] = self._targets(rows)
        self.graph.forward(values, wiring.scores + 1)
        return values[-1].sum(axis=1)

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
