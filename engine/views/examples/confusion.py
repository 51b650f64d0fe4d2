"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...data.metrics import confusion
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..listing import split_named
from ..pane import Pane
from ..scoring import judging_split, scoreboard

MOST_CLASSES = 200


@dataclass(frozen=True)
class ConfusionContent:
    split: str
    classes: list[str]
    counts: Array  # a row for each true class, and a column for each predicted one
    majority: str  # the commonest class among the training rows
    baseline: float  # the accuracy of always answering that


def content(debugger: Debugger) -> Work[ConfusionContent]:
    dataset, task = debugger.dataset, debugger.dataset.task
    named = split_named(debugger.display.filter)
    split = named if named and len(dataset.splits[named]) else judging_split(dataset)
    board = yield from scoreboard(debugger, dataset.splits[split], "confusion")
    labels = dataset.labels[board.rows]
    majority = int(np.bincount(dataset.labels[dataset.splits["train"]]).argmax())
    return ConfusionContent(
        split=split,
        classes=task.class_names,
        counts=confusion(board.predicted, labels, len(task.class_names)),
        majority=task.class_names[majority],
        baseline=float((labels == majority).mean()),
    )


PANE = Pane(content, lambda learner: 0 < len(learner.dataset.task.class_names) <= MOST_CLASSES)
