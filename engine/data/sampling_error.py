"""How far a metric might move if other rows had been held out. The model is taken as fixed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array

Z = 1.959964  # So many standard errors each way make a 95% interval.


class Estimate(NamedTuple):
    value: float
    standard_error: float
    low: float  # the ends of a 95% interval
    high: float


def of_share(hits: int, rows: int) -> Estimate:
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


def of_classes(metric: str, hits: Sequence[int], rows: Sequence[int]) -> Estimate:
    """Accuracy or balanced accuracy, given the hits among each class's rows."""
    if metric == "accuracy":
        return of_share(sum(hits), sum(rows))
    return of_mean([of_share(*pair) for pair in zip(hits, rows, strict=True) if pair[1]])


def of_links(hits: int, rows: int, links: int) -> Estimate:
    """F1 in ranking is the share of rows that are right, times a factor that the labels fix."""
    factor = 2 * rows / (rows + max(links, 1))
    return Estimate(*(factor * number for number in of_share(hits, rows)))


@np.errstate(all="ignore")
def of_ratio(sums: Array, counts: Array) -> Estimate | None:
    """A mean over tokens. Those of one row are not independent, so the rows are the sample."""
    rows, value = len(sums), float(sums.sum() / counts.sum())
    error = float(np.sqrt(np.square(sums - value * counts).sum() * rows / max(rows - 1, 1)))
    error /= float(counts.sum())
    if rows < 3 or not math.isfinite(error):
        return None
    return Estimate(value, error, max(value - Z * error, 0.0), value + Z * error)


@np.errstate(all="ignore")
def of_r2(predicted: Array, labels: Array) -> Estimate | None:
    """1 − R² is a ratio of two means, so its logarithm is nearer to a bell curve than it is."""
    errors, spreads = np.square(predicted - labels), np.square(labels - labels.mean())
    rows, ratio = len(labels), errors.mean() / spreads.mean()
    if rows < 3 or not np.isfinite(ratio):
        return None
    if not ratio:
        return Estimate(1.0, 0.0, 1.0, 1.0)
    # The jackknife: see how the logarithm moves as each row in turn is left out.
    others = (errors.sum() - errors) / (spreads.sum() - spreads * rows / (rows - 1))
    of_log = np.sqrt((rows - 1) * np.log(others).var())
    found = 1 - ratio, ratio * of_log, *(1 - ratio * np.exp([Z * of_log, -Z * of_log]))
    return Estimate(*map(float, found)) if np.isfinite(found).all() else None
