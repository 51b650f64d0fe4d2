"""Which columns the model relies on, at the cursor."""

from collections.abc import Generator
from typing import Any

from ...debugger.debugger import Debugger
from ...debugger.explain.columns.importance import Importance, Shuffling
from ...debugger.explain.columns.swapping import Swap, swaps
from ...debugger.work import Work
from ...models.explaining.average_row import is_table
from ...models.learner import Learner
from ..pane import Pane


def has_columns(learner: Learner) -> bool:
    return is_table(learner.dataset)


def column_swaps(debugger: Debugger) -> dict[str, Swap]:
    return debugger.cached("swaps", debugger.dataset, lambda: swaps(debugger.learner))


def importance(debugger: Debugger) -> Work[Importance]:
    shuffling = _shuffling(debugger)
    return shuffling.run(debugger.state, shuffling.planned)


def content(debugger: Debugger) -> Generator[Any, None, Importance]:
    """One shuffle is enough to follow training by. The others steady the figures in a pause."""
    draft = yield from _shuffling(debugger).run(debugger.state, 1)
    if debugger.display.playing:
        return draft
    yield draft
    return (yield from importance(debugger))


def _shuffling(debugger: Debugger) -> Shuffling:
    columns, split = list(column_swaps(debugger).values()), debugger.dataset.judging_split
    return debugger.cached(
        "shuffling", debugger.moment, lambda: Shuffling(debugger.learner, columns, split)
    )


PANE = Pane(content, has_columns)
