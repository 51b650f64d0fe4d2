"""Nearest neighbours: an update stores a batch, and the closest stored examples vote."""

from __future__ import annotations

import hashlib
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array, Rows
from ..dataset import Dataset
from ..errors import UserError
from ..inputs import Dense, Inputs, Sparse
from ..tasks import Classify, Regress
from .learner import Assessment, Learner, State
from .settings import Model, Train


class Neighbors(Learner):
    """It has no parameters and no loss. The step alone says which examples are stored."""

    BLOCK_CELLS = 250_000  # distances worked on at a time

    def __init__(self, dataset: Dataset, model: Model, train: Train) -> None:
        super().__init__(dataset, model, train)
        task, inputs = dataset.task, dataset.inputs
        if not isinstance(task, Classify | Regress) or not isinstance(inputs, Dense | Sparse):
            raise UserError(
                "model.kind: nearest neighbours needs plain features, and classes or numbers to "
                'predict. Use "network".'
            )
        if dataset.row_weights is not None:
            raise UserError("data.weight: nearest neighbours cannot weigh rows. Remove the key.")
        self._require_room(len(dataset.truth))
        self.step_cost = 0.01
        self.row_cost = 1 + len(dataset.splits["train"]) * (0.003 + inputs.active * 0.00005)

    @property
    def description(self) -> str:
        return f"{self.model.k} nearest, {self.model.distance}"

    def last_step(self, train: Train) -> int:
        return self.batches.per_epoch

    def start(self) -> State:
        return State(0, np.zeros((1, 0)))

    def advance(self, state: State, stop: int, train: Train) -> Array:
        state.step = stop
        return np.zeros(0)

    def stored(self, state: State) -> Rows:
        """In the table's order, so that equal distances go to the earlier row."""
        return np.sort(self.batches.order(0)[: state.step * self.batches.size])

    def fingerprint(self, state: State) -> str:
        return hashlib.sha256(self.stored(state).astype("<i8").tobytes()).hexdigest()

    @np.errstate(all="ignore")  # Some BLAS libraries report overflows that never happened.
    def nearest(self, state: State, inputs: Inputs, rows: Rows) -> tuple[Rows, Array]:
        """(rows, k) each: the neighbours, nearest first, and their distances (inf for none)."""
        self._require_room(len(rows))
        stored = self.stored(state)
        k = min(self.model.k, len(stored))
        found, distances = np.zeros((len(rows), k), np.intp), np.zeros((len(rows), k))
        if not k:
            return found, distances
        memory = self.dataset.inputs.block(stored)
        # Distances are worked out from dot products, which lose digits far from the origin.
        centred = self.model.distance == "euclidean" and not inputs.sparse
        origin = memory[0].copy() if centred else None
        memory, sizes = self._prepare(memory, origin)
        # The last row adds each stored example's size, at almost no cost to the product.
        against = -2 * memory.T.tocsr() if inputs.sparse else np.vstack((-2 * memory.T, sizes))
        typical = np.sort(sizes)[len(sizes) // 2]
        size = max(1, self.BLOCK_CELLS // len(stored))
        for start in range(0, len(rows), size):
            some, block = rows[start : start + size], slice(start, start + size)
            x, own_sizes = self._prepare(inputs.block(some), origin)
            # The row's own size is the same for all, so it is added last.
            if inputs.sparse:
                squares = (x @ against).toarray() + sizes
            else:
                squares = np.column_stack((x, np.ones(len(x)))) @ against
            if inputs is self.dataset.inputs:  # a row is never its own neighbour
                places = np.minimum(stored.searchsorted(some), len(stored) - 1)
                own = np.flatnonzero(stored[places] == some)
                squares[own, places[own]] = np.inf
            rounding = 1e-13 * (own_sizes + typical)
            order, least = _smallest(squares, k, rounding[:, None])
            least += own_sizes[:, None]
            least[least <= rounding[:, None]] = 0
            found[block] = stored[order]
            distances[block] = least / 2 if self.model.distance == "cosine" else np.sqrt(least)
        return found, distances

    def votes(self, distances: Array) -> Array:
        """Each neighbour's share of the say."""
        votes = np.isfinite(distances).astype(float)
        if self.model.weighted:
            exact = distances == 0  # these would get infinite votes, so they alone count
            votes = np.where(exact.any(1, keepdims=True), exact, 1 / np.where(exact, 1, distances))
        return votes / np.maximum(votes.sum(1, keepdims=True), 1e-300)

    def scores(self, state: State, inputs: Inputs, rows: Rows) -> Array:
        found, distances = self.nearest(state, inputs, rows)
        task, truth, votes = self.dataset.task, self.dataset.truth[found], self.votes(distances)
        if isinstance(task, Regress):
            return (votes * (truth - task.centre) / task.spread).sum(1, keepdims=True)
        shares = np.zeros((len(rows), len(task.units("cross-entropy"))))
        np.add.at(shares, (np.arange(len(rows))[:, None], truth), votes)
        return shares

    def assess(self, state: State, rows: Rows) -> Assessment:
        scores = self.scores(state, self.dataset.inputs, rows)
        return Assessment(scores, self.dataset.task.predict(scores), None)

    def chances(self, scores: Array) -> Array:
        return scores

    def _require_room(self, rows: int) -> None:
        count = rows * min(self.model.k, len(self.dataset.splits["train"]))
        limits.require(count, limits.NEIGHBORS, "neighbours of all the rows", "Lower model.k.")

    def _prepare(self, x: Any, origin: Array | None) -> tuple[Any, Array]:
        """Rows ready to compare, and their squared lengths."""
        if origin is not None:
            x = x - origin
        sizes = np.asarray((x * x).sum(axis=1)).ravel()
        if self.model.distance == "euclidean":
            return x, sizes
        # Between unit vectors, the squared distance is twice the cosine distance.
        x = x * (1 / np.sqrt(np.where(sizes > 0, sizes, 1)))[:, None]
        return (x if isinstance(x, np.ndarray) else x.tocsr()), np.ones(len(sizes))


def _smallest(values: Array, k: int, rounding: Array) -> tuple[Rows, Array]:
    """Each row's k least values, and where. Those equal but for rounding go to the earlier."""
    rows = np.arange(len(values))
    if k > 16:
        order = np.argsort(np.round(values / np.maximum(rounding, 1e-300)), kind="stable")[:, :k]
        return order, values[rows[:, None], order]
    order, least = np.empty((len(values), k), np.intp), np.empty((len(values), k))
    for rank in range(k):
        order[:, rank] = places = (values <= values.min(1, keepdims=True) + rounding).argmax(1)
        least[:, rank] = values[rows, places]
        values[rows, places] = np.inf
    return order, least
