"""An image that is stored one pixel to a column, row by row."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from msgspec import field

from ...arrays import Array
from ...data.formats import Format
from ...data.table import Table, plain_name
from ...errors import UserError
from ...spec import Count, Positive
from ..measured import require_finite, require_room
from ..template import Fitted, Resources, Surprise, Template, Training, number_surprises


class Pixels(Template, frozen=True, kw_only=True, tag="pixels"):
    """The brightness of each pixel of a small image."""

    shape: tuple[Count, Count]  # height, width
    columns: list[str] = field(default_factory=list)  # By default, the numbered ones are used.
    # This is the text before the number, for a table with several sets of numbered columns.
    prefix: str = ""
    divide: Positive = 1.0  # Set this to the brightest value, so that pixels run from 0 to 1.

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
        """The one set of columns, such as px1 to px64, that has a column for every pixel."""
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

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Array]:
        columns = self.columns or self.numbered_columns(table)
        names = [f"pixel {row + 1},{column + 1}" for row, column in np.ndindex(*self.shape)]
        found = [table.parsed("numbers", column) for column in columns]
        # A corner that was always blank may well be bright one day, so all share one range.
        overall = Format().with_range(
            np.concatenate([p.reading.values[training.rows] for p in found])
        )
        formats = [p.format._replace(low=overall.low, high=overall.high) for p in found]
        fitted = Fitted(names, {"columns": columns})
        fitted = fitted.with_formats(dict(zip(columns, formats, strict=True)))
        return fitted, self.transform(table, fitted, resources)

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Array:
        columns, table = fitted.state["columns"], table.read_as(fitted.formats)
        require_room(len(table), self.size, self.label)
        values = np.column_stack([table.numbers(column) for column in columns])
        require_finite(values, columns, table)
        return np.nan_to_num(values, copy=False) / self.divide  # A missing pixel is blank.

    def notes(self, table: Table, fitted: Fitted, key: str) -> list[str]:
        table = table.read_as(fitted.formats)
        return [n for name in fitted.state["columns"] for n in table.parsed("numbers", name).notes]

    def surprises(self, table: Table, fitted: Fitted) -> Iterator[Surprise]:
        table, columns = table.read_as(fitted.formats), fitted.state["columns"]
        return number_surprises(
            {n: table.values_and_faults("numbers", n).values for n in columns}, fitted
        )
