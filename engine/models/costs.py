"""How much work a network is, judged from shapes: for pacing, for blocks and for refusals."""

from typing import Any

import numpy as np

from .. import limits
from ..arrays import Rows
from ..inputs import Inputs
from .graph import Values
from .optimizers import OPTIMIZERS
from .settings import Train
from .stages import workload
from .updates import rests
from .wiring import Wiring

BLOCK_CELLS = 200_000  # rows are scored in blocks of this many values, to stay in cache
# Microseconds to visit a node, work out a value, multiply, and fetch or update a weight.
NODE, CELL, PRODUCT, WEIGHT = 1.7, 0.003, 0.00006, 0.001


def require_room(wiring: Wiring, inputs: Inputs, batch: int, cells: float = 0) -> None:
    """Refuse a batch that cannot fit. One long text pads the whole of its batch."""
    longest = 0 if inputs.lengths is None else int(inputs.lengths.max())
    cells = max(cells, 3 * workload(wiring.stages, longest)[0])  # with gradients and working space
    cure = "Lower train.batch or max_length." if longest else "Lower train.batch."
    limits.require(int(cells * batch), limits.CELLS, "values in a batch", cure)


class Costs:
    def __init__(
        self, wiring: Wiring, inputs: Inputs, values: Values, batch: int, train: Train
    ) -> None:
        """`values` is one row's forward pass. The encoder is sized from its shapes instead."""
        self._stages = wiring.stages
        dense = products = fetched = 0.0  # for one row: values, multiplications, sparse weights
        for node, value in list(zip(wiring.graph.nodes, values, strict=True))[wiring.encoded :]:
            if node.op and value is not None:
                dense += value.size
                for slot in (wiring.slots[i] for i in node.inputs if i in wiring.slots):
                    if inputs.sparse and slot.start == 0:
                        fetched += value.size * inputs.active
                    else:
                        products += value.size * slot.shape[0]
        encoded, encoding = workload(wiring.stages, inputs.active)
        self._cells = dense if inputs.lengths is not None else dense + encoded
        cells = dense + encoded + inputs.active * inputs.candidates
        require_room(wiring, inputs, batch, cells)

        self.row = 0.03 + cells * CELL + (products + encoding) * PRODUCT + fetched * WEIGHT
        loops = inputs.active * sum(stage.loop_cost for stage in wiring.stages)
        self.step = NODE * len(values) + loops + 2.2 * batch * self.row
        if inputs.sparse:
            self.step += 30 + batch * inputs.active * 0.03
        if not (inputs.sparse and rests(train)):
            self.step += wiring.size * WEIGHT * (1 + 2 * OPTIMIZERS[train.optimizer].memories)

    def blocks(self, inputs: Inputs, rows: Rows) -> list[Any]:
        """Indices into `rows` that cut them into groups, each small enough for one pass."""
        if inputs.lengths is None:
            size = int(BLOCK_CELLS / (self._cells + inputs.active * inputs.candidates))
            # Candidates' features are made on demand, which costs less for many rows at once.
            size = max(size, 3000 // inputs.candidates if inputs.candidates > 1 else 0, 1)
            return [slice(start, start + size) for start in range(0, len(rows), size)]
        # A block is padded to its longest row, so rows of like length go together.
        lengths = inputs.lengths.take(rows)
        order, blocks = np.argsort(-lengths, kind="stable"), []
        cells = self._cells + workload(self._stages, lengths)[0]
        while len(order):
            size = max(1, int(BLOCK_CELLS / cells[order[0]]))
            blocks.append(order[:size])
            order = order[size:]
        return blocks
