"""Inside the hidden layers: what each unit responds to, and which have stopped being of use."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.learner import Learner
from ...models.network import Network
from ..debugger import Debugger
from .grid import can_map, grid
from .pane import Pane, has_examples

MOST = 64  # units of a layer
SHAPE = 16, 24


@dataclass(frozen=True)
class Unit:
    name: str
    flag: str  # "dead", "saturated", "twin of h1" or nothing
    picture: Array | None  # from -1 to 1
    low: float = 0.0  # of its activations on the training rows
    mean: float = 0.0
    high: float = 0.0


@dataclass(frozen=True)
class UnitsView:
    units: list[Unit]
    pictured: str  # what the pictures show


def flags(activations: Array, activation: str, names: list[str]) -> list[str]:
    """For each column of (rows, units)."""
    found = []
    for unit, column in enumerate(activations.T):
        squashed = {"tanh": np.abs(column), "sigmoid": np.abs(2 * column - 1)}.get(activation)
        twins = np.abs(activations[:, :unit] - column[:, None]).max(axis=0, initial=0) < 1e-9
        if activation in ("relu", "step") and not column.any():
            found.append("dead")  # it never fires, so no gradient passes
        elif twins.any():
            found.append(f"twin of {names[int(twins.argmax())]}")
        else:
            flat = squashed is not None and (squashed > 0.99).mean() >= 0.95
            found.append("saturated" if flat else "")
    return found


def look(debugger: Debugger) -> UnitsView:
    network, dataset, state = debugger.network, debugger.dataset, debugger.state
    wiring, activation = network.wiring, network.model.activation
    images = (
        _weight_pictures(debugger)
        if dataset.pipeline.image_shape and not network.model.encoder
        else None
    )
    if not wiring.hidden:
        assert images is not None
        return UnitsView(
            [Unit(n, "", p) for n, p in zip(wiring.layers[0].units, images, strict=False)],
            "weights",
        )
    rows = dataset.splits["train"]
    rows = rows[:: -(-len(rows) // max(8, min(300, int(2000 / network.row_cost))))]
    values = network.look(state, dataset.inputs, rows)
    lattice = grid(dataset, *SHAPE) if can_map(dataset) else None
    mapped = network.look(state, lattice.inputs, lattice.rows) if lattice else None
    units = []
    for node, layer in wiring.hidden.items():
        seen, names = (
            np.nan_to_num(values[node][:, :MOST]).clip(-1e30, 1e30),
            list(layer.units[:MOST]),
        )
        pictures = images if layer is wiring.layers[0] else None
        if lattice and mapped:
            maps = np.nan_to_num(mapped[node][:, :MOST]).T.reshape(-1, *lattice.shape)
            pictures = 2 * maps - 1 if activation in ("sigmoid", "step") else maps
            if activation in ("relu", "linear"):
                pictures = _scaled(maps)
        for unit, flag in enumerate(flags(seen, activation, names)):
            column = seen[:, unit]
            picture = None if pictures is None else pictures[unit].astype(np.float32)
            units.append(
                Unit(names[unit], flag, picture, column.min(), column.mean(), column.max())
            )
    return UnitsView(units, f"output over {', '.join(lattice.names)}" if lattice else "weights")


def _weight_pictures(debugger: Debugger) -> Array:
    wiring, shape = debugger.network.wiring, debugger.dataset.pipeline.image_shape or ()
    matrix = wiring.slots[wiring.layers[0].node].view(debugger.state.weights)
    return _scaled(matrix.T[:MOST].reshape(-1, *shape))


def _scaled(pictures: Array) -> Array:
    return pictures / np.maximum(np.abs(pictures).max(axis=(1, 2), keepdims=True), 1e-12)


def _applies(learner: Learner) -> bool:
    if not (isinstance(learner, Network) and has_examples(learner)):
        return False
    return bool(
        learner.model.hidden or (learner.dataset.pipeline.image_shape and not learner.model.encoder)
    )


PANE = Pane(look, _applies)
