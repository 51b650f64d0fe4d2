"""What training lowers: the mean over a batch of each row's loss, times the row's weight."""

import numpy as np
from numpy.typing import DTypeLike

from ...arrays import Array, Rows
from ...autograd import Graph, Node
from ...autograd.losses import Loss
from ...data.dataset import Dataset
from ...errors import UserError, suggest
from ...features.text.next_token import as_texts
from ...features.text.sequences import PADDING
from ..settings import Train

FEW_SCORES = 16  # With more, copying them into columns takes longer than it saves.


class Objective:
    def __init__(self, dataset: Dataset, train: Train, loss: Loss | None) -> None:
        """With no `loss`, as in a [graph], the score is itself what is lowered."""
        task, self._dataset, self._loss = dataset.task, dataset, loss
        self._scores, self._y = Node("scores"), Node("y")
        self._graph = Graph(loss.build(self._scores, self._y) if loss else self._scores)
        # Cross-entropy gives one loss for a row. The others give one for each of its scores.
        self._width = len(task.score_names(loss)) if loss and loss.encoding == "sign" else 1
        self._row_weights = dataset.row_weights
        if loss and train.class_weights is not None:
            by_class = _class_weights(dataset, train.class_weights)[dataset.labels]
            self._row_weights = by_class * (
                1 if dataset.row_weights is None else dataset.row_weights
            )

    def targets(self, rows: Rows, dtype: DTypeLike = float) -> Array:
        """y, in the form that the loss takes."""
        if not self._loss:
            return np.zeros((len(rows), 1), dtype)
        labels = self._dataset.labels.take(rows, 0)
        return self._dataset.task.targets(labels, self._loss).astype(dtype, copy=False)

    def row_factors(self, rows: Rows, dtype: DTypeLike, batch_sizes: Array | None = None) -> Array:
        """Where backpropagation starts: the derivative of the objective by each row's loss.

        The objective is a mean, so that is 1 / the batch's size, times the row's weight. The rows
        may be those of several batches, given the size of each row's own.
        """
        factors = np.ones((len(rows), self._width))
        factors /= len(rows) if batch_sizes is None else batch_sizes[:, None]
        if self._row_weights is not None:
            factors *= self._row_weights.take(rows)[:, None]
        return self._masked(factors, rows).astype(dtype, copy=False)

    def losses(self, scores: Array, rows: Rows) -> Array:
        """Each row's loss, as it is reported: with no weights and no penalty."""
        y = self.targets(rows)
        if scores.shape[1] <= FEW_SCORES:
            # numpy sums along short rows slowly, but quickly once each column lies together.
            scores, y = np.asfortranarray(scores), np.asfortranarray(y)
        values = self._graph.evaluate({self._scores: scores, self._y: y})
        return self._masked(values[self._graph.output], rows).sum(axis=1)

    def _masked(self, by_answer: Array, rows: Rows) -> Array:
        mask = self._dataset.task.mask(self._dataset.labels.take(rows, 0))
        return by_answer if mask is None else np.where(mask, by_answer, 0)


class TokenObjective(Objective):
    """Every token counts equally, whichever batch it falls in.

    So a batch's sum is divided by the tokens that so many rows have on average, and not by those
    that it happens to have. Otherwise a token would count for more in a batch of short lines.
    """

    def __init__(self, dataset: Dataset, train: Train, loss: Loss | None) -> None:
        super().__init__(dataset, train, loss)
        self._texts = as_texts(dataset.inputs)
        self._mean_length = float(self._texts.extra("lengths", dataset.splits["train"]).mean())

    def targets(self, rows: Rows, dtype: DTypeLike = float) -> Array:
        return self._texts.targets(rows)

    def row_factors(self, rows: Rows, dtype: DTypeLike, batch_sizes: Array | None = None) -> Array:
        return self.token_factors(self.targets(rows), dtype)

    def token_factors(self, y: Array, dtype: DTypeLike) -> Array:
        factor = np.array(1 / (len(y) * self._mean_length), dtype)
        return (y != PADDING)[..., None] * factor


def objective_for(dataset: Dataset, train: Train, loss: Loss | None) -> Objective:
    return (TokenObjective if dataset.task.per_token else Objective)(dataset, train, loss)


def _class_weights(dataset: Dataset, chosen: str | dict[str, float]) -> Array:
    if not (classes := dataset.task.class_names):
        raise UserError("this task has no classes. Remove the key.", key="train.class_weights")
    if isinstance(chosen, str):  # With "balanced", each class's rows count the same in all.
        counts = np.bincount(dataset.labels[dataset.splits["train"]], minlength=len(classes))
        return counts.sum() / max(np.count_nonzero(counts), 1) / np.maximum(counts, 1)
    for name in chosen:
        if name not in classes:
            message = f"no class {name!r}. {suggest(name, classes)}"
            raise UserError(message, key="train.class_weights")
    return np.array([chosen.get(name, 1.0) for name in classes])
