"""How much work a network is, judged from shapes: to pace it, to group rows and to refuse it."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from ... import limits
from ...arrays import Rows
from ...data.inputs import Inputs
from ...layers.layer import Block
from ...layers.signal import Form
from ..settings import Train
from ..tracer import Tracer
from .updates import moves_unused_weights, optimizer_for

GROUP_CELLS = 200_000  # rows are scored in groups of this many values, to stay in cache
# Microseconds to visit a node, work out a value, multiply, and fetch or update a weight.
NODE, CELL, PRODUCT, WEIGHT = 1.7, 0.003, 0.00006, 0.001
# A language model's matrices are larger, and each value and product takes this share of that time.
LARGE = {"float64": 0.45, "float32": 0.22}
SINGLE = 0.5  # the same for any other model in float32
TOKEN, TOKEN_BATCH = 0.08, 70  # microseconds to find one token's loss, and to make a batch of them
DEEP_GROUPS = 5  # Its many nodes each cost a call, so its groups are this many times as large.
COPIES = 3  # of each value in a batch: itself, its gradient, and working space


class Costs:
    def __init__(self, tracer: Tracer, batch: int, train: Train) -> None:
        inputs = tracer.dataset.inputs
        # One long text pads the whole of its batch.
        longest = 0 if inputs.lengths is None else int(inputs.lengths.max())
        copies = (
            COPIES if any(block.below.form is not Form.VECTOR for block in tracer.blocks) else 1
        )
        most = copies * _values(tracer, inputs, longest)
        per_token = tracer.dataset.task.per_token
        shorter = "data.context" if per_token else "max_length"
        cure = f"Lower train.batch or {shorter}." if longest else "Lower train.batch."
        limits.require(int(most * batch), limits.CELLS, "values in a batch", cure)

        self.row = 0.03 + _values(tracer, inputs, inputs.active) * CELL
        for block, positions in _positions(tracer.blocks, inputs.active):
            if block.below.node is tracer.x and inputs.sparse and block.products is None:
                self.row += inputs.active * len(block.out.units) * WEIGHT
            else:
                products = _products(block) + positions * block.pair_products
                self.row += inputs.candidates * positions * products * PRODUCT

        share, passes, fixed = 1, 2.2, NODE * len(tracer.graph.nodes)
        if _is_large(tracer):
            share, passes, fixed = LARGE[tracer.dtype], 3, fixed + TOKEN_BATCH
            self.row = share * self.row + TOKEN * inputs.active
        elif tracer.dtype == "float32" and not inputs.sparse:
            self.row *= SINGLE
        loops = inputs.active * sum(block.loop_cost for block in tracer.blocks)
        self.step = fixed + loops + passes * batch * self.row
        if inputs.sparse:
            self.step += 30 + batch * inputs.active * 0.03
        if moves_unused_weights(train) or not tracer.sparse:
            arrays = 1 + 2 * optimizer_for(train).memories
            self.step += tracer.parameters.size * WEIGHT * arrays * min(2 * share, 1)


def row_groups(tracer: Tracer, inputs: Inputs, rows: Rows) -> list[Any]:
    """Indices into `rows` that cut them into groups, each small enough for one pass."""
    if inputs.lengths is None:
        size = int(GROUP_CELLS / max(_values(tracer, inputs, 0), 1))
        # Candidates' features are made on demand, which costs less for many rows at once.
        size = max(size, 3000 // inputs.candidates if inputs.candidates > 1 else 0, 1)
        return [slice(start, start + size) for start in range(0, len(rows), size)]
    # A group is padded to its longest row, so rows of like length go together.
    lengths = inputs.lengths.take(rows)
    order, groups = np.argsort(-lengths, kind="stable"), []
    values = _values(tracer, inputs, lengths) / (DEEP_GROUPS if _is_large(tracer) else 1)
    while len(order):
        size = max(1, int(GROUP_CELLS / values[order[0]]))
        groups.append(order[:size])
        order = order[size:]
    return groups


def _is_large(tracer: Tracer) -> bool:
    return tracer.dataset.task.per_token or any(block.pair_values for block in tracer.blocks)


def _values(tracer: Tracer, inputs: Inputs, tokens: Any) -> Any:
    """How many are worked out for one example; for a text, one of so many tokens."""
    values = tokens if inputs.lengths is not None else inputs.active
    for block, positions in _positions(tracer.blocks, tokens):
        each = block.values or 3 * len(block.out.units)
        values = values + positions * (each + positions * float(block.pair_values))
    if tracer.dataset.task.per_token:  # The loss makes two more of each score.
        values = values + 2.0 * tokens * inputs.width
    return values * inputs.candidates


def _products(block: Block) -> int:
    if block.products is not None:
        return block.products
    return block.weights.matrix.size if block.weights else 0


def _positions(blocks: Sequence[Block], tokens: Any) -> list[tuple[Block, Any]]:
    """Each block, with how many tokens or pixels it works at. `tokens` may be an array."""
    found = []
    for block in blocks:
        if block.below.form is Form.IMAGE:
            found.append((block, prod(block.out.grid or block.below.grid)))
        elif block.below.form is Form.VECTOR:
            found.append((block, 1))
        else:
            tokens = block.window.count(tokens) if block.window else tokens
            found.append((block, tokens))
    return found
