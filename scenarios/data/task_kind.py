"""Tells from a target column whether it holds classes or a quantity."""

from typing import Literal

import numpy as np

from ...engine.arrays import Array, Rows
from ...engine.data.kinds import column_kind, date_numbers
from ...engine.data.table import Table
from .column_names import name_words

TaskKind = Literal["classify", "regress"]

_ANY_TARGET = {"class", "label"}
_CLASS_WORDS = _ANY_TARGET | {"category", "digit", "type", "id", "code", "cluster", "group"}


def guess_task(table: Table, target: str) -> TaskKind:
    """Numbers are regressed, unless they are few or are plainly the names of classes."""
    if not holds_numbers(table, target, np.arange(len(table))):
        return "classify"
    values = table.values_and_faults("numbers", target).values
    values = values[~np.isnan(values)]
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= 2:
        return "classify" if len(distinct) else "regress"
    if (distinct != distinct.round()).any() or len(distinct) > len(values) / 2:
        return "regress"
    # A scenario from before data.spelling keeps its task, so there codes are still numbers.
    if table.spelling and column_kind(table, target, np.arange(len(table))) == "codes":
        return "classify"
    words = _CLASS_WORDS.intersection(name_words(target))
    # Many tools call any target `class` or `label`. So there the values have the last word.
    is_amount = words <= _ANY_TARGET and _are_amounts(distinct, counts)
    if words and not (is_amount and table.spelling):
        return "classify"
    if distinct[0] + len(distinct) - 1 != distinct[-1]:  # classes are numbered without gaps
        return "regress"
    if len(distinct) <= 10:
        return "classify"
    like_classes = distinct[0] in (0, 1) and np.median(counts) >= 5 and not _is_smooth(counts, 0.3)
    return "classify" if like_classes else "regress"


def _are_amounts(distinct: Array, counts: Array) -> bool:
    """Whether many whole numbers are plainly no classes: they seldom repeat, or form a hill."""
    if len(distinct) <= 20:
        return False
    has_wide_gaps = distinct[-1] - distinct[0] >= 1.5 * len(distinct)
    if np.median(counts) < (3 if has_wide_gaps else 2):
        return True
    # Classes are often numbered from the commonest down, which is smooth too, but is no hill.
    return max(counts[0], counts[-1]) < counts.max() / 5 and _is_smooth(counts, 0.5)


def _is_smooth(counts: Array, least: float) -> bool:
    """Neighbouring values of a quantity are about as common as each other. Classes need not be."""
    sizes = np.log(counts) - np.log(counts).mean()
    return counts.min() < counts.max() / 2 and sizes[1:] @ sizes[:-1] > least * (sizes @ sizes)


def holds_numbers(table: Table, target: str, rows: Rows) -> bool:
    """Whether the cells are written as numbers, even if those stand for codes or dates."""
    kind = column_kind(table, target, rows)
    if kind == "times":
        return date_numbers(table, target, rows) is not None
    return kind in ("numbers", "codes")
