"""Arrays and frames from Python: their widths, their rows, and the types that they declare."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from arro3.io import write_parquet
from scipy import sparse
from setups import load_linear
from stepgrad.scenarios import UserError, load, load_model

X = np.random.default_rng(0).normal(size=(80, 4))
Y = (X[:, 0] + X[:, 1] > 0).astype(int)
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(c=["u", "v"] * 40, y=Y)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def models(data, target):
    """A trainer, and all the ways in which its model comes back from a file."""
    trainer = load(data, target).train()
    trainer.save("run")
    load("run").save("again")
    return [trainer, load("run"), load_model("run"), load_model("again")]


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
        wide, narrow = np.c_[Y, X], X[:, 1:]
        for wrong in (wide, narrow, pd.DataFrame(wide), sparse.csr_matrix(narrow), X[0, :3], Y):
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


CODES = np.arange(200) % 4 + 1
ZIGZAG = np.where(CODES % 2, 10, -10) + np.random.default_rng(0).normal(size=200)
CODED = pd.DataFrame({"k": pd.Categorical(CODES), "y": ZIGZAG})
POLARS = pl.DataFrame({"k": pl.Series(CODES.astype(str), dtype=pl.Categorical), "y": ZIGZAG})


def as_arff():
    rows = "".join(f"{k},{y}\n" for k, y in zip(CODES, ZIGZAG, strict=True))
    Path("d").write_text(f"@relation r\n@attribute k {{1,2,3,4}}\n@attribute y real\n@data\n{rows}")
    return "d"


def as_parquet_of_pandas():
    """A categorical of numbers is stored as plain numbers, and named in pandas's own metadata."""
    about = {"pandas": '{"columns": [{"field_name": "k", "pandas_type": "categorical"}]}'}
    write_parquet(pl.DataFrame({"k": CODES, "y": ZIGZAG}), "d", key_value_metadata=about)
    return "d"


DECLARED = {
    "pandas": lambda: CODED,
    "polars": lambda: POLARS,
    "enum": lambda: POLARS.cast({"k": pl.Enum(list("1234"))}),
    "arff": as_arff,
    "parquet of pandas": as_parquet_of_pandas,
    "parquet of polars": lambda: POLARS.write_parquet("d") or "d",
}


@pytest.mark.parametrize("form", DECLARED)
def test_declared_categories_are_not_quantities(form):
    data = DECLARED[form]()
    assert load_linear(data, "y").train().report()["test"]["r2"] > 0.95
    assert load_linear(data, "y", settings={"data.kinds.k": "number"}).report()["features"] == 1


def test_a_target_declared_a_category_is_classes_even_after_saving():
    settings = {"features": [{"kind": "number", "columns": ["x1"]}]}
    load(ZIGZAG, pd.Categorical(CODES * 5), settings=settings).save("run")
    assert load("run").report()["classes"] == ["5", "10", "15", "20"]


def test_a_declared_category_that_gives_the_answer_away_is_left_out():
    frame = CODED.assign(label=np.array(list("-pqrs"))[CODES])
    assert any("giving the answer away" in n for n in load(frame, "label").report()["notes"])
