"""Hidden units as lamps: each one's activation, and how far that is from off to on."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Rows
from ...data.inputs import Inputs
from ...debugger.debugger import Debugger
from ...layers.dense import Dense
from ...layers.signal import Form


@dataclass(frozen=True)
class Lamps:
    """One layer's units."""

    names: list[str]
    values: Array  # (rows, units)
    levels: Array  # The same, from 0 for off to 1 for fully on.
    on: Array  # The same, as booleans.


@np.errstate(all="ignore")
def hidden_lamps(debugger: Debugger, inputs: Inputs, rows: Rows) -> list[Lamps]:
    """Every dense layer but the last. A model with no graph has none."""
    if not (tracer := debugger.learner.tracer):
        return []
    values, layers = tracer.activations(debugger.state.weights, inputs, rows), []
    for block in tracer.blocks_of(Dense, Form.VECTOR)[:-1]:
        assert block.weights
        found, traits = values[block.out.node], block.traits
        if traits.limits:
            levels = (traits.centred(found) + 1) / 2
            on = levels > 0.5
        else:  # A unit such as a ReLU has no top, so its largest value here counts as fully on.
            levels, on = found / np.abs(found).max(axis=0), found > 0
        layers.append(Lamps(list(block.weights.units), found, np.nan_to_num(levels).clip(0, 1), on))
    return layers
