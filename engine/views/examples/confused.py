"""The commonest mistakes, for a model with too many classes to read its confusion matrix."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..pane import Pane
from .judged import judged, shown_split

MANY = 10  # The matrix of so many classes can still be taken in at a glance.
LISTED = 100


class Pair(NamedTuple):
    true: str
    predicted: str
    rows: int
    share: float  # of the true class's rows


@dataclass(frozen=True)
class ConfusedContent:
    split: str
    rows: int
    mistakes: int
    pairs: list[Pair]  # the commonest first


def content(debugger: Debugger) -> Work[ConfusedContent]:
    classes, split = debugger.dataset.task.class_names, shown_split(debugger)
    board, labels = yield from judged(debugger, split)
    # The whole matrix could have millions of cells, so only the pairs that occur are counted.
    cells = (labels * len(classes) + board.predicted)[labels != board.predicted]
    cells, counts = np.unique(cells, return_counts=True)
    true, predicted = np.divmod(cells, len(classes))
    shares = counts / np.bincount(labels)[true]
    pairs = [
        Pair(classes[true[n]], classes[predicted[n]], int(counts[n]), float(shares[n]))
        for n in np.lexsort((-shares, -counts))[:LISTED]
    ]
    return ConfusedContent(split, len(labels), int(counts.sum()), pairs)


PANE = Pane(content, lambda learner: len(learner.dataset.task.class_names) > MANY)
