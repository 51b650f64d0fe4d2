"""Inside the hidden layers: what each unit responds to, and which have stopped being of use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import SLICE, Work
from ...layers.dense import Dense
from ...layers.layer import Block
from ...layers.signal import Form
from ...models.learner import Learner
from ..grid import can_map, grid
from ..pane import Pane, has_examples
from ..picking import affordable

MOST = 64  # units of a layer
ROWS = 300  # the most that the flags are judged on
SHAPE = 16, 24
SAME = 1e-9  # units that never differ by more are twins
FLAT, MOSTLY = 0.99, 0.95  # saturated is this near its limit, on this share of the rows
HUGE = 1e30
BOUNDED = ("tanh", "sigmoid", "step")


@dataclass(frozen=True)
class Unit:
    name: str
    flag: str  # "dead", "saturated", "twin of h1" or nothing
    picture: Array | None  # from -1 to 1
    low: float = 0.0  # of its activations on the training rows
    mean: float = 0.0
    high: float = 0.0


@dataclass(frozen=True)
class UnitsContent:
    units: list[Unit]
    total: int
    over: list[str]  # the inputs that the pictures map; with none, they show weights on an image
    smooth: bool  # the pictures can be stretched by blending their samples


def hidden_blocks(learner: Learner) -> list[Block]:
    """The dense layers that have an activation, and give one vector for an example."""
    blocks = learner.tracer.blocks_of(Dense, Form.VECTOR) if learner.tracer else []
    return [block for block in blocks if block.activation]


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


def content(debugger: Debugger) -> Work[UnitsContent]:
    learner, dataset, weights = debugger.learner, debugger.dataset, debugger.state.weights
    hidden, first = hidden_blocks(learner), learner.parameters.layers[0]
    images = _weight_pictures(debugger) if _reads_pixels(learner) else None
    if not hidden:
        assert images is not None
        units = [Unit(name, "", image) for name, image in zip(first.units, images, strict=False)]
        return UnitsContent(units, total=len(first.units), over=[], smooth=False)

    tracer, total = debugger.tracer, sum(len(block.out.units) for block in hidden)
    values = tracer.activations(weights, dataset.inputs, affordable(learner, ROWS, SLICE))
    yield 0.5
    lattice = grid(dataset, *SHAPE) if can_map(dataset) else None
    mapped = tracer.activations(weights, lattice.inputs, lattice.rows) if lattice else None
    units = []
    for block in hidden:
        node, activation = block.out.node, block.activation
        seen, names = (
            np.nan_to_num(values[node][:, :MOST]).clip(-HUGE, HUGE),
            block.out.units[:MOST],
        )
        pictures = images if block.weights is first else None
        if lattice and mapped:
            maps = np.nan_to_num(mapped[node][:, :MOST]).T.reshape(-1, *lattice.shape)
            pictures = _centred(maps, activation) if activation in BOUNDED else _scaled(maps)
        lows, means, highs = seen.min(axis=0), seen.mean(axis=0), seen.max(axis=0)
        for unit, flag in enumerate(flags(seen, activation, names)):
            picture = None if pictures is None else pictures[unit].astype(np.float32)
            units.append(Unit(names[unit], flag, picture, lows[unit], means[unit], highs[unit]))
        yield 0.5 + len(units) / (2 * total)
    return UnitsContent(
        units,
        total=total,
        over=lattice.names if lattice else [],
        smooth=lattice is not None and all(block.activation != "step" for block in hidden),
    )


def _centred(activations: Array, activation: str) -> Array:
    """From -1 to 1, for an activation that has limits."""
    return activations if activation == "tanh" else 2 * activations - 1


def _saturated(centred: Array) -> bool:
    return bool((np.abs(centred) > FLAT).mean() >= MOSTLY)


def _weight_pictures(debugger: Debugger) -> Array:
    parameters, shape = debugger.parameters, debugger.dataset.pipeline.image_shape or ()
    matrix = parameters.view(parameters.layers[0].matrix, debugger.state.weights)
    return _scaled(matrix.T[:MOST].reshape(-1, *shape))


def _scaled(pictures: Array) -> Array:
    return pictures / np.maximum(np.abs(pictures).max(axis=(1, 2), keepdims=True), 1e-12)


def _reads_pixels(learner: Learner) -> bool:
    """Its first layer has a weight for each pixel."""
    layers, shape = learner.parameters.layers, learner.dataset.pipeline.image_shape
    return bool(layers and shape and layers[0].inputs == learner.dataset.pipeline.names)


def _applies(learner: Learner) -> bool:
    return has_examples(learner) and (bool(hidden_blocks(learner)) or _reads_pixels(learner))


PANE = Pane(content, _applies)
