"""Inside the hidden layers: what each unit responds to, and which have stopped being of use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import SLICE, Work
from ...layers.activation_traits import Traits
from ...layers.dense import Dense
from ...layers.layer import Block
from ...layers.signal import Form
from ...models.learner import Learner
from ..grid import can_map, grid
from ..pane import Pane, has_examples
from ..picking import affordable, feature_layer

MOST = 64  # the most units of one layer that are shown
ROWS = 300  # the most training rows that the flags are judged on
SHAPE = 16, 24  # the height and width of a unit's map, in samples
SAME = 1e-9  # Units whose activations never differ by more than this are twins.
MOSTLY = 0.95  # A saturated unit is at a limit on this fraction of the rows.
HUGE = 1e30  # A diverged model's activations are clipped to this.


@dataclass(frozen=True)
class Unit:
    name: str
    flag: str  # "dead", "saturated", "twin of h1" or nothing
    picture: Array | None  # from -1 to 1
    low: float = 0.0  # the lowest, the mean and the highest of its activations on training rows
    mean: float = 0.0
    high: float = 0.0


@dataclass(frozen=True)
class UnitsContent:
    units: list[Unit]
    total: int
    over: list[str]  # the inputs that the pictures map; if empty, they show an image's weights
    smooth: bool  # whether the pictures can be stretched by blending their samples


def hidden_blocks(learner: Learner) -> list[Block]:
    """The dense layers that have an activation, and give one vector for an example."""
    blocks = learner.tracer.blocks_of(Dense, Form.VECTOR) if learner.tracer else []
    return [block for block in blocks if block.activation]


def flags(activations: Array, traits: Traits, names: Sequence[str]) -> list[str]:
    """What is wrong with each unit, if anything, given its activations as (rows, units)."""
    means, found = activations.mean(axis=0), []
    dead, flat = traits.dead(activations), traits.flat_share(activations)
    for unit, column in enumerate(activations.T):
        # Twins have equal means, so only those units need to be compared row by row.
        alike = np.flatnonzero(np.abs(means[:unit] - means[unit]) < SAME).tolist()
        twin = next((x for x in alike if np.abs(activations[:, x] - column).max() < SAME), None)
        if dead[unit]:
            found.append("dead")
        elif twin is not None:
            found.append(f"twin of {names[twin]}")
        elif flat[unit] >= MOSTLY:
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
        node, traits = block.out.node, block.traits
        seen, names = (
            np.nan_to_num(values[node][:, :MOST]).clip(-HUGE, HUGE),
            block.out.units[:MOST],
        )
        pictures = images if block.weights is first else None
        if lattice and mapped:
            maps = np.nan_to_num(mapped[node][:, :MOST]).T.reshape(-1, *lattice.shape)
            pictures = traits.centred(maps) if traits.limits else scaled(maps)
        lows, means, highs = seen.min(axis=0), seen.mean(axis=0), seen.max(axis=0)
        for unit, flag in enumerate(flags(seen, traits, names)):
            picture = None if pictures is None else pictures[unit].astype(np.float32)
            units.append(Unit(names[unit], flag, picture, lows[unit], means[unit], highs[unit]))
        yield 0.5 + len(units) / (2 * total)
    return UnitsContent(
        units,
        total=total,
        over=lattice.names if lattice else [],
        smooth=lattice is not None and all(block.traits.continuous for block in hidden),
    )


def _weight_pictures(debugger: Debugger) -> Array:
    parameters, shape = debugger.parameters, debugger.dataset.pipeline.image_shape or ()
    matrix = parameters.view(parameters.layers[0].matrix, debugger.state.weights)
    return scaled(matrix.T[:MOST].reshape(-1, *shape))


def scaled(pictures: Array) -> Array:
    """Each picture by itself, so that its largest size is 1."""
    return pictures / np.maximum(np.abs(pictures).max(axis=(1, 2), keepdims=True), 1e-12)


def _reads_pixels(learner: Learner) -> bool:
    """Whether its first layer has a weight for each pixel, which can be drawn as an image."""
    return bool(learner.dataset.pipeline.image_shape and feature_layer(learner))


def _applies(learner: Learner) -> bool:
    return has_examples(learner) and (bool(hidden_blocks(learner)) or _reads_pixels(learner))


PANE = Pane(content, _applies)
