"""Measures of how nearly one column gives the target away.

The guess leaves out a column that does so exactly, and a finding names one that comes close.
"""

import numpy as np

from ..arrays import Array


def lookup_answers(codes: Array, classes: Array) -> Array:
    """For each row, the commonest class among the rows that share its code."""
    width = int(classes.max()) + 1
    pairs, counts = np.unique(codes * width + classes, return_counts=True)
    commonest = np.zeros(int(codes.max()) + 1, np.intp)
    # Of several writes to one place the last one holds, so the largest count goes last.
    pairs = pairs[np.argsort(counts, kind="stable")]
    commonest[pairs // width] = pairs % width
    return commonest[codes]


def baseline_mistakes(classes: Array) -> int:
    """How many rows are wrong if every one is given the commonest class."""
    return len(classes) - int(np.bincount(classes).max())


@np.errstate(all="ignore")
def closest_correlation(x: Array, y: Array) -> Array:
    """For each column of x, the size of its correlation with y, or with either as a logarithm."""
    forms = [(x, y), (np.log(x), y), (x, np.log(y)), (np.log1p(x), y), (x, np.log1p(y))]
    closest = np.zeros(x.shape[1])
    for columns, target in forms:
        closest = np.fmax(closest, np.abs(correlations(columns, target)))
    return closest


@np.errstate(all="ignore")
def correlations(x: Array, y: Array) -> Array:
    """Of each column of x with y, over the rows in which that column is not missing."""
    known = ~np.isnan(x)
    # A logarithm is missing where a number is negative, and a few rows alone could fit by luck.
    counts = np.where(known.mean(axis=0) >= 0.5, known.sum(axis=0), np.nan)
    x, ys = np.where(known, x, 0), np.where(known, y[:, None], 0)
    x, ys = (np.where(known, each - each.sum(axis=0) / counts, 0) for each in (x, ys))
    return (x * ys).sum(axis=0) / np.sqrt(np.square(x).sum(axis=0) * np.square(ys).sum(axis=0))
