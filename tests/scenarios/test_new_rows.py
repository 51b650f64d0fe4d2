"""New rows are read as the training rows were, and what does not fit is named."""

import csv
import io
import json
import random
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from setups import stepgrad
from stepgrad.engine.errors import UserError
from stepgrad.scenarios import load, load_model

FAULTS = Path(__file__).parents[1] / "support" / "samples"
RUN = "my.run.json"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(file, target="y", *settings):
    options = [part for setting in settings for part in ("--set", setting)]
    return stepgrad("train", str(file), "--target", target, *options, "--save", RUN, "--json")


def predict_fault(folder, target="y", trained="d.csv", new="new.csv"):
    assert train(FAULTS / folder / trained, target).status == 0
    return stepgrad("predict", RUN, str(FAULTS / folder / new))


def numbers(ran):
    assert ran.status == 0, ran.err
    return [float(row["prediction"]) for row in ran.rows]


def model_of(cells, values=None, **settings):
    """A saved model of one column x, whose target is the number that each cell stands for."""
    columns = {"x": cells, "y": values or list(range(len(cells)))}
    features = [{"kind": "number", "columns": ["x"], "scale": "standard"}]
    usual = {"features": features, "data.task": "regress", "data.scale_target": True}
    usual |= {"train.batch": "all", "train.rate": 0.3, "train.epochs": 40}
    load(columns, "y", settings=usual | settings).train().save(RUN)
    return load_model(RUN)


def test_another_unit_is_refused_with_both_units():
    ran = predict_fault("predict-other-unit")
    assert (ran.status, ran.out) == (2, "")
    assert "line 2: '1500 g' in column 'w' is in g" in ran.err and "numbers in kg" in ran.err
    ran = stepgrad("predict", RUN, str(FAULTS / "predict-other-unit/new2.csv"))
    assert ran.status == 2 and "'50' in column 'pct' has no unit" in ran.err and "in %" in ran.err
    for spelled in ("1.5 kg,50%", "1.5kg,50 %", "1.5 KG,50%", "1.5,0.5"):
        Path("new.csv").write_text(f"w,pct\n{spelled}\n")
        ran = stepgrad("predict", RUN, "new.csv")
        assert numbers(ran) == pytest.approx([65], abs=1)
    assert "taken as kg" in ran.err and "0.5 is 50%" in ran.err


@pytest.mark.parametrize(
    ("form", "cell", "message"),
    [
        ("${}", "€5", "is in €, but the training rows hold numbers in \\$"),
        ("{} mW", "5 MW", "is in MW"),
        ("{} °C", "5 °F", "is in °F"),
        ("{}", "5 kg", "is in kg, but the training rows hold numbers with no unit"),
        ("{}", "5%", "is in %"),
        ("{} kg", "5000", "has no unit"),
        ("{} kg", 5000.0, "has no unit"),
    ],
)
def test_units_of_every_kind(form, cell, message):
    model = model_of([form.format(n) for n in range(10)])
    for rows in ({"x": cell}, {"x": [form.format(1)] * 5 + [cell]}, str(cell)):
        with pytest.raises(UserError, match=message):
            model.predict(rows)


def test_explain_and_test_files_are_held_to_the_unit_too():
    file = FAULTS / "predict-other-unit/d.csv"
    trainer = load(str(file), "y")
    for example in ("1500 g, 50%", {"w": "1500 g", "pct": "50%"}):
        with pytest.raises(UserError, match=r"is in g, .* in kg"):
            trainer.explain(example)
    Path("test.csv").write_text("w,pct,y\n1500 g,50%,65\n900 g,10%,19\n")
    for key in ("test_file", "validation_file"):
        ran = train(file, "y", f"data.{key}=test.csv")
        assert ran.status == 2 and "test.csv, line 2" in ran.err and "numbers in kg" in ran.err


def test_a_target_in_another_unit_is_refused():
    Path("d.csv").write_text("x,y\n" + "".join(f"{n % 7},{n / 4} kg\n" for n in range(30)))
    Path("test.csv").write_text("x,y\n1,1500 g\n")
    ran = train("d.csv", "y", "data.test_file=test.csv")
    assert ran.status == 2 and "is in g" in ran.err


def test_a_code_that_lost_its_zeros_is_the_same_code():
    ran = predict_fault("predict-lost-zeros")
    assert numbers(ran) == pytest.approx([400, 400, 100], abs=8)
    assert "'501' is read as '00501'" in ran.err


def test_the_date_order_and_decimal_mark_are_those_of_training():
    found = numbers(predict_fault("predict-forgets-format"))
    assert found == pytest.approx(load_model(RUN).predict("2022-03-02").labels)
    found = numbers(predict_fault("predict-forgets-format", "y", "e.csv", "new2.csv"))
    assert found == pytest.approx([12.5], abs=0.5)


def test_a_file_that_proves_another_mark_is_read_by_it_and_one_in_doubt_is_refused():
    model = model_of([f"{n},5" for n in range(10)], [n + 0.5 for n in range(10)])
    found = model.predict({"x": ["1.5", "2.25", "1.250"]})
    assert found.labels == pytest.approx([1.5, 2.25, 1.25]) and "data.decimal" in found.notes[0]
    with pytest.raises(UserError, match="decimals or thousands"):
        model.predict({"x": ["1.250"]})
    with pytest.raises(UserError, match=r"row 3: '1\.5'.*decimal mark"):
        model.predict({"x": ["1,250", "2,500", "1.5"]})


def test_a_point_among_large_whole_numbers_is_asked_about():
    with pytest.raises(UserError, match="decimals or thousands"):
        model_of([str(n * 500) for n in range(10)]).predict({"x": ["35", "1.234"]})
    assert model_of(list("0123456789")).predict("1.234").labels == pytest.approx([1.234])


def test_one_date_in_the_other_order_does_not_turn_the_rest():
    days = [f"{date(2022, 1, 1) + timedelta(n):%d/%m/%Y}" for n in range(40)]
    model = model_of(days, features=[{"kind": "date", "column": "x", "parts": ["trend"]}])
    with pytest.raises(UserError, match=r"row 3: '01/13/2022'.*not a day-first date"):
        model.predict({"x": ["01/02/2022", "03/02/2022", "01/13/2022"]})
    found = model.predict({"x": ["01/13/2022", "01/31/2022", "02/01/2022"]})
    assert found.labels == pytest.approx([12, 30, 31]) and "month-first" in found.notes[0]


def test_a_test_file_takes_the_training_files_date_order():
    Path("test.csv").write_text("day,y\n02/03/2022,60\n01/03/2022,59\n")
    ran = train(FAULTS / "predict-forgets-format/d.csv", "y", "data.test_file=test.csv")
    assert ran.status == 0 and ran.json["test"]["rmse"] < 10


def test_a_gap_between_dates_is_not_given_day_numbers():
    days = [f"2024-01-{n:02}" for n in range(1, 11)]
    features = [{"kind": "gap", "first": "a", "second": "b", "scale": "standard"}]
    rows = {"a": ["2024-01-01"] * 10, "b": days, "y": list("aaaaabbbbb")}
    trainer = load(rows, "y", settings={"features": features})
    assert not trainer.predict({"a": "2030-01-01", "b": "2030-01-04"}).notes
    with pytest.raises(UserError, match="holds numbers, but the model learned from dates"):
        trainer.predict({"a": 45292, "b": 45295})


def test_every_row_keeps_its_position():
    ran = predict_fault("predict-drops-empty-rows", "label")
    assert [row["text"] for row in ran.rows] == ["good film", "", "bad plot"]
    assert (ran.rows[0]["prediction"], ran.rows[2]["prediction"]) == ("pos", "neg")
    assert "text: 1 value missing" in ran.err


def test_the_output_has_distinct_names():
    ran = predict_fault("predict-duplicate-header", "label")
    assert [ran.rows[0][name] for name in ("prediction (input)", "prediction")] == ["old", "pos"]
    Path("again.csv").write_text(ran.out)
    header = next(csv.reader(io.StringIO(stepgrad("predict", RUN, "again.csv").out)))
    assert len(header) == len(set(header)) == 6


def test_a_column_that_varies_only_by_rounding_is_constant():
    assert numbers(predict_fault("near-constant-blows-up")) == pytest.approx([0.99] * 2, abs=0.05)
    features = 'features=[{kind="number",columns=["x","c"],scale="standard"}]'
    train(FAULTS / "near-constant-blows-up/d.csv", "y", features, "train.rate=0.02")
    ran = stepgrad("predict", RUN, str(FAULTS / "near-constant-blows-up/new.csv"))
    assert numbers(ran) == pytest.approx([0.99] * 2, abs=0.1)
    assert "c: 1 value far outside" in ran.err


def test_typed_values_follow_the_files_order():
    trainer = load(str(FAULTS / "try-column-order/d.csv"), "y").train()
    trainer.save(RUN)
    expected = trainer.predict({"zip": 10115, "a": 0}).labels
    assert expected == pytest.approx([100], abs=5)
    for text in ("10115,0", "10115 | 0,0", "10115; 0", "a=0, ZIP=10115"):
        assert trainer.predict(text).labels == load_model(RUN).predict(text).labels == expected
    assert trainer.do("try 10115,0").startswith("zip = 10115, a = 0\n")
    assert "zip: 1 value unseen" in trainer.do("try 0,10115")
    with pytest.raises(UserError, match="Name every value"):
        trainer.predict("a=0, 10115")


@pytest.mark.parametrize(("file", "theirs"), [("dots", "'neg.', 'pos.'"), ("minus", "'-1'")])
@pytest.mark.parametrize("key", ["test_file", "validation_file"])
def test_a_file_with_other_labels_is_refused_with_both_sets(file, theirs, key):
    folder = FAULTS / "test-labels-unseen"
    ran = train(folder / "d.csv", "label", f"data.{key}={folder / file}.csv")
    assert ran.status == 2 and theirs in ran.err and "have 'neg', 'pos'." in ran.err


def test_a_test_files_labels_can_be_merged_and_a_few_new_ones_are_noted():
    folder = FAULTS / "test-labels-unseen"
    ran = train(
        folder / "d.csv", "label", f"data.test_file={folder}/dots.csv", "data.spelling=loose"
    )
    assert ran.json["classes"] == ["neg", "pos"] and ran.json["test"]["accuracy"] > 0.8
    Path("test.csv").write_text("text,label\ngood,pos\nbad,neg\nso so,mixed\n")
    notes = train(folder / "d.csv", "label", "data.test_file=test.csv").json["notes"]
    assert any("'mixed'" in note and "1 row cannot" in note for note in notes)


def test_unseen_missing_and_far_values_are_counted_by_column():
    random_ = random.Random(0)
    rows = [
        {"size": round(random_.uniform(1, 9), 2), "town": random_.choice(["Ely", "Rye"]), "y": y}
        for y in "ab" * 30
    ]
    load(rows, "y").train().save(RUN)
    new = [(2, "Ely"), (500, "Ayr"), (None, "Ayr"), (-90, ""), (10, "Rye"), (None, "Ely")]
    new = [{"size": size, "town": town} for size, town in new]
    Path("new.jsonl").write_text("\n".join(map(json.dumps, new)))
    ran = stepgrad("predict", RUN, "new.jsonl")
    assert load_model(RUN).predict(new).notes == [
        "size: 2 values missing, 2 values far outside the training range (such as '500').",
        "town: 1 value missing, 2 values unseen (such as 'Ayr').",
    ]
    assert len(ran.rows) == 6 and all(n in ran.err for n in load_model(RUN).predict(new).notes)
    assert load_model(RUN).predict(rows).notes == []


def test_a_text_with_no_known_word_is_counted():
    trainer = load(str(FAULTS / "test-labels-unseen/d.csv"), "label")
    notes = trainer.predict(["good film", "ottimo", "pessimo"]).notes
    assert notes == ["text: 2 values with no known word (such as 'ottimo')."]


@pytest.mark.parametrize(
    "pair", [(0, 1), (-1, 1), (False, True), (0.0, 1.0), (0.5, 1.5), ("0", "1"), ("no", "yes")]
)
@pytest.mark.parametrize("form", [list, np.array, lambda y: list(np.array(y))])
def test_labels_come_back_in_the_type_that_they_were_given_in(pair, form):
    x = np.linspace(1, 2, 30) * np.tile([-1, 1], 15)
    y = list(pair) * 15
    trainer = load(x[:, None], form(y)).train()
    trainer.save(RUN)
    for model in (trainer, load_model(RUN), load(RUN)):
        labels = model.predict(x[:, None]).labels
        assert labels == y and {type(label) for label in labels} == {type(pair[0])}


def test_predict_takes_whatever_explain_takes():
    trainer = load("xor").train()
    for example in (2, np.int64(2), "0, 1", {"x1": 0, "x2": 1}):
        found, explained = trainer.predict(example), trainer.explain(example)
        assert found.labels == [explained.prediction]
        assert found.confidence == pytest.approx([explained.confidence])
    trainer.save(RUN)
    with pytest.raises(UserError, match="holds no examples"):
        load_model(RUN).predict(2)
    with pytest.raises(UserError, match=r"absent\.csv"):
        trainer.predict("absent.csv")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_log_target_stays_finite_far_outside_the_training_range(dtype):
    x = [n / 10 for n in range(60)]
    settings = {"data.log_target": True, "model.dtype": dtype}
    trainer = load({"x": x, "y": [2**n for n in x]}, "y", settings=settings).train()
    found = trainer.predict({"x": [3, 200, 1e9]})
    assert found.labels == [pytest.approx(8, rel=0.1), pytest.approx(2**200, rel=0.99), 1e150]
    assert "far" in " ".join(found.notes)
