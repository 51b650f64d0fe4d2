"""What a source of data gives, before it is split and turned into features."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ...engine.arrays import Array, Rows
from ...engine.data.table import Table


@dataclass(frozen=True, eq=False)
class RawData:
    table: Table
    target: str = ""  # defaults for the keys of the same name
    task: Literal["classify", "regress", "rank", "next-token"] | None = None
    splits: dict[str, Rows] = field(default_factory=dict)  # "validation" and "test", if fixed
    held_out: bool = True  # whether rows are set aside when the scenario does not say
    links: Array | None = None  # The labels for ranking. A row with no link is only context.
    credit: str = ""
    parts: list[Table] = field(default_factory=list)  # the validation and test files, if any
    settled: dict[str, Any] = field(default_factory=dict)  # keys of [data] that reading worked out
    replaced: tuple[str, ...] = ()  # columns that reading turned into others, unless data.raw
    categories: tuple[str, ...] = ()  # columns that the file or frame declares to be categories
    is_stream: bool = False  # whether the rows are consecutive windows on one text

    @property
    def own_rows(self) -> int:
        """How many rows come before those of the validation and test files."""
        return len(self.table) - sum(map(len, self.parts))
