"""Which rows each update learns from. Any step's batch can be worked out afresh."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ...arrays import Array, Rows, stream
from ...data.dataset import Dataset
from ..settings import Train

POOL = 2  # batches. A larger pool pads less, but its batches differ so much that learning suffers.


class Batches:
    def __init__(self, rows: Rows, train: Train, lengths: Array | None = None) -> None:
        """`lengths` has the number of tokens in each row of the table, if they are sequences."""
        self._rows, self._train = rows, train
        self._lengths = lengths if train.group_by_length else None
        self.size = max(1, len(rows) if train.batch == "all" else min(train.batch, len(rows)))
        self.per_epoch = max(1, -(-len(rows) // self.size))  # a short last batch is an update too
        # Starting a random stream costs more than a small update, so small sets share one.
        self._epochs_per_stream = max(1, 4096 // max(1, len(rows)))
        self._orders = lru_cache(maxsize=2)(self._shuffle)

    @staticmethod
    def of(dataset: Dataset, train: Train) -> Batches:
        rows, unedited = dataset.splits["train"], dataset.original.splits["train"]
        if np.array_equal(rows, unedited):
            return Batches(rows, train, dataset.inputs.lengths)
        return EditedBatches(rows, unedited, train, dataset.original.inputs.lengths)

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

    def places(self, step: int) -> Rows | None:
        """Where each row of a batch was before the data was edited. None if it has not been."""
        return None

    def seen(self, steps: Rows) -> Rows:
        """How many examples have been read by each of these steps, counting every repeat."""
        epochs, updates = np.divmod(steps, self.per_epoch)
        return epochs * len(self._rows) + updates * self.size

    def first_rows(self, steps: int) -> Rows:
        """The rows of so many updates at the start of the run."""
        return self.span(0, steps)[0] if steps else self._rows[:0]

    def _shuffle(self, group: int) -> Array:
        copies = np.tile(self._rows, (self._epochs_per_stream, 1))
        random = stream(self._train.seed, "shuffle", group)
        orders = random.permuted(copies, axis=1)
        if self._lengths is not None:
            for order in orders:
                self._group_by_length(order, self._lengths, random)
        return orders

    def _group_by_length(self, order: Rows, lengths: Array, random: np.random.Generator) -> None:
        """A batch is padded to its longest row, so rows of like length waste less together.

        The rows are sorted only within small pools, so that each batch still has a mixture of
        lengths, and the batches are then shuffled. A short last batch stays as it is.
        """
        whole = order[: len(order) // self.size * self.size]
        pools = np.arange(len(whole)) // (POOL * self.size)
        batches = whole[np.lexsort((lengths.take(whole), pools))].reshape(-1, self.size)
        whole[:] = random.permutation(batches).ravel()


class EditedBatches(Batches):
    """The batches of the unedited rows, less those that were dropped and with any that were added.

    Shuffling afresh would change every batch, and that alone can change a model more than the edit.
    """

    def __init__(
        self, rows: Rows, unedited: Rows, train: Train, lengths: Array | None = None
    ) -> None:
        super().__init__(rows, train)
        self._unedited = Batches(unedited, train, lengths)
        self._added = np.setdiff1d(rows, unedited)
        self._is_kept = np.isin(np.arange(unedited.max() + 1), rows)
        self._epochs = lru_cache(maxsize=2)(self._epoch)
        # Where a batch is one row, or the edits are too many, only the order can stay as it was.
        old = self._unedited
        self._keeps_cuts = (
            old.size > 1
            and min(old.per_epoch, self.per_epoch) > 1
            and old.per_epoch <= len(rows) <= 1.5 * len(unedited)
        )
        if self._keeps_cuts:
            self.per_epoch = old.per_epoch

    def order(self, epoch: int) -> Rows:
        return self._epochs(epoch)[0] if self.per_epoch > 1 else self._rows

    def span(self, start: int, stop: int) -> tuple[Rows, Array]:
        if not self._keeps_cuts:
            return super().span(start, stop)
        parts, sizes = [], []
        for epoch in range(start // self.per_epoch, -(-stop // self.per_epoch)):
            (order, cuts), first = self._epochs(epoch), epoch * self.per_epoch
            cuts = cuts[max(start - first, 0) : stop - first + 1]
            parts.append(order[cuts[0] : cuts[-1]])
            sizes.append(np.diff(cuts))
        return np.concatenate(parts), np.concatenate(sizes)

    def after(self, step: int) -> Rows:
        return self.span(step, step + 1)[0]

    def seen(self, steps: Rows) -> Rows:
        if not self._keeps_cuts:
            return super().seen(steps)
        # Its batches differ in size. Shuffling each epoch again to count them would be slow, so
        # within an epoch the count is by their mean size.
        return steps * len(self._rows) // self.per_epoch

    def places(self, step: int) -> Rows:
        old, rows = self._unedited.after(step), self.after(step)
        order = old.argsort()
        places = order.take(old.searchsorted(rows, sorter=order), mode="clip")
        is_new = old[places] != rows  # These come after all the old ones.
        places[is_new] = len(old) + np.arange(is_new.sum())
        return places

    def _epoch(self, epoch: int) -> tuple[Rows, Array]:
        """An epoch's rows in order, and where in them each batch starts and the last one ends."""
        old, count = self._unedited.order(epoch), len(self._added)
        kept = self._is_kept[old]
        # Each row has a place along the old order. An added row gets one between two old rows.
        rows, places = old[kept], np.flatnonzero(kept)
        if count:
            drawn = np.full(count, len(old) - 0.5)
            if self._train.shuffle:
                drawn = stream(self._train.seed, "added rows", epoch).random(count) * len(old)
            places = np.append(places, drawn)
            by_place = np.argsort(places, kind="stable")
            rows, places = np.append(rows, self._added)[by_place], places[by_place]
        numbers = np.arange(self.per_epoch + 1)
        cuts = places.searchsorted(numbers * self._unedited.size)
        # No update can learn from nothing, so a batch that lost all its rows takes a neighbour's.
        spare = np.minimum(np.maximum.accumulate(cuts - numbers), len(rows) - self.per_epoch)
        return rows, numbers + spare
