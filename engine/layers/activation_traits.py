"""What an activation is like. It is found by trying it, so a new one needs no entry."""

from functools import lru_cache

import numpy as np
from msgspec import Struct

from ..autograd import Array, Op

FLAT = 0.99  # Beyond this share of the way to a limit, an activation has almost no slope.


class Traits(Struct, frozen=True):
    """Its methods take activations as (rows, units)."""

    limits: tuple[float, float] | None  # None unless it levels off at both ends, as tanh does
    switches_off: bool  # whether it gives exactly 0 for negative sums, as ReLU does
    continuous: bool  # whether it passes 0 without a jump, unlike the step

    def centred(self, activations: Array) -> Array:
        """Stretch activations so that the limits are at -1 and 1."""
        assert self.limits
        low, high = self.limits
        return (2 * activations - (low + high)) / (high - low)

    def dead(self, activations: Array) -> Array:
        """For each unit, whether it never fires. No gradient passes through to revive it."""
        return np.logical_and(self.switches_off, np.count_nonzero(activations, axis=0) == 0)

    def flat_share(self, activations: Array) -> Array:
        """For each unit, the share of the rows for which it is at one of its limits."""
        if not (self.limits and self.continuous):  # A step is always there, by design.
            return np.zeros(activations.shape[1])
        return (np.abs(self.centred(activations)) > FLAT).mean(axis=0)


@lru_cache(maxsize=64)
@np.errstate(all="ignore")
def traits_of(activation: Op) -> Traits:
    def function(sums: Array) -> Array:
        return activation.forward(sums[None])[0]  # An op is given rows.

    far, farther = function(np.array([-1e6, 1e6])), function(np.array([-1e9, 1e9]))
    negative, just_below, just_above = function(np.array([-1, -1e-9, 1e-9])).tolist()
    return Traits(
        limits=(float(far[0]), float(far[1])) if np.allclose(far, farther) else None,
        switches_off=negative == 0,
        continuous=abs(just_above - just_below) < 1e-6,
    )
