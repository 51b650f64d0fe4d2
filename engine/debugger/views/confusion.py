"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...metrics import confusion
from ..debugger import Debugger
from ..work import Work
from .listing import scoreboard, split_named
from .pane import Pane

MOST_CLASSES = 200


@dataclass(frozen=True)
class ConfusionView:
    split: str
    classes: list[str]
    counts: Array  # a row for each true class, and a column for each predicted one
    majority: str  # the commonest class among the training rows
    baseline: float  # the accuracy of always answering that


def look(debugger: Debugger) -> Work[ConfusionView]:
    dataset, task = debugger.dataset, debugger.dataset.task
    wishes = split_named(debugger.display.filter), "validation", "train"
    split = next(name for name in wishes if name and len(dataset.splits[name]))
    board = yield from scoreboard(debugger, dataset.splits[split], "confusion")
    truth = dataset.truth[board.rows]
    majority = int(np.bincount(dataset.truth[dataset.splits["train"]]).argmax())
    return ConfusionView(
        split=split,
        classes=task.class_names,
        counts=confusion(board.predicted, truth, len(task.class_names)),
        majority=task.class_names[majority],
        baseline=float((truth == majority).mean()),
    )


PANE = Pane(look, lambda learner: 0 < len(learner.dataset.task.class_names) <= MOST_CLASSES)
