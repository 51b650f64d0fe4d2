"""An imported model predicts as its source did. The source itself is the oracle."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array
from setups import bits, stepgrad
from sklearn import linear_model as linear
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC, LinearSVR
from stepgrad.scenarios import UserError, load, load_model

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RANDOM = np.random.default_rng(0)
X, NEW = (RANDOM.normal(size=(count, 3)) * [1, 5, 0.2] + [0, 9, -3] for count in (120, 30))
NUMBER = X @ [1, -0.3, 4] + RANDOM.normal(size=120)
RANK = NUMBER.argsort().argsort()
# Our order of these differs from scikit-learn's, and the rare one of two sorts first.
TWO = np.where(RANK < 30, "Bad", "apt")
THREE = np.array(["b", "C", "a"])[RANK // 40]
MLP = {"max_iter": 30, "random_state": 0, "learning_rate_init": 0.02}


def assert_same(model, source, rows):
    found, expected = model.predict(rows), source.predict(rows)
    if found.classes is None:
        assert found.labels == pytest.approx(expected, rel=1e-9, abs=1e-9)
        return
    assert found.labels == expected.tolist()
    if found.probabilities is not None:
        order = [found.classes.index(label) for label in source.classes_]
        assert found.probabilities[:, order] == pytest.approx(source.predict_proba(rows), abs=1e-9)


@pytest.mark.parametrize("y", [TWO, THREE, RANK // 40 * 5, RANK > 50], ids=range(4))
@pytest.mark.parametrize(
    "source",
    [
        linear.LogisticRegression(),
        linear.RidgeClassifier(),
        linear.Perceptron(),
        linear.SGDClassifier(random_state=0, fit_intercept=False),
        LinearSVC(),
        LinearDiscriminantAnalysis(),
        make_pipeline(pre.StandardScaler(), MLPClassifier((6, 4), **MLP)),
        make_pipeline(pre.MinMaxScaler((-1, 3)), MLPClassifier(5, activation="logistic", **MLP)),
    ],
    ids=lambda source: repr(source)[:30],
)
def test_a_classifier_predicts_as_its_source_did(source, y):
    assert_same(load(X, y, start=source.fit(X, y)), source, NEW)


@pytest.mark.parametrize(
    "source",
    [
        linear.LinearRegression(),
        linear.Lasso(0.1, fit_intercept=False),
        linear.HuberRegressor(),
        linear.SGDRegressor(random_state=0),
        LinearSVR(random_state=0),
        make_pipeline(pre.RobustScaler(), "passthrough", pre.MaxAbsScaler(), linear.Ridge()),
        make_pipeline(pre.StandardScaler(with_mean=False), pre.MinMaxScaler(), linear.Ridge()),
        make_pipeline(
            pre.StandardScaler(with_std=False), MLPRegressor(hidden_layer_sizes=4, **MLP)
        ),
        GridSearchCV(make_pipeline(pre.StandardScaler(), linear.Ridge()), {"ridge__alpha": [1, 9]}),
    ],
    ids=lambda source: repr(source)[:30],
)
def test_a_regressor_predicts_as_its_source_did(source):
    y = NUMBER.round()  # Whole numbers must not be taken for classes.
    assert_same(load(X, y, start=source.fit(X, y)), source, NEW)


def test_the_weights_are_the_sources_own_and_either_class_may_be_positive():
    source = make_pipeline(pre.StandardScaler(), linear.LogisticRegression()).fit(X, TWO)
    assert (load(X, TWO, start=source).weights()["layer1.weights"] == source[-1].coef_.T).all()
    for settings in ({"data.positive": "Bad"}, {"train.loss": "cross-entropy"}):
        assert_same(load(X, TWO, start=source, settings=settings), source, NEW)


def test_no_model_is_searched_for_when_one_is_given(monkeypatch):
    monkeypatch.delattr("stepgrad.scenarios.search.search.Search")
    x = np.random.default_rng(0).normal(size=(200, 3))
    y = x[:, 0] > 0
    assert load(x, y, start=linear.LogisticRegression().fit(x, y)).report()["candidates"] is None


def test_one_against_the_rest_gives_the_same_probabilities():
    source = make_pipeline(pre.StandardScaler(), linear.SGDClassifier("log_loss", random_state=0))
    trainer = load(X, THREE, start=source.set_params(sgdclassifier__alpha=0.1).fit(X, THREE))
    assert trainer.predict(NEW).probabilities is not None
    assert_same(trainer, source, NEW)


def test_rows_that_it_may_have_been_fitted_on_are_held_out_only_if_asked():
    source = linear.LogisticRegression().fit(X, THREE)
    report = load(X, THREE, start=source).report()
    assert report["train"]["accuracy"] == pytest.approx(source.score(X, THREE))
    assert report["validation"] is report["test"] is report["headline"]["low"] is None
    asked = load(X, THREE, start=source, settings={"data.test": 0.25}).report()
    assert asked["test"]["rows"] == 30 and asked["validation"] is None


def frame(x, seed):
    random = np.random.default_rng(seed)
    made = pd.DataFrame(x, columns=["age", "pay", "debt"])
    made["city"] = random.choice(["Oslo", "oslo", "Rome", "Bern"], len(x))
    made["floor"], made["owner"] = random.integers(3, size=len(x)), random.random(len(x)) < 0.5
    made.loc[::7, "pay"] = made.loc[::5, "city"] = np.nan
    return made


@pytest.mark.parametrize("fills", [True, False])
def test_a_pipeline_that_fills_scales_and_encodes_a_frame(fills, tmp_path):
    rows, new = frame(X, 1), frame(NEW, 2)
    new.loc[1, "city"], new.loc[2, "age"] = "Lima", np.nan  # Training had neither.
    filler = SimpleImputer(strategy="most_frequent") if fills else "passthrough"
    numbers = make_pipeline(pre.StandardScaler(), SimpleImputer(strategy="median"))
    columns = make_column_transformer(
        (make_pipeline(filler, pre.OneHotEncoder(handle_unknown="ignore")), ["city"]),
        (numbers, ["pay", "age"]),
        (pre.OneHotEncoder(drop="first"), ["floor"]),
        ("drop", ["debt"]),
        remainder="passthrough",
        sparse_threshold=0,
    )
    source = make_pipeline(columns, pre.StandardScaler(), MLPClassifier(5, **MLP)).fit(rows, THREE)
    shuffled = rows.assign(y=THREE, extra=1).iloc[:, ::-1]
    shuffled.to_csv(tmp_path / "d.csv", index=False)
    for data in (shuffled, tmp_path / "d.csv"):
        assert_same(load(data, "y", start=source), source, new)


def test_sparse_columns_keep_their_weights_though_our_training_rows_lack_them():
    x, new = (random_array((n, 300), density=0.01, rng=n, format="csr") for n in (120, 50))
    source = make_pipeline(pre.MaxAbsScaler(), linear.LogisticRegression()).fit(x, THREE)
    assert_same(load(x[:60], THREE[:60], start=source), source, new)


def test_it_trains_on_rewinds_saves_and_reopens(tmp_path):
    source = make_pipeline(pre.StandardScaler(), MLPClassifier(5, **MLP | {"max_iter": 3}))
    trainer, path = load(X, THREE, start=source.fit(X, THREE)), tmp_path / "m.run.json"
    before = trainer.value("train.loss")
    trainer.save(path)
    assert_same(load_model(path), source, NEW)
    trainer.train().save(path)
    assert trainer.step > 0 and trainer.value("train.loss") < before
    reopened = load(path)
    assert bits(reopened) == bits(trainer)
    assert_same(reopened.seek(0), source, NEW)
    assert "exact" in stepgrad("replay", str(path), "--check").out


def test_training_on_does_not_wreck_a_model_of_large_features():
    x = X * 1e5
    trainer = load(x, NUMBER, start=linear.LinearRegression().fit(x, NUMBER))
    before = trainer.value("train.loss")
    assert trainer.train().value("train.loss") < 1.05 * before


class Shifted(linear.Ridge):
    def predict(self, x):
        return super().predict(x) + 1


@pytest.mark.parametrize(
    ("source", "y", "said"),
    [
        (RandomForestClassifier(2), TWO, "cannot import RandomForestClassifier"),
        (SVC(kernel="linear"), THREE, "cannot import SVC"),
        (linear.PoissonRegressor(), abs(NUMBER), "cannot import PoissonRegressor"),
        (Shifted(), NUMBER, "cannot import Shifted"),
        (make_pipeline(PCA(), linear.Ridge()), NUMBER, r"cannot import PCA.*pipeline\[:-1\]"),
        (make_pipeline(pre.MinMaxScaler(clip=True), linear.Ridge()), NUMBER, "clip=True"),
        (linear.Ridge(), X[:, :2], "2 targets"),
        (MLPClassifier(2, **MLP), X[:, :2] > 0.5, "2 targets"),
    ],
)
def test_anything_else_is_refused_by_name(source, y, said):
    with pytest.raises(UserError, match=said):
        load(X, RANK % 2, start=source.fit(X, y))


@pytest.mark.parametrize(
    ("x", "y", "settings", "said"),
    [
        (X[:, :2], THREE, {}, "takes 3 inputs, but the data has 2"),
        (X, TWO, {}, "has the classes 'C', 'a', 'b', but the target has"),
        (X, THREE, {"model.hidden": [3]}, "model.hidden: the model given as `start` decides"),
        (X, THREE, {"data.task": "regress"}, "can only classify"),
    ],
)
def test_data_or_settings_that_do_not_suit_the_model_are_refused(x, y, settings, said):
    with pytest.raises(UserError, match=said):
        load(x, y, start=linear.LogisticRegression().fit(X, THREE), settings=settings)


@pytest.mark.parametrize(
    ("start", "said"),
    [
        (linear.Ridge(), "not fitted"),
        (make_pipeline(pre.StandardScaler(), MLPRegressor()), "not fitted"),
        (make_pipeline(pre.StandardScaler(), linear.Ridge().fit(X, NUMBER)), "not fitted"),
        ("model.pkl", "cannot import str"),
        (linear.Ridge, "cannot import"),
    ],
)
def test_what_is_not_a_fitted_model_is_refused(start, said):
    with pytest.raises(UserError, match=said):
        load(X, NUMBER, start=start)


def test_a_second_report_has_the_same_notes_as_the_first():
    x = np.random.default_rng(0).normal(size=(40, 2))
    trainer = load(x, x[:, 0], start=linear.Ridge().fit(x, x[:, 0]))
    first = list(trainer.report()["notes"])
    assert trainer.report()["notes"] == first and first.count(trainer.notice) == 1
