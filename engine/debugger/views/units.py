"""Inside the hidden layers: what each unit responds to, and which have stopped being of use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.learner import Learner
from ..debugger import Debugger
from ..work import SLICE, Work
from .grid import can_map, grid
from .pane import Pane, learns_from_examples
from .picking import affordable

MOST = 64  # units of a layer
ROWS = 300  # the most that the flags are judged on
SHAPE = 16, 24
SAME = 1e-9  # units that never differ by more are twins
FLAT, MOSTLY = 0.99, 0.95  # saturated is this near its limit, on this share of the rows
HUGE = 1e30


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
    total: int
    over: list[str]  # the inputs that the pictures map; with none, they show weights on an image
    smooth: bool  # the pictures can be stretched by blending their samples


def flags(activations: Array, activation: str, names: Sequence[str]) -> list[str]:
    """For each column of (rows, units)."""
    means, found = activations.mean(axis=0), []
    for unit, column in enumerate(activations.T):
        alike = np.flatnonzero(np.abs(means[:unit] - means[unit]) < SAME).tolist()
        twin = next((x for x in alike if np.abs(activations[:, x] - column).max() < SAME), None)
        if activation in ("relu", "step") and not column.any():
            found.append("dead")  # it never fires, so no gradient passes
        elif twin is not None:
            found.append(f"twin of {names[twin]}")
        elif activation in ("tanh", "sigmoid") and _saturated(_centred(column, activation)):
            found.append("saturated")
        else:
            found.append("")
    return found


def look(debugger: Debugger) -> Work[UnitsView]:
    network, dataset, state = debugger.network, debugger.dataset, debugger.state
    wiring, activation, first = network.wiring, network.model.activation, network.wiring.layers[0]
    images = _weight_pictures(debugger) if _reads_pixels(network) else None
    if not wiring.hidden:
        assert images is not None
        units = [Unit(name, "", image) for name, image in zip(first.units, images, strict=False)]
        return UnitsView(units, total=len(first.units), over=[], smooth=False)

    values = network.look(state, dataset.inputs, affordable(network, ROWS, SLICE))
    yield 0.5
    lattice = grid(dataset, *SHAPE) if can_map(dataset) else None
    mapped = network.look(state, lattice.inputs, lattice.rows) if lattice else None
    units = []
    for node, layer in wiring.hidden.items():
        seen, names = np.nan_to_num(values[node][:, :MOST]).clip(-HUGE, HUGE), layer.units[:MOST]
        pictures = images if layer is first else None
        if lattice and mapped:
            maps = np.nan_to_num(mapped[node][:, :MOST]).T.reshape(-1, *lattice.shape)
            pictures = (
                _scaled(maps) if activation in ("relu", "linear") else _centred(maps, activation)
            )
        lows, means, highs = seen.min(axis=0), seen.mean(axis=0), seen.max(axis=0)
        for unit, flag in enumerate(flags(seen, activation, names)):
            picture = None if pictures is None else pictures[unit].astype(np.float32)
            units.append(Unit(names[unit], flag, picture, lows[unit], means[unit], highs[unit]))
        yield 0.5 + len(units) / (2 * sum(network.model.hidden))
    return UnitsView(
        units,
        total=sum(network.model.hidden),
        over=lattice.names if lattice else [],
        smooth=lattice is not None and activation != "step",
    )


def _centred(activations: Array, activation: str) -> Array:
    """From -1 to 1, for an activation that has limits."""
    return activations if activation == "tanh" else 2 * activations - 1


def _saturated(centred: Array) -> bool:
    return bool((np.abs(centred) > FLAT).mean() >= MOSTLY)


def _weight_pictures(debugger: Debugger) -> Array:
    wiring, shape = debugger.network.wiring, debugger.dataset.pipeline.image_shape or ()
    matrix = wiring.slots[wiring.layers[0].node].view(debugger.state.weights)
    return _scaled(matrix.T[:MOST].reshape(-1, *shape))


def _scaled(pictures: Array) -> Array:
    return pictures / np.maximum(np.abs(pictures).max(axis=(1, 2), keepdims=True), 1e-12)


def _reads_pixels(learner: Learner) -> bool:
    """Its first layer has a weight for each pixel."""
    return bool(learner.dataset.pipeline.image_shape) and not learner.model.encoder


def _applies(learner: Learner) -> bool:
    return learns_from_examples(learner) and (bool(learner.model.hidden) or _reads_pixels(learner))


PANE = Pane(look, _applies)
