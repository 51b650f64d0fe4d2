"""The examples as the table lists them: scored, filtered and sorted.

Test rows are listed only when they are asked for by name. Whoever studies their mistakes will
tune the model to them, and the test score would then flatter it.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Rows
from ..data.dataset import SPLITS, Dataset
from ..data.metrics import Metrics
from ..debugger.debugger import Debugger
from ..debugger.work import SLICE, Work
from ..errors import UserError, suggest
from ..models.learner import Learner
from ..models.state import State

FILTERS = ("mistakes", "train", "validation", "test", "batch")
CAPTION = 200  # characters
WORST = 0.9  # a number is never quite right, so its "mistakes" are the losses above this quantile
SEARCHED = 10_000  # cells between yields
_BY_MODEL = ("loss", "confidence", "predicted")


@dataclass
class Scoreboard:
    """How a model does on some rows. Each array has an entry for each of them."""

    rows: Rows
    predicted: Array
    score: Array  # the highest, if there are several
    confidence: Array
    loss: Array  # for a model with no loss, how far it is from the right answer
    right: Array | None  # None in regression
    done: int = 0
    all_scores: list[Array] | None = None  # block by block, if they are wanted for metrics


@dataclass(frozen=True)
class Mention:
    """An example, as another pane's list names it."""

    number: int  # counted from 1
    label: str
    caption: str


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
    """Score the rows not yet done, so that work which is stopped can be taken up again."""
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
    """At the cursor, for every example; or for some rows, kept under a name of their own."""
    learner, rows = debugger.learner, debugger.dataset.examples if rows is None else rows
    slot, key = f"scoreboard {name}", (debugger.moment, rows.tobytes() if name else None)
    board = debugger.kept(slot, key) or debugger.keep(slot, key, blank_scoreboard(learner, rows))
    return fill(board, learner, debugger.state)


def metrics_now(debugger: Debugger, split: str) -> Work[Metrics]:
    """At the cursor, on the same rows as the curves."""
    history, learner, slot = debugger.timeline.history, debugger.learner, f"metrics {split}"
    if debugger.state.step in history.records:
        return history.records[debugger.state.step][split]
    board = debugger.kept(slot, debugger.moment) or debugger.keep(
        slot, debugger.moment, blank_scoreboard(learner, history.rows[split], measured=True)
    )
    yield from fill(board, learner, debugger.state)
    return learner.measure_scores(np.concatenate(board.all_scores), board.rows)


def true_label(dataset: Dataset, row: int) -> str:
    labels = dataset.labels[row]
    if dataset.labels.ndim == 1:
        return dataset.task.name(labels)[:CAPTION]
    return dataset.task.name(labels.argmax()) if labels[:-1].any() else "far back"


def caption(dataset: Dataset, row: int) -> str:
    """A row's inputs on one line. An image has none, as its pixels say nothing in a list."""
    return "" if dataset.pipeline.image_shape else dataset.caption(row)[:CAPTION]


def mention(dataset: Dataset, row: int) -> Mention:
    return Mention(row + 1, true_label(dataset, row), caption(dataset, row))


def sort_keys(debugger: Debugger) -> list[str]:
    keys = ["row", "loss", "confidence", "label", "predicted", *debugger.dataset.pipeline.reads]
    if not debugger.learner.gives_probabilities:
        keys.remove("confidence")
    return list(dict.fromkeys(keys))


def listed_rows(debugger: Debugger, which: str | None = None) -> Work[Rows]:
    """Under the filter in force, or under `which`."""
    display, dataset = debugger.display, debugger.dataset
    which = display.filter if which is None else which
    steady = display.sort not in _BY_MODEL and not _follows_training(which)
    key = dataset if steady else debugger.moment, which, display.sort, display.descending
    if (known := debugger.kept("listed", key)) is not None:
        return known
    wanted = yield from matching(debugger, which)
    values = (yield from _sort_values(debugger, display.sort))[wanted]
    order = np.argsort(-values if display.descending else values, kind="stable")
    return debugger.keep("listed", key, dataset.examples[wanted][order])


def _sort_values(debugger: Debugger, name: str) -> Work[Array]:
    """A number for each example."""
    dataset, rows = debugger.dataset, debugger.dataset.examples
    if name in _BY_MODEL:
        return getattr((yield from scoreboard(debugger)), name)
    if name == "row":
        return rows
    if name == "label":
        return dataset.labels[rows] if dataset.labels.ndim == 1 else dataset.labels[rows].argmax(1)
    try:
        return dataset.table.numbers(name)[rows]
    except UserError:  # it holds text, so each cell's rank stands for it
        texts = dataset.table.texts(name)
        return np.argsort(sorted(range(len(texts)), key=texts.__getitem__))[rows]


def split_named(which: str) -> str | None:
    """A split's name may come first in a filter, as in `validation mistakes`."""
    word = which.partition(" ")[0]
    return word if word in SPLITS else None


def matching(debugger: Debugger, which: str) -> Work[Array]:
    """A mask over the examples."""
    splits = debugger.dataset.split_of[debugger.dataset.examples]
    if split := split_named(which):
        rest = which.removeprefix(split).strip()
        return (splits == SPLITS.index(split)) & (yield from _having(debugger, rest))
    return (splits != SPLITS.index("test")) & (yield from _having(debugger, which))


def _having(debugger: Debugger, which: str) -> Work[Array]:
    dataset, rows = debugger.dataset, debugger.dataset.examples
    if not which:
        return np.ones(len(rows), bool)
    if which == "batch":
        return np.isin(rows, debugger.learner.batches.after(debugger.state.step))
    if which == "mistakes":
        board = yield from scoreboard(debugger)
        return board.loss >= np.quantile(board.loss, WORST) if board.right is None else ~board.right
    if which.startswith("has "):
        return dataset.inputs.column(_feature(dataset, which.removeprefix("has ")))[rows] != 0
    classes = dataset.task.class_names
    label, _, predicted = (part.strip() for part in which.replace("→", "->").partition("->"))
    if label in classes and predicted in classes:
        said = (yield from scoreboard(debugger)).predicted == classes.index(predicted)
        return said & (dataset.labels[rows] == classes.index(label))
    return (yield from _containing(dataset, which.strip("\"'").casefold()))[rows]


def _feature(dataset: Dataset, name: str) -> int:
    names = dataset.pipeline.names
    if name not in names:
        near = [other for other in names if name[-3:] in other] or names
        raise UserError(f"There is no feature {name!r}. {suggest(name, near)}")
    return names.index(name)


def _containing(dataset: Dataset, needle: str) -> Work[Array]:
    found = np.zeros(len(dataset.labels), bool)
    for name in dataset.pipeline.reads:
        texts = dataset.table.texts(name)
        for start in range(0, len(texts), SEARCHED):
            block = slice(start, start + SEARCHED)
            found[block] |= [needle in text.casefold() for text in texts[block]]
            yield start / len(texts)
    return found


def _follows_training(which: str) -> bool:
    return which.endswith(("mistakes", "batch")) or "->" in which or "→" in which
