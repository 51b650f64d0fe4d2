"""A batch of texts without its padding, in the order in which a recurrent layer reads it.

The rows are sorted from the longest to the shortest. Packed, a value has a row for the first token
of each text, then for the second token of each that has one, and so on. So each step in time is one
slice, and the texts that go on are the first few of the step before. A lone text stays as it is.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from ..arrays import Array


class Packing:
    def __init__(self, lengths: Array, tokens: int) -> None:
        """An empty text is read as one token of padding, which the layers above ignore."""
        lengths = np.maximum(lengths, 1)
        order = (-lengths).argsort(kind="stable")
        is_real = np.arange(tokens)[:, None] < lengths.take(order)
        self.shape = len(lengths), tokens
        # For each packed row: its token, its text's place among the sorted ones, and that text.
        self.tokens, self.ranks = is_real.nonzero()
        self.rows = order.take(self.ranks)
        self.counts = np.bincount(self.tokens)  # how many texts each step has
        self.steps = list(pairwise([0, *accumulate(self.counts.tolist())]))  # its start and end
        self.places = self.rows * tokens + self.tokens  # among the batch's rows × tokens
        self._earlier = np.arange(len(self.rows)) - self.counts.take(self.tokens - 1)

    @staticmethod
    def of(x: Array, lengths: Array) -> Packing:
        """The forward pass and the backward pass of a batch share one."""
        return _packing(tuple(lengths[:, 0].tolist()), x.shape[1])

    def pack(self, value: Array) -> Array:
        """From (rows, tokens, units) to (packed rows, units)."""
        if value.flags.c_contiguous:  # take is quicker, but would first copy all of any other.
            return value.reshape(-1, value.shape[2]).take(self.places, 0)
        return value[self.rows, self.tokens]

    def unpack(self, packed: Array) -> Array:
        """The reverse. Padding gets 0."""
        value = np.zeros((*self.shape, packed.shape[1]), packed.dtype)
        value.reshape(-1, packed.shape[1])[self.places] = packed
        return value

    def delayed(self, packed: Array) -> Array:
        """What each step had from the one before. The first starts from 0."""
        earlier = packed.take(self._earlier, 0)
        earlier[: self.shape[0]] = 0
        return earlier

    def total_by_row(self, values: Array) -> Array:
        """Given a number for each packed row, their sum in each text."""
        return np.bincount(self.rows, values).astype(values.dtype)


@lru_cache(maxsize=2)
def _packing(lengths: tuple[int, ...], tokens: int) -> Packing:
    return Packing(np.array(lengths), tokens)
