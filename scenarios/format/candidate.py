"""A kind of model that may be guessed for a table. A search finds which one suits it."""

from itertools import product
from typing import NamedTuple


class Candidate(NamedTuple):
    size: str = "linear"  # one of SIZES
    buckets: bool = False  # Each number also gives piecewise-linear buckets.
    log: bool = False  # The logarithm of the target is learned.

    @property
    def is_network(self) -> bool:
        return self.size != "linear"

    @property
    def name(self) -> str:
        return self.size + " with buckets" * self.buckets + ", log target" * self.log


SIZES = ("linear", "small network", "network")
_EVERY = (Candidate(*choice) for choice in product(SIZES, (False, True), (False, True)))
CANDIDATES = {candidate.name: candidate for candidate in _EVERY}
