"""Measures of how good a model's answers are."""

import math

import numpy as np

from ..arrays import Array

Metrics = dict[str, float]
LOWER_IS_BETTER = ("loss", "rmse")


def merit(name: str, value: float) -> float:
    """A metric as a number that is higher for a better model. A nan ranks below everything."""
    if math.isnan(value):
        return -math.inf
    return -value if name in LOWER_IS_BETTER else value


def confusion(predicted: Array, labels: Array, classes: int) -> Array:
    """Counts, with a row for each true class and a column for each predicted one."""
    # Each (true, predicted) pair is numbered by its index in the flattened table.
    counts = np.bincount(labels * classes + predicted, minlength=classes * classes)
    return counts.reshape(classes, classes)


def of_classes(predicted: Array, labels: Array, classes: int) -> Metrics:
    hits = np.bincount(labels[predicted == labels], minlength=classes).tolist()
    seen = np.bincount(np.concatenate((labels, predicted)), minlength=classes).tolist()
    # F1 is 2 × hits / (true + predicted). With two classes it is the positive class's; with more,
    # it is the mean over the classes that occur (macro F1).
    counted = [1] if classes == 2 else [c for c in range(classes) if seen[c]]
    f1 = sum(2 * hits[c] / max(seen[c], 1) for c in counted) / len(counted)
    return {"accuracy": sum(hits) / len(labels), "f1": f1}


def of_numbers(predicted: Array, labels: Array) -> Metrics:
    error, variance = float(np.square(predicted - labels).mean()), float(labels.var())
    r2 = 1 - error / variance if variance else float(error == 0)
    return {"rmse": error**0.5, "r2": r2}


def of_links(hits: int, predicted: int, links: int) -> Metrics:
    """Metrics for ranking: `hits` of the `predicted` links are among the true `links`."""
    links = max(links, 1)
    return {
        "precision": hits / predicted,
        "recall": hits / links,
        "f1": 2 * hits / (predicted + links),
    }
