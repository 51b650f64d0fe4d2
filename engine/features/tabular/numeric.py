"""Columns of numbers, as they are or through a simple function."""

from __future__ import annotations

import numpy as np

from ...arrays import Array
from ...data.formats import ParseAs
from ...data.table import Table
from ...spec import Positive
from ..measured import Columns, Measured, require_distinct, require_finite
from ..template import Resources


def finite_numbers(table: Table, column: str) -> Array:
    values = table.numbers(column)
    require_finite(values[:, None], [column], table)
    return values


def signed_log(values: Array) -> Array:
    """log(1 + x), mirrored below zero, so that it is defined everywhere."""
    return np.sign(values) * np.log1p(np.abs(values))


class EachColumn(Measured, frozen=True, kw_only=True):
    """One feature from each column."""

    columns: Columns

    def __post_init__(self) -> None:
        require_distinct(self.columns, "columns")

    def reads(self) -> list[str]:
        return self.columns

    def parsed_columns(self) -> dict[str, ParseAs]:
        return dict.fromkeys(self.reads(), "numbers")

    def apply(self, values: Array) -> Array:
        return values

    def measure(self, table: Table, resources: Resources) -> list[Array]:
        return [self.apply(finite_numbers(table, column)) for column in self.columns]


class Number(EachColumn, frozen=True, kw_only=True, tag="number"):
    """Numbers, as they are or standardised."""

    @property
    def label(self) -> str:
        return f"number{'s' if len(self.columns) > 1 else ''} {', '.join(self.columns)}"

    def names(self) -> list[str]:
        return self.columns


class Log(EachColumn, frozen=True, kw_only=True, tag="log"):
    """The logarithm of 1 + a number, which tames counts and prices with a long tail."""

    def names(self) -> list[str]:
        return [f"log(1+{column})" for column in self.columns]

    def apply(self, values: Array) -> Array:
        return signed_log(values)


class Sine(EachColumn, frozen=True, kw_only=True, tag="sine"):
    """The sine of a number, for patterns that repeat."""

    frequency: Positive = 1.0  # This is in radians for each unit of the column.

    def names(self) -> list[str]:
        factor = "" if self.frequency == 1 else f"{self.frequency:g}*"
        return [f"sin({factor}{column})" for column in self.columns]

    def apply(self, values: Array) -> Array:
        return np.sin(self.frequency * values)
