"""What the model predicts everywhere: a map for two inputs, and a curve for one."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.neighbors import Neighbors
from ...tasks import Classify
from ..debugger import Debugger
from ..work import SLICE, Work
from .grid import can_map, grid
from .pane import Pane

SIZES = ((20, 40), (36, 60), (56, 72), (100, 160))  # by the room that the terminal has
POINTS = 400


@dataclass(frozen=True)
class BoundaryView:
    names: list[str]
    bounds: list[tuple[float, float]]
    classes: list[str]  # none in regression
    field: Array  # (height, width, classes): chances; or (height, width, 1): predicted numbers
    points: Array  # (examples, inputs)
    truth: Array
    wrong: Array
    selected: Array  # the selected example's inputs


def look(debugger: Debugger) -> Work[BoundaryView]:
    learner, dataset, state, display = (
        debugger.learner,
        debugger.dataset,
        debugger.state,
        debugger.display,
    )
    task, lattice = dataset.task, grid(dataset, *SIZES[display.room + display.zoom])
    assert lattice
    blocks, size = [], max(64, int(SLICE / learner.row_cost))
    for start in range(0, len(lattice.rows), size):
        blocks.append(learner.scores(state, lattice.inputs, lattice.rows[start : start + size]))
        yield start / len(lattice.rows)
    scores, chooses = np.concatenate(blocks), isinstance(task, Classify)
    field = learner.chances(scores) if chooses else task.predict(scores)

    # In the first epoch's order, so that any first few are a fair sample.
    rows = learner.batches.order(0)
    if isinstance(learner, Neighbors):
        rows = rows[: state.step * learner.batches.size]
    rows = rows[:: -(-len(dataset.splits["train"]) // POINTS)]
    right = None
    if chooses and learner.size:
        right = task.right(
            task.predict(learner.scores(state, dataset.inputs, rows)), dataset.truth[rows]
        )
    return BoundaryView(
        lattice.names,
        lattice.bounds,
        task.classes if isinstance(task, Classify) else [],
        np.nan_to_num(field).clip(-1e30, 1e30).reshape(*lattice.shape, -1).astype(np.float32),
        lattice.points[rows],
        dataset.truth[rows],
        np.zeros(len(rows), bool) if right is None else ~right,
        lattice.points[debugger.example],
    )


PANE = Pane(
    look,
    lambda learner: (
        can_map(learner.dataset) and len(learner.dataset.task.units("cross-entropy")) <= 36
    ),
)
