"""A batch of texts without its padding, in the order in which a recurrent layer reads it.

The rows are sorted from the longest to the shortest. Packed, a value has a row for the first token
of each text, then for the second token of each that has one, and so on. So each step in time is one
slice, and the texts that go on are the first few of the step before. A lone text stays as it is.
"""

from itertools import accumulate, pairwise

import numpy as np

from ..arrays import Array, Rows


class Packing:
    def __init__(self, lengths: Array, tokens: int) -> None:
        """An empty text is read as one token of padding, which the layers above ignore."""
        lengths = np.maximum(lengths[:, 0], 1)
        order = (-lengths).argsort(kind="stable")
        is_real = np.arange(tokens)[:, None] < lengths.take(order)
        self.shape = len(lengths), tokens
        # For each packed row: its token, its text's place among the sorted ones, and that text.
        self.tokens, self.ranks = is_real.nonzero()
        self.rows = order.take(self.ranks)
        self.counts = np.bincount(self.tokens)  # how many texts each step has
        self.steps = list(pairwise([0, *accumulate(self.counts.tolist())]))  # its start and end

    @property
    def places(self) -> Rows:
        """Where each packed row lies among the batch's rows × tokens."""
        return self.rows * self.shape[1] + self.tokens

    def pack(self, value: Array) -> Array:
        """From (rows, tokens, units) to (packed rows, units)."""
        return value[self.rows, self.tokens]

    def unpack(self, packed: Array) -> Array:
        """The reverse. Padding gets 0."""
        value = np.zeros((*self.shape, packed.shape[1]), packed.dtype)
        value[self.rows, self.tokens] = packed
        return value

    def delayed(self, packed: Array) -> Array:
        """What each step had from the one before. The first starts from 0."""
        earlier = packed.take(np.arange(len(packed)) - self.counts.take(self.tokens - 1), 0)
        earlier[: self.shape[0]] = 0
        return earlier

    def total_by_row(self, values: Array) -> Array:
        """Given a number for each packed row, their sum in each text."""
        return np.bincount(self.rows, values).astype(values.dtype)
