"""Whether what the model gives a probability of 0.8 comes true 8 times in 10."""

from dataclasses import dataclass

import numpy as np

from ...data.curves import Calibration, calibration
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...models.learner import Learner
from ...models.threshold import two_classes
from ..pane import Pane
from .judged import judged, shown_split


@dataclass(frozen=True)
class CalibrationContent:
    split: str
    # The class whose probability is judged. With more than two, it is each row's own answer.
    positive: str | None
    bins: Calibration | None  # None if the scores have overflowed


def content(debugger: Debugger) -> Work[CalibrationContent]:
    split, task = shown_split(debugger), two_classes(debugger.learner)
    board, labels = yield from judged(debugger, split)
    probabilities, came_true = board.confidence, board.right
    if task:
        probabilities, came_true = task.positive_probability(board.scores()), labels
    assert came_true is not None
    is_sound = np.isfinite(probabilities).all()
    bins = calibration(probabilities.clip(0, 1), came_true) if is_sound else None
    return CalibrationContent(split, task and task.classes[1], bins)


def _applies(learner: Learner) -> bool:
    return learner.dataset.task.chooses and learner.gives_probabilities and not learner.language


PANE = Pane(content, _applies)
