"""Trains as a scikit-learn estimator is expected to: on all the rows and numbers it is given."""

import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..engine.arrays import Array
from ..engine.data.columns import Column
from ..engine.data.table import Table
from ..engine.debugger.debugger import Debugger
from ..engine.debugger.runs import Run
from ..engine.errors import UserError
from .data.given import GivenTable
from .problem import Problem
from .trainer import Trainer, load

# With any of these, the user has said which rows are to be held out.
HOLDING_OUT = {f"data.{key}" for key in ("validation", "validation_file", "test", "folds")}


def train_on_every_row(
    table: Table, targets: Column, weights: Array | None, task: str, settings: Mapping[str, Any]
) -> Trainer:
    """Validation rows settle the guesses. Then the chosen model is trained with them too."""
    keys: dict[str, Any] = {"data.task": task, "data.test": 0, "data.spelling": "exact"}
    numbers = _number_kinds(table, settings)
    keys["data.kinds"] = numbers | settings.get("data.kinds", {})
    labelled, names = _labelled(table, targets, weights)
    keys |= names | {key: value for key, value in settings.items() if key != "data.kinds"}
    holds_out = HOLDING_OUT & settings.keys()
    is_length_given = "train.epochs" in settings and "train.keep" not in settings
    is_linear = settings.get("model.hidden") == [] or settings.get("candidate") == "linear"
    # On numbers, a linear model trains until it converges, so it has no best epoch to find.
    converges = is_linear and "train.keep" not in settings
    is_settled = converges or ("candidate" in settings and is_length_given)
    are_numbers = keys["data.kinds"] == dict.fromkeys(table.columns, "number")
    if is_settled and are_numbers and not holds_out:
        # Validation rows would have nothing to decide, and with one split, copies do not matter.
        keys |= {"data.validation": 0, "data.copies": []}
    first = load(labelled, settings=keys)
    problem = first.problem
    for note in problem.assumptions:
        if note.startswith("Left out, as"):
            warnings.warn(note, stacklevel=4)
    if holds_out or not len(problem.examples.splits["validation"]):
        return first.train()

    whole = Problem(problem.resolved.changed({"data.validation": 0}), problem.data_cache)
    final = Trainer(Debugger([Run(whole)]))
    if is_length_given or problem.scenario.train.keep == "last":
        return final.train()
    # With no validation rows it cannot tell when to stop, so it stops where the first run did best.
    epoch = max(first.train().step // problem.learner.batches.per_epoch, 1)
    return final.seek(epoch * whole.learner.batches.per_epoch)


def _number_kinds(table: Table, settings: Mapping[str, Any]) -> dict[str, str]:
    """Columns of numbers are declared so, lest one be left out for looking like an ID or a leak."""
    others = {*getattr(table, "categories", ()), *settings.get("data.ignore", ())}
    others |= {settings.get(f"data.{key}") for key in ("group", "weight", "time")}
    return {
        name: "number"
        for name, cells in table.columns.items()
        if name not in others and _holds_numbers(cells)
    }


def _holds_numbers(cells: Column) -> bool:
    if isinstance(cells, np.ndarray):
        return cells.dtype.kind == "f"
    return all(issubclass(kind, Real | None) for kind in set(map(type, cells)))


def _labelled(table: Table, targets: Column, weights: Array | None) -> tuple[Table, dict[str, str]]:
    """The table with columns for the target and the weights, and the keys that name those."""
    added = {"target": targets} | ({} if weights is None else {"weight": weights})
    columns, keys = dict(table.columns), {}
    for role, cells in added.items():
        name = role
        while table.has(name):
            name += "_"
        columns[name], keys[f"data.{role}"] = cells, name
    if weights is not None and not weights.all():
        if not weights.any():
            raise UserError("Every sample weight is zero. Give at least one that is not.")
        # A row that weighs nothing must not affect the scaling or the vocabulary either.
        columns = Table(columns).take(np.flatnonzero(weights)).columns
    labelled = GivenTable(columns)
    if isinstance(table, GivenTable):
        labelled.sparse_width, labelled.categories = table.sparse_width, table.categories
    return labelled, keys
