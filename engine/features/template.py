"""What every template does: learn from the training rows, then turn any row into named values."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

import numpy as np
from msgspec import Struct

from ..arrays import Array, Matrix, Rows
from ..autograd import Op
from ..data.formats import Format, ParseAs
from ..data.table import Table
from ..spec import Spec

if TYPE_CHECKING:
    from ..data.inputs import Inputs

Made = TypeVar("Made")


class Fitted(Struct, frozen=True, dict=True):
    """All that a template learned. It is stored in run files, so `state` is plain JSON data."""

    names: list[str]
    state: dict[str, Any] = {}

    @cached_property
    def formats(self) -> dict[str, Format]:
        """How the training rows wrote each column of numbers or dates, and its range."""
        return {
            # The state holds lists, as JSON does, but a format must be hashable.
            name: Format(**kept | {"missing": tuple(kept.get("missing", ()))})
            for name, kept in self.state.get("formats", {}).items()
        }

    def derived(self, what: str, make: Callable[[], Made]) -> Made:
        """Something that is worked out from this, once, and is never saved."""
        if what not in (known := vars(self)):
            known[what] = make()
        return known[what]

    def with_formats(self, formats: Mapping[str, Format]) -> Fitted:
        kept = {name: f._asdict() | {"missing": list(f.missing)} for name, f in formats.items()}
        return Fitted(self.names, self.state | {"formats": kept}) if kept else self


class Training(Struct, frozen=True):
    """The rows that a template may learn from."""

    rows: Rows
    labels: Array | None = None  # These are their class numbers, if the task has classes.
    values: Array | None = None  # These are their targets, if the task is a regression.


class Span(NamedTuple):
    """The characters of a cell that gave rise to a feature."""

    column: str
    start: int
    end: int
    feature: int | None  # An index into Fitted.names, or None for an item unseen in training.
    items: str = "words"  # What the template counts there, which may be tags or phrases.


class Surprise(NamedTuple):
    """The new rows in which a column holds what the model cannot make good use of."""

    column: str
    what: Literal["unseen", "missing", "far outside the training range", "with no known word"]
    rows: Array  # A mask over the table's rows.


class ParsedWord(NamedTuple):
    """One word of a tagged and parsed text."""

    word: str
    tag: str
    relation: str
    head: int  # The index of the word that this one depends on.


class Resources(Protocol):
    """What templates need from outside the engine, and the user's own ops."""

    @property
    def ops(self) -> Mapping[str, Op]: ...
    def lexicon(self, name: str) -> Mapping[str, float]: ...
    def parses(self, texts: Sequence[str], file: str | None) -> Sequence[Sequence[ParsedWord]]: ...
    def function(self, name: str) -> Callable[[dict[str, Any]], Mapping[str, float]]: ...
    def cached(self, content: object, make: Callable[[], dict[str, Array]]) -> dict[str, Array]: ...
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

    @property
    def is_ordered(self) -> bool:
        """Whether its features have an order of their own, as the ranges of a number do."""
        return False

    @property
    def has_fragments(self) -> bool:
        """Whether its features are parts of words, which are harder to read than whole ones."""
        return False

    def reads(self) -> list[str]:
        """The columns that it needs."""
        raise NotImplementedError

    def fit(
        self, table: Table, training: Training, resources: Resources
    ) -> tuple[Fitted, Matrix | Inputs]:
        """Learn from the training rows alone, and give the features of every row.

        One call does both, so that each text is split into words only once.
        """
        raise NotImplementedError

    def transform(self, table: Table, fitted: Fitted, resources: Resources) -> Matrix | Inputs:
        """The features of new rows: bit for bit what `fit` gives for the same rows."""
        raise NotImplementedError

    def parsed_columns(self) -> dict[str, ParseAs]:
        """The columns that it reads as numbers or times, and not as text."""
        return {}

    def learn_formats(self, table: Table, training: Training) -> dict[str, Format]:
        """The format and training range of each parsed column, which later files must follow."""
        found = ((name, table.parsed(kind, name)) for name, kind in self.parsed_columns().items())
        return {name: p.format.with_range(p.reading.values[training.rows]) for name, p in found}

    def notes(self, table: Table, fitted: Fitted, key: str) -> list[str]:
        """What it drops, merges, cuts or reinterprets in these rows, and the setting to undo that.

        `key` is the template's own key in the scenario, such as "features.2".
        """
        table = table.read_as(fitted.formats)
        return [
            n
            for name, kind in self.parsed_columns().items()
            for n in table.parsed(kind, name).notes
        ]

    def surprises(self, table: Table, fitted: Fitted) -> Iterator[Surprise]:
        """Where new rows are unlike the training rows."""
        table, kinds = table.read_as(fitted.formats), self.parsed_columns()
        values = {name: table.values_and_faults(kind, name).values for name, kind in kinds.items()}
        yield from number_surprises(values, fitted)
        for name in self.reads():
            if name not in kinds:
                yield Surprise(name, "missing", table.blanks(name))

    def stages(self, row: Table, fitted: Fitted, resources: Resources) -> list[tuple[str, str]]:
        """What one row becomes on the way to its values, such as ("tokens", "a | b")."""
        return []

    def spans(self, row: Table, fitted: Fitted, resources: Resources) -> list[Span]:
        """Where in one row's text each of its features comes from."""
        return []

    def blank_row(self, fitted: Fitted) -> Matrix | Inputs:
        """One row with no features, in a form that a model can take its shape from."""
        return np.zeros((1, len(fitted.names)))

    def image_shape(self) -> tuple[int, int] | None:
        """(height, width), if the features are an image's pixels, row by row."""
        return None


def index_of(names: list[str], name: str) -> int | None:
    """Find a name by binary search. Vocabularies are sorted, so they need no dict beside them."""
    index = bisect_left(names, name)
    return index if index < len(names) and names[index] == name else None


def number_surprises(columns: Mapping[str, Array], fitted: Fitted) -> Iterator[Surprise]:
    """Find missing and far-off numbers, in all columns at once so that a wide row is quick."""
    if not columns:
        return
    names, values = list(columns), np.array(list(columns.values()))
    # The values are (columns, rows), and each limit is (columns, 1), so that it broadcasts.
    low, high = np.array([fitted.formats.get(name, Format()).likely for name in names]).T[..., None]
    missing, far = np.isnan(values), (values < low) | (values > high)
    for index in np.flatnonzero((missing | far).any(axis=1)):
        yield Surprise(names[index], "missing", missing[index])
        yield Surprise(names[index], "far outside the training range", far[index])
