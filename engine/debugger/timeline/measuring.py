"""Measures a state a few rows at a time, since even a sample can take a large model a while."""

import numpy as np

from ...arrays import Array, Rows
from ...data.inputs import Inputs
from ...models.language.model import Totals
from ...models.learner import Learner
from ...models.state import State
from ..work import SLICE, Work


def rows_per_slice(learner: Learner, fewest: int = 4) -> int:
    """How many rows can be scored between two yields."""
    return max(fewest, int(SLICE / learner.row_cost))


def scored(
    learner: Learner, state: State, rows: Rows, inputs: Inputs | None = None, fewest: int = 4
) -> Work[Array]:
    """As `learner.scores`, but it yields along the way. The blocks depend on shapes alone.

    The `inputs` are the dataset's, unless others are given. A block has at least `fewest` rows.
    """
    inputs, size = inputs or learner.dataset.inputs, rows_per_slice(learner, fewest)
    if len(rows) <= size:
        return learner.scores(state, inputs, rows)
    # A block is padded to its longest row, so rows of like length go together.
    lengths = np.zeros(len(rows)) if inputs.lengths is None else inputs.lengths[rows]
    order, blocks = np.argsort(lengths, kind="stable"), []
    for start in range(0, len(rows), size):
        blocks.append(learner.scores(state, inputs, rows[order[start : start + size]]))
        yield start / len(rows)
    return np.concatenate(blocks)[np.argsort(order)]


def totalled(learner: Learner, state: State, rows: Rows) -> Work[Totals]:
    """The same as `learner.language.totals`, to the last bit, but it yields along the way."""
    assert learner.language
    found, done, since = Totals(*np.zeros((3, len(rows)))), 0, 0
    for count in learner.language.fill(found, state.weights, learner.dataset.inputs, rows):
        done, since = done + count, since + count
        if since * learner.row_cost > SLICE:
            since = 0
            yield done / len(rows)
    return found
