"""An image that is stored one pixel to a column, row by row."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np
from msgspec import field

from ..arrays import Array
from ..errors import UserError
from ..spec import Count, Positive
from ..table import Table, plain_name
from .measured import require_finite, require_room
from .template import Fitted, Supplies, Template, Training


class Pixels(Template, frozen=True, kw_only=True, tag="pixels"):
    """The brightness of each pixel of a small image."""

    shape: tuple[Count, Count]  # height, width
    columns: list[str] = field(default_factory=list)  # by default, the numbered ones
    prefix: str = ""  # what comes before the number, if several sets of columns are numbered
    divide: Positive = 1.0  # the brightest value, so that pixels run from 0 to 1

    def __post_init__(self) -> None:
        if self.columns and self.prefix:
            raise ValueError("Give `columns` or `prefix`, not both.")
        if self.columns and len(self.columns) != self.size:
            raise ValueError(
                f"The shape has {self.size:,} pixels, but `columns` lists {len(self.columns):,}."
            )

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def label(self) -> str:
        return f"pixels {self.shape[0]}x{self.shape[1]}"

    def reads(self) -> list[str]:
        """Empty where the columns are found by number; `Fitted.state["columns"]` then has them."""
        return self.columns

    def image_shape(self) -> tuple[int, int]:
        return self.shape[0], self.shape[1]

    def numbered_columns(self, table: Table) -> list[str]:
        """The one family of columns, alike but for their numbers, that fills the image."""
        families = defaultdict(list)
        for name in table.columns:
            plain = plain_name(name)
            if re.search(r"\d", plain) and plain.startswith(plain_name(self.prefix)):
                numbers = [int(digits) for digits in re.findall(r"\d{1,18}", plain)]
                families[re.sub(r"\d+", "#", plain)].append((numbers, name))
        fitting = [family for family in families.values() if len(family) == self.size]
        if len(fitting) != 1:
            raise UserError(
                f"{table.source} has {len(fitting) or 'no'} sets of {self.size:,} numbered columns "
                f"for {self.label}. Check `shape`, or name the columns with `prefix` or `columns`."
            )
        return [name for _, name in sorted(fitting[0])]

    def fit(self, table: Table, training: Training, supplies: Supplies) -> tuple[Fitted, Array]:
        columns = self.columns or self.numbered_columns(table)
        names = [f"pixel {row + 1},{column + 1}" for row, column in np.ndindex(*self.shape)]
        fitted = Fitted(names, {"columns": columns})
        return fitted, self.transform(table, fitted, supplies)

    def transform(self, table: Table, fitted: Fitted, supplies: Supplies) -> Array:
        columns = fitted.state["columns"]
        require_room(len(table), self.size, self.label)
        values = np.column_stack([table.numbers(column) for column in columns])
        require_finite(values, columns, table)
        return np.nan_to_num(values, copy=False) / self.divide  # a missing pixel is blank
