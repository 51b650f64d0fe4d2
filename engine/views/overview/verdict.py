"""What the model says of the one row that the panes explain, and whether it is right."""

from dataclasses import dataclass

import numpy as np

from ...debugger.debugger import Debugger
from ..mentions import CAPTION, true_label
from ..subject import subject


@dataclass(frozen=True)
class Verdict:
    name: str  # "example 7" or "your input"
    prediction: str
    confidence: float | None
    label: str | None  # Typed input has no label, and so is neither right nor wrong.
    right: bool | None


@np.errstate(all="ignore")  # A diverged model still has to answer.
def verdict(debugger: Debugger) -> Verdict:
    learner, dataset, which = debugger.learner, debugger.dataset, subject(debugger)
    scores = learner.scores(debugger.state, which.inputs, np.array([which.row]))
    answer, confidence = dataset.task.predict(scores)[0], learner.confidence(scores)
    return Verdict(
        which.name,
        dataset.task.name(answer)[:CAPTION],
        confidence=None if confidence is None else float(confidence[0]),
        label=None if which.typed else true_label(dataset, which.row),
        right=None if which.typed else bool(answer == dataset.labels[which.row]),
    )
