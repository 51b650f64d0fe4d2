"""An optimizer turns the gradient into a direction. Then: weight −= rate × direction.

What it remembers between updates is in `memory`: arrays with an entry for each weight, which it
changes in place. They are part of the run's state, so rewinding restores them too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..arrays import Array
from .settings import Train


@dataclass(frozen=True)
class Sgd:
    """Straight down the gradient."""

    train: Train
    formula: ClassVar[str] = "gradient"
    memories: ClassVar[int] = 0
    rests: ClassVar[bool] = True  # a weight with no gradient is left alone

    def direction(self, g: Array, memory: Sequence[Array], count: int) -> Array:
        """The direction of update number `count`. It may reuse g, and the caller may change it."""
        return g

    def gain(self, memory: Sequence[Array], count: int) -> Array | float:
        """How far a steady gradient of 1 moves each weight, at rate 1."""
        return 1.0


class Momentum(Sgd):
    """A heavy ball: past gradients keep pushing, fading as they age."""

    formula = "velocity, which is momentum × velocity + gradient"
    memories = 1
    rests = False

    def direction(self, g: Array, memory: Sequence[Array], count: int) -> Array:
        (velocity,) = memory
        velocity *= self.train.momentum
        velocity += g
        return velocity.copy()

    def gain(self, memory: Sequence[Array], count: int) -> Array | float:
        return 1 / (1 - self.train.momentum)


class AdaGrad(Sgd):
    """Each weight slows down as its gradients add up, so rare features still learn."""

    formula = "gradient / √(sum of squared gradients)"
    memories = 1
    epsilon: ClassVar[float] = 1e-10  # so as never to divide by 0

    def direction(self, g: Array, memory: Sequence[Array], count: int) -> Array:
        (squares,) = memory
        squares += g * g
        g *= self.gain(memory, count)
        return g

    def gain(self, memory: Sequence[Array], count: int) -> Array | float:
        return 1 / (np.sqrt(memory[0]) + (self.train.epsilon or self.epsilon))


class Adam(Sgd):
    """Momentum, with each weight's step divided by the recent size of its gradients."""

    formula = "mean gradient / √(mean squared gradient)"
    memories = 2
    rests = False
    fade: ClassVar[float] = 0.999  # β₂
    epsilon: ClassVar[float] = 1e-8

    def direction(self, g: Array, memory: Sequence[Array], count: int) -> Array:
        (mean, squares), beta = memory, self.train.momentum
        # mean = β₁ × mean + (1 − β₁) × g
        mean *= beta
        mean += (1 - beta) * g
        # squares = β₂ × squares + (1 − β₂) × g²
        g *= g
        g *= 1 - self.fade
        squares *= self.fade
        squares += g
        # Both means start at 0, so early ones are too small by a known factor.
        np.multiply(mean, self.gain(memory, count), out=g)
        g *= 1 / (1 - beta**count)
        return g

    def gain(self, memory: Sequence[Array], count: int) -> Array | float:
        size = np.sqrt(memory[1] * (1 / (1 - self.fade**count)))
        size += self.train.epsilon or self.epsilon
        return np.reciprocal(size, out=size)


OPTIMIZERS: dict[str, type[Sgd]] = {
    "sgd": Sgd,
    "momentum": Momentum,
    "adagrad": AdaGrad,
    "adam": Adam,
}


def descend(
    optimizer: Sgd, state: Sequence[Array], g: Array, rate: Array, count: int, penalised: int
) -> None:
    """One update, in place. `state` is the weights, then the memory; g is used up.

    The penalties apply to the first `penalised` weights. The rest are biases.
    """
    train, weights, memory = optimizer.train, state[0], state[1:]
    if train.l2:
        g[:penalised] += train.l2 * weights[:penalised]
    change = optimizer.direction(g, memory, count)
    change *= rate
    weights -= change
    if train.l1:
        # L1 pulls toward 0 but never past it, so weights can become exactly 0.
        pull = rate * train.l1 * optimizer.gain([m[:penalised] for m in memory], count)
        weights[:penalised] -= np.clip(weights[:penalised], -pull, pull)
