"""Columns that could be read in two ways. Held-out rows say which way is right."""

from dataclasses import replace

import numpy as np

from ...engine.arrays import Array
from ...engine.features.tabular.category import Category
from ...engine.features.tabular.dates import Date, Part
from ...engine.features.tabular.numeric import Number
from ...engine.features.template import Template
from ..data.copies import cell_codes
from .columns import TINY, Column
from .trial import Trial, is_clearly_lower

# Many columns of one sort are measurements, such as pixels or sensors, and are not in doubt.
MOST_CODES, MOST_SERIALS = 40, 3
SEASONS_FROM = 200  # rows; fewer are too few to learn every month, weekday and hour unasked


def settle(columns: list[Column], fixed: set[str], trial: Trial) -> list[Column]:
    """Each column as what it proves to be. The user has named the kinds of those in `fixed`."""
    if len(trial.train) >= TINY:
        whole = {column.name for column in columns if _may_be_codes(column)}
        whole = whole - fixed if len(whole) <= MOST_CODES else set()
        columns = [
            _as_codes(column, trial) if column.name in whole else _as_repeated(column, trial)
            for column in columns
        ]
    serials = [column.name for column in columns if column.holds == "serial"]
    base, ids = plain_features(columns), set()
    if len(serials) <= MOST_SERIALS:
        # To lose a real quantity is worse than to keep a useless one, so the margin is small.
        ids = {
            name
            for name in serials
            if not trial.prefers([*base, Number(columns=[name], scale="standard")], base, margin=1)
        }
    return [
        replace(column, holds="id" if column.name in ids else "number")
        if column.holds == "serial"
        else column
        for column in columns
    ]


def plain_features(columns: list[Column]) -> list[Template]:
    """The features that both sides of a trial get: some numbers, and the small categories."""
    numbers = [c.name for c in columns if c.holds == "number"][:100]
    categories = [c.name for c in columns if c.holds == "category" and c.distinct <= 50][:20]
    features: list[Template] = [Number(columns=numbers, scale="standard")] if numbers else []
    return [*features, *([Category(columns=categories)] if categories else [])]


def date_parts(column: Column, base: list[Template], trial: Trial) -> list[Part]:
    """The parts of a date to use. Few rows overfit many, and the past may not fit the future."""
    every: list[Part] = ["trend", "month", "weekday", "hour"]
    many = len(trial.train) >= SEASONS_FROM
    parts = every if many else every[:1]
    if (many and not trial.in_time_order) or len(trial.train) < TINY:
        return parts

    def features(chosen: list[Part]) -> list[Template]:
        return [*base, Date(column=column.name, parts=chosen, numbers=column.numbering)]

    for changed in reversed(every):
        other: list[Part] = [part for part in every if (part in parts) != (part == changed)]
        if other and trial.prefers(features(other), features(parts)):
            parts = other
    return parts


def _may_be_codes(column: Column) -> bool:
    """Whether a column holds whole numbers, of which many repeat, as store numbers would."""
    if column.holds not in ("number", "serial") or column.values is None:
        return False
    whole = not np.nan_to_num(column.values % 1).any()
    return whole and column.repeated >= max(8, column.distinct / 4)


def _as_codes(column: Column, trial: Trial) -> Column:
    """The column as a category, if each of its numbers has an effect of its own.

    Near values of a quantity have much the same effect, but store 17 says nothing of store 18.
    """
    values = trial.table.values_and_faults("numbers", column.name).values
    ranks = _ranks(values, trial)
    # Rows pile up at an end of a quantity's range, such as 0, as they do not among codes.
    if np.isin(ranks[trial.train], [0, ranks.max()]).mean() > 1 / 3:
        return column
    overall, by_value, by_neighbours = trial.value_errors(ranks)
    gain, neighbours_gain = (overall - by_value).sum(), (overall - by_neighbours).sum()
    # Every column of whole numbers is tried, so one may pass by luck unless the margin is wide.
    if is_clearly_lower(by_value, overall, margin=4) and neighbours_gain < gain / 10:
        remark = "each of its numbers has an effect of its own"
        return replace(column, holds="category", remark=remark, rare_values_tell=True)
    return column


def _as_repeated(column: Column, trial: Trial) -> Column:
    """An ID as a category, if its repeats help: two of a user's rows may predict the third."""
    thin = column.repeated and column.distinct > len(trial.train) / 10
    if column.holds not in ("id", "name", "category") or not thin:
        return column
    table = trial.table
    codes = cell_codes(table.column(column.name), np.arange(len(table)), {})
    overall, by_value, _ = trial.value_errors(codes)
    if not is_clearly_lower(by_value, overall):
        return column
    # A name stays a name, as the features of its characters catch both its spelling and repeats.
    holds = "name" if column.holds == "name" else "category"
    return replace(column, holds=holds, rare_values_tell=column.repeated > column.distinct / 3)


def _ranks(values: Array, trial: Trial) -> Array:
    """Each row's rank among the values that the trial may see."""
    seen = np.unique(values[np.concatenate([trial.train, trial.validation])])
    return np.minimum(np.searchsorted(seen, values), len(seen) - 1)
