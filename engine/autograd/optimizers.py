"""An optimizer turns a gradient into a change of the weights, `w`, which it makes in place.

What it remembers between updates is in `memory`: `memories` arrays shaped like w, which start at
0 and which it also changes in place. The caller keeps them, so that rewinding can restore them.
`t` counts the updates from 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .op import Array


@dataclass(frozen=True)
class SGD:
    """Stochastic gradient descent: straight down the gradient."""

    memories = 0

    def update(
        self, w: Array, g: Array, rate: float, memory: Sequence[Array] = (), t: int = 1
    ) -> None:
        w -= rate * g

    def gain(self, memory: Sequence[Array], t: int) -> Array | float:
        """How far a steady gradient of 1 moves each weight, at a learning rate of 1."""
        return 1.0


@dataclass(frozen=True)
class Momentum(SGD):
    """A heavy ball: past gradients keep pushing, and fade as they age."""

    beta: float = 0.9
    memories = 1

    def update(
        self, w: Array, g: Array, rate: float, memory: Sequence[Array] = (), t: int = 1
    ) -> None:
        (velocity,) = memory
        velocity *= self.beta
        velocity += g
        w -= rate * velocity

    def gain(self, memory: Sequence[Array], t: int) -> Array | float:
        return 1 / (1 - self.beta)


@dataclass(frozen=True)
class AdaGrad(SGD):
    """Each weight slows down as its gradients add up, so rare features still learn."""

    epsilon: float = 1e-10  # so as never to divide by 0
    memories = 1

    def update(
        self, w: Array, g: Array, rate: float, memory: Sequence[Array] = (), t: int = 1
    ) -> None:
        (squares,) = memory
        squares += g * g
        w -= rate * (g * self.gain(memory, t))

    def gain(self, memory: Sequence[Array], t: int) -> Array | float:
        (squares,) = memory
        return 1 / (np.sqrt(squares) + self.epsilon)


@dataclass(frozen=True)
class Adam(SGD):
    """Momentum, with each weight's step divided by the recent size of its gradients."""

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8
    memories = 2

    def update(
        self, w: Array, g: Array, rate: float, memory: Sequence[Array] = (), t: int = 1
    ) -> None:
        m, v = memory  # running means of the gradient, and of its square
        m *= self.beta1
        m += (1 - self.beta1) * g
        v *= self.beta2
        v += (1 - self.beta2) * (g * g)
        # Training magnifies rounding, so saved runs replay only if these keep their order.
        step = self.gain(memory, t)
        step *= m
        step *= _bias_correction(self.beta1, t)
        step *= rate
        w -= step

    def gain(self, memory: Sequence[Array], t: int) -> Array:
        _, v = memory
        return 1 / (np.sqrt(v * _bias_correction(self.beta2, t)) + self.epsilon)


def _bias_correction(beta: float, t: int) -> float:
    """A running mean starts at 0, so its early values are too small by this factor."""
    return 1 / (1 - beta**t)
