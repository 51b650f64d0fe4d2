"""The playground's controls, and its network with a map for every unit."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.playground.controls import Control, controls
from ...debugger.playground.scratch import is_scratch
from ...debugger.work import Work
from ...models.learner import Learner
from ..grid import grid
from ..overview import boundary
from ..pane import Pane
from ..weights import units

WIDEST, DEEPEST = 16, 8  # the most units of a layer, and the most hidden layers, that are drawn


@dataclass(frozen=True)
class Level:
    """The features, one hidden layer, or the outputs."""

    names: list[str]
    maps: list[Array]  # each unit's output over the plane, from -1 to 1. The outputs have none.
    total: int  # how many units it has, of which only the first may be here


@dataclass(frozen=True)
class Network:
    levels: list[Level]
    weights: list[Array]  # (inputs, units), between one level and the next


@dataclass(frozen=True)
class PlaygroundContent:
    controls: list[list[Control]]
    network: Network | str  # or why there is none to draw
    is_scratch: bool


def content(debugger: Debugger) -> Work[PlaygroundContent]:
    network = yield from _network(debugger)
    return PlaygroundContent(controls(debugger), network, is_scratch(debugger))


def _network(debugger: Debugger) -> Work[Network | str]:
    learner = debugger.learner
    if not learner.tracer:
        return f"There is no network to draw for {learner.title}."
    parameters = learner.parameters
    *hidden, last = layers = parameters.layers
    if learner.model.encoder or len(hidden) > DEEPEST:
        return "This network is too deep to draw here. The weights view, `3`, shows its layers."
    levels = [_features(debugger)]
    if hidden:
        maps = {unit.name: unit.picture for unit in (yield from units.content(debugger)).units}
        for layer in hidden:
            names = list(layer.units[:WIDEST])
            pictures = [each for name in names if (each := maps[name]) is not None]
            levels.append(Level(names, pictures, len(layer.units)))
    levels.append(Level(list(last.units[:WIDEST]), [], len(last.units)))
    matrices = (parameters.view(layer.matrix, debugger.state.weights) for layer in layers)
    return Network(levels, [np.nan_to_num(each[:WIDEST, :WIDEST]) for each in matrices])


def _features(debugger: Debugger) -> Level:
    dataset = debugger.dataset
    if known := debugger.kept("feature maps", dataset):
        return known
    lattice, names = grid(dataset, *units.SHAPE), dataset.pipeline.names
    assert lattice
    columns = map(lattice.inputs.column, range(min(len(names), WIDEST)))
    # The corners of a square or a product are so extreme that they would leave the rest dark.
    scaled = (each / (np.quantile(np.abs(each), 0.8) or 1) for each in columns)
    maps = [each.clip(-1, 1).reshape(lattice.shape) for each in scaled]
    return debugger.keep("feature maps", dataset, Level(list(names[:WIDEST]), maps, len(names)))


def is_planar(learner: Learner) -> bool:
    return len(learner.dataset.pipeline.reads) == 2 and boundary.PANE.applies(learner)


PANE = Pane(content, is_planar)
