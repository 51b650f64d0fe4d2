"""Sets two runs side by side on the same rows, judged by the same labels."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...data.dataset import Dataset
from ...data.metric_names import OF_ANSWERS, spoken
from ...debugger.debugger import Debugger
from ...debugger.timeline.timeline import Timeline
from ...debugger.work import Work
from ...figures import brief
from ..scoring import blank_scoreboard, fill

# An error must change by this fraction of the labels' standard deviation in order to count.
LEAST_CHANGE = 0.05
NATS = 0.2  # A text counts as fixed or broken if its loss for each token changes by this much.


@dataclass(frozen=True)
class Comparison:
    split: str
    fixed: Rows
    broken: Rows
    scores: str  # such as "accuracy 81.0% → 83.5%"
    edited: int  # how many rows of the split have other edits in the one run than in the other


def have_same_rows(a: Dataset, b: Dataset) -> bool:
    """Whether they differ by no more than edits, features and the split."""
    same_task = type(a.task) is type(b.task) and set(a.task.class_names) == set(b.task.class_names)
    return a.original.table is b.original.table and same_task and a.task.has_examples


def compare(debugger: Debugger, other: Timeline) -> Work[Comparison | None]:
    """How the run in use differs from another, or None if they have no rows in common.

    Both models are judged on the rows and labels of the run in use. Otherwise, correcting a label
    or dropping a hard row would look like a better model.
    """
    dataset, old = debugger.dataset, other.learner.dataset
    if not have_same_rows(dataset, old):
        return None
    split = dataset.judging_split
    rows, moves = dataset.splits[split], (dataset.edits.move, old.edits.move)
    # A row that was moved or added has no inputs that the two models share.
    moved = [row for row in {*moves[0], *moves[1]} if moves[0].get(row) != moves[1].get(row)]
    rows = rows[(rows < len(dataset.original.table)) & ~np.isin(rows, moved)]
    if not len(rows):
        return None
    labels = dataset.labels[rows]
    before, was = yield from _judge(debugger, "other run", other, rows, _as_in(old, dataset, rows))
    after, now = yield from _judge(debugger, "this run", debugger.timeline, rows, labels)
    if dataset.task.per_token:
        fixed, broken = now < was - NATS, was < now - NATS
    elif dataset.task.chooses:
        fixed, broken = now < was, was < now
    else:  # A number counts as fixed or broken if its error halved or doubled.
        counts = np.abs(was - now) > LEAST_CHANGE * labels.std()
        fixed, broken = counts & (2 * now < was), counts & (2 * was < now)
    metric = debugger.learner.headline
    is_share = metric in OF_ANSWERS
    shown = (f"{x[metric]:.1%}" if is_share else brief(x[metric]) for x in (before, after))
    scores = f"{spoken(metric)} {' → '.join(shown)}"
    return Comparison(split, rows[fixed], rows[broken], scores, _edited(dataset, old, split))


def _judge(
    debugger: Debugger, slot: str, timeline: Timeline, rows: Rows, labels: Array
) -> Work[tuple[dict[str, float], Array]]:
    """A run's metrics by these labels, and each row's error: for a class, 1 if it is wrong."""
    learner, key = timeline.learner, (timeline.moment, rows.tobytes())
    board = debugger.cached(slot, key, lambda: blank_scoreboard(learner, rows, measured=True))
    yield from fill(board, learner, timeline.state)
    if board.totals:
        return board.totals.metrics(), board.loss
    task = learner.dataset.task
    with np.errstate(all="ignore"):  # A diverged model is measured too.
        metrics = task.measure(board.scores(), labels)
    right = task.right(board.predicted, labels)
    return metrics, np.abs(board.predicted - labels) if right is None else 1 - right


def _as_in(old: Dataset, new: Dataset, rows: Rows) -> Array:
    """The new labels of some rows, numbered as the old dataset numbers its classes."""
    if new.task.ranks:  # Links cannot be edited, but the candidates may be other ones.
        return old.labels[rows]
    numbers = [old.task.class_names.index(name) for name in new.task.class_names]
    return np.array(numbers)[new.labels[rows]] if numbers else new.labels[rows]


def _edited(a: Dataset, b: Dataset, split: str) -> int:
    def edits_of(dataset: Dataset, row: int) -> object:
        edits = dataset.edits
        return row in edits.drop or (edits.relabel.get(row), edits.move.get(row))

    rows = np.intersect1d(np.union1d(a.edited_rows, b.edited_rows), a.original.splits[split])
    return sum(edits_of(a, row) != edits_of(b, row) for row in rows.tolist())
