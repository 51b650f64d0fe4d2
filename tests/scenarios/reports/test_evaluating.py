"""The report, the best epoch and the threshold, with no UI."""

import re

import lopsided
import numpy as np
import pytest
import tomli_w
from lopsided import held_out, loaded
from setups import NUMBERS, bits, points, scenario, stepgrad, write_rows
from sklearn import metrics
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load, load_model

OF_TWO = ("accuracy", "f1", "balanced_accuracy", "precision", "recall", "auc", "average_precision")


@pytest.fixture
def path(tmp_path):
    return lopsided.written(tmp_path)


def expected(labels, probabilities, threshold=0.5):
    answers = probabilities >= threshold
    return {
        "accuracy": metrics.accuracy_score(labels, answers),
        "f1": metrics.f1_score(labels, answers),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, answers),
        "precision": metrics.precision_score(labels, answers, zero_division=0),
        "recall": metrics.recall_score(labels, answers),
        "auc": metrics.roc_auc_score(labels, probabilities),
        "average_precision": metrics.average_precision_score(labels, probabilities),
    }


def printed(run, tmp_path):
    run.save(tmp_path / "printed.run.json", replace=True)
    return stepgrad("train", tmp_path / "printed.run.json").out


@pytest.mark.parametrize("threshold", [None, 0.15])
def test_the_report_is_what_scikit_learn_finds_from_the_predictions(path, threshold):
    run = loaded(path, **({"model__threshold": threshold} if threshold else {})).train()
    report, (labels, probabilities) = run.report(), held_out(run, "test")
    assert len(set(probabilities)) < len(labels) / 2
    wanted = expected(labels, probabilities, threshold or 0.5)
    loss = metrics.log_loss(labels, probabilities)
    assert report["test"] == pytest.approx(wanted | {"rows": len(labels), "loss": loss})
    baseline = expected(labels, np.zeros(len(labels))) | {"rows": len(labels), "loss": None}
    assert report["baseline"] == pytest.approx(baseline)
    by_class = metrics.precision_recall_fscore_support(
        labels, probabilities >= (threshold or 0.5), zero_division=0
    )
    for name, values in zip(("precision", "recall", "f1", "rows"), by_class, strict=True):
        assert [each[name] for each in report["per_class"]] == pytest.approx(values)
    headline = report["headline"]
    assert (headline["metric"], headline["split"]) == ("balanced_accuracy", "test")
    assert headline["low"] < wanted["balanced_accuracy"] == headline["value"] < headline["high"]


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_a_model_that_misses_the_rare_class_is_not_flattered(path, tmp_path, positive):
    run = loaded(path, data__positive=positive, train__l2=1.5).train()
    assert run.value("test.accuracy") > 0.85
    said = printed(run, tmp_path)
    assert "Test balanced accuracy is 50.0% (95% interval" in said and "gets 50.0%" in said
    assert re.search(r"finds none of the \d+ 'bad' rows", said)
    assert ("A lower" if positive == "bad" else "A higher") + " model.threshold" in said
    assert "--do 'threshold best'" in said


def test_a_missed_class_is_named_though_no_class_has_most_rows(tmp_path):
    rows = points(300)
    for row in rows[::20]:
        row["y"] = "rare"
    run = scenario(rows, data={"test": 0.3}, train={"batch": 30}).train()
    assert re.search(r"finds none of the \d 'rare' rows", printed(run, tmp_path))


def test_folds_pool_their_test_rows(path):
    report = stepgrad(
        "train", path, "--target", "y", "--set", "model.hidden=[]", "--folds", 2, "--json"
    ).json
    bad = sum(row["y"] == "bad" for row in lopsided.rows())
    assert [each["rows"] for each in report["per_class"]] == [600 - bad, bad]
    recalls = [each["recall"] for each in report["per_class"]]
    assert report["headline"]["value"] == pytest.approx(np.mean(recalls))


@pytest.mark.parametrize("monitor", [None, *OF_TWO])
def test_the_monitor_picks_the_best_epoch(path, monitor):
    settings = {"train__monitor": monitor} if monitor else {}
    run = loaded(path, train__rate=8, train__epochs=8, **settings).train()
    kept, name = run.step, f"validation.{monitor or 'loss'}"
    values = {step: run.seek(step).value(name) for step in range(6, 49, 6)}
    assert len(set(values.values())) > 1
    assert values[kept] == (max if monitor else min)(values.values())


@pytest.mark.parametrize(
    ("vary", "metric"),
    [
        ("train.l2=1.5,0.3", "loss"),
        ("train.loss=hinge,logistic", "auc"),
        ("model.threshold=0.9,0.1", "balanced_accuracy"),
    ],
)
def test_a_sweep_is_ranked_by_a_metric_that_tells_its_models_apart(path, tmp_path, vary, metric):
    loaded(path).save(saved := tmp_path / "start.run.json")
    found = stepgrad("sweep", saved, "--vary", vary, "--jobs", 1, "--json").json
    assert found["metric"] == f"validation.{metric}"
    first, second = (each["runs"][0]["validation"][metric] for each in found["ranking"])
    assert first < second if metric == "loss" else first >= second


def test_an_ablation_sees_the_feature_that_accuracy_cannot(path):
    features = [{"kind": "number", "columns": [name]} for name in ("x1", "x2")]
    run = loaded(path, features=features, train__l2=1.5).train()
    assert run.value("validation.recall") == 0
    said = run.do("ablate")
    assert "validation.loss" in said and re.search(r"\+0\.0*[1-9]\d* +without .*x1", said)


@pytest.mark.parametrize("metric", OF_TWO)
def test_any_metric_is_a_breakpoint(path, metric):
    run = loaded(path, model__init="random", train__rate=0.5, train__seed=1)
    values = [run.seek(step).value(f"validation.{metric}") for step in range(25)]
    step = next(n for n in range(1, 25) if values[n] != values[0])
    sign = ">" if values[step] > values[0] else "<"
    run.seek(0).do(f"break validation.{metric} {sign} {(values[0] + values[step]) / 2}")
    run.do("continue")
    assert run.step == step


def test_any_metric_is_an_expectation(path, tmp_path):
    for conditions, status in (
        ([f"test.{name} >= 0" for name in OF_TWO] + ["test.auc > 0.7"], 0),
        (["test.average_precision > 0.99"], 1),
    ):
        data = {"file": path.name, "target": "y", "test": 0.25, "positive": "bad"}
        tables = {"data": data, "train": {"batch": 50}, "expect": {"conditions": conditions}}
        (written := tmp_path / "loans.toml").write_text(
            tomli_w.dumps({"format": 1, "features": NUMBERS} | tables)
        )
        assert stepgrad("replay", written, "--check").status == status


def test_a_threshold_retrains_nothing_and_goes_wherever_the_model_goes(path, tmp_path):
    run, saved = loaded(path).train(), tmp_path / "loans.run.json"
    before, rows = bits(run), lopsided.rows()
    probabilities = run.predict(rows).probabilities[:, 1]
    wanted = np.where(probabilities >= 0.15, "bad", "good").tolist()
    assert list(run.predict(rows).labels) != wanted
    run.do("set model.threshold 0.15")
    assert bits(run) == before and len(run.debugger.runs) == 1
    run.save(saved)
    for model in (run, load(saved), load_model(saved)):
        assert list(model.predict(rows).labels) == wanted
    for arguments in (("predict", saved, path), ("export", saved, "--predictions")):
        assert [row["prediction"] for row in stepgrad(*arguments).rows] == wanted
    assert stepgrad("export", saved, "--npz", tmp_path / "w.npz").status == 0
    assert np.load(tmp_path / "w.npz")["target.threshold"] == 0.15
    assert stepgrad("replay", saved, "--check").status == 0
    again = stepgrad("train", saved, "--set", "model.threshold=0.4", "--json").json
    assert (again["threshold"], again["fingerprint"]) == (0.4, before[2])
    assert bits(loaded(path, model__threshold=0.15).train()) == before


def test_the_metrics_along_the_run_follow_the_threshold(path, tmp_path):
    run, saved = loaded(path).train(), tmp_path / "loans.run.json"
    run.do("threshold 0.15")
    run.save(saved)
    exported = {int(row["step"]): row for row in stepgrad("export", saved, "--metrics").rows}
    curve = {int(x.split()[0]): float(x.split()[2]) for x in run.do("curve f1").splitlines()[1:]}
    assert max(exported) == run.step
    for step in (6, run.step):
        wanted = expected(*held_out(run.seek(step)), 0.15)["f1"]
        assert float(exported[step]["validation.f1"]) == pytest.approx(wanted) == curve[step]
    path.unlink()
    ran = stepgrad("export", saved, "--metrics")
    assert "ignore model.threshold" in ran.err and len(ran.rows) == len(exported)


def test_the_best_threshold_is_chosen_on_validation_rows_whatever_is_shown(path):
    run = loaded(path).train()
    run.do("roc test")
    assert "best f1 on the validation rows" in run.do("threshold best f1")
    labels, probabilities = held_out(run)
    best = max(metrics.f1_score(labels, probabilities >= p) for p in set(probabilities))
    assert run.value("validation.f1") == pytest.approx(best)
    run.do("threshold unset")
    assert run.report()["threshold"] is None


@pytest.mark.parametrize(
    ("settings", "command", "reason"),
    [
        ({}, "threshold 30", "from 0 to 1"),
        ({}, "threshold nan", "from 0 to 1"),
        ({}, "set model.threshold 2", "model.threshold"),
        ({}, "threshold best", "tells no rows apart"),
        ({}, "threshold best auc", "one of accuracy"),
        ({"train__loss": "hinge"}, "threshold 0.3", "the hinge loss gives none"),
        ({"train__loss": "hinge"}, "calibration", "gives probabilities"),
        ({}, "fit", "a number to predict"),
        ({}, "roc holdout", "Give train or validation or test"),
        ({}, "curve mae", "no metric 'mae'"),
    ],
)
def test_refusals_say_why(path, settings, command, reason):
    with pytest.raises(UserError, match=reason):
        loaded(path, **settings).do(command)


def test_each_pane_of_two_classes_prints_its_figures(path):
    run = loaded(path).train()
    labels, probabilities = held_out(run)
    wanted = expected(labels, probabilities, 0.2)
    heading, names, *lines = run.do("roc").splitlines()
    assert float(re.findall(r"auc ([\d.]+)", heading)[0]) == pytest.approx(wanted["auc"])
    cells = next(line.split() for line in lines if line.split()[0] == "0.2")
    found = dict(zip(names.split(), map(float, cells), strict=True))
    assert all(found[name] == pytest.approx(wanted[name]) for name in ("precision", "recall", "f1"))
    counts = [list(map(int, line.split()[1:])) for line in run.do("confusion").splitlines()[2:]]
    assert counts == metrics.confusion_matrix(labels, probabilities >= 0.5).tolist()
    bins = np.array([line.split()[-3:] for line in run.do("calibration").splitlines()[2:]], float)
    assert bins[:, 0] @ bins[:, 1:] == pytest.approx([probabilities.sum(), labels.sum()])


def test_house_prices_are_written_as_people_write_them(tmp_path):
    rows = [row | {"y": round(758_800 + 90_000 * row["y"])} for row in points(200, classes=0)]
    path, saved = write_rows(tmp_path / "houses.csv", rows), tmp_path / "houses.run.json"
    commands = ("fit", "residuals", "curve mae", "why 3", "print test.mae", "list")
    options = [x for command in commands for x in ("--do", command)]
    said = stepgrad(
        "train", path, "--target", "y", "--set", "model.hidden=[]", *options, "--save", saved
    ).out
    assert not re.search(r"\de[-+]\d|[\d.]{11}", said), said
    assert re.search(r"\nbaseline +\d+ +- +\d{3},\d00 ", said)
    run = load(saved)
    example, predicted, actual, residual = map(float, run.do("residuals").splitlines()[2].split())
    some = [rows[number] for number in run.debugger.dataset.splits["validation"]]
    errors = np.array(run.predict(some).labels) - [row["y"] for row in some]
    assert actual == rows[int(example) - 1]["y"] and residual == pytest.approx(predicted - actual)
    assert abs(residual) == pytest.approx(np.abs(errors).max())
