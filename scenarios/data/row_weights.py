"""Reads the column that says how much each row counts in training."""

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.errors import UserError, suggest
from ..format.schema import Data
from .raw_data import RawData


def read_row_weights(raw_data: RawData, data: Data, splits: dict[str, Rows]) -> Array | None:
    """A weight for each row of the table. Their mean is 1, so the learning rate still suits."""
    if data.weight is None:
        return None
    table, name = raw_data.table, data.weight
    if not table.has(name):
        raise UserError(f"no column {name!r}. {suggest(name, table.columns)}", key="data.weight")
    target = data.target or raw_data.target
    if table.has(target) and table.resolve(target) == table.resolve(name):
        raise UserError(f"{name!r} is the target. Name another column.", key="data.weight")
    weights = table.numbers(name)
    # Rows that are never trained on, such as those of a test file, need no weight.
    needed = np.concatenate([rows for part, rows in splits.items() if part not in raw_data.splits])
    needed = np.sort(needed)
    if len(wrong := needed[~(weights[needed] >= 0)]):
        fault = "missing" if np.isnan(weights[wrong[0]]) else "negative"
        raise UserError(
            f"the weight in column {name!r} is {fault}. Give a number, 0 or more.",
            place=table.where(int(wrong[0])),
        )
    largest = weights[splits["train"]].max()
    if not largest:
        raise UserError(
            f"{name!r} is 0 in every training row. Name another column.", key="data.weight"
        )
    weights /= largest  # This comes first, so that the sum of huge weights cannot overflow.
    return np.nan_to_num(weights / weights[splits["train"]].mean(), nan=1.0)
