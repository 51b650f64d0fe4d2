"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...data.metrics import confusion
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..pane import Pane
from .judged import judged, shown_split

MOST_CLASSES = 200


@dataclass(frozen=True)
class ConfusionContent:
    split: str
    classes: list[str]
    counts: Array  # a row for each true class, and a column for each predicted one
    majority: str  # the commonest class among the training rows
    baseline: float  # the accuracy of always answering that
    headline: str
    threshold: float | None


def content(debugger: Debugger) -> Work[ConfusionContent]:
    dataset, task, split = debugger.dataset, debugger.dataset.task, shown_split(debugger)
    board, labels = yield from judged(debugger, split)
    majority = int(np.bincount(dataset.labels[dataset.splits["train"]]).argmax())
    return ConfusionContent(
        split=split,
        classes=task.class_names,
        counts=confusion(board.predicted, labels, len(task.class_names)),
        majority=task.class_names[majority],
        baseline=float((labels == majority).mean()),
        headline=debugger.learner.headline,
        threshold=debugger.learner.model.threshold,
    )


PANE = Pane(content, lambda learner: 0 < len(learner.dataset.task.class_names) <= MOST_CLASSES)
