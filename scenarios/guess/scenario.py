"""A scenario for a table that came with nothing but the name of its target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.errors import UserError
from ...engine.features.catalog import AnyTemplate
from ...engine.features.chat import Chat
from ...engine.table import Table
from .columns import Column, examine, name_words, read_as, sample_of
from .features import guess_features, listed
from .target import gives_class_away, gives_number_away, parts_classes
from .training import guess_training

Task = Literal["classify", "regress"]

_CLASS_WORDS = {"class", "label", "category", "digit", "type", "id", "code", "cluster", "group"}
_USELESS = {"id": "an ID", "constant": "constant", "nothing": "empty"}


@dataclass(frozen=True)
class Guess:
    """Defaults for the tables of a scenario, and a sentence for each choice."""

    features: list[AnyTemplate]
    model: dict[str, Any]
    train: dict[str, Any]
    data: dict[str, Any]
    notes: list[str]

    def train_for(self, hidden: Sequence[int]) -> dict[str, Any]:
        """The guess is for a linear model. A network needs shorter steps, and can overfit."""
        if not hidden:
            return self.train
        shorter = max(round(self.train["rate"] / 10, 6), min(self.train["rate"], 0.01))
        return self.train | {"rate": shorter, "keep": "best", "monitor": "loss"}


def guess_task(table: Table, target: str) -> Task:
    """Numbers are regressed, unless they are few or are plainly the names of classes."""
    if not read_as("numbers", table, target, np.arange(len(table))):
        return "classify"
    values = table.reading("numbers", target).values
    values = values[~np.isnan(values)]
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= 2:
        return "classify" if len(distinct) else "regress"
    if (distinct != distinct.round()).any() or len(distinct) > len(values) / 2:
        return "regress"
    if _CLASS_WORDS.intersection(name_words(target)):
        return "classify"
    if distinct[0] + len(distinct) - 1 != distinct[-1]:  # classes are numbered without gaps
        return "regress"
    if len(distinct) <= 10:
        return "classify"
    # Neighbouring values of a quantity are about as common as each other. Classes need not be.
    sizes = np.log(counts) - np.log(counts).mean()
    smooth = counts.min() < counts.max() / 2 and sizes[1:] @ sizes[:-1] > 0.3 * (sizes @ sizes)
    like_classes = distinct[0] in (0, 1) and np.median(counts) >= 5 and not smooth
    return "classify" if like_classes else "regress"


def guess(table: Table, target: str, train_rows: Rows, task: Task, ignore: Sequence[str]) -> Guess:
    """Features and settings, judged by the training rows alone."""
    skipped = {table.resolve(name) for name in (target, *ignore)}
    sample = sample_of(train_rows)
    if task == "classify":
        labels = table.labels(target)
        sampled = np.array([labels[row] or "" for row in sample.tolist()], dtype=object)
        classes, truth = np.unique(sampled, return_inverse=True)
    else:
        classes, truth = np.array([]), table.reading("numbers", target).values[sample]

    names = [name for name in table.columns if name not in skipped]
    columns, notes = _usable([examine(table, n, train_rows, sample) for n in names], truth, task)
    if not columns:
        raise UserError(
            " ".join([f"{table.source} has no column to predict {target!r} from.", *notes])
            + " Add a column, or list [[features]] in a scenario file."
        )
    plan = guess_features(columns, len(train_rows), classes.tolist(), truth)
    model = {} if plan.bias else {"bias": False}
    train = guess_training(plan, len(train_rows), len(classes))
    data = {"scale_target": True} if task == "regress" else {}
    notes = [*_task_notes(table, target, train_rows, len(classes)), *plan.notes, *notes]
    return Guess(plan.features, model, train, data, notes)


def _task_notes(table: Table, target: str, rows: Rows, classes: int) -> list[str]:
    """Whole numbers can be classes or a quantity, so say which was assumed."""
    if classes in (1, 2) or not read_as("numbers", table, target, rows):
        return []
    if classes:
        return [f"The numbers in {target} are classes. For a quantity, set data.task to regress."]
    values = np.unique(table.reading("numbers", target).values[rows])
    if len(values) > len(rows) / 5 or (values != values.round()).any():
        return []
    return [f"The numbers in {target} are a quantity. For classes, set data.task to classify."]


def guess_for_chat() -> Guess:
    note = "A chat log: each message is compared with the ones before it."
    return Guess([Chat()], {}, {"optimizer": "adam", "rate": 0.01, "batch": 16}, {}, [note])


def _usable(columns: list[Column], truth: Array, task: Task) -> tuple[list[Column], list[str]]:
    """The columns worth learning from, and why each of the others is not."""
    reasons = {c.name: _USELESS[c.holds] for c in columns if c.holds in _USELESS}
    gives_away = gives_class_away if task == "classify" else gives_number_away
    leaks = {
        c.name: why for c in columns if c.name not in reasons and (why := gives_away(c, truth))
    }
    if len(leaks) + len(reasons) == len(columns) and len(leaks) == 1:
        leaks = {}  # y = 2x, or a lookup table: the one column is the whole lesson
    reasons |= {name: f"giving the answer away ({why})" for name, why in leaks.items()}
    kept = [column for column in columns if column.name not in reasons]
    if not kept:  # a count or a code is better than nothing
        kept = [column.as_input() for column in columns if column.holds == "id"][:1]
        reasons = {name: why for name, why in reasons.items() if not kept or name != kept[0].name}

    notes = [
        f"Left out, as {why}: {listed([name for name in reasons if reasons[name] == why])}."
        for why in dict.fromkeys(reasons.values())
    ]
    if task == "classify" and len(kept) > 1:
        notes += [
            f"{column.name} alone tells the classes apart. If it is only known after the answer, "
            "add it to data.ignore."
            for column in kept
            if parts_classes(column, truth)
        ][:3]
    return kept, notes
