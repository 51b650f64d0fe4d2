"""A linear model's pushes, less those that cancel each other out.

Thousands of rows push the bias and each common word both ways, and mostly cancel. Those pushes can
be harder than the few that all pushed a rare word one way, though it is the rare word that moved.
So the pushes are kept apart by feature. Each feature's net move is then shared among only the rows
that pushed it that way, in proportion to their pushes. The total stays what it was.

With several classes, what moves is a feature's weight for one class less its weight for the other.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ....arrays import Array, Rows
from ....data.inputs import DenseInputs, SparseInputs, renumber
from ....data.ragged import select_rows
from ....features.text.grams import stacked
from ...work import Work

BLOCK = 24  # how many updates share one matrix product
VALUES = 200_000  # how many stored values are gone through between two yields


class FeaturePushes:
    """Each row's push through each of the example's features.

    There is a sum for each value that the rows store of those features. The value is a factor of
    all that goes into its sum, so it is left out until the end.
    """

    def __init__(self, cells: Rows, units: Rows) -> None:
        """`cells` says where in a leverage each feature's weight for each of the `units` lies."""
        self._cells, self._units = cells, units

    def add(self, rows: Rows, updates: Rows, gradients: Array, leverage: Array) -> None:
        """Each row comes with its update's index in `leverage`, and the gradients of its scores."""
        levers = leverage[:, self._cells.T].astype(float, copy=False)
        self._add(rows, updates, gradients[:, self._units], levers)

    def net(self, totals: Array) -> Work[Array]:
        """Each row's net push, given its whole push. What no feature took went through the bias."""
        net, by_bias = np.zeros(len(totals)), totals.copy()
        features = self._by_feature()
        while True:
            with np.errstate(all="ignore"):  # This setting must not be left on across a yield.
                if not (found := next(features, None)):
                    return net + _netted(by_bias)
                rows, pushes = found
                by_bias[rows] -= pushes
                net[rows] += _netted(pushes)
            yield 1.0

    def _add(self, rows: Rows, updates: Rows, gradients: Array, levers: Array) -> None:
        """`gradients` is (rows, units), and `levers` is (updates, units, features)."""
        raise NotImplementedError

    def _by_feature(self) -> Iterator[tuple[Rows | slice, Array]]:
        """For each feature, the rows that store it, and their pushes through it."""
        raise NotImplementedError


class DensePushes(FeaturePushes):
    def __init__(self, inputs: DenseInputs, features: Rows, cells: Rows, units: Rows) -> None:
        super().__init__(cells, units)
        self._matrix, self._features = inputs.matrix, features
        self._sums = np.zeros((len(inputs.matrix), len(features)))

    def _add(self, rows: Rows, updates: Rows, gradients: Array, levers: Array) -> None:
        for first in range(0, len(levers), BLOCK):
            block = levers[first : first + BLOCK]
            some = slice(*updates.searchsorted([first, first + BLOCK]))
            distinct, places = renumber(rows[some], len(self._sums))
            # A row's gradient is 0 in the updates that it took no part in.
            by_update = np.zeros((len(distinct), *block.shape[:2]))
            by_update[places, updates[some] - first] = gradients[some]
            self._sums[distinct] += np.tensordot(by_update, block)

    def _by_feature(self) -> Iterator[tuple[Rows | slice, Array]]:
        for sums, feature in zip(self._sums.T, self._features, strict=True):
            yield slice(None), sums * self._matrix[:, feature]


class SparsePushes(FeaturePushes):
    def __init__(self, shared: Any, cells: Rows, units: Rows) -> None:
        """`shared` has every row's values of the example's features."""
        super().__init__(cells, units)
        self._shared = shared
        self._starts, self._sums = self._shared.indptr.astype(np.intp), np.zeros(self._shared.nnz)

    def _add(self, rows: Rows, updates: Rows, gradients: Array, levers: Array) -> None:
        lengths, places = select_rows(self._starts, rows)
        cells = (updates * levers.shape[2]).repeat(lengths) + self._shared.indices.take(places)
        for unit in range(len(self._units)):
            pushes = gradients[:, unit].repeat(lengths) * levers[:, unit].take(cells)
            np.add.at(self._sums, places, pushes)

    def _by_feature(self) -> Iterator[tuple[Rows | slice, Array]]:
        shared = self._shared
        stored = self._sums * shared.data, shared.indices, shared.indptr
        pushes = type(shared)(stored, shared.shape).tocsc()
        for start, end in pairwise(pushes.indptr):
            yield pushes.indices[start:end], pushes.data[start:end]


def columns_of(inputs: SparseInputs, features: Rows) -> Work[Any]:
    """Some columns of the inputs. The whole matrix would take long to make, and much memory."""
    size, blocks = max(int(VALUES / max(inputs.active, 1)), 1), []
    for start in range(0, inputs.count, size):
        rows = np.arange(start, min(start + size, inputs.count))
        blocks.append(inputs.block(rows)[:, features])
        yield 0.0
    return stacked(blocks)


def _netted(pushes: Array) -> Array:
    """The same sum, shared among only the pushes that have its sign."""
    move = pushes.sum()
    winning = pushes * (np.sign(pushes) == np.sign(move))
    return winning * (move / winning.sum()) if move else winning
