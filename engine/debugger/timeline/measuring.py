"""Measures a language model a few rows at a time, since even a sample of a text takes a while."""

import numpy as np

from ...arrays import Rows
from ...models.language import Totals
from ...models.learner import Learner
from ...models.state import State
from ..work import SLICE, Work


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
