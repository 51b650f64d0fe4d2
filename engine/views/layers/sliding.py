"""One filter at one position of the image: the sum that gives one pixel of its map."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...layers.convolution import Conv
from ...layers.layer import Block
from ...layers.signal import Form
from ...models.learner import Learner
from ..pane import Pane
from ..subject import subject

HUGE = 1e30  # A diverged model's numbers are clipped to this.


@dataclass(frozen=True)
class SlidingContent:
    name: str
    image: Array  # with its padding of zeros
    filters: list[str]
    unit: int  # the filter that is shown
    weights: Array  # (size, size)
    bias: float | None
    activation: str
    found: Array  # the filter's map
    position: tuple[int, int]  # a row and a column of that map
    corner: tuple[int, int]  # the window's top left in the image
    products: float  # the sum of pixel × weight over the window


def first_convolution(learner: Learner) -> Block | None:
    """The layer whose filters slide over the image itself, if there is one."""
    blocks = learner.tracer.blocks_of(Conv, Form.IMAGE) if learner.tracer else []
    return blocks[0] if blocks and len(blocks[0].below.units) == 1 else None


def content(debugger: Debugger) -> SlidingContent:
    block, which, display = first_convolution(debugger.learner), subject(debugger), debugger.display
    assert block and block.weights and block.window
    values = debugger.tracer.activations(
        debugger.state.weights, which.inputs, np.array([which.row])
    )
    pixels, maps, matrix, *bias = (
        np.nan_to_num(values[node].astype(float)).clip(-HUGE, HUGE)
        for node in (block.below.node, block.out.node, *block.weights.nodes)
    )
    # Until the user chooses, the filter and the position are those of the strongest match.
    unit = int(maps.max(axis=(0, 1, 2)).argmax()) if display.unit is None else display.unit
    unit = min(unit, maps.shape[-1] - 1)
    found, window = maps[0, :, :, unit], block.window
    wanted = display.window or np.unravel_index(found.argmax(), found.shape)
    row, column = np.minimum(wanted, np.array(found.shape) - 1).tolist()
    image = np.pad(pixels[0, :, :, 0], window.padding)
    top, left = row * window.stride, column * window.stride
    weights = matrix[:, unit].reshape(window.size, window.size)
    return SlidingContent(
        name=which.name,
        image=image,
        filters=list(block.out.units),
        unit=unit,
        weights=weights,
        bias=float(bias[0][0, unit]) if bias else None,
        activation=block.activation,
        found=found,
        position=(row, column),
        corner=(top, left),
        products=float((image[top:, left:][: window.size, : window.size] * weights).sum()),
    )


PANE = Pane(content, lambda learner: first_convolution(learner) is not None)
