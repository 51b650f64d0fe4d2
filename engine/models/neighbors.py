"""Nearest neighbours: an update stores a batch, and the closest stored examples vote."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array, Rows
from ..data.dataset import Dataset
from ..data.inputs import DenseInputs, Inputs, SparseInputs
from ..errors import UserError
from .explaining.explanation import Explanation, Neighbor
from .learner import Learner, Watch
from .settings import Model, Train
from .state import State


class Neighbors(Learner):
    """It has no parameters and no loss. The step alone says which examples are stored."""

    title = "nearest neighbours"
    keys = ("model.k", "model.distance", "model.weighted")
    scores_are_votes = True

    BLOCK_CELLS = 250_000  # distances worked on at a time

    def __init__(self, dataset: Dataset, model: Model, train: Train) -> None:
        super().__init__(dataset, model, train)
        inputs = dataset.inputs
        if dataset.labels.ndim > 1 or not isinstance(inputs, DenseInputs | SparseInputs):
            raise UserError(
                "nearest neighbours needs plain features, and classes or numbers to predict. "
                'Use "network".',
                key="model.kind",
            )
        if dataset.row_weights is not None:
            message = "nearest neighbours cannot weigh rows. Remove the key."
            raise UserError(message, key="data.weight")
        self._require_room(len(dataset.labels))
        self.step_cost = 0.01
        self.row_cost = 1 + len(dataset.splits["train"]) * (0.003 + inputs.active * 0.00005)

    @property
    def description(self) -> str:
        return f"{self.model.k} nearest, {self.model.distance}"

    def last_step(self, train: Train) -> int:
        return self.batches.per_epoch

    def start(self) -> State:
        return State(0, np.zeros((1, 0)))

    def advance(self, state: State, stop: int, train: Train, watch: Watch | None = None) -> Array:
        state.step = stop
        return np.zeros(0)

    def stored_rows(self, state: State) -> Rows:
        """In the table's order, so that equal distances go to the earlier row."""
        return np.sort(self.batches.first_rows(state.step))

    def fingerprint(self, state: State) -> str:
        return hashlib.sha256(self.stored_rows(state).astype("<i8").tobytes()).hexdigest()

    @np.errstate(all="ignore")  # Some BLAS libraries report overflows that never happened.
    def nearest(self, state: State, inputs: Inputs, rows: Rows) -> tuple[Rows, Array]:
        """(rows, k) each: the neighbours, nearest first, and their distances (inf for none)."""
        self._require_room(len(rows))
        stored = self.stored_rows(state)
        k = min(self.model.k, len(stored))
        found, distances = np.zeros((len(rows), k), np.intp), np.zeros((len(rows), k))
        if not k:
            return found, distances
        memory = self.dataset.inputs.block(stored)
        # Distances are worked out from dot products, which lose digits far from the origin.
        centred = self.model.distance == "euclidean" and not inputs.sparse
        origin = memory[0].copy() if centred else None
        memory, sizes = self._prepare(memory, origin)
        # ‖x − m‖² = ‖x‖² − 2 x·m + ‖m‖². An extra row of ‖m‖² meets an extra column of ones in x,
        # so one matrix product gives the last two terms.
        against = -2 * memory.T.tocsr() if inputs.sparse else np.vstack((-2 * memory.T, sizes))
        typical = np.sort(sizes)[len(sizes) // 2]
        size = max(1, self.BLOCK_CELLS // len(stored))
        for start in range(0, len(rows), size):
            some, block = rows[start : start + size], slice(start, start + size)
            x, own_sizes = self._prepare(inputs.block(some), origin)
            # ‖x‖² is the same for every stored example, so it is added once they are ranked.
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
        task, labels, votes = self.dataset.task, self.dataset.labels[found], self.votes(distances)
        if not task.chooses:
            return (votes * task.as_score(labels)).sum(axis=1, keepdims=True)
        totals = np.zeros((len(rows), len(task.class_names)))
        np.add.at(totals, (np.arange(len(rows))[:, None], labels), votes)
        return totals

    @property
    def gives_probabilities(self) -> bool:
        return self.dataset.task.chooses

    def probabilities(self, scores: Array) -> Array:
        return scores  # They are each class's share of the vote already.

    def explain(self, state: State, inputs: Inputs, row: int) -> Explanation:
        dataset, voters = self.dataset, []
        near, distances = self.nearest(state, inputs, np.array([row]))
        columns = (array[0].tolist() for array in (near, distances, self.votes(distances)))
        for other, distance, vote in zip(*columns, strict=True):
            if np.isfinite(distance):
                label = dataset.task.name(dataset.labels.item(other))
                voters.append(Neighbor(other + 1, distance, vote, label, dataset.caption(other)))
        return replace(super().explain(state, inputs, row), method="neighbours", neighbors=voters)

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
