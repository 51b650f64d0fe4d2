"""Every metric against scikit-learn's, on random rows with many ties."""

import math
import warnings

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics
from stepgrad.engine.data.tasks import Classify, Regress

TWO = Classify(["no", "yes"])


@pytest.fixture(autouse=True)
def quiet_oracle():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        yield


def two_classes(seed):
    """Scores that take 1, 2, 5 or very many values, and labels from balanced to lopsided."""
    random = np.random.default_rng(seed)
    size = random.integers(2, 200)
    labels = (random.random(size) < random.choice([0.03, 0.5, 0.9])).astype(np.intp)
    labels[:2] = 0, 1
    scores = random.normal(size=size) + labels * random.normal()
    step = (100, 4, 1, 1e-9)[seed % 4]
    return np.round(scores / step) * step, labels


def expected_of_two(predicted, scores, labels):
    return {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "f1": metrics.f1_score(labels, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
        "precision": metrics.precision_score(labels, predicted),
        "recall": metrics.recall_score(labels, predicted),
        "auc": metrics.roc_auc_score(labels, scores),
        "average_precision": metrics.average_precision_score(labels, scores),
    }


@pytest.mark.parametrize("seed", range(40))
def test_two_classes_with_one_score_or_two(seed):
    scores, labels = two_classes(seed)
    found = TWO.measure(scores[:, None], labels)
    assert found == pytest.approx(expected_of_two(scores >= 0, scores, labels), abs=1e-12)
    assert tuple(found) == TWO.metric_names
    pair = np.column_stack((-scores, scores))
    assert TWO.measure(pair, labels) == pytest.approx(
        expected_of_two(scores > 0, scores, labels), abs=1e-12
    )


@pytest.mark.parametrize("seed", range(12))
def test_a_threshold_moves_the_answers_and_not_the_order(seed):
    scores, labels = two_classes(seed)
    threshold = (0, 0.2, 0.9)[seed % 3]
    found = Classify(TWO.classes, threshold).measure(scores[:, None], labels)
    assert found == pytest.approx(expected_of_two(expit(scores) >= threshold, scores, labels))


def test_a_probability_that_equals_the_threshold_is_positive():
    scores = np.random.default_rng(0).normal(size=(50, 1))
    for row, probability in enumerate(TWO.positive_probability(scores)):
        assert Classify(TWO.classes, probability).predict(scores)[row] == 1
    eight_of_ten = np.array([[0.2, np.full(8, 0.1).cumsum()[-1]]])
    assert eight_of_ten[0, 1] < 0.8
    assert Classify(TWO.classes, 0.8, votes=True).predict(eight_of_ten) == 1


def test_scores_too_high_for_a_probability_keep_their_order():
    assert TWO.measure(np.array([[50.0], [60.0], [math.inf]]), np.array([0, 1, 1]))["auc"] == 1


@pytest.mark.parametrize("seed", range(20))
def test_many_classes_some_of_which_are_absent(seed):
    random = np.random.default_rng(seed)
    classes, size = random.integers(3, 12), random.integers(1, 40)
    labels, scores = random.integers(classes, size=size), random.integers(3, size=(size, classes))
    predicted = scores.argmax(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(labels, predicted),
        "f1": metrics.f1_score(labels, predicted, average="macro"),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
    }
    task = Classify([str(number) for number in range(classes)])
    assert task.measure(scores.astype(float), labels) == pytest.approx(expected, abs=1e-12)


def undefined(scores, labels):
    found = TWO.measure(np.array(scores, float)[:, None], np.array(labels))
    return {name for name, value in found.items() if math.isnan(value)}


def test_what_the_rows_cannot_define_is_nan():
    assert undefined([-1, 1, 2], [0, 0, 0]) == {"recall", "auc", "average_precision"}
    assert undefined([-1, 1, 2], [1, 1, 1]) == {"auc"}
    assert undefined([-1, math.nan, 2], [0, 1, 1]) == {"auc", "average_precision"}


@pytest.mark.parametrize("seed", range(12))
def test_numbers_in_their_own_units(seed):
    random = np.random.default_rng(seed)
    scores, labels = random.normal(size=30), np.exp(random.normal(size=30) * (seed % 4))
    task = Regress(random.normal(), 0.5, log=seed % 3 == 0)
    predicted = scores * 0.5 + task.mean
    predicted = np.exp(predicted) if task.log else predicted
    expected = {
        "rmse": metrics.root_mean_squared_error(labels, predicted),
        "r2": metrics.r2_score(labels, predicted) if seed % 4 else np.nan,  # of equal labels
        "mae": metrics.mean_absolute_error(labels, predicted),
    }
    assert task.measure(scores[:, None], labels) == pytest.approx(expected, nan_ok=True)


def test_a_log_target_goes_there_and_back_and_its_baseline_is_the_mean():
    task, labels = Regress(2.0, 3.0, log=True), np.array([0.01, 1, 1000])
    assert task.predict(task.as_score(labels)[:, None]) == pytest.approx(labels)
    assert task.predict(task.constant_scores(labels)[None]) == pytest.approx(labels.mean())
    assert np.isfinite(task.as_score(np.array([0, -5.0]))).all()
