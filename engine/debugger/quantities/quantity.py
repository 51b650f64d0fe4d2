"""A value that can be read from any state of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...models.state import State
from ..work import Work, part


@dataclass(frozen=True)
class Quantity:
    read: Callable[[State], Any]
    cost: float = 0.0  # roughly how many microseconds one reading takes
    is_label: bool = False  # whether it is compared as text, and not as a number
    # Jobs that do the slow part of a reading, so that `read` then answers at once.
    ahead: tuple[Callable[[State], Work[Any]], ...] = ()


def prepare(jobs: Sequence[Callable[[State], Work[Any]]], state: State) -> Work[None]:
    """Run the jobs that are `ahead` of a reading. A key can interrupt these, unlike `read`."""
    for done, job in enumerate(jobs):
        yield from part(job(state), done / len(jobs), 1 / len(jobs))
