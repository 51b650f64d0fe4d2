"""The ROC and precision-recall curves, and where on them the threshold puts the model."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...data.curves import Sorted
from ...data.metrics import Metrics, confusion, of_order
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...models.threshold import USUAL, two_classes, why_no_threshold
from ..pane import Pane
from .judged import judged, shown_split

POINTS = 300  # A curve keeps about so many along each axis, which is finer than any terminal.


@dataclass(frozen=True)
class Curves:
    """All that depends on the weights alone. The arrays have an entry for each threshold."""

    false_positive_rate: Array
    recall: Array
    precision: Array
    areas: Metrics  # under each of the two curves


@dataclass(frozen=True)
class RocContent:
    split: str
    classes: list[str]
    curves: Curves | None
    no_curves: str  # why there are none
    counts: Array  # the confusion matrix
    threshold: float | None  # None if the scores are no probabilities, so that it cannot be moved


def content(debugger: Debugger) -> Work[RocContent]:
    learner, split, task = debugger.learner, shown_split(debugger), two_classes(debugger.learner)
    assert task
    board, labels = yield from judged(debugger, split)
    # Moving the threshold leaves the curves as they are, so the key leaves it out.
    key = debugger.timeline, debugger.state.step, split
    if not (known := debugger.kept("roc", key)):
        yield 1.0
        scores = task.positive_score(board.scores())
        reason = _why_no_curves(scores, labels, split, task.classes)
        known = debugger.keep("roc", key, (None if reason else _curves(scores, labels), reason))
    threshold = USUAL if task.threshold is None else task.threshold
    return RocContent(
        split,
        task.classes,
        *known,
        counts=confusion(board.predicted, labels, 2),
        threshold=None if why_no_threshold(learner) else threshold,
    )


def _why_no_curves(scores: Array, labels: Array, split: str, classes: list[str]) -> str:
    if not np.ptp(labels):
        return f'Every {split} row is "{classes[labels[0]]}". A curve needs both classes.'
    return "The scores have overflowed, so they have no order." if np.isnan(scores).any() else ""


def _curves(scores: Array, labels: Array) -> Curves:
    ordered = Sorted.of(scores, labels)
    # Evenly spaced rows of each class give points that are evenly spaced along each axis.
    some = [
        rows[np.linspace(0, len(rows) - 1, min(len(rows), POINTS)).round().astype(np.intp)]
        for rows in (ordered.negatives, ordered.positives)
    ]
    false, true = ordered.reaching(Sorted(*some).thresholds())
    return Curves(
        false_positive_rate=false / len(ordered.negatives),
        recall=true / len(ordered.positives),
        precision=true / (true + false),
        areas=of_order(scores, labels),
    )


PANE = Pane(content, lambda learner: two_classes(learner) is not None)
