"""Predicted numbers beside the true ones. The `fit` and `residuals` panes each draw this."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows, evenly
from ...data.metrics import Metrics, of_numbers
from ...data.tasks import Regress
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..pane import Pane
from ..picking import strongest
from .judged import judged, shown_split

POINTS = 2000  # Of more rows than this, a sample is drawn.
WORST = 50  # So many of the largest errors are drawn too, since a sample would miss them.


@dataclass(frozen=True)
class FitContent:
    split: str
    metrics: Metrics  # of every row in the split, with "bias" for the mean residual
    sampled: bool
    rows: Rows  # those that are drawn
    actual: Array
    predicted: Array
    selected: int | None  # the selected example's index among these


def content(debugger: Debugger) -> Work[FitContent]:
    split = shown_split(debugger)
    board, labels = yield from judged(debugger, split)
    with np.errstate(all="ignore"):  # A diverged model is drawn too.
        residuals = board.predicted - labels
        metrics = of_numbers(board.predicted, labels) | {"bias": float(residuals.mean())}
    is_selected = (board.rows == debugger.example) & (debugger.display.tried is None)
    parts = evenly(np.arange(len(labels)), POINTS), strongest(np.abs(residuals), WORST)
    drawn = np.unique(np.concatenate((*parts, np.flatnonzero(is_selected))))
    return FitContent(
        split=split,
        metrics=metrics,
        sampled=len(drawn) < len(labels),
        rows=board.rows[drawn],
        actual=labels[drawn],
        predicted=board.predicted[drawn],
        selected=int(is_selected[drawn].argmax()) if is_selected.any() else None,
    )


PANE = Pane(content, lambda learner: isinstance(learner.dataset.task, Regress))
