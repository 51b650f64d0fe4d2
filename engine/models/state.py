"""All that changes as a model trains."""

from __future__ import annotations

from dataclasses import dataclass

from ..arrays import Array


@dataclass
class State:
    step: int  # how many updates have been made
    array: Array  # (1 + memories, parameters): the weights, then the optimizer's memory
    # Since the metrics were last recorded: the highest batch loss, after its step.
    worst_batch: tuple[int, float] | None = None

    @property
    def weights(self) -> Array:
        return self.array[0]

    def copy(self) -> State:
        return State(self.step, self.array.copy(), self.worst_batch)

    def become(self, other: State) -> None:
        self.step, self.array, self.worst_batch = other.step, other.array, other.worst_batch


class Diverged(ArithmeticError):
    """An update's loss, or a weight that it left, is infinite or not a number."""
