"""Probabilities, out-of-fold predictions, a saved model's reasons, and the notebook's view."""

import csv
import io
import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from setups import NUMBERS, points, stepgrad, texts, write_rows
from stepgrad.scenarios import UserError, cross_predict, cross_validate, load, load_model

RUN = "m.run.json"
QUICK = {"model.hidden": [], "train.epochs": 5}
FLAGS = ["--target", "y", "--set", "model.hidden=[]", "--set", "train.epochs=5"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arrays(classes, count=90):
    rows = points(count, classes)
    return np.array([[r["x1"], r["x2"]] for r in rows]), np.array([r["y"] for r in rows])


def table(ran):
    assert ran.status == 0, ran.err
    return list(csv.DictReader(io.StringIO(ran.out)))


@pytest.mark.parametrize("names", [[10, 2, 7], ["b", "a", "c"], [0.5, 1.5, 2.5], [True, False]])
def test_probabilities_follow_the_classes_which_have_the_type_of_y(names):
    x, codes = arrays(len(names))
    y = [names[code] for code in codes]
    trainer = load(x, y, settings=QUICK | {"data.task": "classify"}).train()
    trainer.save(RUN)
    for found in (trainer.predict(x), load_model(RUN).predict(x)):
        assert sorted(found.classes) == sorted(names)
        assert set(map(type, [*found.classes, *found.labels])) == {type(names[0])}
        assert found.probabilities.sum(axis=1) == pytest.approx(np.ones(90))
        assert [found.classes[i] for i in found.probabilities.argmax(axis=1)] == found.labels
        assert np.mean([a == b for a, b in zip(found.labels, y, strict=True)]) > 0.6
    assert trainer.predict(x[:0]).probabilities.shape == (0, len(names))


def test_probabilities_are_the_softmax_of_the_weights():
    x, y = arrays(3)
    trainer = load(x, y, settings={"features": NUMBERS}).train()
    weights = trainer.weights()
    powers = np.exp(x @ weights["layer1.weights"] + weights["layer1.bias"])
    assert trainer.predict(x).probabilities == pytest.approx(powers / powers.sum(1, keepdims=True))


def test_predict_adds_a_column_for_each_class_and_keeps_a_clashing_input():
    rows = [row | {"y": "abc"[row["y"]]} for row in points(90, 3)]
    write_rows(Path("d.csv"), rows)
    write_rows(Path("new.csv"), [{"x1": 40, "x2": -40, "p(a)": "=mine"}])
    stepgrad("train", "d.csv", *FLAGS, "--save", RUN)
    (row,) = table(stepgrad("predict", RUN, "new.csv", "--probabilities"))
    assert list(row)[2:] == ["p(a) (input)", "prediction", "confidence", "p(a)", "p(b)", "p(c)"]
    exact = load_model(RUN).predict("new.csv").probabilities[0]
    assert 0 < exact.min() < 1e-7
    assert [float(row[f"p({name})"]) for name in "abc"] == pytest.approx(exact, rel=1e-5, abs=0)

    line = json.loads(stepgrad("predict", RUN, "new.csv", "--format", "jsonl").out)
    assert (line["p(a)"], line["prediction"]) == ("=mine", row["prediction"])
    exported = table(stepgrad("export", RUN, "--predictions", "--probabilities"))
    for each in exported:
        assert float(each["loss"]) == pytest.approx(
            -np.log(float(each[f"p({each['y']})"])), abs=1e-4
        )


def test_a_saved_models_threshold_can_be_moved():
    x, y = arrays(2)
    load(x, y, settings=QUICK).train().save(RUN)
    usual, found = (
        load_model(RUN, settings={"model.threshold": t}).predict(x) for t in (None, 0.2)
    )
    assert found.labels == (usual.probabilities[:, 1] >= 0.2).tolist() != usual.labels


@pytest.mark.parametrize(
    ("classes", "more", "said"),
    [(0, [], "no classes"), (2, ["--set", "train.loss=hinge"], "hinge loss gives no")],
)
def test_a_model_with_no_probabilities_says_so(classes, more, said):
    write_rows(Path("d.csv"), points(40, classes))
    stepgrad("train", "d.csv", *FLAGS, *more, "--save", RUN)
    assert load_model(RUN).predict("d.csv").probabilities is None
    folds = ["train", "d.csv", *FLAGS, *more, "--folds", "2"]
    for command in (["predict", RUN, "d.csv"], folds):
        ran = stepgrad(*command, "--probabilities")
        assert (ran.status, ran.out) == (2, "") and said in ran.err


@pytest.mark.parametrize(("offset", "size", "most"), [(5e5, 1e5, 8), (0, 1e-4, 8), (1.7e9, 9, 16)])
def test_a_float32_prediction_has_the_digits_that_matter_and_no_more(offset, size, most):
    write_rows(Path("d.csv"), [row | {"y": offset + size * row["y"]} for row in points(40, 0)])
    stepgrad("train", "d.csv", *FLAGS, "--set", "model.dtype=float32", "--save", RUN)
    texts = [row["prediction"] for row in table(stepgrad("predict", RUN, "d.csv"))]
    exact = load_model(RUN).predict("d.csv").labels
    assert list(map(float, texts)) == pytest.approx(exact, abs=1e-5 * size, rel=0)
    digits = [text.partition("e")[0].replace(".", "").strip("-0") for text in texts]
    assert max(map(len, digits)) <= most


@pytest.mark.parametrize("classes", [0, 3])
def test_each_row_is_predicted_by_the_fold_that_held_it_out(classes):
    x, y = arrays(classes)
    found = cross_predict(load(x, y, settings=QUICK), 3)
    assert found.examples == list(range(1, 91))
    for fold in (1, 2, 3):
        alone = load(x, y, settings=QUICK | {"data.folds": 3, "data.fold": fold}).train()
        rows = np.flatnonzero(np.array(found.folds) == fold)
        assert rows.tolist() == alone.debugger.dataset.splits["test"].tolist()
        expected = alone.predict(x[rows])
        assert [found.labels[row] for row in rows] == pytest.approx(expected.labels)
        if classes:
            assert found.probabilities[rows] == pytest.approx(expected.probabilities)
    assert found.report["test"] == cross_validate(load(x, y, settings=QUICK), 3)["test"]


def test_out_of_fold_predictions_have_not_seen_their_labels():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(80, 200)), random.integers(2, size=80)
    trainer = load(x, y, settings={"model.hidden": [], "train.epochs": 30})
    found = cross_predict(trainer, 4)
    assert found.report["train"]["accuracy"] > 0.95 and np.mean(found.labels == y) < 0.7


def test_given_only_a_target_each_fold_searches_and_the_whole_table_does_not(monkeypatch):
    from stepgrad.scenarios.search.search import Search
    from stepgrad.scenarios.sweeps import parallel

    searches, run = [], Search.run
    monkeypatch.setattr(parallel, "usable_cores", lambda: 1)
    monkeypatch.setattr(Search, "run", lambda self: searches.append(self._problem) or run(self))
    monkeypatch.setattr("stepgrad.scenarios.search.search.usable_cores", lambda: 1)
    write_rows(Path("d.csv"), points(200))
    command = ["train", "d.csv", "--target", "y", "--set", "train.epochs=1", "--folds", "2"]
    report = json.loads(stepgrad(*command, "--json").out)
    assert [(each.written.data.folds, each.written.data.fold) for each in searches] == [
        (2, 1),
        (2, 2),
    ]
    assert len(report["fold_candidates"]) == 2
    assert all(name in report["notes"][0] for name in report["fold_candidates"])
    assert not any("was kept" in note for note in report["notes"])
    pinned = json.loads(stepgrad(*command, "--json", "--set", "candidate=linear").out)
    assert pinned["fold_candidates"] is None and len(searches) == 2


def test_the_command_prints_out_of_fold_rows_and_reports_on_stderr():
    rows = points(60)
    rows[4]["y"] = ""
    write_rows(Path("d.csv"), rows)
    ran = stepgrad("train", "d.csv", *FLAGS, "--folds", "3", "--predictions", "--probabilities")
    found = table(ran)
    assert list(found[0])[:3] == ["example", "fold", "x1"] and "p(1)" in found[0]
    assert [int(row["example"]) for row in found] == [n for n in range(1, 61) if n != 5]
    assert all(float(row["x1"]) == rows[int(row["example"]) - 1]["x1"] for row in found)
    assert "3 folds" in ran.err
    assert "--folds" in stepgrad("train", "d.csv", *FLAGS, "--predictions").err


@pytest.mark.parametrize("hidden", [[], [5]])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_saved_model_explains_as_its_trainer_did_without_the_data(classes, hidden):
    rows = [row | {"shop": "abc"[n % 3]} for n, row in enumerate(points(60, classes))]
    trainer = load(write_rows(Path("d.csv"), rows), "y", settings=QUICK | {"model.hidden": hidden})
    trainer.train().save(RUN)
    Path("d.csv").unlink()
    model = load_model(RUN)
    for row in ({"x1": 1.5, "x2": -1, "shop": "b"}, "1.5, -1, b"):
        found, expected = model.explain(row), trainer.explain(row)
        assert found.columns is not None and found.columns == expected.columns
        assert (found.prediction, found.terms) == (expected.prediction, expected.terms)
    with pytest.raises(UserError, match="holds no examples"):
        model.explain(1)


@pytest.mark.parametrize("hidden", [[], [5]])
def test_a_saved_model_of_text_explains_as_its_trainer_did(hidden):
    rows = texts(60)
    trainer = load(rows, "y", settings=QUICK | {"model.hidden": hidden}).train()
    trainer.save(RUN)
    found, expected = (
        {term.feature: term.part for term in each.explain(rows[0]["text"]).terms if term.part}
        for each in (load_model(RUN), trainer)
    )
    assert len(expected) > 1 and found == pytest.approx(expected)


def test_a_saved_nearest_neighbours_names_its_voters_by_their_own_numbers():
    settings = {"model.kind": "neighbors", "model.k": 3}
    trainer = load(write_rows(Path("d.csv"), points(60)), "y", settings=settings).train()
    trainer.save(RUN)
    found, expected = (each.explain("0.3, 0.2").neighbors for each in (load_model(RUN), trainer))
    assert [(n.example, n.label, n.vote) for n in found] == [
        (n.example, n.label, n.vote) for n in expected
    ]


def test_a_run_file_of_the_first_format_explains_by_its_terms():
    model = load_model(Path(__file__).parent / "runs" / "format-1.run.json")
    found = model.explain(dict.fromkeys(model.learner.dataset.pipeline.reads, 1))
    assert found.terms and found.columns is None


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += f"{data}|"

    def curves(self):
        lines = [found["points"].split() for tag, found in self.tags if tag == "polyline"]
        return [np.array([point.split(",") for point in line], float) for line in lines]


def test_a_notebook_shows_the_report_and_a_falling_curve():
    x, y = arrays(0)
    trainer = load(x, 1e6 * y, settings=QUICK)
    assert not Page(trainer._repr_html_()).curves() and trainer.step == 0
    page = Page(trainer.train()._repr_html_())
    rmse = trainer.report()["test"]["rmse"]
    assert f"|{float(f'{rmse:.4g}'):,.0f}|" in page.text and "baseline" in page.text
    train, validation = page.curves()
    assert len(train) == len(validation) > 2
    assert train[-1, 1] > train[0, 1]  # A picture's y runs downwards.


def test_in_a_notebook_the_users_text_stays_text():
    bad = '<img src=x onerror="a()">'
    rows = [{f"{bad} x": row["x1"], "y": f"{bad}{row['y']}"} for row in points(40)]
    page = Page(load(rows, "y", settings=QUICK).train()._repr_html_())
    assert f"{bad}1" in page.text and f"{bad} x" in page.text
    assert "img" not in [tag for tag, _ in page.tags]


@pytest.mark.parametrize(
    ("name", "settings"),
    [("expression", {}), ("neighbors", {}), ("three-points", {"train.rate": 1e9})],
)
def test_a_notebook_shows_any_kind_of_run(name, settings):
    page = Page(load(name, settings=settings).train()._repr_html_())
    assert name in page.text and all(np.isfinite(curve).all() for curve in page.curves())
    assert ("Diverged" in page.text) == bool(settings)
