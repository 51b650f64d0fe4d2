"""Held-out rows that come from another population than the training rows.

A random split cannot do that. A separate file can, and so can a split by time or by group.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Rows
from ...figures import brief
from .columns import words_of
from .evidence import Evidence
from .finding import Finding, Kind, Remedy
from .phrases import listed, percent
from .remedies import without_columns

ROWS, FEWEST_ROWS = 500, 15
WIDE = 0.3  # the share of the rows that would have to change for the two splits to agree
LUCK = 1e-3  # the probability of a false alarm that is accepted, over all the columns
UNEVEN_SPLITS = (
    "data.validation_file",
    "data.test_file",
    "data.time",
    "data.group",
    "data.dataset",
)


class Shift(NamedTuple):
    size: float
    column: str  # empty for the target
    story: str


def check(evidence: Evidence) -> Finding | None:
    if not any(evidence.settings.get(key) for key in UNEVEN_SPLITS):
        return None
    train = evidence.sample("train", ROWS)
    for split in ("validation", "test"):
        held = evidence.sample(split, ROWS)
        if len(held) < FEWEST_ROWS:
            continue
        # Kolmogorov and Smirnov's bound on the gap that luck makes between two samples.
        luck = np.log(2 * (len(evidence.columns) + 1) / LUCK) / 2 * (1 / len(train) + 1 / len(held))
        found = [s for s in _shifts(evidence, train, held, split) if s.size > max(WIDE, luck**0.5)]
        if not found:
            continue
        worst, *others = sorted(found, key=lambda shift: (not shift.column, -shift.size))
        names = [shift.column or "the target" for shift in others]
        message = (
            f"The {split} rows are unlike the training rows: {worst.story}. "
            + (f"Also changed: {listed(names)}. " if names else "")
            + "What the model has learned may not hold for them. Train on some rows like them."
        )
        columns = tuple(shift.column for shift in (worst, *others) if shift.column)
        return Finding("shift", message, None, columns)
    return None


def _shifts(evidence: Evidence, train: Rows, held: Rows, split: str) -> Iterator[Shift]:
    columns, table, labels = evidence.columns, evidence.dataset.table, evidence.dataset.labels
    # The column that decides the split differs by design.
    deciding = [evidence.settings.get(key) for key in ("data.time", "data.group")]
    skipped = {table.resolve(name) for name in deciding if name}
    numbers = columns.numbers | ({} if evidence.task.chooses else {"": labels})
    categories = columns.categories | ({"": labels} if evidence.task.chooses else {})
    for name, values in numbers.items():
        if name not in skipped:
            yield Shift(*_of_numbers(name, values[train], values[held]))
    for name, codes in categories.items():
        if name not in skipped:
            size, code, old, new = _of_categories(codes[train], codes[held])
            row = int(np.argmax(codes == code))
            value = table.take(np.array([row])).texts(name)[0] if name else evidence.task.name(code)
            story = (
                f"{name or 'the class'} is {value[:40] or 'empty'} in {percent(new)} of them, "
                f"against {percent(old)} in training"
            )
            yield Shift(size, name, story)
    for name, texts in columns.texts.items():
        known = {word for row in train[1::2].tolist() for word in words_of(texts[row][:300])}
        old, new = (_unseen(texts, rows, known) for rows in (train[::2], held))
        story = (
            f"{percent(new.mean())} of their words in {name} are new to a sample of the training "
            f"rows, against {percent(old.mean())} in other training rows"
        )
        yield Shift(_widest_gap(old, new), name, story)


def _of_numbers(name: str, old: Array, new: Array) -> tuple[float, str, str]:
    size, shown = _widest_gap(old, new), name or "the target"
    if size <= WIDE:
        return size, name, ""
    gaps = [float(np.isnan(values).mean()) for values in (new, old)]
    if abs(gaps[0] - gaps[1]) > size / 2:
        story = f"{shown} is missing in {percent(gaps[0])} of them, against {percent(gaps[1])}"
    else:
        spans = [np.nanquantile(values, [0.1, 0.9]) for values in (new, old)]
        here, there = (" to ".join(brief(end, 3) for end in span) for span in spans)
        story = f"in most of them {shown} is {here}, against {there}"
    return size, name, f"{story} in training"


def _widest_gap(old: Array, new: Array) -> float:
    """The most by which two samples' shares below any value differ. A nan counts as highest."""
    old, new = np.sort(old), np.sort(new)
    values = np.concatenate([old, new])
    below_old, below_new = (each.searchsorted(values, "right") / len(each) for each in (old, new))
    return float(np.abs(below_old - below_new).max())


def _of_categories(old: Array, new: Array) -> tuple[float, int, float, float]:
    """The shift's size, and the value that has changed most, with its share in each sample."""
    count = max(old.max(), new.max()) + 1
    before, after = (np.bincount(codes, minlength=count) / len(codes) for codes in (old, new))
    # Two samples of many rare values differ by luck. This is about how much, for each value.
    luck = np.sqrt((before + after) / 2 * (1 / len(old) + 1 / len(new)))
    changes = np.maximum(np.abs(after - before) - luck, 0)
    code = int(changes.argmax())
    return float(changes.sum()) / 2, code, before[code], after[code]


def _unseen(texts: list[str], rows: Rows, known: set[str]) -> Array:
    """For each row, the share of its words that are not known."""
    cut = (words_of(texts[row][:300]) for row in rows.tolist())
    return np.array([sum(w not in known for w in words) / max(len(words), 1) for words in cut])


def remedies(evidence: Evidence, finding: Finding) -> list[Remedy]:
    return without_columns(evidence, finding.columns) if finding.columns else []


KIND = Kind("shift", check, remedies, of_data=True, pane="dependence")
