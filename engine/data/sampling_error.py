"""How far a metric might move if other rows had been held out. The model is taken as fixed.

`groups` numbers the rows, from 0, so that those which are not independent share a number.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array

Z = 1.959964  # So many standard errors each way make a 95% interval.
FEWEST_DRAWS = 3  # Fewer rows or groups do not show how much they vary.


class Estimate(NamedTuple):
    value: float
    standard_error: float
    low: float  # the ends of a 95% interval
    high: float


def of_share(hits: float, rows: float) -> Estimate:
    """Wilson's interval. Unlike value ± 2 standard errors, it admits doubt about 20 out of 20."""
    share, prior = hits / rows, Z * Z / rows
    variance = share * (1 - share) / rows
    middle = (share + prior / 2) / (1 + prior)
    reach = Z * math.sqrt(variance + prior / (4 * rows)) / (1 + prior)
    low, high = (middle - reach if hits else 0.0), (middle + reach if hits < rows else 1.0)
    return Estimate(share, math.sqrt(variance), low, high)


def of_mean(parts: Sequence[Estimate]) -> Estimate:
    """The mean of independent estimates. Their errors add as squares, on each side separately."""
    count, value = len(parts), sum(part.value for part in parts) / len(parts)
    return Estimate(
        value,
        math.hypot(*(part.standard_error for part in parts)) / count,
        value - math.hypot(*(part.value - part.low for part in parts)) / count,
        value + math.hypot(*(part.high - part.value for part in parts)) / count,
    )


def design_effect(right: Array, strata: Array, groups: Array | None) -> float:
    """How many of these rows are worth one independent row, in the mean of the strata's shares.

    `right` is a mask. This is Korn and Graubard's correction, which is wider for few groups.
    """
    if groups is None:
        return 1.0
    counts = np.bincount(strata)[strata]
    # This is how far each row moves the result. Within a group such moves may add up.
    moves = (right - np.bincount(strata, right)[strata] / counts) / counts
    sizes, alone = np.bincount(groups), np.square(moves).sum()
    worst = float(np.square(sizes).sum() / len(groups))  # if a group's rows always agree
    if len(sizes) < FEWEST_DRAWS or not alone:
        return worst
    together = np.square(np.bincount(groups, moves)).sum() * len(sizes) / (len(sizes) - 1)
    return float(np.clip(together / alone * (_reach(groups) / Z) ** 2, 1, worst))


def of_classes(
    metric: str, hits: Sequence[int], rows: Sequence[int], effect: float = 1
) -> Estimate:
    """Accuracy or balanced accuracy, given the hits among each class's rows."""
    pairs = [(sum(hits), sum(rows))] if metric == "accuracy" else zip(hits, rows, strict=True)
    return of_mean([of_share(some / effect, every / effect) for some, every in pairs if every])


def of_links(hits: int, rows: int, links: int, effect: float = 1) -> Estimate:
    """F1 in ranking is the share of rows that are right, times a factor that the labels fix."""
    factor = 2 * rows / (rows + max(links, 1))
    return Estimate(*(factor * number for number in of_share(hits / effect, rows / effect)))


@np.errstate(all="ignore")
def of_ratio(sums: Array, counts: Array, groups: Array | None = None) -> Estimate | None:
    """A mean over tokens. Those of one row are not independent, so the rows are the sample."""
    sums, counts = _by_group(sums, groups), _by_group(counts, groups)
    draws, value = len(sums), float(sums.sum() / counts.sum())
    error = float(np.sqrt(np.square(sums - value * counts).sum() * draws / max(draws - 1, 1)))
    error /= float(counts.sum())
    if draws < FEWEST_DRAWS or not math.isfinite(error):
        return None
    reach = _reach(groups) * error
    return Estimate(value, error, max(value - reach, 0.0), value + reach)


@np.errstate(all="ignore")
def of_r2(predicted: Array, labels: Array, groups: Array | None = None) -> Estimate | None:
    """1 − R² is a ratio of two means, so its logarithm is nearer to a bell curve than it is."""
    centred = labels - labels.mean()
    parts = np.square(predicted - labels), np.square(centred), centred, np.ones(len(labels))
    errors, spreads, offsets, sizes = (_by_group(part, groups) for part in parts)
    draws, ratio = len(sizes), errors.sum() / spreads.sum()
    if draws < FEWEST_DRAWS or not np.isfinite(ratio):
        return None
    if not ratio:
        return Estimate(1.0, 0.0, 1.0, 1.0)
    # The jackknife: see how the logarithm moves as each row or group in turn is left out. The
    # other labels' mean then shifts, which takes a little more off their spread.
    left = spreads.sum() - spreads - np.square(offsets) / (len(labels) - sizes)
    of_log = np.sqrt((draws - 1) * np.log((errors.sum() - errors) / left).var())
    reach = _reach(groups) * of_log
    found = 1 - ratio, ratio * of_log, *(1 - ratio * np.exp([reach, -reach]))
    return Estimate(*map(float, found)) if np.isfinite(found).all() else None


def _by_group(values: Array, groups: Array | None) -> Array:
    return values if groups is None else np.bincount(groups, values)


def _reach(groups: Array | None) -> float:
    """How many standard errors make the interval: Student's t, by Fisher's series in 1 / freedom.

    A few large groups among many small ones count as few.
    """
    if groups is None:
        return Z
    freedom = max(len(groups) ** 2 / np.square(np.bincount(groups)).sum() - 1, 1)
    return float(np.polyval([1.59, 2.556, 2.822, 2.372, Z], 1 / freedom))
