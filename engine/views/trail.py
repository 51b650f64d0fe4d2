"""Something about the model at evenly spaced steps of the run, for panes that draw a path."""

from collections.abc import Callable, Hashable

import numpy as np

from ..arrays import Array
from ..debugger.debugger import Debugger
from ..debugger.work import Work, part

FEWEST = 24  # points that still make a path


def trail(
    debugger: Debugger, name: str, key: Hashable, read: Callable[[Array], Array], most: int
) -> Work[tuple[Array, Array]]:
    """The steps so far, and what `read` makes of the weights at each. Only new steps are replayed.

    `name` and `key` are those of `Debugger.keep`.
    """
    timeline, key = debugger.timeline, (debugger.timeline, key)
    known: dict[int, Array] = debugger.cached(name, key, dict)
    stride = 2 ** (timeline.frontier // most).bit_length()
    # A step that has a checkpoint needs no training, so those are used if there are enough.
    if timeline.frontier >= FEWEST * timeline.checkpoints.spacing:
        stride = max(stride, timeline.checkpoints.spacing)
    steps, state = range(0, timeline.frontier + 1, stride), None
    for step in (step for step in steps if step not in known):
        state = yield from part(timeline.state_at(step, state), step / steps.stop, 0)
        known[step] = read(state.weights)
    return np.array(steps), np.array([known[step] for step in steps])
