"""Scores rows a block at a time, and keeps the results so that several panes can use them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Rows
from ..data.dataset import Dataset
from ..data.metrics import Metrics
from ..debugger.debugger import Debugger
from ..debugger.timeline.history import Record
from ..debugger.work import SLICE, Work
from ..models.learner import Learner
from ..models.state import State


@dataclass
class Scoreboard:
    """How a model does on some rows. Each array has an entry for each of them."""

    rows: Rows
    predicted: Array
    score: Array  # the highest, if there are several
    confidence: Array
    loss: Array  # For a model with no loss, this is how far it is from the right answer.
    right: Array | None  # None in regression
    done: int = 0  # how many of the rows have been scored so far
    all_scores: list[Array] | None = None  # block by block, if they are wanted for metrics


def blank_scoreboard(learner: Learner, rows: Rows, measured: bool = False) -> Scoreboard:
    chooses, size = learner.dataset.task.chooses, len(rows)
    return Scoreboard(
        rows,
        predicted=np.zeros(size, np.intp if chooses else float),
        score=np.zeros(size),
        confidence=np.zeros(size),
        loss=np.zeros(size),
        right=np.zeros(size, bool) if chooses else None,
        all_scores=[] if measured else None,
    )


def fill(board: Scoreboard, learner: Learner, state: State) -> Work[Scoreboard]:
    """Score only the rows not yet done, so that interrupted work carries on where it was."""
    dataset, size = learner.dataset, max(4, int(SLICE / learner.row_cost))
    while board.done < len(board.rows):
        block = slice(board.done, board.done + size)
        rows = board.rows[block]
        scores, labels = learner.scores(state, dataset.inputs, rows), dataset.labels[rows]
        board.predicted[block] = predicted = dataset.task.predict(scores)
        confidence, losses = learner.confidence(scores), learner.losses(scores, rows)
        if board.right is not None:
            board.right[block] = dataset.task.right(predicted, labels)
            board.score[block] = scores.max(axis=1)
        if confidence is not None:
            board.confidence[block] = confidence
        if losses is not None:
            board.loss[block] = losses
        elif (margins := dataset.task.margins(scores, labels)) is None:
            board.loss[block] = np.abs(predicted - labels)
        else:
            board.loss[block] = -margins
        if board.all_scores is not None:
            board.all_scores.append(scores)
        board.done = min(block.stop, len(board.rows))
        if board.done < len(board.rows):
            yield board.done / len(board.rows)
    return board


def scoreboard(debugger: Debugger, rows: Rows | None = None, name: str = "") -> Work[Scoreboard]:
    """Score every example at the cursor, or only `rows`.

    A caller that gives rows also gives a `name`, so that its results do not push out another's.
    """
    learner, rows = debugger.learner, debugger.dataset.examples if rows is None else rows
    slot, key = f"scoreboard {name}", (debugger.moment, rows.tobytes() if name else None)
    board = debugger.kept(slot, key) or debugger.keep(slot, key, blank_scoreboard(learner, rows))
    return fill(board, learner, debugger.state)


def metrics_now(debugger: Debugger, split: str) -> Work[Metrics]:
    """The metrics at the cursor. They are measured on the curves' rows, so that the two agree."""
    history, learner, slot = debugger.timeline.history, debugger.learner, f"metrics {split}"
    if debugger.state.step in history.records:
        return history.records[debugger.state.step][split]
    board = debugger.kept(slot, debugger.moment) or debugger.keep(
        slot, debugger.moment, blank_scoreboard(learner, history.rows[split], measured=True)
    )
    yield from fill(board, learner, debugger.state)
    return learner.measure_scores(np.concatenate(board.all_scores), board.rows)


def record_now(debugger: Debugger) -> Work[Record]:
    """The metrics at the cursor, for every split that has a curve."""
    record: Record = {}
    for split in debugger.timeline.history.rows:
        record[split] = yield from metrics_now(debugger, split)
    return record


def judging_split(dataset: Dataset) -> str:
    """The split on which runs are compared. It is never the test split, which must stay unseen."""
    return "validation" if len(dataset.splits["validation"]) else "train"
