"""Finds the groups of rows on which a model does worst, beyond what chance would give.

A slice is one condition on a column, or a few together. Among thousands of such groups, some look
bad by luck. So each one's mistakes are put to Fisher's exact test, and its p-value is multiplied by
the number of groups that could have been chosen (Bonferroni's correction).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....arrays import Array, Rows, stream
from ....data.fields import Field
from ....errors import UserError
from ....views.scoring import scoreboard
from ...debugger import Debugger
from ...work import Work, part
from .groups import groups_of

ALPHA = 0.05  # the most that the chance of a false slice may be, where the mistakes fall at random
LEAST_ROWS = 10
LEAST_RATIO = 1.25  # Among many rows, even a trifling difference is beyond chance.
LARGE_ERRORS = 0.2  # For a predicted number, this share of the errors counts as mistakes.
MOST = 12  # slices
PAIRED = 48  # how many of the worst conditions are tried together with each of the others
MOST_ROWS, MOST_COLUMNS, MOST_CONDITIONS = 100_000, 300, 10_000


@dataclass(frozen=True)
class Slice:
    condition: str  # such as "area > 4000 and city = Leeds"
    filter: str  # what `filter` takes in order to list its rows
    examples: list[int]  # their numbers, counted from 1
    error: float  # the share of them that is wrong; for a predicted number, the mean absolute error
    others: float  # the same for the other rows
    p: float  # the chance of so bad a slice by luck, allowing for all that were tried


@dataclass(frozen=True)
class Slices:
    found: list[Slice]  # the worst first
    split: str  # which rows were looked at
    rows: int
    tried: int  # how many groups could have been chosen
    error: float  # over all those rows


@dataclass(frozen=True)
class Pick:
    conditions: tuple[int, ...]
    bits: Array
    p: float


def find_slices(debugger: Debugger) -> Work[Slices]:
    """For the model at the cursor. The test rows are never looked at."""
    if not debugger.dataset.task.has_examples:
        raise UserError("A [graph] has no examples to make groups of.")
    if debugger.dataset.task.per_token:
        raise UserError("A text has no columns to group by. `sort loss` lists its hardest rows.")
    if known := debugger.kept("slices", debugger.moment):
        return known
    split, rows, errors = yield from part(_errors(debugger), 0, 0.2)
    is_mistake = errors > 0
    if not debugger.dataset.task.chooses:
        is_mistake = errors > np.quantile(errors, 1 - LARGE_ERRORS)
    conditions, bits = yield from part(_conditions(debugger, rows), 0.2, 0.4)
    picks = yield from part(search(bits, _packed(is_mistake), len(rows)), 0.6, 0.4)
    found, prefix = [], "validation " if split == "validation" else ""
    for pick in picks:
        inside = np.unpackbits(pick.bits.view(np.uint8), count=len(rows)).astype(bool)
        error, others = float(errors[inside].mean()), float(errors[~inside].mean())
        condition = " and ".join(conditions[index] for index in pick.conditions)
        if error > LEAST_RATIO * others:
            numbers = (rows[inside] + 1).tolist()
            found.append(Slice(condition, prefix + condition, numbers, error, others, pick.p))
    found.sort(key=lambda one: -one.error)
    tried = len(bits) + _pairs(len(bits))
    slices = Slices(found, split, len(rows), tried, float(errors.mean()))
    return debugger.keep("slices", debugger.moment, slices)


def _errors(debugger: Debugger) -> Work[tuple[str, Rows, Array]]:
    """The rows to look at, and the error of each: for a class, 1 if it is wrong and else 0."""
    dataset, board = debugger.dataset, (yield from scoreboard(debugger))
    rows = dataset.examples
    if board.right is None:
        errors = np.nan_to_num(np.abs(board.predicted - dataset.labels[rows]), nan=1e150)
    else:
        errors = 1.0 - board.right
    train, validation = (np.isin(rows, dataset.splits[name]) for name in ("train", "validation"))
    split, chosen = (
        "training and validation" if validation.any() else "training",
        train | validation,
    )
    # A model that has its training rows by heart shows its weaknesses only on other rows.
    if errors[train].sum() < errors[validation].sum():
        split, chosen = "validation", validation
    indices = np.flatnonzero(chosen)
    if len(indices) > MOST_ROWS:
        indices = np.sort(stream(0, "slices").choice(indices, MOST_ROWS, replace=False))
    return split, rows[indices], errors[indices]


def _conditions(debugger: Debugger, rows: Rows) -> Work[tuple[list[str], Array]]:
    """Each condition, with its rows as bits. Columns that the model does not read count too."""
    dataset = debugger.dataset
    table, pipeline = dataset.table, dataset.pipeline
    reads = list(map(table.resolve, pipeline.reads))
    # One pixel's value would describe no group that a person could recognise.
    skipped = {dataset.target, *(reads if pipeline.image_shape else ())}
    names = [name for name in dict.fromkeys([*reads, *table.columns]) if name not in skipped]
    names = names[:MOST_COLUMNS] if not dataset.task.ranks else reads
    by_rows: dict[bytes, str] = {}
    for done, name in enumerate(names):
        yield done / len(names)
        groups = groups_of(Field.of_column(table, name, rows), LEAST_ROWS)
        for group in (yield from part(groups, done / len(names), 1 / len(names))):
            by_rows.setdefault(_packed(group.mask).tobytes(), group.condition)
        if len(by_rows) > MOST_CONDITIONS:
            break
    bits = np.frombuffer(b"".join(by_rows), np.uint64)
    return list(by_rows.values()), bits.reshape(len(by_rows), -(-len(rows) // 64))


def search(bits: Array, mistakes: Array, size: int) -> Work[list[Pick]]:
    """The slices, from each condition's rows and the mistakes, as bits for `size` rows.

    Once a slice is found, its rows are set aside. Otherwise the next ones would be the same slice
    again, a little wider or narrower. A small part of it that is worse still is a slice too.
    """
    picks: list[Pick] = []
    left = _packed(np.ones(size, bool))
    while len(bits) and len(picks) < MOST:
        work = _worst(bits, mistakes, left, PAIRED)
        if not (pick := (yield from part(work, len(picks) / MOST, 1 / MOST))):
            break
        # What is left may do worst in a group that holds most of all the rows, which says little.
        if not picks or 2 * _count(pick.bits) <= size:
            picks.append(pick)
            inner = yield from _worst(bits, mistakes, pick.bits & left, 0)
            if inner and 2 * _count(pick.bits & inner.bits) <= _count(pick.bits):
                conditions = _needed(bits, pick.conditions + inner.conditions)
                picks.append(Pick(conditions, pick.bits & inner.bits, max(pick.p, inner.p)))
        left = left & ~pick.bits
    return picks


def _worst(bits: Array, mistakes: Array, among: Array, paired: int) -> Work[Pick | None]:
    """The slice whose mistakes are hardest to put down to chance, among some of the rows."""
    totals = int(_count(among)), int(_count(among & mistakes))
    alone = _evidence(bits & among, mistakes, *totals)
    first, pair, most = int(alone.argmax()), (0, 0), 0.0
    for done, one in enumerate(np.argsort(-alone, kind="stable")[:paired].tolist()):
        together = _evidence(bits & (bits[one] & among), mistakes, *totals)
        if together.max() > most:
            pair, most = (one, int(together.argmax())), together.max()
        yield done / paired
    picks = []
    # Single conditions share half of the allowance for luck, and the far more numerous pairs the
    # other half. So a second condition is added only if it makes the slice much clearer.
    for conditions, count in (((first,), len(bits)), (pair, _pairs(len(bits)))):
        if len(set(conditions)) == len(conditions):
            log_p = _log_p(_all_of(bits, conditions) & among, mistakes, *totals)
            picks.append((log_p + np.log(2 * count), tuple(sorted(conditions))))
    log_p, conditions = min(picks)
    if log_p >= np.log(ALPHA):
        return None
    return Pick(conditions, _all_of(bits, conditions), float(np.exp(log_p)))


def _all_of(bits: Array, conditions: Sequence[int]) -> Array:
    return np.bitwise_and.reduce(bits[list(conditions)])


def _needed(bits: Array, conditions: tuple[int, ...]) -> tuple[int, ...]:
    """Without a condition that the others imply, as `x > 5` does `x > 3`."""
    for one in conditions:
        others = tuple(other for other in conditions if other != one)
        if others and np.array_equal(_all_of(bits, others), _all_of(bits, conditions)):
            conditions = others
    return conditions


def _evidence(groups: Array, mistakes: Array, size: int, wrong: int) -> Array:
    """For each group, the log likelihood ratio of its having a higher rate of mistakes.

    It orders groups nearly as the exact test does, and is quick to work out for many at once.
    """
    rows, bad = _count(groups), _count(groups & mistakes)
    ratio = _fit(bad, rows) + _fit(wrong - bad, size - rows) - _fit(np.array(wrong), np.array(size))
    is_worse = bad * (size - rows) > LEAST_RATIO * (wrong - bad) * rows
    return np.where(is_worse & (rows >= LEAST_ROWS), ratio, 0)


def _fit(bad: Array, rows: Array) -> Array:
    """The log likelihood of so many mistakes in so many rows, at their own rate."""
    return _times_log(bad) + _times_log(rows - bad) - _times_log(rows)


def _times_log(counts: Array) -> Array:
    """n log n, which is 0 at 0. Importing scipy.special would hold up a key for 0.1 s."""
    return counts * np.log(np.maximum(counts, 1))


def _log_p(group: Array, mistakes: Array, size: int, wrong: int) -> float:
    """Fisher's exact test: the chance that as many rows, drawn at random, hold as many mistakes."""

    def log_ways(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    if not _evidence(group, mistakes, size, wrong) > 0:
        return 0.0
    rows, bad, right = int(_count(group)), int(_count(group & mistakes)), size - wrong
    exactly = log_ways(wrong, bad) + log_ways(right, rows - bad) - log_ways(size, rows)
    # The chance of k + 1 mistakes is that of k, times this ratio.
    k = np.arange(bad, min(rows, wrong), dtype=float)
    ratios = (wrong - k) * (rows - k) / ((k + 1) * (right - rows + k + 1))
    return exactly + float(np.logaddexp.reduce(np.log(ratios).cumsum(), initial=0.0))


def _pairs(count: int) -> int:
    return count * (count - 1) // 2


def _packed(mask: Array) -> Array:
    """A bit for each row, 64 to a number, so that the rows two groups share are quick to count."""
    return np.packbits(np.pad(mask, (0, -len(mask) % 64))).view(np.uint64)


def _count(bits: Array) -> Array:
    return np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
