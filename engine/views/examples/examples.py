"""The stretch of the examples table around the selected row."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Rows
from ...data.dataset import SPLITS
from ...debugger.debugger import Debugger
from ...debugger.work import Work
from ...features.text.units import on_one_line
from ...figures import brief_cell
from ..mentions import CAPTION, true_label
from ..pane import Pane, has_examples
from ..scoring import answer_of, scoreboard
from .filter_terms import held_back, parse_filter
from .listing import listed_rows

# How many rows are sent on each side of the selected one, for each size of terminal.
REACH = (22, 40, 70)
COLUMNS = 12  # the most input columns that are shown
LONGEST = 240  # the most characters of a cell
CHEAP = 4000  # Right answers are counted only if scoring all rows takes fewer microseconds.


@dataclass(frozen=True)
class Example:
    number: int
    split: str
    cells: tuple[str, ...]
    label: str
    predicted: str
    score: float
    confidence: float
    loss: float
    right: bool | None
    in_batch: bool
    edited: bool


@dataclass(frozen=True)
class ExamplesContent:
    columns: list[str]
    examples: list[Example]
    first: int  # the index of the first of `examples` among all the rows that are listed
    selected: int | None  # the selected row's index among them; None if it is filtered out
    total: int
    right: int | None
    held_back: int  # how many test rows are left out
    chooses: bool
    has_probabilities: bool
    has_splits: bool
    has_loss: bool
    sort: str
    descending: bool
    filter: str
    per_token: bool = False  # If so, there are no labels, and `predicted` counts the right tokens.


def content(debugger: Debugger) -> Work[ExamplesContent]:
    dataset, display, learner = debugger.dataset, debugger.display, debugger.learner
    listed = yield from listed_rows(debugger)
    found = np.flatnonzero(listed == debugger.example)
    selected, reach = int(found[0]) if len(found) else None, REACH[display.room]
    first = max(0, min((selected or 0) - reach, len(listed) - 2 * reach))
    rows = listed[first : first + 2 * reach]
    columns = shown_columns(debugger)
    return ExamplesContent(
        columns=[name[:LONGEST] for name in columns],
        examples=(yield from _examples(debugger, rows, columns)),
        first=first,
        selected=selected,
        total=len(listed),
        right=(yield from _count_right(debugger, listed)),
        held_back=held_back(dataset, display.filter),
        chooses=dataset.task.chooses,
        has_probabilities=learner.gives_probabilities,
        has_splits=len(dataset.splits["train"]) < len(dataset.examples),
        has_loss=bool(learner.loss_name),
        sort=display.sort,
        descending=display.descending,
        filter=display.filter,
        per_token=dataset.task.per_token,
    )


def shown_columns(debugger: Debugger) -> list[str]:
    """The input columns. Those that the rows are sorted or filtered by come first."""
    dataset, display = debugger.dataset, debugger.display
    table, pipeline = dataset.table, dataset.pipeline
    terms = (term for terms in parse_filter(dataset, display.filter) for term in terms)
    named = [display.sort, *(term.name for term in terms if term.kind != "confused")]
    asked = [table.resolve(name) for name in named if name and table.has(name)]
    reads = [] if pipeline.image_shape else pipeline.reads
    names = [name for name in asked if name != dataset.target and len(reads) != 1] + reads + asked
    return [name for name in dict.fromkeys(names) if name != dataset.target][:COLUMNS]


def _examples(debugger: Debugger, rows: Rows, columns: list[str]) -> Work[list[Example]]:
    dataset, step = debugger.dataset, debugger.state.step
    board = yield from scoreboard(debugger, rows, "window")
    key = dataset, rows.tobytes(), columns
    if (texts := debugger.kept("cells", key)) is None:
        table = dataset.table.take(rows)
        shown = on_one_line if dataset.task.per_token else brief_cell
        texts = [[shown(text)[:LONGEST] for text in table.texts(name)] for name in columns]
        debugger.keep("cells", key, texts)
    batch = debugger.learner.batches.after(step)
    in_batch = np.isin(rows, batch) & (step < debugger.timeline.end)
    edited = np.isin(rows, dataset.edited_rows)
    return [
        Example(
            number=row + 1,
            split=SPLITS[dataset.split_of[row]],
            cells=tuple(column[i] for column in texts),
            label=true_label(dataset, row),
            predicted=answer_of(board, dataset, i)[:CAPTION],
            score=float(board.score[i]),
            confidence=float(board.confidence[i]),
            loss=float(board.loss[i]),
            right=None if board.right is None else bool(board.right[i]),
            in_batch=bool(in_batch[i]),
            edited=bool(edited[i]),
        )
        for i, row in enumerate(rows.tolist())
    ]


def _count_right(debugger: Debugger, listed: Rows) -> Work[int | None]:
    examples = debugger.dataset.examples
    if not debugger.dataset.task.chooses or len(examples) * debugger.learner.row_cost >= CHEAP:
        return None
    board = yield from scoreboard(debugger)
    return None if board.right is None else int(board.right[examples.searchsorted(listed)].sum())


PANE = Pane(content, has_examples)
