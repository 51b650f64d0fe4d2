"""Finds classes such as `a|b`, which are several labels written in one cell."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Array
from ...engine.data.spelling import quoted
from ...engine.data.table import Table
from ...engine.data.tasks import AnyTask
from ...engine.errors import UserError
from .reading.checks import several_labels
from .reading.grid import is_number

_JOINER = re.compile(r"\s*[|;,]\s*")


def require_single_labels(table: Table, task: AnyTask, labels: Array) -> None:
    """Refuse classes that show both signs of being several labels. One sign gets only a note."""
    classes = list(task.class_names or ())
    reordered = _reordered(classes)
    if name := next((name for name in _made_of_others(classes) if name in reordered), None):
        row = int(np.argmax(labels == classes.index(name)))
        error = several_labels(table.where(row), _JOINER.split(name))
        raise UserError(
            f"{error.message} data.raw=true makes each combination a class.", place=error.place
        )


def joined_label_notes(classes: Sequence[str]) -> list[str]:
    return [
        f"{quoted(name)} looks like several labels, but is learned as one class of its own. To "
        "learn them apart, make a yes-or-no column for each label and train on each in turn."
        for name in [*_made_of_others(classes), *_reordered(classes)][:1]
    ]


def _joined(classes: Sequence[str]) -> dict[str, frozenset[str]]:
    """The parts of each class that has several. `1,5` is a number."""
    parts = {name: frozenset(_JOINER.split(name)) - {""} for name in classes}
    return {name: each for name, each in parts.items() if len(each) > 1 and not is_number(name)}


def _made_of_others(classes: Sequence[str]) -> list[str]:
    """The classes whose parts are all classes too."""
    known = set(classes)
    return [name for name, parts in _joined(classes).items() if parts <= known]


def _reordered(classes: Sequence[str]) -> list[str]:
    """The classes that have the same parts as another."""
    joined = _joined(classes)
    counts = Counter(joined.values())
    return [name for name, parts in joined.items() if counts[parts] > 1]
