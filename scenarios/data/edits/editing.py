"""Applies a scenario's edits to its dataset: `data.drop`, `relabel`, `move` and `add`.

They come last, after the rows have been split and the features fitted. So the other rows keep
their numbers, splits and features, and whatever differs in the model is due to the edits.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from ....engine.arrays import Array, Rows
from ....engine.data.dataset import Dataset
from ....engine.data.edited_table import EditedTable
from ....engine.data.formats import ParseAs
from ....engine.data.inputs import DenseInputs, Inputs, SparseInputs
from ....engine.data.labels import read_label
from ....engine.data.row_edits import Cell, Cells, RowEdits
from ....engine.data.table import Table
from ....engine.errors import UserError, suggest
from ....engine.features.template import Fitted
from ...format.schema import Data, Scenario
from ...resources.loader import ResourceLoader
from ..data_cache import Examples
from ..featurizing import featurize
from ..row_weights import read_row_weights
from .cell_style import class_cell, styled

# If edits change a column's standard deviation by this factor, as dropping a wild outlier does,
# then the old scaling no longer suits it, and the features are fitted again.
RESCALED = 3


def edited_dataset(
    examples: Examples,
    scenario: Scenario,
    resources: ResourceLoader,
    saved: Sequence[Fitted] | None,
) -> Dataset:
    """As `featurize`, with the scenario's edits applied."""
    data = scenario.data
    if data == data.unedited:
        return featurize(examples, scenario, resources, saved)
    key = repr([scenario.features, data])
    if dataset := examples.datasets.get(key):
        return dataset
    edits = _checked_edits(examples, data)
    edited = _edited_examples(examples, data, edits)
    rescaled = _rescaled_columns(examples, edited, scenario)
    original = featurize(examples, scenario, resources, None if rescaled else saved)
    if rescaled:
        dataset = featurize(edited, scenario, resources, saved)
    else:
        table = edited.raw_data.table
        changed = np.array(sorted({*edits.move, *range(len(original.table), len(table))}), np.intp)
        dataset = replace(
            original,
            table=table,
            inputs=_edited_inputs(original, table, changed),
            labels=edited.labels,
            splits=edited.splits,
            row_weights=edited.row_weights,
        )
    dataset = replace(dataset, unedited=original, edits=edits, rescaled=rescaled)
    examples.datasets[key] = dataset
    return dataset


@contextmanager
def _under(key: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(error.message, key=f"data.{key}") from None


def _checked_edits(examples: Examples, data: Data) -> RowEdits:
    """The edits, with every row, column and label known to exist, and spelt as the table has it."""
    table, task, target = examples.raw_data.table, examples.task, examples.target
    if (task.ranks or task.per_token) and (data.relabel or data.move or data.add):
        key = "relabel" if data.relabel else "move" if data.move else "add"
        why = "a chat's messages refer to each other" if task.ranks else "texts have no labels"
        raise UserError(f"{why}, so they can only be dropped.", key=f"data.{key}")
    is_example = np.arange(len(table) + len(data.add)) >= len(table)
    is_example[np.concatenate(list(examples.splits.values()))] = True

    def row(number: int | str) -> int:
        text, last = str(number), len(is_example)
        if not (text.isdecimal() and len(text) < 12 and 1 <= int(text) <= last):
            raise UserError(f"there is no example {text}. Give a number from 1 to {last}.")
        if not is_example[int(text) - 1]:
            raise UserError(f"row {text} has no target, so it is not an example. Leave it out.")
        return int(text) - 1

    def label(given: Cell) -> Cell:
        return read_label(given, task, table, target)

    def cells(given: Cells, labelled: bool) -> Cells:
        if absent := [name for name in given if not table.has(name)]:
            raise UserError(f"no column {absent[0]!r}. {suggest(absent[0], table.columns)}")
        found = {table.resolve(name): cell for name, cell in given.items()}
        if labelled and target not in found:
            raise UserError(f"each row needs its {target!r}. Give one.")
        if not labelled and target in found:
            raise UserError(f"{target!r} is the target. Change it with `relabel`.")
        return found | ({target: label(found[target])} if labelled else {})

    with _under("drop"):
        drop = frozenset(map(row, data.drop))
    with _under("relabel"):
        relabel = {row(number): label(given) for number, given in data.relabel.items()}
    with _under("move"):
        move = {row(number): cells(given, False) for number, given in data.move.items()}
    with _under("add"):
        add = tuple(cells(given, True) for given in data.add)
    return RowEdits(drop, relabel, move, add)


def _edited_examples(examples: Examples, data: Data, edits: RowEdits) -> Examples:
    source, target, classes = examples.raw_data.table, examples.target, examples.task.class_names
    size = len(source) + len(edits.add)
    added = dict(enumerate(edits.add, len(source)))
    new_labels = {row: cells[target] for row, cells in added.items()} | dict(edits.relabel)
    labels = np.resize(examples.labels, (size, *examples.labels.shape[1:]))
    for row, label in new_labels.items():
        labels[row] = classes.index(str(label)) if classes else label

    splits = examples.splits | {"train": np.append(examples.splits["train"], list(added))}
    dropped = np.fromiter(edits.drop, np.intp)
    splits = {name: rows[~np.isin(rows, dropped)].astype(np.intp) for name, rows in splits.items()}
    if not len(splits["train"]):
        raise UserError("no rows would be left to train on. Drop fewer.", key="data.drop")

    blank: dict[str, Any] = dict.fromkeys(source.columns)
    if data.weight:  # An added row counts as much as the others do on average.
        usual = source.numbers(data.weight)[examples.splits["train"]].mean()
        blank[source.resolve(data.weight)] = float(usual)
    cells: dict[str, dict[int, Any]] = {}
    for row, given in [
        *((row, {**blank, **new}) for row, new in added.items()),
        *edits.move.items(),
    ]:
        for name, cell in given.items():
            cells.setdefault(name, {})[row] = cell
    if new_labels:
        cells[target] = new_labels
    for name, column in cells.items():
        spell = class_cell if classes and name == target else styled
        spelt = {cell: spell(cell, source, name) for cell in set(column.values())}
        cells[name] = {row: spelt[cell] for row, cell in column.items()}

    table = EditedTable(source, cells, size) if cells else source
    raw_data, weights = replace(examples.raw_data, table=table), examples.row_weights
    if data.weight and source.resolve(data.weight) in cells:
        weights = read_row_weights(raw_data, data, splits)
    return Examples(raw_data, examples.task, labels, splits, examples.skipped, weights, target)


def _rescaled_columns(before: Examples, after: Examples, scenario: Scenario) -> tuple[str, ...]:
    """The columns of numbers whose spread over the training rows the edits have quite changed."""
    templates = (t for t in scenario.features if t.enabled and not t.image_shape())
    kinds: dict[str, ParseAs] = dict(pair for t in templates for pair in t.parsed_columns().items())

    def spreads(examples: Examples) -> Iterator[float]:
        table, rows = examples.raw_data.table, examples.splits["train"]
        for name, kind in kinds.items():
            yield (
                _spread(table.values_and_faults(kind, name).values[rows]) if table.has(name) else 0
            )
        yield _spread(examples.labels[rows]) if scales_target else 0

    scales_target = scenario.data.scale_target and not before.task.chooses
    found = zip([*kinds, before.target], spreads(before), spreads(after), strict=True)
    return tuple(name for name, *pair in found if max(pair) > RESCALED * min(pair) > 0)


@np.errstate(all="ignore")
def _spread(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.std()) if len(known) else 0.0


def _edited_inputs(original: Dataset, table: Table, changed: Rows) -> Inputs:
    """The original's features, with those of the moved and added rows made by its templates."""
    old, pipeline = original.inputs, original.pipeline
    if not len(changed):
        return old
    if not isinstance(old, DenseInputs | SparseInputs):  # Sequences are stored end to end.
        return pipeline.transform(table)
    new = pipeline.transform(table.take(changed)).block(np.arange(len(changed)))
    # The new rows go below the old ones, and `order` then takes each from where it is.
    order = np.arange(len(table))
    order[changed] = len(original.table) + np.arange(len(changed))

    if isinstance(old, SparseInputs):
        from scipy.sparse import csr_array, vstack

        return SparseInputs(csr_array(vstack([old.matrix, csr_array(new)], format="csr"))[order])
    return DenseInputs(np.vstack([old.matrix, new])[order])
