"""A kind of model that may be guessed for a table. A search finds which one suits it."""

from typing import Literal, NamedTuple


class Candidate(NamedTuple):
    size: Literal["linear", "small network", "network"] = "linear"
    buckets: bool = False  # Each number also gives piecewise-linear buckets.
    log: bool = False  # The logarithm of the target is learned.

    @property
    def is_network(self) -> bool:
        return self.size != "linear"

    @property
    def name(self) -> str:
        return self.size + " with buckets" * self.buckets + ", log target" * self.log
