"""Which classes are taken for which."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...tasks import Classify
from ..debugger import Debugger
from ..work import Work
from .listing import scoreboard
from .pane import Pane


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
    wishes = debugger.display.filter.partition(" ")[0], "validation", "train"
    split = next(name for name in wishes if len(dataset.splits.get(name, ())))
    board = yield from scoreboard(debugger, dataset.splits[split], "confusion")
    truth = dataset.truth[board.rows]
    majority = int(np.bincount(dataset.truth[dataset.splits["train"]]).argmax())
    counts = task.confusion(board.predicted, truth)
    return ConfusionView(
        split, task.classes, counts, task.classes[majority], float((truth == majority).mean())
    )


PANE = Pane(
    look,
    lambda learner: isinstance(task := learner.dataset.task, Classify) and len(task.classes) <= 200,
)
