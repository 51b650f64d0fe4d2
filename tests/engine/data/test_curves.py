"""Curves, calibration and sampling errors, against scikit-learn, SciPy and simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from stepgrad.engine.data import sampling_error
from stepgrad.engine.data.curves import Sorted, at_threshold, calibration
from stepgrad.engine.data.metrics import of_order

# Half of the probabilities are drawn from a few, so that ties are the rule.
PROBABILITY = st.sampled_from([0.0, 0.25, 0.5, 1.0]) | st.floats(0, 1)
ROWS = (
    st.lists(st.tuples(PROBABILITY, st.integers(0, 1)), min_size=2, max_size=40)
    .map(lambda pairs: tuple(map(np.array, zip(*pairs, strict=True))))
    .filter(lambda rows: np.ptp(rows[1]))
)
cases = settings(derandomize=True, max_examples=60, deadline=None)


@cases
@given(ROWS)
def test_both_curves_and_their_areas(rows):
    scores, labels = rows
    ordered = Sorted.of(scores, labels)
    false, true = ordered.reaching(ordered.thresholds())
    rates, recalls, thresholds = metrics.roc_curve(labels, scores, drop_intermediate=False)
    assert ordered.thresholds().tolist() == thresholds[1:].tolist()
    assert false / (labels == 0).sum() == pytest.approx(rates[1:])
    assert true / labels.sum() == pytest.approx(recalls[1:])
    precisions, _, _ = metrics.precision_recall_curve(labels, scores)
    assert true / (true + false) == pytest.approx(precisions[-2::-1])
    assert of_order(scores, labels) == pytest.approx(
        {
            "auc": metrics.roc_auc_score(labels, scores),
            "average_precision": metrics.average_precision_score(labels, scores),
        },
        abs=1e-12,
    )


@cases
@given(ROWS, PROBABILITY)
def test_the_matrix_at_any_threshold(rows, threshold):
    scores, labels = rows
    counts = Sorted.of(scores, labels).confusion_at(threshold)
    assert counts.tolist() == metrics.confusion_matrix(labels, scores >= threshold).tolist()
    rate = (scores[labels == 0] >= threshold).mean()
    assert at_threshold(counts)["false_positive_rate"] == pytest.approx(rate)


@cases
@given(ROWS, st.sampled_from(["accuracy", "balanced_accuracy", "f1"]))
def test_no_threshold_beats_the_best(rows, metric):
    scores, labels = rows
    ordered = Sorted.of(scores, labels)
    best, *others = (
        at_threshold(ordered.confusion_at(threshold))[metric]
        for threshold in (ordered.best_threshold(metric), *scores)
    )
    assert best == pytest.approx(max(others))


@cases
@given(ROWS)
def test_calibration(rows):
    scores, labels = np.append(rows[0], 0.95), np.append(rows[1], 1)
    found = calibration(scores, labels)
    observed, predicted = calibration_curve(labels, scores, n_bins=10)
    assert found.observed[found.rows > 0] == pytest.approx(observed)
    assert found.predicted[found.rows > 0] == pytest.approx(predicted)


def test_small_probabilities_get_small_bins():
    found = calibration(np.array([0.001, 0.001, 0.04, 0.04]), np.array([0, 0, 0, 1]))
    assert found.top == 0.05 and found.rows.tolist() == [2, 0, 0, 0, 0, 0, 0, 2, 0, 0]
    assert found.error == pytest.approx((0.001 + 0.46) / 2)


@pytest.mark.parametrize(("hits", "rows"), [(0, 5), (1, 103), (30, 52), (20, 20), (1, 1)])
def test_the_interval_of_a_share_is_wilsons(hits, rows):
    expected = binomtest(hits, rows).proportion_ci(method="wilson")
    assert sampling_error.of_share(hits, rows)[2:] == pytest.approx(tuple(expected), abs=1e-6)


def test_an_interval_holds_the_truth_about_95_times_in_100():
    random, balanced, r2 = np.random.default_rng(0), [], []
    for _ in range(1000):
        hits = random.binomial([1000, 25], [0.98, 0.6]).tolist()
        found = sampling_error.of_classes("balanced_accuracy", hits, [1000, 25])
        balanced.append(found.low <= 0.79 <= found.high)
        predicted = 2 * random.normal(size=100)
        found = sampling_error.of_r2(predicted, predicted + random.normal(size=100))
        r2.append(found.low <= 0.8 <= found.high)
    assert [np.mean(balanced), np.mean(r2)] == pytest.approx([0.95, 0.95], abs=0.02)
