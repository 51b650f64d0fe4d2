"""Numbers and categories whose encoding is written out, as an imported model needs it.

The weights of such a model were trained elsewhere, so its features must not depend on our rows.
"""

from __future__ import annotations

from typing import Annotated

import numpy as np
from msgspec import Meta, field

from ...arrays import Array, Matrix
from ...data.columns import look_up
from ...data.table import Table
from ...spec import Finite, Positive
from ..measured import require_distinct
from ..template import Fitted, Resources, Training
from .category import OneHot
from .numeric import Number


class Scaled(Number, frozen=True, kw_only=True, tag="scaled"):
    """(number − mean) / std, with a given mean and std for each column."""

    mean: list[Finite] = field(default_factory=list)  # If it is empty, each is 0.
    std: list[Positive] = field(default_factory=list)  # If it is empty, each is 1.
    # A missing number is read as this. If it is empty, the training rows' mean is used.
    fill: list[Finite] = field(default_factory=list)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scale != "none":
            raise ValueError("`mean` and `std` do the scaling here. Remove `scale`.")
        for key in ("mean", "std", "fill"):
            if len(getattr(self, key)) not in (0, len(self.columns)):
                raise ValueError(f"Give `{key}` one number for each of the columns.")

    def learn(self, values: Array, training: Training) -> Fitted:
        # There is no "is missing" feature, since the model has no weight for one.
        learned = super().learn(values, training).state
        return Fitted(self.names(), learned | {"mean": self.fill or learned["mean"], "flagged": []})

    def finish(self, values: Array, fitted: Fitted) -> Array:
        filled = np.where(np.isnan(values), fitted.state["mean"], values)
        scaled = (filled - np.array(self.mean or 0.0)) / np.array(self.std or 1.0)
        return np.multiply(scaled, self.weight, order="C")


class Listed(OneHot, frozen=True, kw_only=True, tag="listed"):
    """One feature for each of the given values of a column, spelled exactly so."""

    column: str
    values: Annotated[list[str], Meta(min_length=1)]  # The empty text stands for a missing cell.
    fill: str = ""  # A missing cell is read as this.

    def __post_init__(self) -> None:
        require_distinct(self.values, "values")
        if self.min_count != 1:
            raise ValueError("Every listed value is kept. Remove `min_count`.")

    def reads(self) -> list[str]:
        return [self.column]

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        name = self.column
        names = [f"{name}={value}" if value else f"{name} is missing" for value in self.values]
        fitted = Fitted(names)
        return fitted, self.transform(table, fitted, resources)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        features = {value: index for index, value in enumerate(self.values)}
        features[""] = features.get(self.fill, -1)
        codes = look_up(features, table.texts(self.column), -1, np.int32)
        return self.one_hot(codes[:, None], len(self.values))
