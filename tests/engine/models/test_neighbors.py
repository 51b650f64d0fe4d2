"""Nearest neighbours agrees with scikit-learn, and settles ties by rule."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from setups import points, scenario
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from stepgrad.scenarios import UserError


def neighbors(rows, task="classify", batch="all", **model):
    model = {"kind": "neighbors"} | model
    return scenario(rows, data={"task": task}, model=model, train={"batch": batch}).train()


def matrix(rows):
    return np.array([[row["x1"], row["x2"]] for row in rows])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("k", [1, 4, 20])
def test_classes_and_numbers(k, distance, weighted):
    options = {"n_neighbors": k, "metric": distance, "weights": ["uniform", "distance"][weighted]}
    new = matrix(points(30, seed=1))
    for classes, peer in ((3, KNeighborsClassifier), (0, KNeighborsRegressor)):
        rows, task = points(60, classes), "classify" if classes else "regress"
        y = [row["y"] for row in rows]
        oracle = peer(**options).fit(matrix(rows), y)
        trainer = neighbors(rows, task, k=k, distance=distance, weighted=weighted)
        found = trainer.predict(new)
        assert_allclose(np.array(found.labels, float), oracle.predict(new), rtol=1e-6)
        if classes:
            assert_allclose(found.confidence, oracle.predict_proba(new).max(axis=1), rtol=1e-6)
            # Given no rows, scikit-learn too leaves each training row out of its own vote.
            assert trainer.value("train.accuracy") == np.mean(oracle.predict(None) == y)


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
def test_sparse_features(distance):
    random = np.random.default_rng(0)
    x = random.random((60, 400)) * (random.random((60, 400)) < 0.1)
    rows = [
        {"text": " ".join(f"w{n}" for n in np.flatnonzero(row)), "y": n % 3}
        for n, row in enumerate(x)
    ]
    words = [{"kind": "words", "column": "text", "value": "tfidf"}]
    model = {"kind": "neighbors", "k": 3, "distance": distance, "weighted": True}
    trainer = scenario(rows[:40], words, model=model).train()
    dataset = trainer.debugger.dataset
    assert dataset.inputs.sparse
    oracle = KNeighborsClassifier(3, metric=distance, weights="distance")
    oracle.fit(dataset.inputs.matrix.toarray(), dataset.labels)
    new = dataset.pipeline.transform(type(dataset.table).from_rows(rows[40:])).matrix.toarray()
    assert_allclose(trainer.predict(rows[40:]).confidence, oracle.predict_proba(new).max(axis=1))


@pytest.mark.parametrize("k", [1, 17])
def test_equal_distances_go_to_the_earlier_row(k):
    turns = np.exp(1j * np.arange(30))
    rows = [{"x1": z.real, "x2": z.imag, "y": n % 2} for n, z in enumerate(turns.tolist())]
    found = neighbors(rows, batch=1, k=k).explain("0, 0")
    assert [near.example for near in found.neighbors] == list(range(1, k + 1))


def test_a_tied_vote_goes_to_the_first_class():
    rows = [{"x1": 1, "x2": 0, "y": "b"}, {"x1": 3, "x2": 0, "y": "a"}]
    assert neighbors(rows, k=2).explain("0, 0").prediction == "a"


def test_each_step_stores_a_batch_and_there_is_no_loss():
    trainer = neighbors(points(), batch=4, k=99)
    assert trainer.step == 3 and trainer.report()["train"]["loss"] is None
    assert [len(trainer.seek(n).explain("0, 0").neighbors) for n in range(4)] == [0, 4, 8, 11]
    assert 5 not in [near.example for near in trainer.explain(5).neighbors]
    with pytest.raises(UserError, match="no weights"):
        trainer.weights()
