"""A scenario's templates, fitted and put side by side."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import limits
from ..arrays import Array, Matrix, beside
from ..data.formats import Format
from ..data.inputs import Inputs, SparseInputs, as_inputs, as_matrix
from ..data.table import Table, plain_name
from ..errors import UserError
from .surprises import Tally, at_most, summarise
from .template import Fitted, Resources, Span, Surprise, Template
from .text.sharing import sharing

Block = tuple[Template, Fitted]


@dataclass(frozen=True)
class Pipeline:
    blocks: Sequence[Block]
    resources: Resources
    written: Sequence[Template] = ()  # All the scenario's templates, even those switched off.
    columns: Sequence[str] = ()  # The data's columns, in the data's own order.

    @cached_property
    def names(self) -> list[str]:
        names = [name for _, fitted in self.blocks for name in fitted.names]
        # One template's names are distinct, unless it holds others, so a large vocabulary that
        # stands alone need not be checked.
        combined = len(self.blocks) > 1 or any(t.kind == "difference" for t, _ in self.blocks)
        if "bias" in names or combined:
            _number_repeats(names)
        return names

    @cached_property
    def reads(self) -> list[str]:
        """The columns that it needs, in the data's order, which is how users see and type them."""
        # A template that names no columns finds its own, when it is fitted.
        named = (t.reads() or fitted.state.get("columns", []) for t, fitted in self.blocks)
        indices = {plain_name(name): index for index, name in enumerate(self.columns)}
        needed = dict.fromkeys(name for names in named for name in names)
        return sorted(needed, key=lambda name: indices.get(plain_name(name), len(indices)))

    @property
    def image_shape(self) -> tuple[int, int] | None:
        return self.blocks[0][0].image_shape() if len(self.blocks) == 1 else None

    def parts(self) -> Iterator[tuple[Template, Fitted, slice]]:
        """Each template, with the positions of its features among all of them."""
        start = 0
        for template, fitted in self.blocks:
            yield template, fitted, slice(start, start + len(fitted.names))
            start += len(fitted.names)

    def transform(self, table: Table) -> Inputs:
        return join(self._transformed(table), len(table))

    def _transformed(self, table: Table) -> list[Matrix | Inputs]:
        with sharing(len(self.blocks)):
            return [t.transform(table, fitted, self.resources) for t, fitted in self.blocks]

    def read(self, table: Table, tally: Tally | None = None) -> tuple[Inputs, list[str]]:
        """The features of new rows, and all that the user should know about how they were read.

        Given a `tally`, it counts the surprises there, and leaves them out of the notes.
        """
        blocks, found = self._transformed(table), self._surprises(table)
        for (template, _), block in zip(self.blocks, blocks, strict=True):
            if template.kind == "words" and (empty := _empty_rows(block)).any():
                (column,) = template.reads()
                found.append(Surprise(column, "with no known word", empty & ~table.blanks(column)))
        if tally:
            tally.add(table, found)
        notes = self.notes(table) + ([] if tally else summarise(table, found))
        return join(blocks, len(table)), notes

    def formats(self, table: Table) -> Iterator[tuple[str, Format]]:
        """How each column of numbers or dates is read in these rows."""
        for template, fitted in self.blocks:
            alike = table.read_as(fitted.formats)
            for name, kind in template.parsed_columns().items():
                yield name, alike.parsed(kind, name).format

    def notes(self, table: Table, files: Sequence[Table] = ()) -> list[str]:
        """Notes on what the templates drop, merge, cut or reinterpret, and on surprises.

        Surprises are looked for in `files`, which are the separate validation and test files.
        """
        written = list(self.written or (template for template, _ in self.blocks))
        notes = [
            note
            for template, fitted in self.blocks
            for note in template.notes(table, fitted, f"features.{written.index(template) + 1}")
        ]
        for file in files:
            notes += [f"In {file.source}, {n}" for n in summarise(file, self._surprises(file))]
        return at_most(list(dict.fromkeys(notes)))

    def _surprises(self, table: Table) -> list[Surprise]:
        return [each for t, fitted in self.blocks for each in t.surprises(table, fitted)]

    def blank_row(self) -> Inputs:
        """Stands in for the data when a stored model is rebuilt without it."""
        return join([template.blank_row(fitted) for template, fitted in self.blocks], 1)

    def spans(self, row: Table) -> list[Span]:
        return [
            span if span.feature is None else span._replace(feature=span.feature + part.start)
            for template, fitted, part in self.parts()
            for span in template.spans(row, fitted, self.resources)
        ]


def _number_repeats(names: list[str]) -> None:
    """Users pick a weight by its name, so a name that is already taken gets a number, in place."""
    # The numbered name may be taken too, so this repeats until none is.
    while len({"bias", *names}) <= len(names):
        seen = {"bias": 1}
        for index, name in enumerate(names):
            seen[name] = seen.get(name, 0) + 1
            if seen[name] > 1:
                names[index] = f"{name} ({seen[name]})"


def _empty_rows(block: Any) -> Array:
    """A mask of the rows with no feature, in a sparse or a dense matrix."""
    block = as_matrix(block)
    return np.diff(block.indptr) == 0 if hasattr(block, "indptr") else ~block.any(axis=1)


def join(blocks: Sequence[Matrix | Inputs], rows: int) -> Inputs:
    """The templates' blocks of features as one, if that is within the limits."""
    if not blocks:
        return as_inputs(np.zeros((rows, 0)))
    if len(blocks) > 1 and any(
        isinstance(b, Inputs) and not isinstance(b, SparseInputs) for b in blocks
    ):
        raise UserError(
            "a template that makes sequences or candidates must be the only one in use.",
            key="features",
        )
    if len(blocks) == 1:
        inputs = as_inputs(blocks[0])
    else:
        matrices: Any = list(map(as_matrix, blocks))
        cure = "Use fewer rows or templates."
        limits.require(sum(m.size for m in matrices), limits.CELLS, "feature values", cure)
        inputs = as_inputs(beside(matrices))
    limits.require(inputs.width, limits.FEATURES, "features", "Raise a template's min_count.")
    return inputs
