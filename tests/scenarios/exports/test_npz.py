"""The lines of NumPy in the manual predict from the archive as stepgrad does."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from setups import stepgrad, texts
from stepgrad.scenarios import load

DOCS = Path(__file__).parents[3] / "docs"


def blocks(page, language):
    text = (DOCS / f"{page}.md").read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def houses(count, seed, classes=0):
    random, rows = np.random.default_rng(seed), []
    for n in range(count):
        area, age = float(random.lognormal(4, 1.3)), float(random.normal(30, 9))
        sold = datetime(2020, 1, 1) + timedelta(hours=int(random.integers(20_000)))
        price = 1e4 * area**0.5 * (1 + n % 3) * random.lognormal(0, 0.1)
        row = {"area": area, "age": age, "town": ["Ely", "Rye", "a=b"][n % 3], "sold": sold}
        row |= {name: None for name in row if random.random() < 0.1}
        rows.append(row | {"y": f"c{int(price / 9e4) % classes}" if classes else price})
    return rows


WRITTEN = [
    {"kind": "number", "columns": ["age"], "scale": "standard", "weight": 0.5},
    {"kind": "log", "columns": ["area"]},
    {"kind": "piecewise", "columns": ["area", "age"], "count": 4, "centre": True, "weight": 2.0},
    {"kind": "piecewise", "columns": ["age"]},
    {"kind": "category", "columns": ["town"], "weight": 3.0},
    {"kind": "date", "column": "sold"},
    {"kind": "scaled", "columns": ["age"], "mean": [20.0], "std": [7.0], "fill": [3.0]},
    {"kind": "listed", "column": "town", "values": ["Rye", "Ely"], "fill": "Ely"},
]
NETWORK = {"features": WRITTEN, "model.hidden": [8, 8], "model.activation": "relu"}
NETWORK |= {"train.optimizer": "adam", "train.batch": 16}


@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        (0, {"candidate": "linear"}),
        (0, {"candidate": "linear with buckets, log target", "train.epochs": 9}),
        (3, {"candidate": "small network with buckets", "train.epochs": 9}),
        (0, NETWORK | {"data.scale_target": True, "model.dtype": "float32"}),
        (0, {"candidate": "network with buckets, log target", "train.epochs": 9}),
        (2, NETWORK | {"model.threshold": 0.4}),
        (2, NETWORK | {"train.loss": "cross-entropy", "model.bias": False}),
        (3, NETWORK | {"model.activation": "tanh"}),
    ],
)
def test_the_manuals_numpy_reproduces_the_predictions(classes, settings):
    trainer = load(houses(150, 0, classes), "y", settings=settings).train()
    trainer.save("m.run.json")
    assert stepgrad("export", "m.run.json", "--npz", "w.npz") == (0, "", "")
    exec(*blocks("using-a-model", "python"), manual := {})
    new = houses(60, 1)
    new[0] |= {"area": 1e5, "age": -50.0, "town": "Unseen"}
    with np.load("w.npz", allow_pickle=False) as archive:
        model = dict(archive)
    found, expected = [manual["predict"](model, row) for row in new], trainer.predict(new).labels
    assert found == (expected if classes else pytest.approx(expected, rel=1e-4))
    assert len(set(expected)) > 1


def test_for_text_it_has_the_scaling_and_says_what_it_lacks():
    rows = texts(10)
    words = [{"kind": "words", "column": "text", "n": [1], "value": "tfidf"}]
    load(rows, "y", settings={"features": words}).train().save("m.run.json")
    assert "words features" in stepgrad("export", "m.run.json", "--npz", "w.npz").err
    with np.load("w.npz") as model:
        (scale,) = model["input.scale"][np.char.endswith(model["features"], "cue0")]
    holding = sum("cue0" in row["text"] for row in rows)
    assert 1 / scale == pytest.approx(np.log(11 / (1 + holding)) + 1)


def test_the_examples_with_scikit_learn_run():
    for code in blocks("scikit-learn", "python"):
        exec(code, {})
