"""Templates that give a few named numbers for each row, with the gaps filled and a common scale."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from .. import limits
from ..arrays import Array
from ..data.parse_numbers import is_constant
from ..data.table import Table
from ..errors import UserError
from ..spec import Positive
from .template import Fitted, Resources, Template, Training

Columns = Annotated[list[str], Meta(min_length=1)]


def require_room(rows: int, features: int, label: str) -> None:
    """Refuse a dense block that would be too large."""
    cure = f"Ask for fewer in {label}."
    limits.require(features, limits.FEATURES, "features", cure)
    limits.require(rows * features, limits.CELLS, "feature values", cure)


def require_distinct(items: Iterable[object], key: str) -> None:
    seen = set()
    for item in items:
        if item in seen:
            raise ValueError(f"{item!r} is in `{key}` twice. Remove one.")
        seen.add(item)


def require_finite(values: Array, names: Sequence[str], table: Table) -> None:
    """Refuse infinities. A nan is only a missing value."""
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise UserError(
            f"{names[column]!r} is infinite. Correct the value, or leave it empty.",
            place=table.where(row),
        )


class Measured(Template, frozen=True, kw_only=True):
    """A subclass names its numbers and measures them; nan is a missing value."""

    # "standard" gives the training rows a mean of 0 and a standard deviation of 1.
    scale: Literal["none", "standard"] = "none"
    weight: Positive = 1.0  # This multiplies every value, to balance one template against another.

    def names(self) -> list[str]:
        raise NotImplementedError

    def measure(self, table: Table, resources: Resources) -> Sequence[Array | Sequence[float]]:
        """The values of every row, for each name in turn."""
        raise NotImplementedError

    def measurements(self, table: Table, resources: Resources) -> Array:
        """The raw values, as (rows, names), before gaps are filled or anything is scaled."""
        names = self.names()
        require_room(len(table), len(names), self.label)
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.array(self.measure(table, resources), float).T
        require_finite(values, names, table)
        return values

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Array]:
        formats = self.learn_formats(table, training)
        values = self.measurements(table.read_as(formats), resources)
        fitted = self.learn(values, training).with_formats(formats)
        return fitted, self.finish(values, fitted)

    def learn(self, values: Array, training: Training) -> Fitted:
        """Find each value's mean and standard deviation, and which ones training ever lacks."""
        names, means, stds, flagged = self.names(), [], [], []
        for index, column in enumerate(values.T):
            known = column[training.rows]
            known = known[~np.isnan(known)]
            if len(known) < len(training.rows):
                flagged.append(index)
            if not is_constant(known):
                # Squares of huge values would overflow, so they are first divided by a power of two
                # near the largest. That changes only their exponents, and so rounds nothing.
                unit = 2.0 ** (int(np.frexp(np.abs(known).max())[1]) - 1)
                means.append(float((known / unit).mean() * unit))
                stds.append(float((known / unit).std() * unit) or 1.0)
            else:
                means.append(float(known[0]) if len(known) else 0.0)
                stds.append(1.0)
        return Fitted(
            names + [f"{names[index]} is missing" for index in flagged],
            # Run files store these keys, so they cannot be renamed.
            {"mean": means, "deviation": stds, "flagged": flagged},
        )

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Array:
        return self.finish(self.measurements(table.read_as(fitted.formats), resources), fitted)

    def finish(self, values: Array, fitted: Fitted) -> Array:
        """Fill gaps with the mean, scale, and append the "is missing" features."""
        missing, mean = np.isnan(values), np.array(fitted.state["mean"])
        flagged, width = fitted.state["flagged"], len(mean)
        # The steps share one array, since making one for each takes longer than their arithmetic.
        features = np.empty((len(values), width + len(flagged)))
        own, features[:, width:] = features[:, :width], missing[:, flagged]
        own[:] = np.where(missing, mean, values) if missing.any() else values
        if self.scale == "standard":
            own -= mean
            own /= np.array(fitted.state["deviation"])
        if self.weight != 1:
            features *= self.weight
        return features
