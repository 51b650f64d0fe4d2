"""A scenario for a table that came with nothing but the name of its target."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.columns import look_up
from ...engine.data.table import Table
from ...engine.errors import UserError, suggest
from ...engine.features.chat.candidates import Chat
from ..data.copies import copy_groups
from ..data.task_kind import TaskKind, holds_numbers
from ..format.schema import ColumnKind, Data
from .candidates import guess_options
from .columns import Column, examine, sample_of
from .defaults import Guess
from .doubts import settle
from .features import guess_features, listed
from .target import gives_class_away, gives_number_away, parts_classes
from .training import guess_training
from .trial import Trial

MANY_CLASSES = 20  # With a weight for each word in each class, float32 halves a large model.
_USELESS = {"id": "an ID", "constant": "constant", "nothing": "empty"}


def input_columns(table: Table, target: str, data: Data) -> dict[str, ColumnKind | None]:
    """The columns that features may come from, each with the kind that the user gave it."""
    barred = {table.resolve(name): "is in data.ignore" for name in data.ignore}
    barred[table.resolve(target)] = "is the target"
    if data.weight and table.has(data.weight):
        barred[table.resolve(data.weight)] = "is the row weight"
    asked: dict[str, ColumnKind] = {}
    for name, kind in data.kinds.items():
        if not table.has(name):
            raise UserError(f"no column {name!r}. {suggest(name, table.columns)}", key="data.kinds")
        if why := barred.get(table.resolve(name)):
            raise UserError(
                f"{name!r} {why}, so it cannot be a feature. Remove it.", key="data.kinds"
            )
        asked[table.resolve(name)] = kind
    return {name: asked.get(name) for name in table.columns if name not in barred}


def guess(
    table: Table,
    target: str,
    splits: Mapping[str, Rows],
    task: TaskKind,
    data: Data,
    declared: Collection[str] = (),
) -> Guess:
    """Features and settings. The training rows suggest them, and validation rows settle doubts.

    `declared` has the columns that the file or the data frame says are categories.
    """
    rows = len(splits["train"])
    train_rows, validation = (_originals(table, data, splits[n]) for n in ("train", "validation"))
    sample = sample_of(train_rows)
    if task == "classify":
        names = table.labels(target)
        classes = sorted({name or "" for name in set(map(names.__getitem__, train_rows.tolist()))})
        numbers = {label: number for number, label in enumerate(classes)}
        labels = look_up(numbers, names, len(classes), np.intp)
    else:
        classes, labels = [], table.values_and_faults("numbers", target).values
    sampled_labels = labels[sample]
    trial = Trial(table, labels, bool(classes), train_rows, validation, bool(data.time))

    inputs = input_columns(table, target, data)
    columns = [examine(table, name, train_rows, sample, kind) for name, kind in inputs.items()]
    asked = {name for name, kind in inputs.items() if kind}
    group = table.resolve(data.group) if data.group else None
    columns, leaks, notes = _usable(columns, asked, group, sampled_labels, trial)
    if not columns:
        fault = f"{table.source} has no column to predict {target!r} from. Add one."
        raise UserError(" ".join([fault, *leaks, *notes]))
    # This comes after the choice of columns, since asking for a kind would force one in.
    for index, column in enumerate(columns):
        if column.name in declared and column.name not in asked and _is_coded(table, column):
            columns[index] = examine(table, column.name, train_rows, sample, "category")
    plan = guess_features(columns, rows, classes, sampled_labels, trial)
    model: dict[str, Any] = {} if plan.bias else {"bias": False}
    if plan.sparse and len(classes) >= MANY_CLASSES:
        model["dtype"] = "float32"
    train = guess_training(plan, rows, len(train_rows), len(classes))
    keys = {"scale_target": True} if task == "regress" else {}
    notes = [*_task_notes(table, target, train_rows, len(classes)), *plan.notes, *notes]
    targets = None if classes else labels[np.concatenate([train_rows, validation])]
    options = guess_options(table, columns, plan, train_rows, targets)
    return Guess(plan.features, model, train, keys, notes, rows, options, leaks)


def _is_coded(table: Table, column: Column) -> bool:
    """Whether a category was taken for a quantity. With two values, either will do."""
    numbers = column.values is not None and holds_numbers(table, column.name, np.arange(len(table)))
    return numbers and len(table.distinct(column.name) - {""}) > 2


def _originals(table: Table, data: Data, rows: Rows) -> Rows:
    """The rows without their copies, which would mislead the guesses: an ID would repeat."""
    if not data.copies or data.group or data.time:
        return rows
    return rows[copy_groups(table, data.copies, rows) == np.arange(len(rows))]


def _task_notes(table: Table, target: str, rows: Rows, classes: int) -> list[str]:
    """Whole numbers can be classes or a quantity, so say which was assumed."""
    if classes in (1, 2) or not holds_numbers(table, target, rows):
        return []
    if classes:
        return [f"The numbers in {target} are classes. For a quantity, set data.task to regress."]
    values = np.unique(table.values_and_faults("numbers", target).values[rows])
    if len(values) > len(rows) / 5 or (values != values.round()).any():
        return []
    return [f"The numbers in {target} are a quantity. For classes, set data.task to classify."]


def guess_for_chat() -> Guess:
    note = "A chat log: each message is compared with the ones before it."
    return Guess([Chat()], {}, {"optimizer": "adam", "rate": 0.01, "batch": 16}, {}, [note])


def _usable(
    columns: list[Column], asked: set[str], group: str | None, labels: Array, trial: Trial
) -> tuple[list[Column], list[str], list[str]]:
    """The columns worth learning from, notes on those that leak, and why the others are no use."""
    free = [column for column in columns if column.name not in asked and column.holds != "vector"]
    reasons = {c.name: "the group that decides the split" for c in free if c.name == group}
    gives_away = gives_class_away if trial.classify else gives_number_away
    suspects = [c for c in free if c.holds not in _USELESS and c.name != group]
    leaks = {c.name: why for c in suspects if (why := gives_away(c, labels, len(suspects)))}
    others = [c for c in columns if c.name not in leaks and c.name not in reasons]
    others = settle(others, asked, trial)
    reasons |= {c.name: _USELESS[c.holds] for c in others if c.holds in _USELESS}
    kept = [column for column in others if column.name not in reasons]
    if not kept and len(leaks) == 1:  # y = 2x, or a lookup table: the column is the whole lesson
        kept = [column for column in columns if column.name in leaks]
    elif not kept:  # a count or a code is better than nothing
        kept = [column for column in others if column.holds == "id"][:1]
    kept = [c.as_input() if c.holds in ("id", "serial") else c for c in kept]
    reasons |= {name: f"giving the answer away ({why})" for name, why in leaks.items()}
    for column in kept:
        reasons.pop(column.name, None)

    warnings, notes = [], []
    for why in dict.fromkeys(reasons.values()):
        alike = [column for column in columns if reasons.get(column.name) == why]
        which = "it" if len(alike) == 1 else "one"
        names = listed([column.name for column in alike])
        note = f"Left out, as {why}: {names}. To use {which}: {alike[0].setting()}"
        (warnings if alike[0].name in leaks else notes).append(note)
    if trial.classify and len(kept) > 1:
        warnings += [
            f"{column.name} alone tells the classes apart. If it is only known after the answer, "
            "add it to data.ignore."
            for column in kept
            if parts_classes(column, labels)
        ][:3]
    return kept, warnings, notes
