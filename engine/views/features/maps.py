"""Each feature's value everywhere, for a model that reads two numbers."""

import numpy as np

from ...debugger.debugger import Debugger
from ...models.learner import Learner
from ..grid import can_map, grid
from ..pane import Pane, has_examples
from ..weights.units import MOST, SHAPE, Unit, UnitsContent, scaled


def content(debugger: Debugger) -> UnitsContent:
    """A feature is drawn as a hidden unit is, since each is a function of the inputs."""
    dataset = debugger.dataset
    lattice, names = grid(dataset, *SHAPE), dataset.pipeline.names
    assert lattice is not None
    values = lattice.inputs.block(lattice.rows)[:, :MOST]
    values = values.toarray() if lattice.inputs.sparse else values
    maps = scaled(np.nan_to_num(values).T.reshape(-1, *lattice.shape)).astype(np.float32)
    features = [Unit(names[index], "", picture) for index, picture in enumerate(maps)]
    return UnitsContent(features, len(names), lattice.names, smooth=not lattice.inputs.sparse)


def _applies(learner: Learner) -> bool:
    dataset = learner.dataset
    return has_examples(learner) and len(dataset.pipeline.reads) == 2 and can_map(dataset)


PANE = Pane(content, _applies)
