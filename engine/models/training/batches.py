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
        group, place = divmod(epoch, self._epochs_per_stream)
        return self._orders(group)[place]

    def between(self, start: int, stop: int) -> Iterator[Rows]:
        """The batches of the updates that lead from one step to another."""
        size, per_epoch = self.size, self.per_epoch
        for epoch in range(start // per_epoch, -(-stop // per_epoch)):
            order, first = self.order(epoch), epoch * per_epoch
            for place in range(max(start - first, 0), min(stop - first, per_epoch)):
                yield order[place * size : place * size + size]

    def after(self, step: int) -> Rows:
        return next(self.between(step, step + 1))

    def _shuffle(self, group: int) -> Array:
        copies = np.tile(self._rows, (self._epochs_per_stream, 1))
        return stream(self._train.seed, "shuffle", group).permuted(copies, axis=1)
