"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...tasks import Classify
from ..debugger import Debugger
from ..work import Work
from .listing import class_names, scoreboard, split_named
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
    assert isinstance(task, Classify)
    wishes = split_named(debugger.display.filter), "validation", "train"
    split = next(name for name in wishes if name and len(dataset.splits[name]))
    board = yield from scoreboard(debugger, dataset.splits[split], "confusion")
    truth = dataset.truth[board.rows]
    majority = int(np.bincount(dataset.truth[dataset.splits["train"]]).argmax())
    return ConfusionView(
        split=split,
        classes=task.classes,
        counts=task.confusion(board.predicted, truth),
        majority=task.classes[majority],
        baseline=float((truth == majority).mean()),
    )


PANE = Pane(look, lambda learner: 0 < len(class_names(learner.dataset)) <= MOST_CLASSES)
