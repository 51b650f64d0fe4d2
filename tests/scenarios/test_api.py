"""The Python API, on each form of data that it takes."""

import pickle

import numpy as np
import pandas as pd
import pytest
from setups import NUMBERS, bits, points, texts
from stepgrad import scenarios
from stepgrad.scenarios import UserError, load, load_model
from stepgrad.scenarios.files.writer import WouldReplace

ROWS = points(40)
FRAME = pd.DataFrame(ROWS)
X, Y = FRAME[["x1", "x2"]].to_numpy(), FRAME["y"].to_numpy()
SHORT = {"train.epochs": 5}


def test_every_public_name_exists():
    assert all(callable(getattr(scenarios, name)) for name in scenarios.__all__)
    assert not hasattr(scenarios, "nothing")


@pytest.mark.parametrize(
    ("data", "target"),
    [
        (FRAME, "y"),
        (FRAME.set_axis(range(40, 0, -1)), "Y"),
        (FRAME.to_dict("list"), "y"),
        (FRAME[["x1", "x2"]], FRAME["y"]),
        (FRAME[["x1", "x2"]], FRAME[["y"]]),
        (X, Y),
        (X, Y[:, None]),
        (X.tolist(), Y.tolist()),
    ],
)
def test_every_form_of_data_trains_alike(data, target):
    trainer, plain = (load(*pair, settings=SHORT).train() for pair in ((data, target), (ROWS, "y")))
    assert bits(trainer) == bits(plain)
    assert trainer.predict(data).labels == plain.predict(ROWS).labels


def test_predict_takes_what_explain_takes_and_gives_labels_in_their_own_type():
    trainer = load([{"v": [row["x1"], row["x2"]], "y": row["y"]} for row in ROWS], "y").train()
    for example in (3, "2,-2", {"v": [2, -2], "y": 0}):
        (label,) = trainer.predict(example).labels
        assert type(label) is int and str(label) == trainer.explain(example).prediction


def test_a_column_of_targets_is_never_broadcast():
    values = X @ [1.5, -2]
    flat, column = (load(X, y).train() for y in (values, values[:, None]))
    assert bits(flat) == bits(column) and flat.value("test.r2") > 0.99


def test_a_list_of_strings_is_text():
    rows = texts(200)
    trainer = load([row["text"] for row in rows], [row["y"] for row in rows]).train()
    assert trainer.predict(["cue0 novel", "cue1"]).labels == ["c0", "c1"]
    assert trainer.explain("cue1").terms[0].feature == "text:cue1"


def test_a_frame_with_gaps_and_dates_is_saved_inside_the_run(tmp_path):
    frame = FRAME.assign(
        count=pd.array([None, *range(1, 14)] * 3, "Int64")[:40],
        kind=pd.Categorical(["a", "b", None, "c"] * 10),
        when=pd.to_datetime([None, *(f"2024-{1 + n % 12:02}-{1 + n % 27:02}" for n in range(39))]),
        flag=[True, False, False, False] * 10,
        x1=FRAME["x1"].where(FRAME.index > 2).astype("float32"),
    )
    trainer = load(frame, "y", settings=SHORT).seek(2)
    trainer.save(tmp_path / "a.run.json")
    assert {"count", "kind", "when", "flag"} <= set(trainer.debugger.dataset.pipeline.reads)
    assert bits(load(tmp_path / "a.run.json").train()) == bits(trainer.train())


def test_a_custom_template_is_a_plain_function(tmp_path):
    templates = {"side": lambda row: {"above": row["x1"] > 2 * row["x2"]}}
    settings = {
        "features": [*NUMBERS, {"kind": "custom", "function": "side", "columns": ["x1", "x2"]}]
    }
    trainer, path = load(ROWS, "y", settings=settings, templates=templates).train(), tmp_path / "a"
    assert trainer.value("above") > 0
    trainer.save(path)
    assert bits(load(path, templates=templates).seek(1)) == bits(trainer.seek(1))
    with pytest.raises(UserError, match="no template function 'side'"):
        load_model(path).predict(ROWS)


def test_the_callers_arrays_are_not_shared():
    x = X.copy()
    trainer = load(x, Y, settings=SHORT)
    x[:] = 0
    trainer.weights()["layer1.weights"][:] = 9
    assert bits(trainer.train()) == bits(load(X, Y, settings=SHORT).train())


@pytest.mark.parametrize(
    ("data", "target", "said"),
    [
        (X, None, "name the column"),
        (X, Y[:9], "same length"),
        (X, X, "one value for each row"),
        (X, 3, "sequence of values"),
        ([], "y", "no rows"),
        (None, "y", "sequence of values"),
        ([[1, 2], [3]], [0, 1], "2-D array"),
        (np.zeros((4, 2, 2)), [0, 1, 0, 1], "2-D array"),
        (ROWS, "label", "no column 'label'"),
        (np.array([[1, np.inf], [2, 3]]), [0, 0], "two classes"),
    ],
)
def test_faulty_data_gets_a_message(data, target, said):
    with pytest.raises(UserError, match=said):
        load(data, target)


def test_explaining_a_row_hides_its_target_from_a_custom_template():
    templates = {"total": lambda row: {"sum": sum(row.values())}}
    settings = SHORT | {"features": [{"kind": "custom", "function": "total"}]}
    trainer = load(ROWS, "y", templates=templates, settings=settings).train()
    index = next(index for index, row in enumerate(ROWS) if row["y"] == 1)
    assert trainer.explain(ROWS[index]).score == pytest.approx(trainer.explain(index + 1).score)


def test_an_error_gives_its_key_and_its_place_apart(tmp_path):
    scenario, data = tmp_path / "bad.toml", tmp_path / "bad.csv"
    scenario.write_text('[train]\nrate = "fast"\n')
    with pytest.raises(UserError) as caught:
        load(scenario)
    assert caught.value.key == "train.rate"
    assert caught.value.place == f"{scenario}, line 2, train.rate"

    data.write_text("x,y\n1,a\n2,b\n3,a,extra\n4,b\n")
    with pytest.raises(UserError) as caught:
        load(data, "y").train()
    assert caught.value.place.endswith("bad.csv, line 4") and "bad.csv" not in caught.value.message


def test_a_refusal_to_replace_a_file_can_cross_between_processes():
    assert pickle.loads(pickle.dumps(WouldReplace("It exists."))).reason == "It exists."
