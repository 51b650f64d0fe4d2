"""The stretch of the examples table around the selected row."""

from dataclasses import dataclass

import numpy as np

from ...dataset import SPLITS
from ..debugger import Debugger
from ..work import Work
from .listing import listed_rows, scoreboard, true_label
from .pane import Pane, has_examples

REACH = (22, 40, 70)  # rows each side of the selected one, by the room that the terminal has
CHEAP = 4000  # microseconds: below this, every row is scored to count the right ones


@dataclass(frozen=True)
class Example:
    number: int
    split: str
    cells: tuple[str, ...]
    label: str
    predicted: str
    confidence: float | None
    loss: float
    right: bool | None
    in_batch: bool


@dataclass(frozen=True)
class ExamplesView:
    columns: list[str]
    examples: list[Example]
    first: int  # the first one's place among all that are listed
    selected: int | None  # a place too
    total: int
    right: int | None
    has_splits: bool
    has_loss: bool
    sort: str
    descending: bool
    filter: str


def look(debugger: Debugger) -> Work[ExamplesView]:
    dataset, display, learner = debugger.dataset, debugger.display, debugger.learner
    listed = yield from listed_rows(debugger)
    found = np.flatnonzero(listed == debugger.example)
    place, reach = int(found[0]) if len(found) else None, REACH[display.room]
    first = max(0, min((place or 0) - reach, len(listed) - 2 * reach))
    rows = listed[first : first + 2 * reach]
    board = yield from scoreboard(debugger, rows, "window")
    right = None
    if board.right is not None and len(dataset.examples) * learner.row_cost < CHEAP:
        everything = yield from scoreboard(debugger)
        assert everything.right is not None
        right = int(everything.right[dataset.examples.searchsorted(listed)].sum())

    columns = [] if dataset.pipeline.image_shape else dataset.pipeline.reads[:12]
    key = dataset, rows.tobytes()
    if (cells := debugger.kept("cells", key)) is None:
        table = dataset.table.take(rows)
        texts = [[text[:240] for text in table.texts(name)] for name in columns]
        cells = debugger.keep("cells", key, [tuple(t[i] for t in texts) for i in range(len(rows))])
    batch = learner.batches.after(debugger.state.step)
    in_batch = np.isin(rows, batch) & (debugger.state.step < debugger.timeline.end)
    examples = [
        Example(
            row + 1,
            SPLITS[dataset.split_of[row]],
            cells[i],
            true_label(dataset, row),
            dataset.task.name(board.predicted[i]),
            None if board.right is None else float(board.confidence[i]),
            float(board.loss[i]),
            None if board.right is None else bool(board.right[i]),
            bool(in_batch[i]),
        )
        for i, row in enumerate(rows.tolist())
    ]
    return ExamplesView(
        columns, examples, first, place, len(listed), right,
        len(dataset.splits["train"]) < len(dataset.examples), bool(learner.size),
        display.sort, display.descending, display.filter,
    )  # fmt: skip


PANE = Pane(look, has_examples)
