"""Which rows each update learns from. Any step's batch can be worked out afresh."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...arrays import Array, Rows, stream
from ..settings import Train


class Batches:
    def __init__(self, rows: Rows, train: Train) -> None:
        self._rows, self._train = rows, train
        self.size = max(1, len(rows) if train.batch == "all" else min(train.batch, len(rows)))
        self.per_epoch = max(1, -(-len(rows) // self.size))  # a short last batch is an update too
        # Starting a random stream costs more than a small update, so small sets share one.
        self._epochs_per_stream = max(1, 4096 // max(1, len(rows)))
        self._orders = lru_cache(maxsize=2)(self._shuffle)

    def order(self, epoch: int) -> Rows:
        if not self._train.shuffle or self.per_epoch == 1:
            return self._rows
        group, index = divmod(epoch, self._epochs_per_stream)
        return self._orders(group)[index]

    def span(self, start: int, stop: int) -> tuple[Rows, Array]:
        """The rows of the updates from one step to another, end to end; and each batch's size."""
        size, per_epoch, parts = self.size, self.per_epoch, []
        for epoch in range(start // per_epoch, -(-stop // per_epoch)):
            first = epoch * per_epoch
            parts.append(self.order(epoch)[max(start - first, 0) * size : (stop - first) * size])
        sizes = np.full(stop - start, size)
        sizes[(-1 - start) % per_epoch :: per_epoch] = len(self._rows) - (per_epoch - 1) * size
        return np.concatenate(parts), sizes

    def between(self, start: int, stop: int) -> Iterator[Rows]:
        """The same batches, one at a time."""
        return map(self.after, range(start, stop))

    def after(self, step: int) -> Rows:
        """The batch of the update that follows a step."""
        epoch, index = divmod(step, self.per_epoch)
        return self.order(epoch)[index * self.size : (index + 1) * self.size]

    def _shuffle(self, group: int) -> Array:
        copies = np.tile(self._rows, (self._epochs_per_stream, 1))
        return stream(self._train.seed, "shuffle", group).permuted(copies, axis=1)
