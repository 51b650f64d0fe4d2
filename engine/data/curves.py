"""What the scores of two classes give at every threshold, and how true probabilities are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .metrics import Metrics, of_counts

BINS = 10
TOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # where the last bin of a calibration may end


@dataclass(frozen=True)
class Sorted:
    """Each class's scores, in rising order. How many reach a threshold is then a quick search."""

    negatives: Array
    positives: Array

    @classmethod
    def of(cls, scores: Array, labels: Array) -> "Sorted":
        return cls(np.sort(scores.compress(labels == 0)), np.sort(scores.compress(labels == 1)))

    def thresholds(self) -> Array:
        """Every different score, from the highest down."""
        return np.unique(np.concatenate((self.negatives, self.positives)))[::-1]

    def reaching(self, thresholds: Array) -> tuple[Array, Array]:
        """The false positives and the true positives, at each threshold."""
        negatives, positives = self.negatives, self.positives
        false = len(negatives) - negatives.searchsorted(thresholds)
        return false, len(positives) - positives.searchsorted(thresholds)

    def confusion_at(self, threshold: float) -> Array:
        (false,), (true,) = self.reaching(np.array([threshold]))
        return np.array([[len(self.negatives) - false, false], [len(self.positives) - true, true]])

    def best_threshold(self, metric: str) -> float:
        """For scores that are probabilities. The answer has as few digits as will do."""
        thresholds, positives = self.thresholds(), len(self.positives)
        false, true = self.reaching(thresholds)
        merits = {
            "accuracy": true - false,
            "balanced_accuracy": true * len(self.negatives) - false * positives,
            "f1": true / (positives + true + false),
        }
        index = int(merits[metric].argmax())
        # Any threshold from this one down to just above the next gives the same answers.
        high, low = thresholds[index], thresholds[index + 1] if index + 1 < len(thresholds) else 0
        shortened = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
        return next((value for value in shortened if low < value <= high), float(high))


def at_threshold(counts: Array) -> Metrics:
    """The metrics of a confusion matrix of two classes, and its false positive rate."""
    sums = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    negatives, false = int(counts[0].sum()), int(counts[0, 1])
    rate = false / negatives if negatives else np.nan
    return of_counts(*(each.tolist() for each in sums)) | {"false_positive_rate": rate}


class Calibration(NamedTuple):
    """Bins of equal width, from 0 to `top`. An empty one has a mean of nan."""

    top: float
    rows: Array
    predicted: Array  # the mean probability
    observed: Array  # the share of the rows in which it came true

    @property
    def error(self) -> float:
        """The mean gap between the two, over the rows: the expected calibration error."""
        return float(
            np.nansum(self.rows * np.abs(self.predicted - self.observed)) / self.rows.sum()
        )


@np.errstate(invalid="ignore")
def calibration(probabilities: Array, came_true: Array) -> Calibration:
    # A rare class may never be given more than a few per cent, which would fill just one bin.
    top = next(top for top in TOPS if probabilities.max() <= top)
    bins = np.linspace(0, top, BINS + 1)[1:-1].searchsorted(probabilities)
    rows, predicted, observed = (
        np.bincount(bins, w, BINS) for w in (None, probabilities, came_true)
    )
    return Calibration(top, rows, predicted / rows, observed / rows)
