"""The values of a column that are worth trying: a spread of numbers or dates, or its categories."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ....arrays import Array, Rows
from ....data.columns import cell_text
from ....data.dataset import Dataset
from ....features.tabular.category import Category
from ....features.tabular.dates import CYCLES, Date, cycle_indices
from ....features.template import Fitted, Template
from .swapping import Swap, sample

POINTS, CATEGORIES = 40, 50  # the most values that are tried
TAIL = 0.01  # So much at each end is left out, or one outlier would squeeze the rest together.
SAMPLE, SAMPLE_CELLS = 5000, 1_000_000  # The values are found in at most so many training rows.
LONGEST = 80  # characters of a category's name
MISSING, RARE = "missing", "rare values"
NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True, eq=False)
class Trials:
    swap: Swap
    values: Array  # floats, datetime64 or names. A missing number or date comes last.
    donors: list[Rows]  # for each value, training rows that hold it
    shares: Array  # of the training rows that hold each value, or lie nearest to it
    locate: Callable[[int], int | None]  # from a row to the index of its value, if it has one


def trial_makers(dataset: Dataset, swaps: dict[str, Swap]) -> dict[str, Callable[[], Trials]]:
    """For each column of numbers, dates or categories. A date's cycles follow it, by themselves."""
    makers: dict[str, dict[str, Callable[[], Trials]]] = {name: {} for name in swaps}
    for template, fitted, part in dataset.pipeline.parts():
        categories = template.columns if isinstance(template, Category) else []
        for name in swaps.keys() & categories:
            makers[name].setdefault(name, partial(_categories, dataset, swaps[name], part))
        for name in swaps.keys() & template.parsed_columns():
            makers[name][name] = partial(_along, dataset, swaps[name], template, fitted)
        if isinstance(template, Date) and template.column in swaps:
            start = part.start + bool(fitted.state["trend"])
            for cycle, seen in fitted.state["seen"]:
                # Only the cycle's own features change, so a month is not confused with the trend.
                swap = Swap(template.column, np.arange(start, start := start + len(seen)))
                maker = partial(_cycle, dataset, swap, template, fitted, cycle)
                makers[template.column][f"{template.column} {cycle}"] = maker
    return {name: maker for own in makers.values() for name, maker in own.items()}


def _sample(dataset: Dataset) -> Rows:
    count = min(SAMPLE, SAMPLE_CELLS / max(dataset.inputs.active, 1))
    return sample(dataset.splits["train"], max(int(count), POINTS))


def _along(dataset: Dataset, swap: Swap, template: Template, fitted: Fitted) -> Trials:
    """Numbers or dates, from low to high."""
    table, name, rows = dataset.table.read_as(fitted.formats), swap.column, _sample(dataset)
    if isinstance(template, Date):
        every, dated = template.seconds(table), True
    else:
        found = table.parsed(template.parsed_columns()[name], name)
        every, dated = found.reading.values, found.format.dated
    missing, known = rows[np.isnan(every[rows])], rows[~np.isnan(every[rows])]
    known = known[np.argsort(every[known], kind="stable")]
    if dated and len(np.unique(every[known])) > POINTS:
        # Each point is a stretch of time, or the weekday that it fell on would show as noise.
        donors = [sample(some, len(some)) for some in np.array_split(known, POINTS)]
        values = np.array([every[some].mean() for some in donors])
    else:
        donors = list(known[_spread(every[known])][:, None])
        values = np.array([every[some[0]] for some in donors])
    borders, count = values[:-1] / 2 + values[1:] / 2, len(values)
    counts = np.bincount(borders.searchsorted(every[known]), minlength=count)
    if len(missing):
        values, counts = np.append(values, np.nan), np.append(counts, len(missing))
        donors.append(missing)

    def locate(row: int) -> int | None:
        if np.isnan(every[row]):
            return count if len(missing) else None
        return int(borders.searchsorted(every[row])) if count else None

    values = values.round().astype("datetime64[s]") if dated else values
    return Trials(swap, values, donors, counts / len(rows), locate)


def _spread(rising: Array) -> Rows:
    """The indices of a few distinct values: some evenly spaced, and some where most rows are."""
    distinct, first = np.unique(rising, return_index=True)
    if len(distinct) <= POINTS:
        return first
    levels = np.linspace(TAIL, 1 - TAIL, POINTS // 2)
    crowded = np.quantile(rising, levels, method="nearest")
    if crowded[0] == crowded[-1]:  # Nearly every row holds one value, so the others must do.
        crowded = np.quantile(distinct, levels, method="nearest")
        crowded = np.sort(np.append(crowded[1:], rising[len(rising) // 2]))
    even = np.linspace(crowded[0], crowded[-1], POINTS // 2)
    return first[np.unique(distinct.searchsorted(np.concatenate([crowded, even])))]


def _categories(dataset: Dataset, swap: Swap, part: slice) -> Trials:
    """The commonest first, or numbers from low to high. They are told apart by their features."""
    features = swap.copied[(swap.copied >= part.start) & (swap.copied < part.stop)]
    cells = dataset.table.column(swap.column)

    def codes_of(rows: Rows) -> Array:
        """Each row's feature, counted from 1; or 0 for a value too rare to have one."""
        return (dataset.inputs.block(rows)[:, features] != 0) @ np.arange(1, len(features) + 1)

    def name(code: int, row: int) -> str:
        text = " ".join(cell_text(cells[row]).split())[:LONGEST]
        return (text or MISSING) if code else RARE

    rows = _sample(dataset)
    codes = codes_of(rows)
    counts = np.bincount(codes)
    tried = [code for code in np.argsort(-counts, kind="stable")[:CATEGORIES] if counts[code]]
    names = {int(code): name(code, rows[codes == code][0]) for code in tried}
    numbers = {code: float(text) for code, text in names.items() if NUMBER.fullmatch(text)}
    if all(code in numbers or text in (MISSING, RARE) for code, text in names.items()):
        names = dict(sorted(names.items(), key=lambda item: numbers.get(item[0], np.inf)))
    return _named(swap, names, rows, codes_of)


def _cycle(dataset: Dataset, swap: Swap, template: Date, fitted: Fitted, cycle: str) -> Trials:
    """The months, the weekdays or the hours, in their own order."""
    seconds, rows = template.seconds(dataset.table.read_as(fitted.formats)), _sample(dataset)
    seen = np.unique(cycle_indices(seconds[rows], cycle)).tolist()
    names = {index: CYCLES[cycle][index] for index in seen if index >= 0}
    return _named(swap, names, rows, lambda some: cycle_indices(seconds[some], cycle))


def _named(
    swap: Swap, names: dict[int, str], rows: Rows, codes_of: Callable[[Rows], Array]
) -> Trials:
    codes, positions = codes_of(rows), {code: index for index, code in enumerate(names)}
    donors = [rows[codes == code] for code in names]
    shares = np.array([len(some) for some in donors]) / len(rows)

    def locate(row: int) -> int | None:
        return positions.get(int(codes_of(np.array([row]))[0]))

    return Trials(swap, np.array(list(names.values()), str), donors, shares, locate)
