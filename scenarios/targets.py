"""Reads the target column into a task and the right answers."""

import numpy as np

from ..engine import limits
from ..engine.arrays import Array
from ..engine.cells import cell_text
from ..engine.errors import UserError, suggest
from ..engine.table import Table, plain_name, quoted
from ..engine.tasks import AnyTask, Classify, Rank, Regress
from .material import Material
from .schema import Data

LARGEST_TARGET = 1e150  # the squares of many such still add up to a finite number


def read_targets(material: Material, data: Data) -> tuple[AnyTask, Array, Array]:
    """The task, the truth, and a mask of the rows that have a target."""
    has_links = material.links is not None
    if has_links != data.is_chat or (data.chat and data.task not in (None, "rank")):
        raise UserError(
            'data.task: "rank" is the task of a chat log, and of nothing else. '
            "A chat log has a [data.chat] table."
        )
    if material.links is not None:
        return Rank(), material.links, material.links.max(axis=1) > 0
    table, target = material.table, material.table.resolve(data.target or material.target)
    kind = data.task or material.task
    if kind is None:
        from .guess import guess_task

        kind = "classify" if data.positive is not None else guess_task(table, target)
    if kind == "regress":
        values = table.numbers(target)
        if len(huge := np.flatnonzero(np.abs(values) > LARGEST_TARGET)):
            raise UserError(
                f"{table.where(int(huge[0]))}: {values[huge[0]]:g} in column {target!r} is too "
                "large to square. Correct it, or use larger units."
            )
        return Regress(), np.nan_to_num(values), ~np.isnan(values)
    return _classes(table, target, data.positive)


def _classes(table: Table, target: str, positive: object) -> tuple[Classify, Array, Array]:
    labels = table.labels(target)
    classes = sorted({label for label in labels if label is not None}, key=_order)
    cure = 'If it is a quantity, set data.task to "regress".'
    limits.require(len(classes), limits.CLASSES, f"classes in column {target!r}", cure)
    if len(classes) < 2:
        held = f"only {classes[0]!r}" if classes else "no labels"
        raise UserError(
            f"data.target: column {target!r} holds {held}. It takes two classes. {cure}"
        )
    if positive is not None:
        name = cell_text(positive)
        same = [label for label in classes if _is_same(label, name)]
        if not same:
            raise UserError(f"data.positive: no class {name!r}. {suggest(name, classes)}")
        if len(classes) > 2:
            raise UserError(f"data.positive: there are {len(classes)} classes, not two. Remove it.")
        classes.sort(key=lambda label: label == same[0])
    numbers: dict[str | None, int] = {label: number for number, label in enumerate(classes)}
    truth = np.fromiter((numbers.get(label, -1) for label in labels), np.intp, len(labels))
    return Classify(classes), np.maximum(truth, 0), truth >= 0


def merged_labels(table: Table, target: str) -> list[str]:
    """A note if A and a were read as one class, since in some data they are two."""
    spelled = set(zip(table.texts(target), table.labels(target), strict=True))
    pairs = ((text.strip(), label) for text, label in spelled if label)
    merged = [(a, b) for a, b in pairs if a != b and a.casefold() == b.casefold()]
    if not merged:
        return []
    text, label = min(merged)
    return [f"{quoted(text)} and {quoted(label)} differ only in case, so they are one class."]


def _value(label: str) -> float | None:
    try:
        value = float(label)
    except ValueError:
        return None
    return value if np.isfinite(value) else None


def _is_same(label: str, name: str) -> bool:
    """As numbers if they are numbers, so that +1 is 1."""
    if (value := _value(label)) is not None and value == _value(name):
        return True
    return plain_name(label) == plain_name(name)


def _order(label: str) -> tuple[int, float, str]:
    """Numbers by value, then words. So 1, +1, true, yes and spam come after their opposites."""
    value = _value(label)
    return (1, 0, label.casefold()) if value is None else (0, value, label)
