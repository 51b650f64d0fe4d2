"""Every optimizer's update, written in one form, so that it can be shared out among the rows.

    velocity = kept × velocity + taken × gradient
    weights -= size × velocity

AdaGrad and Adam work `size` out from the gradients. Once it is taken as it was, each update is a
plain sum of the gradients so far, and so of the gradients of single rows.
"""

from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....autograd.optimizers import AdaGrad, Adam, Momentum
from ....models.settings import Train
from ....models.training.updates import optimizer_for


@dataclass(frozen=True)
class StepSizes:
    """Each array has a row for each update, and a column for each weight or one for them all."""

    kept: float  # the share of the velocity that is left after one more update
    taken: float  # the share of a gradient that joins it
    size: Array
    gain: Array  # how far a steady gradient of 1 moves a weight, at a learning rate of 1


def has_momentum(train: Train) -> bool:
    return isinstance(optimizer_for(train), Momentum | Adam)


def step_sizes(train: Train, rates: Array, memory: Array, first: int) -> StepSizes:
    """For the updates that follow step `first`. `memory` is the optimizer's after each of them."""
    optimizer, dtype = optimizer_for(train), memory.dtype
    if not isinstance(optimizer, AdaGrad | Adam):
        kept = optimizer.beta if isinstance(optimizer, Momentum) else 0.0
        return StepSizes(kept, 1.0, rates, np.full_like(rates, optimizer.gain((), 0)))

    squares, kept = memory[:, -1], 0.0
    if isinstance(optimizer, Adam):
        t, kept = first + 1 + np.arange(len(rates))[:, None], optimizer.beta1
        # These are Adam's two corrections for running means that start at 0.
        squares = squares * (1 / (1 - optimizer.beta2**t)).astype(dtype)
        rates = rates * (1 / (1 - kept**t)).astype(dtype)
    gain = 1 / (np.sqrt(squares) + optimizer.epsilon)
    return StepSizes(kept, 1 - kept, rates * gain, gain)
