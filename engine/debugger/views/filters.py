"""What each filter looks for in an image, and where it finds it in the selected one."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...models.graph import Values
from ...models.stages import Stage
from ..debugger import Debugger
from .inside import has, stages_of
from .pane import Pane
from .subject import subject

MOST = 64  # filters of a layer


@dataclass(frozen=True)
class Filter:
    name: str
    source: str  # of several maps below, the one that it weighs most, which `weights` shows
    weights: Array  # (size, size), scaled into -1..1
    found: Array  # its feature map. All of a layer's are scaled together, into -1..1.


@dataclass(frozen=True)
class Bank:
    name: str
    count: int
    filters: list[Filter]


@dataclass(frozen=True)
class FiltersView:
    name: str
    image: Array
    banks: list[Bank]


def look(debugger: Debugger) -> FiltersView:
    network, which = debugger.network, subject(debugger)
    values = network.look(debugger.state, which.inputs, np.array([which.row]))
    image = values[network.wiring.stages[0].below.node][0, :, :, 0]
    banks = [_bank(stage, values) for stage in stages_of(network, "image", "conv")]
    return FiltersView(which.name, _scaled(image), banks)


def _bank(stage: Stage, values: Values) -> Bank:
    assert stage.weights and stage.window
    size, sources, names = stage.window.size, stage.below.units, stage.out.units
    weights = values[stage.weights.node].reshape(size, size, len(sources), len(names))
    maps, filters = _scaled(values[stage.out.node][0, :, :, :MOST]), []
    for unit, name in enumerate(names[:MOST]):
        source = int(np.abs(weights[..., unit]).max(axis=(0, 1)).argmax())
        read = sources[source] if len(sources) > 1 else ""
        filters.append(Filter(name, read, _scaled(weights[:, :, source, unit]), maps[:, :, unit]))
    return Bank(stage.weights.name, len(names), filters)


def _scaled(values: Array) -> Array:
    values = np.nan_to_num(values)
    return (values / (np.abs(values).max() or 1)).astype(np.float32)


PANE = Pane(look, has("image", "conv"))
