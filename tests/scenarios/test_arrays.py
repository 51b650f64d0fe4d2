"""Arrays and frames from Python: their widths, their rows, and the types that they declare."""

from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from stepgrad.scenarios import UserError, load

X = np.random.default_rng(0).normal(size=(80, 4))
Y = (X[:, 0] + X[:, 1] > 0).astype(int)
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(c=["u", "v"] * 40, y=Y)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def models(data, target):
    """A trainer, and all the ways in which its model comes back from a file."""
    trainer = load(data, target).train()
    return [trainer]


def with_constant_end(x):
    return np.c_[x[:, :3], np.ones(len(x))]  # The model does not read this last column.


def shuffled_names(x):
    return pd.DataFrame(x, columns=["x4", "x3", "x2", "x1"])


@pytest.mark.parametrize(
    "form", [np.array, with_constant_end, sparse.csr_matrix, pd.DataFrame, shuffled_names]
)
def test_an_array_must_be_as_wide_as_in_training(form):
    for model in models(form(X), Y):
        labels = model.predict(X).labels
        assert labels == model.predict(form(X)).labels and np.mean(labels == Y) > 0.9
        for row in (X[0], list(X[0]), sparse.csr_matrix(X[0]), pd.DataFrame(X).iloc[0]):
            assert model.predict(row).labels == labels[:1]
        for wrong in (X[:, :3], np.c_[X, Y], X[0, :3], X[:, 0], sparse.csr_matrix(X[:, 1:])):
            with pytest.raises(UserError, match="trained on rows of 4"):
                model.predict(wrong)


def test_for_a_model_of_one_column_a_flat_array_is_many_rows():
    for model in models(X[:, 0], Y):
        assert model.predict(X[:, 0]).labels == model.predict(X[:, :1]).labels


def test_an_array_stands_for_a_files_numbered_columns():
    pd.DataFrame({"id": range(80), "x1": X[:, 0], "y": Y, "x2": X[:, 1]}).to_csv(
        "d.csv", index=False
    )
    for model in models("d.csv", "y"):
        assert np.mean(model.predict(X[:, :2]).labels == Y.astype(str)) > 0.9


def test_a_row_or_the_values_of_a_frame_predict_as_the_frame_does():
    values = FRAME.drop(columns="y").to_numpy()
    for model in (found := models(FRAME, "y")):
        expected = model.predict(FRAME).confidence
        assert model.predict(values).confidence == pytest.approx(expected)
        for row in (FRAME.iloc[5], FRAME.iloc[5, ::-1], values[5], FRAME[5:6]):
            assert model.predict(row).confidence == pytest.approx(expected[5:6])
            assert found[0].explain(row).confidence == pytest.approx(expected[5])
    with pytest.raises(UserError, match="takes one row"):
        found[0].explain(FRAME)
    assert load(values, Y).train().predict(values).confidence == pytest.approx(expected)


def test_repeated_column_names_are_refused():
    with pytest.raises(UserError, match="two columns named 'a'"):
        load(pd.DataFrame(X, columns=list("aabc")), Y)


@pytest.mark.parametrize(
    "pair",
    [
        (date(2020, 1, 1), date(2020, 1, 2)),
        (datetime(2020, 1, 1), datetime(2020, 1, 1, 9)),
        (b"a", b"\xff'"),
        (Decimal("0.5"), Decimal(2)),
    ],
)
def test_labels_that_json_lacks_keep_their_type(pair):
    for model in models(X, [pair[label] for label in Y]):
        assert {(type(y), y) for y in model.predict(X).labels} == {(type(y), y) for y in pair}
