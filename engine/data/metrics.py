"""Measures of how good a model's answers are. One that the rows cannot define is nan."""

import math

import numpy as np

from ..arrays import Array
from .metric_names import LOWER_IS_BETTER, OF_ORDER

Metrics = dict[str, float]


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


def class_counts(predicted: Array, labels: Array, classes: int) -> list[list[int]]:
    """For each class: its hits, its true rows, and the rows that were predicted to be it."""
    if classes == 2:  # This is several times as quick, and training asks for it often.
        rows, both = len(labels), int(np.count_nonzero(predicted & labels))
        true, said = int(np.count_nonzero(labels)), int(np.count_nonzero(predicted))
        return [[rows - true - said + both, both], [rows - true, true], [rows - said, said]]
    answers = labels[predicted == labels], labels, predicted
    return [np.bincount(some, minlength=classes).tolist() for some in answers]


def of_class(hits: int, true: int, predicted: int) -> Metrics:
    """One class against the rest. A class that is never predicted has a precision of 0."""
    return {
        "precision": hits / max(predicted, 1),
        "recall": hits / true if true else math.nan,
        "f1": 2 * hits / max(true + predicted, 1),
    }


def of_classes(predicted: Array, labels: Array, classes: int) -> Metrics:
    return of_counts(*class_counts(predicted, labels, classes))


def of_counts(hits: list[int], true: list[int], said: list[int]) -> Metrics:
    """With two classes, F1 is the positive one's. With more, it is their mean (macro F1)."""
    classes = len(hits)
    recalls = [hits[c] / true[c] for c in range(classes) if true[c]]
    counted = [1] if classes == 2 else [c for c in range(classes) if true[c] + said[c]]
    found = {
        "accuracy": sum(hits) / sum(true),
        "f1": sum(2 * hits[c] / max(true[c] + said[c], 1) for c in counted) / len(counted),
        "balanced_accuracy": sum(recalls) / len(recalls),
    }
    return found | of_class(hits[1], true[1], said[1]) if classes == 2 else found


def of_order(scores: Array, labels: Array) -> Metrics:
    """How well one score for each row puts the positive rows above the negative ones."""
    positive = labels == 1
    positives, negatives = np.sort(scores.compress(positive)), np.sort(scores.compress(~positive))
    if not len(positives) or np.isnan(scores).any():
        return dict.fromkeys(OF_ORDER, math.nan)
    # AUC is the share of (positive, negative) pairs that are in the right order. A tie is half.
    below, not_above = (negatives.searchsorted(positives, side) for side in ("left", "right"))
    pairs = len(positives) * len(negatives)
    auc = int(below.sum() + not_above.sum()) / (2 * pairs) if pairs else math.nan
    # Take each positive row's score as the threshold, and average the precisions that result.
    hits = len(positives) - positives.searchsorted(positives)
    precisions = hits / (hits + len(negatives) - below)
    return {"auc": auc, "average_precision": float(precisions.sum()) / len(positives)}


def of_numbers(predicted: Array, labels: Array) -> Metrics:
    rows, errors = len(labels), predicted - labels
    squared = float(np.square(errors).sum()) / rows
    variance = float(np.square(labels - labels.sum() / rows).sum()) / rows
    # R² sets the errors against the labels' spread. Equal labels have none, except by rounding.
    r2 = 1 - squared / variance if variance and labels.min() < labels.max() else math.nan
    return {"rmse": squared**0.5, "r2": r2, "mae": float(np.abs(errors).sum()) / rows}


def of_links(hits: int, predicted: int, links: int) -> Metrics:
    """Metrics for ranking: `hits` of the `predicted` links are among the true `links`."""
    return of_class(hits, max(links, 1), predicted)
