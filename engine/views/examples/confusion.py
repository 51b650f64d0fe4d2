"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...data.metrics import confusion, of_classes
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
    baseline: float  # what always answering that scores, by the same measure as `score`
    balanced: bool  # whether that measure is balanced accuracy, since accuracy would flatter
    score: float
    threshold: float | None


def content(debugger: Debugger) -> Work[ConfusionContent]:
    dataset, task, split = debugger.dataset, debugger.dataset.task, shown_split(debugger)
    board, labels = yield from judged(debugger, split)
    majority = int(np.bincount(dataset.labels[dataset.splits["train"]]).argmax())
    balanced = debugger.learner.headline == "balanced_accuracy"
    metric = "balanced_accuracy" if balanced else "accuracy"
    score, baseline = (
        of_classes(answers, labels, len(task.class_names))[metric]
        for answers in (board.predicted, np.full_like(labels, majority))
    )
    return ConfusionContent(
        split=split,
        classes=task.class_names,
        counts=confusion(board.predicted, labels, len(task.class_names)),
        majority=task.class_names[majority],
        baseline=baseline,
        balanced=balanced,
        score=score,
        threshold=debugger.learner.model.threshold,
    )


PANE = Pane(content, lambda learner: 0 < len(learner.dataset.task.class_names) <= MOST_CLASSES)
