"""How the prediction moves with one column, at the cursor."""

from collections.abc import Callable
from dataclasses import dataclass

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.explain.columns.column_values import Trials, trial_makers
from ...debugger.explain.columns.dependence import Dependence, dependence, own_dependence
from ...debugger.work import Work
from ..pane import Pane
from .importance import column_swaps, has_columns


@dataclass(frozen=True)
class OwnCurve:
    example: int  # counted from 1
    predictions: Array
    position: int | None  # of the example's own value among those that were tried


@dataclass(frozen=True)
class DependenceContent:
    found: Dependence
    number: int  # of this column, counted from 1
    columns: int
    own: OwnCurve | None  # of the example that the user has selected


def choices(debugger: Debugger) -> dict[str, Callable[[], Trials]]:
    dataset = debugger.dataset
    return debugger.cached(
        "trial makers", dataset, lambda: trial_makers(dataset, column_swaps(debugger))
    )


def chosen(debugger: Debugger) -> str:
    """The column that is shown. It may have been chosen in another run, which had others."""
    names = choices(debugger)
    return debugger.display.column if debugger.display.column in names else next(iter(names))


def dependence_on(debugger: Debugger, column: str) -> Work[Dependence]:
    key = debugger.moment, column
    if known := debugger.kept("dependence", key):
        return known
    work = dependence(debugger.learner, debugger.state, column, _trials(debugger, column))
    return debugger.keep("dependence", key, (yield from work))


def content(debugger: Debugger) -> Work[DependenceContent]:
    column, names, display = chosen(debugger), list(choices(debugger)), debugger.display
    trials = _trials(debugger, column)
    yield 0.0
    found, own = (yield from dependence_on(debugger, column)), None
    if (row := display.example) is not None and display.tried is None:
        curve = yield from own_dependence(debugger.learner, debugger.state, trials, row)
        own = OwnCurve(row + 1, curve, trials.locate(row))
    return DependenceContent(found, names.index(column) + 1, len(names), own)


def _trials(debugger: Debugger, column: str) -> Trials:
    return debugger.cached("trials", (debugger.dataset, column), choices(debugger)[column])


PANE = Pane(content, has_columns)
