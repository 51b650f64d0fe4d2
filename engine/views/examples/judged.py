"""The rows that the confusion matrix, the ROC curve and their like are drawn from."""

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ..scoring import Scoreboard, scoreboard
from .filter_terms import split_named


def shown_split(debugger: Debugger) -> str:
    """The split that the filter names. Without one, validation rows if there are any."""
    dataset = debugger.dataset
    named = split_named(dataset, debugger.display.filter)
    return named if named and len(dataset.splits[named]) else dataset.judging_split


def judged(debugger: Debugger, split: str) -> Work[tuple[Scoreboard, Array]]:
    """How the model does on every row of a split, and those rows' labels."""
    board = yield from scoreboard(debugger, debugger.dataset.splits[split], "judged")
    return board, debugger.dataset.labels[board.rows]
