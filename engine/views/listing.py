"""Which examples the table lists, and in what order.

Test rows are listed only when they are asked for by name. Whoever studies their mistakes will
tune the model to them, and the test score would then flatter it.
"""

import numpy as np

from ..arrays import Array, Rows
from ..data.dataset import SPLITS, Dataset
from ..debugger.debugger import Debugger
from ..debugger.work import Work
from ..errors import UserError, suggest
from .scoring import scoreboard

FILTERS = ("mistakes", "train", "validation", "test", "batch")
# A predicted number is never exactly right, so its "mistakes" are the losses above this quantile.
WORST = 0.9
SEARCHED = 10_000  # how many cells are searched between two yields
_BY_MODEL = ("loss", "confidence", "predicted")  # sort keys whose values change with training


def sort_keys(debugger: Debugger) -> list[str]:
    keys = ["row", "loss", "confidence", "label", "predicted", *debugger.dataset.pipeline.reads]
    if not debugger.learner.gives_probabilities:
        keys.remove("confidence")
    return list(dict.fromkeys(keys))


def listed_rows(debugger: Debugger, which: str | None = None) -> Work[Rows]:
    """The table's rows in order, under the filter in force or else under the filter `which`."""
    display, dataset = debugger.display, debugger.dataset
    which = display.filter if which is None else which
    # A list that does not depend on the weights can be kept from one step to the next.
    steady = display.sort not in _BY_MODEL and not _follows_training(which)
    key = dataset if steady else debugger.moment, which, display.sort, display.descending
    if (known := debugger.kept("listed", key)) is not None:
        return known
    wanted = yield from _matching(debugger, which)
    values = (yield from _sort_values(debugger, display.sort))[wanted]
    order = np.argsort(-values if display.descending else values, kind="stable")
    return debugger.keep("listed", key, dataset.examples[wanted][order])


def _sort_values(debugger: Debugger, name: str) -> Work[Array]:
    """For each example, the number that it is sorted by."""
    dataset, rows = debugger.dataset, debugger.dataset.examples
    if name in _BY_MODEL:
        return getattr((yield from scoreboard(debugger)), name)
    if name == "row":
        return rows
    if name == "label":
        return dataset.labels[rows].argmax(1) if dataset.task.ranks else dataset.labels[rows]
    try:
        return dataset.table.numbers(name)[rows]
    except UserError:  # The column holds text, so each cell's alphabetical rank stands for it.
        texts = dataset.table.texts(name)
        return np.argsort(sorted(range(len(texts)), key=texts.__getitem__))[rows]


def split_named(which: str) -> str | None:
    """A split's name may come first in a filter, as in `validation mistakes`."""
    word = which.partition(" ")[0]
    return word if word in SPLITS else None


def _matching(debugger: Debugger, which: str) -> Work[Array]:
    """For each example, whether it passes the filter `which`."""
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
