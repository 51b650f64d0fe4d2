"""What every template does: learn from the training rows, then turn any row into named values."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from msgspec import Struct

from ..arrays import Array, Matrix, Rows
from ..spec import Spec
from ..table import Table

if TYPE_CHECKING:
    from ..inputs import Inputs


class Fitted(Struct, frozen=True):
    """All that a template learned. It is stored in run files, so `state` is plain JSON data."""

    names: list[str]
    state: dict[str, Any] = {}


@dataclass(frozen=True)
class Training:
    """The rows that a template may learn from."""

    rows: Rows
    labels: Array | None = None  # their class numbers, where the task has classes


class Span(NamedTuple):
    """The characters of a cell that gave rise to a feature."""

    column: str
    start: int
    end: int
    feature: int | None  # a position in Fitted.names; None for a word unseen in training


class Parsed(NamedTuple):
    """One word of a tagged and parsed text."""

    word: str
    tag: str
    relation: str
    head: int


class Supplies(Protocol):
    """What templates need from outside the engine."""

    def lexicon(self, name: str) -> Mapping[str, float]: ...
    def parses(self, texts: Sequence[str]) -> Sequence[Sequence[Parsed]]: ...
    def function(self, name: str) -> Callable[[dict[str, Any]], Mapping[str, float]]: ...
    def remembered(
        self, content: object, make: Callable[[], dict[str, Array]]
    ) -> dict[str, Array]: ...
    def progress(self, what: str, done: int, total: int) -> None: ...


class Template(Spec, frozen=True, kw_only=True, tag_field="kind"):
    """One `[[features]]` table. A subclass is tagged with its `kind`."""

    enabled: bool = True

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def label(self) -> str:
        """A few words that tell this template from the others in a scenario."""
        return f"{self.kind} of {', '.join(self.reads())}"

    def reads(self) -> list[str]:
        """The columns that it needs."""
        raise NotImplementedError

    def fit(
        self, table: Table, training: Training, supplies: Supplies
    ) -> tuple[Fitted, Matrix | Inputs]:
        """Learn from the training rows alone, and give the features of every row.

        One call does both, so that each text is split into words only once.
        """
        raise NotImplementedError

    def transform(self, table: Table, fitted: Fitted, supplies: Supplies) -> Matrix | Inputs:
        """The features of new rows: bit for bit what `fit` gives for the same rows."""
        raise NotImplementedError

    def stages(self, row: Table, fitted: Fitted, supplies: Supplies) -> list[tuple[str, str]]:
        """What one row becomes on the way to its values, such as ("tokens", "a | b")."""
        return []

    def spans(self, row: Table, fitted: Fitted, supplies: Supplies) -> list[Span]:
        """Where in one row's text each of its features comes from."""
        return []

    def blank_row(self, fitted: Fitted) -> Matrix | Inputs:
        """One row with no features, in a form that a model can take its shape from."""
        return np.zeros((1, len(fitted.names)))

    def image_shape(self) -> tuple[int, int] | None:
        """(height, width), if the features are an image's pixels, row by row."""
        return None
