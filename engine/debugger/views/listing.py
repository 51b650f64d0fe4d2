"""The examples as the table lists them: scored, filtered and sorted."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...dataset import Dataset
from ...errors import UserError, suggest
from ...models.learner import Learner, State
from ...tasks import Classify, Metrics
from ..debugger import Debugger
from ..work import SLICE, Work

FILTERS = ("mistakes", "train", "validation", "test", "batch")
_BY_MODEL = ("loss", "confidence", "predicted")


@dataclass
class Scoreboard:
    """How a model does on some rows. Each array has an entry for each of them."""

    rows: Rows
    predicted: Array
    confidence: Array
    loss: Array  # for a model with no loss, how far it is from the right answer
    right: Array | None  # None in regression
    done: int = 0


def blank_scoreboard(learner: Learner, rows: Rows) -> Scoreboard:
    chooses, size = "f1" in learner.dataset.task.metric_names, len(rows)
    predicted = np.zeros(size, np.intp if chooses else float)
    right = np.zeros(size, bool) if chooses else None
    return Scoreboard(rows, predicted, np.zeros(size), np.zeros(size), right)


def fill(board: Scoreboard, learner: Learner, state: State) -> Work[Scoreboard]:
    """Score the rows not yet done, so that work which is stopped can be taken up again."""
    dataset, size = learner.dataset, max(4, int(SLICE / learner.row_cost))
    while board.done < len(board.rows):
        block = slice(board.done, board.done + size)
        found, truth = learner.assess(state, board.rows[block]), dataset.truth[board.rows[block]]
        board.predicted[block] = found.predicted
        if board.right is not None:
            board.right[block] = dataset.task.right(found.predicted, truth)
            board.confidence[block] = learner.chances(found.scores).max(axis=1)
        if found.losses is not None:
            board.loss[block] = found.losses
        elif board.right is None:
            board.loss[block] = np.abs(found.predicted - truth)
        else:
            board.loss[block] = 1 - found.scores[np.arange(len(truth)), truth]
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
    history, dataset = debugger.timeline.history, debugger.dataset
    if debugger.state.step in history.records:
        return history.records[debugger.state.step][split]
    board = yield from scoreboard(debugger, history.rows[split], split)
    with np.errstate(all="ignore"):
        loss = {"loss": float(board.loss.mean())} if debugger.learner.size else {}
        return loss | dataset.task.measure(board.predicted, dataset.truth[board.rows])


def true_label(dataset: Dataset, row: int) -> str:
    truth = dataset.truth[row]
    if dataset.truth.ndim == 1:
        return dataset.task.name(truth)
    return dataset.task.name(truth.argmax()) if truth[:-1].any() else "far back"


def sort_keys(debugger: Debugger) -> list[str]:
    keys = ["row", "loss", "confidence", "label", "predicted", *debugger.dataset.pipeline.reads]
    chooses = "f1" in debugger.dataset.task.metric_names
    return [key for key in dict.fromkeys(keys) if chooses or key != "confidence"]


def listed_rows(debugger: Debugger) -> Work[Rows]:
    display, dataset = debugger.display, debugger.dataset
    steady = display.sort not in _BY_MODEL and not _follows_training(display.filter)
    key = dataset if steady else debugger.moment, display.filter, display.sort, display.descending
    if (known := debugger.kept("listed", key)) is not None:
        return known
    wanted = yield from matching(debugger, display.filter)
    rows = dataset.examples[wanted]
    if display.sort in _BY_MODEL:
        values = getattr((yield from scoreboard(debugger)), display.sort)[wanted]
    elif display.sort == "label":
        values = dataset.truth[rows] if dataset.truth.ndim == 1 else dataset.truth[rows].argmax(1)
    elif display.sort == "row":
        values = rows
    else:
        try:
            values = dataset.table.numbers(display.sort)[rows]
        except UserError:
            texts = dataset.table.texts(display.sort)
            values = np.argsort(sorted(range(len(texts)), key=texts.__getitem__))[rows]
    order = np.argsort(-values if display.descending else values, kind="stable")
    return debugger.keep("listed", key, rows[order])


def matching(debugger: Debugger, which: str) -> Work[Array]:
    """A mask over the examples. A split's name may come first, as in `validation mistakes`."""
    dataset, rows = debugger.dataset, debugger.dataset.examples
    task, (word, _, rest) = dataset.task, which.partition(" ")
    if word in dataset.splits:
        in_split = np.isin(rows, dataset.splits[word], kind="table")
        return in_split & (yield from matching(debugger, rest))
    if not which:
        return np.ones(len(rows), bool)
    if which == "batch":
        return np.isin(rows, debugger.learner.batches.after(debugger.state.step))
    if which == "mistakes":
        board = yield from scoreboard(debugger)
        # A number is never quite right, so there it is the worst tenth.
        return board.loss >= np.quantile(board.loss, 0.9) if board.right is None else ~board.right
    if word == "has" and rest:
        names = dataset.pipeline.names
        if rest not in names:
            near = [name for name in names if rest[-3:] in name] or names
            raise UserError(f"There is no feature {rest!r}. {suggest(rest, near)}")
        return dataset.inputs.column(names.index(rest))[rows] != 0
    label, _, predicted = (part.strip() for part in which.replace("→", "->").partition("->"))
    if isinstance(task, Classify) and label in task.classes and predicted in task.classes:
        said = (yield from scoreboard(debugger)).predicted == task.classes.index(predicted)
        return said & (dataset.truth[rows] == task.classes.index(label))
    found, needle = np.zeros(len(dataset.truth), bool), which.strip("\"'").casefold()
    for name in dataset.pipeline.reads:
        texts = dataset.table.texts(name)
        for start in range(0, len(texts), 10_000):
            some = texts[start : start + 10_000]
            found[start : start + 10_000] |= [needle in text.casefold() for text in some]
            yield start / len(texts)
    return found[rows]


def _follows_training(which: str) -> bool:
    return which.endswith(("mistakes", "batch")) or "->" in which or "→" in which
