"""Which of two: features(first) - features(second), so that swapping the pair flips the answer."""

from __future__ import annotations

from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from ..arrays import Matrix, beside
from ..data.inputs import as_matrix
from ..data.table import Table
from .custom import Custom
from .tabular.buckets import Buckets
from .tabular.category import Category
from .tabular.dates import Date
from .tabular.numeric import Log, Number, Sine
from .tabular.piecewise import Piecewise
from .tabular.products import Product
from .template import Fitted, Resources, Span, Template, Training
from .text.lexicon import Lexicon
from .text.patterns import Patterns
from .text.sharing import sharing
from .text.strings import Strings
from .text.surface import Surface
from .text.syntax import Arcs, Tags
from .text.words import Characters, Words

# The templates that can describe one column alone.
OneSided = (
    Number | Log | Sine | Product | Buckets | Piecewise | Category | Date | Strings
    | Words | Characters | Lexicon | Tags | Arcs | Patterns | Surface | Custom
)  # fmt: skip


def split(fitted: Fitted) -> list[tuple[Fitted, int]]:
    """What each inner template learned, and the offset of its first feature."""
    parts, start = [], 0
    for size, state in fitted.state["parts"]:
        parts.append((Fitted(fitted.names[start : start + size], state), start))
        start += size
    return parts


class Difference(Template, frozen=True, kw_only=True, tag="difference"):
    """Which of two: the features of the first, minus the features of the second."""

    first: str
    second: str
    templates: Annotated[list[OneSided], Meta(min_length=1)]
    column: str = "text"  # The inner templates read either side under this column name.

    def __post_init__(self) -> None:
        if not self.active:
            raise ValueError("Enable at least one of the `templates`.")
        for template in self.active:
            if others := [name for name in template.reads() if name != self.column]:
                raise ValueError(
                    f"Inside a difference, either side is the column {self.column!r}. "
                    f"Write that instead of {others[0]!r}."
                )

    @property
    def active(self) -> list[OneSided]:
        return [template for template in self.templates if template.enabled]

    def reads(self) -> list[str]:
        return [self.first, self.second]

    def side(self, table: Table, name: str) -> Table:
        cells = {self.column: table.column(name)}
        side = Table(cells, table.source, table.lines)
        return side.with_settings(table.decimal, table.dates, table.spelling)

    def sides(self, table: Table) -> Table:
        """Every first side, then every second side, so that the two share one vocabulary."""
        return Table.stack([self.side(table, name) for name in self.reads()])

    def subtract(self, blocks: list[Any], rows: int) -> Matrix:
        """Subtract the second half of each block's rows from the first half."""
        return beside([block[:rows] - block[rows:] for block in map(as_matrix, blocks)])

    def fit(self, table: Table, training: Training, resources: Resources) -> tuple[Fitted, Matrix]:
        labels = training.labels
        # Where the first side won the second lost, so its rows take the opposite label.
        if labels is not None:
            labels = np.concatenate([labels, labels.max(initial=1) - labels])
        both = Training(np.concatenate([training.rows, training.rows + len(table)]), labels)
        sides = self.sides(table)
        with sharing(len(self.active)):
            parts = [template.fit(sides, both, resources) for template in self.active]
        names = [name for fitted, _ in parts for name in fitted.names]
        state = {"parts": [[len(fitted.names), fitted.state] for fitted, _ in parts]}
        return Fitted(names, state), self.subtract([block for _, block in parts], len(table))

    def parts(self, fitted: Fitted) -> list[tuple[OneSided, Fitted, int]]:
        """Each template, what it learned, and the position of its first feature."""
        # Slicing a large vocabulary each time would take longer than the rest of a key press.
        parts = fitted.derived("parts", lambda: split(fitted))
        return [(inner, *part) for inner, part in zip(self.active, parts, strict=True)]

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix:
        sides = self.sides(table)
        with sharing(len(parts := self.parts(fitted))):
            blocks = [inner.transform(sides, own, resources) for inner, own, _ in parts]
        return self.subtract(blocks, len(table))

    def notes(self, table: Table, fitted: Fitted, key: str) -> list[str]:
        sides, both = self.sides(table), f"In {self.first} and {self.second},"
        return [
            note.replace(f"In {self.column},", both)
            for inner, own, _ in self.parts(fitted)
            for note in inner.notes(
                sides, own, f"{key}.templates.{self.templates.index(inner) + 1}"
            )
        ]

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        stages = [
            (f"{name} {stage}", text)
            for name in self.reads()
            for template, own, _ in self.parts(fitted)
            for stage, text in template.stages(self.side(row, name), own, resources)
        ]
        return list(dict.fromkeys(stages))

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        return [
            Span(name, start, end, None if feature is None else first + feature, items)
            for template, own, first in self.parts(fitted)
            for name in self.reads()
            for _, start, end, feature, items in template.spans(
                self.side(row, name), own, resources
            )
        ]
