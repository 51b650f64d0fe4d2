"""Reads the target column into a task and the right answers."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from ...engine import limits
from ...engine.arrays import Array
from ...engine.data.columns import look_up
from ...engine.data.labels import label_value, same_label
from ...engine.data.parse_numbers import cell_text, label_key
from ...engine.data.spelling import loose_key, quoted, spaced, spelling_notes
from ...engine.data.table import Table
from ...engine.data.tasks import LARGEST_TARGET, AnyTask, Classify, NextToken, Rank, Regress
from ...engine.errors import UserError, suggest
from ...engine.figures import counted
from ..format.schema import Data
from .joined_labels import joined_label_notes
from .raw_data import RawData
from .task_kind import guess_task


def read_targets(raw_data: RawData, data: Data) -> tuple[AnyTask, Array, Array]:
    """The task, the labels, and a mask of the rows that have a target."""
    if "next-token" in (data.task, raw_data.task):
        return _next_token(raw_data, data)
    has_links = raw_data.links is not None
    if has_links != data.is_chat or (data.chat and data.task not in (None, "rank")):
        raise UserError(
            '"rank" is the task of a chat log, and of nothing else. '
            "A chat log has a [data.chat] table.",
            key="data.task",
        )
    if raw_data.links is not None:
        return Rank(), raw_data.links, raw_data.links.max(axis=1) > 0
    table, target = raw_data.table, raw_data.table.resolve(data.target or raw_data.target)
    kind = data.task or raw_data.task
    if kind is None:
        kind = "classify" if data.positive is not None else guess_task(table, target)
    # A validation or test file whose target is written differently is refused. A scenario from
    # before data.spelling must still open, so it gets a note instead.
    strict = table.spelling is not None and bool(raw_data.parts)
    if kind == "regress":
        values = (_as_in_training(raw_data, target) if strict else table).numbers(target)
        if len(huge := np.flatnonzero(np.abs(values) > LARGEST_TARGET)):
            raise UserError(
                f"{values[huge[0]]:g} in column {target!r} is too "
                "large to square. Correct it, or use larger units.",
                place=table.where(int(huge[0])),
            )
        return Regress(), np.nan_to_num(values), ~np.isnan(values)
    for message, most in _new_labels(raw_data, target) if strict else ():
        if most:
            raise UserError(message)
    return _classes(table, target, data.positive)


def _next_token(raw_data: RawData, data: Data) -> tuple[NextToken, Array, Array]:
    """Its tokens are not known until the vocabulary is fitted."""
    source, rows = raw_data.table.source, len(raw_data.table)
    if raw_data.task != "next-token":
        message = f"{source} is a table, and next-token learns from a text. Name a text file."
        raise UserError(message, key="data.task")
    if data.task not in (None, "next-token") or data.is_chat:
        message = f'{source} is a text with no labels. Its only task is "next-token".'
        raise UserError(message, key="data.task")
    for key in ("positive", "weight", "group", "time", "scale_target", "log_target"):
        if getattr(data, key) != getattr(Data(), key):
            raise UserError("a text has no labels or columns. Remove the key.", key=f"data.{key}")
    task = NextToken(unit=data.unit, lines=not raw_data.is_stream)
    return task, np.zeros((rows, 0), np.intp), np.ones(rows, bool)


def _classes(table: Table, target: str, positive: object) -> tuple[Classify, Array, Array]:
    names = table.labels(target)
    classes = sorted((label for label in set(names) if label is not None), key=_order)
    cure = 'If it is a quantity, set data.task to "regress".'
    limits.require(len(classes), limits.CLASSES, f"classes in column {target!r}", cure)
    if len(classes) < 2:
        held = f"only {classes[0]!r}" if classes else "no labels"
        raise UserError(
            f"column {target!r} holds {held}. It takes two classes. {cure}", key="data.target"
        )
    if positive is not None:
        name = cell_text(positive)
        same = [label for label in classes if same_label(label, name)]
        if not same:
            raise UserError(f"no class {name!r}. {suggest(name, classes)}", key="data.positive")
        if len(classes) > 2:
            raise UserError(
                f"there are {len(classes)} classes, not two. Remove it.", key="data.positive"
            )
        classes.sort(key=lambda label: label == same[0])
    labels = look_up({label: number for number, label in enumerate(classes)}, names, -1, np.intp)
    return Classify(classes), np.maximum(labels, 0), labels >= 0


def _merged_labels(table: Table, target: str) -> list[str]:
    """Notes on spellings that were read as one class, since in some data they are two."""
    pairs = zip(table.texts(target), table.labels(target), strict=True)
    read = {text: label for text, label in set(pairs) if label}
    return spelling_notes(table.resolve(target), read, "classes", table.spelling)


def target_notes(raw_data: RawData, data: Data, task: AnyTask) -> list[str]:
    """What was merged or reinterpreted in the target, and what a test file holds that is new."""
    if raw_data.links is not None or task.per_token:
        return []
    table, target = raw_data.table, raw_data.table.resolve(data.target or raw_data.target)
    if task.class_names:
        notes = _merged_labels(table, target) + joined_label_notes(task.class_names)
        return notes + [note for note, _ in _new_labels(raw_data, target)]
    table = _as_in_training(raw_data, target)
    notes = list(table.parsed("numbers", target).notes)
    try:
        table.numbers(target)
    except UserError as error:
        notes.append(str(error))
    return notes


def _as_in_training(raw_data: RawData, target: str) -> Table:
    """The table, with the target of the other files read in the first file's number format."""
    (values, _), format, _ = raw_data.table.parsed("numbers", target)
    return raw_data.table.read_as({target: format.with_range(values[: raw_data.own_rows])})


def _new_labels(raw_data: RawData, target: str) -> Iterator[tuple[str, bool]]:
    """For each file with labels that training lacks: a message, and whether most rows have one."""
    if not raw_data.parts:
        return
    table, end = raw_data.table, raw_data.own_rows
    texts, labels = table.texts(target), table.labels(target)
    classes = set(filter(None, labels[:end]))
    # One label with a stray full stop is forgiven. If most have one, the file is labelled in a way
    # of its own, which the user should hear of.
    key = loose_key if table.spelling == "loose" else label_key
    spellings = set(map(key, set(texts[:end])))
    for part in raw_data.parts:
        start, end = end, end + len(part)
        rows = Counter((texts[row], labels[row]) for row in range(start, end) if labels[row])
        unseen = sum(count for (_, label), count in rows.items() if label not in classes)
        unlike = sum(count for (text, _), count in rows.items() if key(text) not in spellings)
        most = max(unseen, unlike if unlike > 1 else 0) > rows.total() / 2
        both = (
            f"{part.source} has the labels {_listed(spaced(text) for text, _ in rows)}, "
            f"but the training rows have {_listed(classes)}."
        )
        if most:
            cure = "" if unseen else ', or set data.spelling to "loose"'
            yield f"{both} Write them alike in both files{cure}.", True
        elif unseen:
            yield f"{both} So {counted(unseen, 'row')} cannot be predicted rightly.", False


def _listed(labels: Iterable[str]) -> str:
    ordered = sorted(set(labels), key=_order)
    more = f" and {len(ordered) - 8:,} more" if len(ordered) > 8 else ""
    return ", ".join(map(quoted, ordered[:8])) + more


def _order(label: str) -> tuple[int, float, str]:
    """Numbers by value, then words. So 1, +1, true, yes and spam come after their opposites."""
    value = label_value(label)
    return (1, 0, label.casefold()) if value is None else (0, value, label)
