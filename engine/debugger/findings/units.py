"""How many of each hidden layer's units still respond to the examples."""

import numpy as np
from msgspec import Struct

from ...arrays import Array, Rows
from ...layers.layer import Block
from ...models.learner import Learner
from ...models.state import State
from ..work import SLICE
from .phrases import listed

MOST_ROWS, FEWEST_ROWS = 300, 30


class LayerHealth(Struct, frozen=True, eq=False):
    block: Block
    dead: Array  # for each unit, whether it gives 0 for every row
    flat: Array  # for each unit, the share of the rows for which it is at one of its limits

    @property
    def name(self) -> str:
        name = self.block.weights.name if self.block.weights else self.block.layer.kind
        return "the hidden layer" if name == "hidden" else name

    def units(self, chosen: Array) -> str:
        return listed([self.block.out.units[unit] for unit in np.flatnonzero(chosen).tolist()])


def layer_health(learner: Learner, state: State, sample: Rows) -> list[LayerHealth]:
    if not learner.tracer:
        return []
    if not (blocks := [block for block in learner.tracer.blocks if block.activation]):
        return []
    count = int(np.clip(SLICE / learner.row_cost, FEWEST_ROWS, MOST_ROWS))
    rows, found = sample[:count], []
    values = learner.tracer.activations(state.weights, learner.dataset.inputs, rows)
    for block in blocks:
        traits = block.traits
        # A filter is applied at every position, so each position counts as a row.
        seen = values[block.out.node].reshape(-1, len(block.out.units))
        found.append(LayerHealth(block, traits.dead(seen), traits.flat_share(seen)))
    return found
