"""The estimators keep scikit-learn's contract, and do with rows what its users expect."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array
from setups import texts
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from stepgrad.scenarios import load
from stepgrad.scenarios.estimators import StepgradClassifier, StepgradRegressor

QUICK = {"hidden": (), "epochs": 20, "rate": 0.1}
EXEMPT = {
    f"check_sample_weight_equivalence_on_{form}_data": "Copies of a row change the batches, the "
    "number of updates and the scaling, so they give a close model and not an equal one."
    for form in ("dense", "sparse")
}
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 3))
NUMBER = X @ [1, -2, 0.5]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [StepgradClassifier, StepgradRegressor])
def test_scikit_learns_own_checks(kind):
    results = check_estimator(kind(**QUICK), expected_failed_checks=EXEMPT, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 50


def test_nothing_else_imports_scikit_learn():
    code = (
        "import sys; from stepgrad.scenarios import load; import stepgrad.tui.cli.headless.export; "
        "import stepgrad.scenarios.importing.starting; load('xor')._repr_html_(); "
        "sys.exit(bool({'sklearn', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_grid_search_over_a_pipeline_finds_the_network_and_pickles():
    y = X[:, 0] * X[:, 1] > 0
    pipeline = make_pipeline(StandardScaler(), StepgradClassifier(epochs=60, rate=0.03))
    search = GridSearchCV(
        pipeline, {"stepgradclassifier__hidden": [(), 16]}, cv=2, scoring="roc_auc"
    )
    assert search.fit(X, y).best_params_ == {"stepgradclassifier__hidden": 16}
    assert search.best_score_ > 0.85
    assert (pickle.loads(pickle.dumps(search)).predict_proba(X) == search.predict_proba(X)).all()


@pytest.mark.parametrize("rows", [X, [row["text"] for row in texts(120)]], ids=["numbers", "text"])
def test_it_learns_from_every_row_unless_told_to_hold_some_out(rows):
    y = np.arange(120) % 2
    report = StepgradClassifier(()).fit(rows, y).trainer_.report()
    assert (report["train"]["rows"], report["validation"], report["test"]) == (120, None, None)
    report = StepgradClassifier((), validation=0.25).fit(rows, y).trainer_.report()
    assert (report["train"]["rows"], report["validation"]["rows"], report["test"]) == (90, 30, None)


@pytest.mark.parametrize("given", [{"hidden": ()}, {"candidate": "small network", "epochs": 3}])
def test_a_model_that_is_settled_already_is_trained_once(given, monkeypatch):
    monkeypatch.delattr("stepgrad.scenarios.fitting.Problem")  # A second run would be made of one.
    trainer = StepgradRegressor(**given).fit(X, NUMBER).trainer_
    assert trainer.report()["train"]["rows"] == 120 and not trainer.report()["candidates"]
    assert trainer.step == trainer.debugger.timeline.planned_end


def test_given_epochs_are_all_trained():
    rows = [row["text"] for row in texts(120)]
    noise = np.random.default_rng(1).integers(2, size=120)
    assert StepgradClassifier((), epochs=30).fit(rows, noise).trainer_.report()["epoch"] == 30
    assert StepgradClassifier(()).fit(rows, noise).trainer_.report()["epoch"] < 10


def test_a_column_of_numbers_is_used_though_it_looks_like_an_id_or_a_leak():
    x = pd.DataFrame({"id": np.arange(120), "noise": X[:, 0], "target": X[:, 1]})
    for rows in (x, x.to_numpy()):
        assert StepgradRegressor(()).fit(rows, 2 * x["id"]).score(rows, 2 * x["id"]) > 0.99


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_may_hold_words_and_gaps(library):
    city = np.array(["Oslo", "Rome", "Bern"])[np.arange(120) % 3]
    y = NUMBER + 9 * (city == "Rome")
    columns = {"a": X[:, 0], "b": X[:, 1], "weight": X[:, 2].copy(), "city": city.tolist()}
    columns["weight"][::9] = np.nan
    frame = library.DataFrame(columns)
    model = StepgradRegressor(()).fit(frame, y, sample_weight=np.ones(120))
    assert model.score(frame, y) > 0.99 and list(model.feature_names_in_) == list(columns)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["b", "a", "weight", "city"]])
    with pytest.warns(UserWarning, match="feature names"):
        assert (model.predict(frame.to_numpy()) == model.predict(frame)).all()


def test_a_column_that_is_left_out_is_warned_of():
    frame = pd.DataFrame({"a": X[:, 0], "user_id": [f"u{n}" for n in range(120)]})
    with pytest.warns(UserWarning, match="Left out, as an ID: user_id"):
        StepgradRegressor(**QUICK).fit(frame, NUMBER)


@pytest.mark.parametrize(
    "names", [["NA", "x", ""], ["a", "A", "a "], [-1, 7, 3], ["1", "1.0", "2"]]
)
def test_every_distinct_label_is_a_class(names):
    y = np.array(names)[NUMBER.argsort().argsort() // 40]
    model = StepgradClassifier(()).fit(X, y)
    assert model.predict(X).dtype == y.dtype and model.score(X, y) > 0.9
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()


def test_probabilities_follow_classes_when_the_first_is_the_rare_one():
    y = (NUMBER > -2).astype(int)
    model = StepgradClassifier(()).fit(X, y)
    assert model.trainer_.report()["classes"] == ["1", "0"]
    assert model.predict_proba(X)[y == 1, 1].mean() > 0.9
    assert not hasattr(StepgradClassifier(loss="hinge"), "predict_proba")


def test_sample_weights_give_weighted_least_squares():
    weights = np.where(np.arange(120) % 2, 9.0, 1.0)
    y = NUMBER + 4 * (weights > 1) * X[:, 0]
    found = StepgradRegressor((), l2=0).fit(X, y, sample_weight=weights).predict(X)
    weighted, plain = (LinearRegression().fit(X, y, w).predict(X) for w in (weights, None))
    assert abs(found - weighted).max() < 0.05 * abs(plain - weighted).max()


def test_rows_that_weigh_nothing_change_nothing():
    x, y = np.vstack([X, 1000 * X[:9]]), np.r_[NUMBER, np.zeros(9)]
    found = StepgradRegressor(**QUICK).fit(x, y, sample_weight=np.arange(129) < 120)
    alone = StepgradRegressor(**QUICK).fit(X, NUMBER, sample_weight=np.ones(120))
    assert (found.predict(X) == alone.predict(X)).all()


def test_sparse_and_dense_rows_may_be_mixed():
    for rows in (X, csr_array(X)):
        model = StepgradRegressor(()).fit(rows, NUMBER)
        assert model.score(X, NUMBER) > 0.95
        assert model.predict(csr_array(X)) == pytest.approx(model.predict(X))


def test_the_trainer_is_the_users_to_move_and_a_pickle_holds_no_rows(tmp_path):
    x = X.copy()
    x[5, 0] = 0.123456789012
    model = StepgradRegressor(**QUICK).fit(x, NUMBER)
    expected = model.predict(x)
    model.trainer_.save(path := tmp_path / "m.run.json")
    assert b"0.123456789012" in path.read_bytes()
    assert load(path).predict(x).labels == expected.tolist()
    model.trainer_.seek(0)
    pickled = pickle.dumps(model)
    assert b"0.123456789012" not in pickled and x[5, :1].tobytes() not in pickled
    assert (pickle.loads(pickled).predict(x) == expected).all()
    assert model.trainer_.step == 0 and (model.predict(x) == expected).all()
    with pytest.raises(AttributeError, match="not the training rows"):
        _ = pickle.loads(pickled).trainer_


@pytest.mark.parametrize(
    ("parameters", "said"),
    [({"rate": -1}, "train.rate"), ({"optimizer": "sgd", "rate": 1e9, "epochs": 50}, "Diverged")],
)
def test_bad_parameters_raise_a_value_error(parameters, said):
    with pytest.raises(ValueError, match=said):
        StepgradRegressor((), **parameters).fit(X, NUMBER)
