"""What the model predicts everywhere: a map for two inputs, and a curve for one."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows, evenly
from ...debugger.debugger import Debugger
from ...debugger.explain.rows.suspects import class_probabilities
from ...debugger.work import Work
from ...errors import UserError
from ...models.learner import Learner
from ..grid import Grid, can_map, grid
from ..pane import Pane
from ..subject import subject

SIZES = ((30, 32), (46, 48), (62, 64), (120, 128))  # the map's samples, by the terminal's size
POINTS = 400  # the most examples that are plotted
MOST_CLASSES = 36  # as many as there are markers
HUGE = 1e30  # A diverged model's numbers are clipped to this, so that they fit in float32.


@dataclass(frozen=True)
class BoundaryContent:
    names: list[str]
    bounds: list[tuple[float, float]]
    classes: list[str]  # none in regression
    # Probabilities, as (height, width, classes); in regression, numbers, as (height, width, 1).
    field: Array
    rows: Rows  # the examples that are plotted; those with an edit come first
    points: Array  # (examples, inputs)
    labels: Array
    wrong: Array
    selected: Array  # the inputs of the selected example, or those that were typed
    selected_label: float | None  # None for typed input


def content(debugger: Debugger) -> Work[BoundaryContent]:
    learner, dataset, state = debugger.learner, debugger.dataset, debugger.state
    task, classes, display = dataset.task, dataset.task.class_names, debugger.display
    lattice = grid(dataset, *SIZES[display.room + display.zoom])
    assert lattice
    scores = yield from lattice.scores(learner, state)
    with np.errstate(all="ignore"):
        field = class_probabilities(learner, scores) if classes else task.predict(scores)
        if (threshold := learner.model.threshold) is not None:
            # Weighing the two classes so makes them level just where the answer changes.
            field = field * [threshold, 1 - threshold]
            field /= field.sum(axis=1, keepdims=True)
        field = np.nan_to_num(field)

    rows = _plotted_rows(debugger)
    wrong = np.zeros(len(rows), bool)
    if classes and learner.stored_rows(state) is None:
        wrong = task.predict(learner.scores(state, dataset.inputs, rows)) != dataset.labels[rows]
    return BoundaryContent(
        names=lattice.names,
        bounds=lattice.bounds,
        classes=classes,
        field=field.clip(-HUGE, HUGE).reshape(*lattice.shape, -1).astype(np.float32),
        rows=rows,
        points=lattice.points[rows],
        labels=dataset.labels[rows],
        wrong=wrong,
        selected=_selected_point(debugger, lattice),
        selected_label=dataset.labels.item(debugger.example) if display.tried is None else None,
    )


def _plotted_rows(debugger: Debugger) -> Rows:
    """Training rows in the first epoch's order, so that the first few are a fair sample."""
    # The sample is drawn from all the rows, so that no point vanishes as the model stores more.
    dataset, order = debugger.dataset, debugger.learner.batches.order(0)
    rows = evenly(order[order < len(dataset.original.table)], POINTS)
    if (stored := debugger.learner.stored_rows(debugger.state)) is not None:
        rows = rows[np.isin(rows, stored)]
    if dataset.edits:  # Whoever has added or moved a point will look for it.
        edited = np.intersect1d(dataset.edited_rows, dataset.splits["train"])[-POINTS:]
        rows = np.concatenate((edited, rows[~np.isin(rows, edited)]))
    return rows


def _selected_point(debugger: Debugger, lattice: Grid) -> Array:
    if debugger.display.tried is None:
        return lattice.points[debugger.example]
    try:
        return np.concatenate([subject(debugger).table.numbers(name) for name in lattice.names])
    except UserError:
        return np.full(len(lattice.names), np.nan)


def _applies(learner: Learner) -> bool:
    return can_map(learner.dataset) and len(learner.dataset.task.class_names) <= MOST_CLASSES


PANE = Pane(content, _applies)
