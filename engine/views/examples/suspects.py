"""The stretch of the suspects around the selected row, with what has been decided about each."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...arrays import Rows
from ...data.dataset import SPLITS
from ...debugger.debugger import Debugger
from ...debugger.explain.rows.review import Decision
from ...debugger.explain.rows.suspects import can_rank
from ...figures import brief, brief_cell
from ..mentions import CAPTION, true_label
from ..pane import Pane
from .examples import COLUMNS, LONGEST, REACH
from .reviewing import known_ranking, review


@dataclass(frozen=True)
class Suspect:
    number: int
    split: str
    cells: tuple[str, ...]
    label: str
    rival: str  # what `review relabel` would make it, or has been told to
    doubted: bool  # whether the run prefers the rival
    score: float
    verb: str  # what the user has decided, if anything


@dataclass(frozen=True)
class SuspectsContent:
    columns: list[str]
    suspects: list[Suspect]
    first: int  # the index of the first of `suspects` in the ranking
    selected: int | None  # the selected row's index in the ranking; None if it is not there
    total: int
    doubted: int
    chooses: bool
    verbs: dict[str, int]  # how many decisions of each kind have not been applied


def content(debugger: Debugger) -> SuspectsContent | None:
    """None until the rows are ranked, which takes too long to be started by a look."""
    if not (found := known_ranking(debugger)):
        return None
    dataset, reach = debugger.dataset, REACH[debugger.display.room]
    here = np.flatnonzero(found.rows == debugger.example)
    selected = int(here[0]) if len(here) else None
    # The stretch moves in whole blocks, so that the columns' widths seldom change.
    first = max((selected or 0) // reach - 1, 0) * reach
    rows = found.rows[first : first + 3 * reach]
    columns = [] if dataset.pipeline.image_shape else dataset.pipeline.reads[:COLUMNS]
    decisions = review(debugger).unapplied(dataset)
    suspects = [
        Suspect(
            number=row + 1,
            split=SPLITS[dataset.split_of[row]],
            cells=cells,
            label=true_label(dataset, row),
            rival=_chosen(decisions.get(row)) or dataset.task.name(found.rival[index])[:CAPTION],
            doubted=bool(found.doubted[index]),
            score=float(found.score[index]),
            verb=decisions[row].verb if row in decisions else "",
        )
        for index, (row, cells) in enumerate(
            zip(rows.tolist(), _cells(debugger, rows, columns), strict=True), first
        )
    ]
    return SuspectsContent(
        columns=[name[:LONGEST] for name in columns],
        suspects=suspects,
        first=first,
        selected=selected,
        total=len(found.rows),
        doubted=int(found.doubted.sum()),
        chooses=dataset.task.chooses,
        verbs=dict(Counter(decision.verb for decision in decisions.values())),
    )


def _chosen(decision: Decision | None) -> str:
    if decision is None or decision.new is None:
        return ""
    return decision.new[:CAPTION] if isinstance(decision.new, str) else brief(decision.new)


def _cells(debugger: Debugger, rows: Rows, columns: list[str]) -> list[tuple[str, ...]]:
    key = debugger.dataset, rows.tobytes()
    if known := debugger.kept("suspects' cells", key):
        return known
    table = debugger.dataset.table.take(rows)
    texts = [[brief_cell(text)[:LONGEST] for text in table.texts(name)] for name in columns]
    cells = [tuple(column[index] for column in texts) for index in range(len(rows))]
    return debugger.keep("suspects' cells", key, cells)


PANE = Pane(content, can_rank)
