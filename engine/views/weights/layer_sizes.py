"""How large each layer's gradient and activations are, now and earlier in the run."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...arrays import Array
from ...debugger.debugger import Debugger
from ...debugger.work import part
from ...layers.layer import Block
from ...models.learner import Learner
from ...models.state import State
from ..pane import Pane, has_examples

MOST_STEPS = 48  # the most earlier steps that are measured


@dataclass(frozen=True)
class LayerSizesContent:
    """A size is a root mean square, over the batch that follows the step."""

    names: list[str]  # from the input to the output
    steps: Array  # The last is the cursor's.
    gradients: Array  # (steps, layers): of the loss, with respect to each layer's weights
    activations: Array  # (steps, layers): what each layer gives


def content(debugger: Debugger) -> Generator[Any, None, LayerSizesContent]:
    timeline, step, blocks = debugger.timeline, debugger.state.step, _blocks(debugger.learner)
    # Attention has several matrices, and its last stands for it.
    names = [block.weights.name.replace(" output", "") for block in blocks if block.weights]
    known: dict[int, Array] = debugger.cached("layer sizes", timeline, dict)
    now = _sizes(debugger, blocks, debugger.state)
    # The stride is a power of two, so most of these steps are known already, or are checkpoints.
    steps = range(0, step, 2 ** (step // MOST_STEPS).bit_length())

    def so_far() -> LayerSizesContent:
        done = [each for each in steps if each in known]
        sizes = np.array([*(known[each] for each in done), now])
        return LayerSizesContent(names, np.array([*done, step]), sizes[:, 0], sizes[:, 1])

    missing, state = [each for each in steps if each not in known], None
    if missing[1:]:
        yield so_far()
    for index, each in enumerate(missing):
        state = yield from part(timeline.state_at(each, state), index / len(missing), 0)
        known[each] = _sizes(debugger, blocks, state)
        yield index / len(missing)
    return so_far()


def _blocks(learner: Learner) -> list[Block]:
    return [block for block in learner.tracer.blocks if block.weights] if learner.tracer else []


def _sizes(debugger: Debugger, blocks: list[Block], state: State) -> Array:
    trace = debugger.tracer.trace(state.weights, state.step)
    gradients = [trace.gradients[block.weights.matrix.node] for block in blocks if block.weights]
    activations = [trace.values[block.out.node] for block in blocks]
    return np.array([list(map(_root_mean_square, arrays)) for arrays in (gradients, activations)])


@np.errstate(all="ignore")
def _root_mean_square(values: Array) -> float:
    # In float32, the square of a vanishing gradient would round to 0.
    return float(np.sqrt(np.square(values, dtype=float).sum() / max(values.size, 1)))


PANE = Pane(content, lambda learner: has_examples(learner) and len(_blocks(learner)) > 1)
