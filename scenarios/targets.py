"""Reads the target column into a task and the right answers."""

import numpy as np

from ..engine import limits
from ..engine.arrays import Array
from ..engine.errors import UserError, suggest
from ..engine.table import Table, cell_text, plain_name
from ..engine.tasks import AnyTask, Classify, Rank, Regress
from .material import Material
from .schema import Data


def read_targets(material: Material, data: Data) -> tuple[AnyTask, Array, Array]:
    """The task, the truth, and a mask of the rows that have a target."""
    if (material.links is not None) != data.is_chat or (
        data.chat and data.task not in (None, "rank")
    ):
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
        return Regress(), np.nan_to_num(values), ~np.isnan(values)
    return _classes(table, target, data.positive)


def _classes(table: Table, target: str, positive: object) -> tuple[Classify, Array, Array]:
    labels = table.labels(target)
    classes = sorted({label for label in labels if label is not None}, key=_order)
    cure = 'If it is a quantity, set data.task to "regress".'
    limits.require(len(classes), limits.CLASSES, f"classes in column {target!r}", cure)
    if len(classes) < 2:
        held = f"only {classes[0]!r}" if classes else "no labels"
        raise UserError(f"data.target: column {target!r} holds {held}. It takes two classes.")
    if positive is not None:
        name = cell_text(positive)
        same = [
            c
            for c in classes
            if plain_name(c) == plain_name(name) or _order(c)[:2] == _order(name)[:2] != (1, 0)
        ]
        if not same:
            raise UserError(f"data.positive: no class {name!r}. {suggest(name, classes)}")
        if len(classes) > 2:
            raise UserError(f"data.positive: there are {len(classes)} classes, not two. Remove it.")
        classes.sort(key=lambda label: label == same[0])
    numbers: dict[str | None, int] = {label: number for number, label in enumerate(classes)}
    truth = np.fromiter((numbers.get(label, -1) for label in labels), np.intp, len(labels))
    return Classify(classes), np.maximum(truth, 0), truth >= 0


def _order(label: str) -> tuple[int, float, str]:
    """Numbers by value, then words. So 1, +1, true, yes and spam come after their opposites."""
    try:
        value = float(label)
    except ValueError:
        value = np.nan
    return (0, value, label) if np.isfinite(value) else (1, 0, label.casefold())
