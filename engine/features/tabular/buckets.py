"""A number as the range that it falls in, so that a linear model can treat each range apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np
from msgspec import Meta, field

from ...arrays import Array
from ...data.formats import Format, ParseAs
from ...data.parse_dates import DAY
from ...data.table import Table
from ...errors import UserError
from ...spec import Finite
from ..measured import Measured, require_room
from ..template import Fitted, Resources, Surprise, Training
from .numeric import signed_log

SECONDS = {"d": DAY, "h": 3_600, "m": 60, "s": 1}
BucketCount = Annotated[int, Meta(ge=2, le=1_000)]


def edge_value(edge: float | str) -> float:
    if not isinstance(edge, str):
        return float(edge)
    if match := re.fullmatch(r"(-?\d{1,12}(?:\.\d+)?) ?([dhms])", edge):
        return float(match[1]) * SECONDS[match[2]]
    raise ValueError(f'The edge {edge!r} is not a number, or a duration such as "30s" or "1h".')


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def duration_text(seconds: float) -> str:
    """A duration in the largest unit that gives a whole number, such as "90m"."""
    whole = (unit for unit, size in SECONDS.items() if seconds and seconds % size == 0)
    unit = next(whole, "s")
    return number_text(seconds / SECONDS[unit]) + unit


def rounded(edge: float, duration: bool) -> float:
    """A nearby edge that is easy to read."""
    unit = next((size for size in SECONDS.values() if edge >= size), 1) if duration else 1
    return float(round(edge / unit) * unit) if unit > 1 else float(f"{edge:.2g}")


class Bucketed(Measured, frozen=True, kw_only=True):
    """One measurement, which `edges` or `count` turns into ranges."""

    edges: list[Finite | str] = field(default_factory=list)  # Numbers, or durations such as "1m".
    # With no edges, this many ranges are log-spaced over the training values.
    count: BucketCount | None = None
    # If this is set, the values are seconds, and the ranges are named in s, m, h and d.
    duration: bool = False

    def __post_init__(self) -> None:
        if self.edges and self.count:
            raise ValueError("Give `edges` or `count`, not both.")
        if any(low >= high for low, high in pairwise(map(edge_value, self.edges))):
            raise ValueError("Each of the `edges` must be larger than the one before.")
        if self.bucketed and self.scale != "none":
            raise ValueError("Buckets are 0 or 1, so they take no `scale`. Remove it.")

    @property
    def bucketed(self) -> bool:
        return bool(self.edges or self.count)

    @property
    def is_ordered(self) -> bool:
        return self.bucketed

    def choose_edges(self, known: Array) -> list[float]:
        if self.edges:
            return [edge_value(edge) for edge in self.edges]
        positive = known[known > 0]
        if not len(positive):
            return [0.0]
        spaced = np.geomspace(positive.min(), positive.max(), (self.count or 8) + 1)[1:-1]
        return sorted({rounded(edge, self.duration) for edge in spaced.tolist()})

    def learn(self, values: Array, training: Training) -> Fitted:
        if not self.bucketed:
            return super().learn(values, training)
        name = self.names()[0]
        known = values[training.rows, 0]
        edges = self.choose_edges(known)
        duration = self.duration or any(isinstance(edge, str) for edge in self.edges)
        texts = list(map(duration_text if duration else number_text, edges))
        middle = [f"{low}<={name}<{high}" for low, high in pairwise(texts)]
        names = [f"{name}<{texts[0]}", *middle, f"{name}>={texts[-1]}"]
        if np.isnan(known).any():
            names.append(f"{name} is missing")
        return Fitted(names, {"edges": edges})

    def finish(self, values: Array, fitted: Fitted) -> Array:
        if not self.bucketed:
            return super().finish(values, fitted)
        require_room(len(values), len(fitted.names), self.label)
        edges = fitted.state["edges"]
        # A missing value goes in an extra bucket after the last. Comparing each row's bucket with
        # every feature's index then gives the one-hot rows.
        bucket = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values, "right"))
        return (bucket == np.arange(len(fitted.names))) * float(self.weight)


class Buckets(Bucketed, frozen=True, kw_only=True, tag="buckets"):
    """Which range a number falls in, such as 18<=age<65."""

    column: str

    @property
    def bucketed(self) -> bool:
        return True

    def reads(self) -> list[str]:
        return [self.column]

    def parsed_columns(self) -> dict[str, ParseAs]:
        return dict.fromkeys(self.reads(), "numbers")

    def names(self) -> list[str]:
        return [self.column]

    def measure(self, table: Table, resources: Resources) -> list[Array]:
        return [table.numbers(self.column)]


class Gap(Bucketed, frozen=True, kw_only=True, tag="gap"):
    """The time between two messages, as a number or as a range such as 1m<=gap<1h."""

    first: str  # This and `second` are columns of times or of numbers.
    second: str  # The gap is second - first, which for times is in seconds.
    name: str = "gap"
    log: bool = False  # Whether to use log(1 + gap), for a gap that is not bucketed.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.log and self.bucketed:
            raise ValueError("`log` is for a gap with no `edges` or `count`. Remove one of them.")

    def reads(self) -> list[str]:
        return [self.first, self.second]

    def parsed_columns(self) -> dict[str, ParseAs]:
        return dict.fromkeys(self.reads(), "times")

    def names(self) -> list[str]:
        return [f"log(1+{self.name})" if self.log else self.name]

    def measure(self, table: Table, resources: Resources) -> list[Array]:
        gap = table.times(self.second) - table.times(self.first)
        return [signed_log(gap) if self.log else gap]

    def learn(self, values: Array, training: Training) -> Fitted:
        fitted, gaps = (
            super().learn(values, training),
            Format().with_range(values[training.rows, 0]),
        )
        return Fitted(fitted.names, fitted.state | {"range": [gaps.low, gaps.high]})

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Array:
        for name, learned in (formats := fitted.formats).items():
            reading, found, _ = table.read_as(formats).parsed("times", name)
            known = np.flatnonzero(~np.isnan(reading.values))
            if len(known) and learned.low is not None and found.dated != learned.dated:
                has, had = ("dates", "numbers") if found.dated else ("numbers", "dates")
                raise UserError(
                    f"{name!r} holds {has}, but the model learned "
                    f"from {had}. Write the column as {had}.",
                    place=table.where(int(known[0])),
                )
        return super().transform(table, fitted, resources)

    def surprises(self, table: Table, fitted: Fitted) -> Iterator[Surprise]:
        """Later dates are no surprise, so long as the gap between them is a usual one."""
        yield from (each for each in super().surprises(table, fitted) if each.what == "missing")
        low, high = fitted.state.get("range", [None, None])
        first, second = (table.read_as(fitted.formats).times(name) for name in self.reads())
        gap = signed_log(second - first) if self.log else second - first
        far = Format(low=low, high=high).far(gap)
        yield Surprise(f"{self.second} - {self.first}", "far outside the training range", far)
