"""Scores rows a block at a time, and keeps the results so that several panes can use them."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Rows
from ..data.dataset import Dataset
from ..data.metric_names import OF_ANSWERS
from ..data.metrics import Metrics
from ..debugger.debugger import Debugger
from ..debugger.timeline.history import Record
from ..debugger.timeline.measuring import rows_per_slice
from ..debugger.work import Work
from ..models.language.model import Totals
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
    # For a language model: each row's sums over its tokens. Its `loss` is then their mean, and its
    # `confidence` is exp(−loss). It has no one answer that is `predicted`, or `right`.
    totals: Totals | None = None

    def scores(self) -> Array:
        """Every row's scores. They are kept for metrics, and wherever there are two classes."""
        assert self.all_scores
        return np.concatenate(self.all_scores)


def answer_of(board: Scoreboard, dataset: Dataset, index: int) -> str:
    """What was predicted for a row; or of a text, how many of its tokens were."""
    if board.totals:
        return f"{board.totals.hits[index]:.0f}/{board.totals.tokens[index]:.0f}"
    return dataset.task.name(board.predicted[index])


def blank_scoreboard(learner: Learner, rows: Rows, measured: bool = False) -> Scoreboard:
    chooses, size = learner.dataset.task.chooses and not learner.language, len(rows)
    return Scoreboard(
        rows,
        predicted=np.zeros(size, np.intp if chooses else float),
        score=np.zeros(size),
        confidence=np.zeros(size),
        loss=np.zeros(size),
        right=np.zeros(size, bool) if chooses else None,
        all_scores=[] if measured else None,
        totals=Totals(*np.zeros((3, size))) if learner.language else None,
    )


def fill(board: Scoreboard, learner: Learner, state: State) -> Work[Scoreboard]:
    """Score only the rows not yet done, so that interrupted work carries on where it was."""
    size = rows_per_slice(learner, 1 if board.totals else 4)
    while board.done < len(board.rows):
        block = slice(board.done, board.done + size)
        if board.totals:
            _fill_texts(board, board.totals, learner, state, block)
        else:
            _fill_answers(board, learner, state, block)
        board.done = min(block.stop, len(board.rows))
        if board.done < len(board.rows):
            yield board.done / len(board.rows)
    return board


def _fill_answers(board: Scoreboard, learner: Learner, state: State, block: slice) -> None:
    dataset, rows = learner.dataset, board.rows[block]
    scores = _scores(board, learner, state, rows, block.start // (block.stop - block.start))
    labels = dataset.labels[rows]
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


def _fill_texts(
    board: Scoreboard, totals: Totals, learner: Learner, state: State, block: slice
) -> None:
    assert learner.language
    found = learner.language.totals(state.weights, learner.dataset.inputs, board.rows[block])
    totals.losses[block], totals.hits[block] = found.losses, found.hits
    totals.tokens[block], board.loss[block] = found.tokens, found.mean_losses
    board.confidence[block] = np.exp(-found.mean_losses)


def _scores(board: Scoreboard, learner: Learner, state: State, rows: Rows, block: int) -> Array:
    if board.all_scores is None:
        return learner.scores(state, learner.dataset.inputs, rows)
    if block == len(board.all_scores):
        board.all_scores.append(learner.scores(state, learner.dataset.inputs, rows))
    return board.all_scores[block]


def scoreboard(debugger: Debugger, rows: Rows | None = None, name: str = "") -> Work[Scoreboard]:
    """Score every example at the cursor, or only `rows`.

    A caller that gives rows also gives a `name`, so that its results do not push out another's.
    """
    learner, rows = debugger.learner, debugger.dataset.examples if rows is None else rows
    has_threshold = len(debugger.dataset.task.class_names) == 2
    board = _board(debugger, f"scoreboard {name}", rows, measured=has_threshold)
    return fill(board, learner, debugger.state)


def _board(debugger: Debugger, slot: str, rows: Rows, measured: bool) -> Scoreboard:
    """A new threshold needs a new board, but the scores that the old one kept still hold."""
    key = (
        debugger.timeline,
        debugger.state.step,
        rows is debugger.dataset.examples or rows.tobytes(),
    )
    learner, board = debugger.kept(slot, key) or (None, None)
    if board and learner is debugger.learner:
        return board
    fresh = blank_scoreboard(debugger.learner, rows, measured)
    fresh.all_scores = board.all_scores if board else fresh.all_scores
    return debugger.keep(slot, key, (debugger.learner, fresh))[1]


def metrics_now(debugger: Debugger, split: str, metric: str = "") -> Work[Metrics]:
    """The metrics at the cursor, on the curves' rows. `metric`, or the headline, is among them."""
    history, learner = debugger.timeline.history, debugger.learner
    yield from history.catch_up()
    if known := history.known(debugger.state.step, metric or learner.headline):
        return known[split]
    board = _board(debugger, f"metrics {split}", history.rows[split], measured=True)
    yield from fill(board, learner, debugger.state)
    if board.totals:
        return board.totals.metrics()
    return learner.measure_scores(board.scores(), board.rows)


def record_now(debugger: Debugger, metric: str = "") -> Work[Record]:
    """The same, for every split that has a curve."""
    record: Record = {}
    for split in debugger.timeline.history.rows:
        record[split] = yield from metrics_now(debugger, split, metric)
    return record


def is_recorded(debugger: Debugger, number: int, record: Record, metric: str) -> bool:
    """Whether a run's record has a metric as the run gives it. Records ignore the threshold."""
    setup, slot = debugger.runs[number].setup, f"settings {number}"
    if metric not in record.get("train", ()):
        return False
    settings = debugger.cached(slot, setup, setup.settings)
    return metric not in OF_ANSWERS or settings.get("model.threshold") is None
