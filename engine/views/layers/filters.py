"""What each filter looks for in an image, and where it finds it in the selected one."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...autograd import Values
from ...debugger.debugger import Debugger
from ...layers.convolution import Conv
from ...layers.layer import Block
from ...layers.signal import Form
from ..pane import Pane
from ..subject import subject
from .inside import has

MOST = 64  # the most filters of one layer that are shown


@dataclass(frozen=True)
class Filter:
    name: str
    # A filter has weights for each map of the layer below. Only one map's are shown: the map with
    # the largest weight. This is its name, or empty if there is only one.
    source: str
    weights: Array  # (size, size), scaled into -1..1
    found: Array  # its feature map; all of a layer's maps are scaled together, into -1..1


@dataclass(frozen=True)
class Bank:
    name: str
    count: int
    filters: list[Filter]


@dataclass(frozen=True)
class FiltersContent:
    name: str
    image: Array
    banks: list[Bank]


def content(debugger: Debugger) -> FiltersContent:
    tracer, which = debugger.tracer, subject(debugger)
    values = tracer.activations(debugger.state.weights, which.inputs, np.array([which.row]))
    image = values[tracer.blocks[0].below.node][0, :, :, 0]
    banks = [_bank(block, values) for block in tracer.blocks_of(Conv, Form.IMAGE)]
    return FiltersContent(which.name, _scaled(image), banks)


def _bank(block: Block, values: Values) -> Bank:
    assert block.weights and block.window
    size, sources, names = block.window.size, block.below.units, block.out.units
    weights = values[block.weights.matrix.node].reshape(size, size, len(sources), len(names))
    maps, filters = _scaled(values[block.out.node][0, :, :, :MOST]), []
    for unit, name in enumerate(names[:MOST]):
        source = int(np.abs(weights[..., unit]).max(axis=(0, 1)).argmax())
        read = sources[source] if len(sources) > 1 else ""
        filters.append(Filter(name, read, _scaled(weights[:, :, source, unit]), maps[:, :, unit]))
    return Bank(block.weights.name, len(names), filters)


def _scaled(values: Array) -> Array:
    values = np.nan_to_num(values)
    return (values / (np.abs(values).max() or 1)).astype(np.float32)


PANE = Pane(content, has(Conv, Form.IMAGE))
