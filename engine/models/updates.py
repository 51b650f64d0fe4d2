"""Applies a pass's gradients to the weights, touching no more memory than it must.

The arithmetic is all in `optimizers.descend`. This file only chooses which arrays it is given.
"""

import numpy as np

from ..arrays import Array, Rows
from .graph import Values
from .optimizers import OPTIMIZERS, descend
from .settings import Train
from .wiring import Wiring

LARGE = 2048  # a first layer with more weights than this is not worth copying


class Updater:
    """Small gradients are joined into one vector, so that one call updates every weight."""

    def __init__(self, wiring: Wiring, state: Array, train: Train, sparse: bool) -> None:
        self._optimizer, self._longest = OPTIMIZERS[train.optimizer](train), train.clip
        self._first = first = wiring.slots[wiring.layers[0].node]
        # A sparse or large first layer is updated apart from the rest.
        self._apart = sparse or (first.stop > LARGE and wiring.y is not None)
        start = first.stop if self._apart else 0
        self._joined = np.empty(wiring.size - start)
        self._parts = [
            (slot.node, self._joined[slot.start - start : slot.stop - start].reshape(slot.shape))
            for slot in wiring.slots.values()
            if slot.start >= start
        ]
        self._matrices = [first.view(array) for array in state]
        self._rest, self._penalised = list(state[:, start:]), wiring.penalised - start
        self._rests = rests(train)
        self._state, self._used = state, []

    def is_finite(self) -> bool:
        """Whether all that has been updated is. A value that is not finite never recovers."""
        changed = [self._state]
        if self._used:
            used = np.concatenate(self._used)
            changed = [*self._rest, *(matrix.take(used, 0) for matrix in self._matrices)]
        return all(np.isfinite(part).all() for part in changed)

    def apply(
        self, values: Values, gradients: Values, used: Rows | None, rate: Array, count: int
    ) -> None:
        """Uses up the gradients. With sparse input, the first layer's has only the `used` rows."""
        for node, part in self._parts:
            part[...] = gradients[node]
        first = gradients[self._first.node] if self._apart else None
        if self._longest:
            clip([self._joined] if first is None else [first, self._joined], self._longest)
        if self._parts:
            descend(self._optimizer, self._rest, self._joined, rate, count, self._penalised)
        if first is None:
            return
        if used is not None and self._rests:
            self._update_rows(values[self._first.node], first, used, rate, count)
        else:
            first = widened(first, used, self._first.shape)
            descend(self._optimizer, self._matrices, first, rate, count, penalised=len(first))

    def _update_rows(self, weights: Array, g: Array, used: Rows, rate: Array, count: int) -> None:
        """Only the first layer's `used` rows, of which `weights` is the pass's own copy."""
        self._used.append(used)
        rows = [weights, *(memory.take(used, 0) for memory in self._matrices[1:])]
        descend(self._optimizer, rows, g, rate, count, penalised=0)
        for matrix, changed in zip(self._matrices, rows, strict=True):
            if matrix.shape[1] == 1:  # numpy writes to a vector more quickly
                matrix, changed = matrix[:, 0], changed[:, 0]
            matrix[used] = changed


def clip(parts: list[Array], longest: float) -> None:
    """Shorten a gradient that is too long, in place, keeping its direction."""
    length = np.sqrt(sum(np.vdot(part, part) for part in parts))
    if length > longest:
        for part in parts:
            part *= longest / length


def rests(train: Train) -> bool:
    """Whether a weight with no gradient stays as it is, so that a sparse batch can skip it."""
    return OPTIMIZERS[train.optimizer].rests and not (train.l1 or train.l2)


def widened(g: Array, used: Rows | None, shape: tuple[int, int]) -> Array:
    """A gradient with only the used rows, as one with all of them."""
    if used is None:
        return g
    wide = np.zeros(shape)
    wide[used] = g
    return wide
