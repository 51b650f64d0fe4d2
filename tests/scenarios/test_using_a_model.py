"""`predict`, `export` and `show`, from the command line."""

import csv
import io
import tomllib
from pathlib import Path

import numpy as np
import pytest
from setups import bits, points, stepgrad, texts, write_rows
from stepgrad.scenarios import load

MIXED = [
    {"text": words["text"], "x1": row["x1"], "kind": "abcd"[n % 4], "y": words["y"]}
    for n, (words, row) in enumerate(zip(texts(80, 3), points(80), strict=True))
]
RUN = "my.run.json"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def train(rows, *settings):
    write_rows(Path("data.csv"), rows)
    options = [part for setting in settings for part in ("--set", setting)]
    return stepgrad("train", "data.csv", "--target", "y", *options, "--save", RUN, "--json").json


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (MIXED, []),
        (MIXED, ["model.hidden=[4]", "model.dropout=0.3", "train.loss=hinge"]),
        (MIXED, ["model.kind=neighbors", "model.k=3"]),
        (points(80), ["model.kind=neighbors", "model.k=3", "model.weighted=true"]),
        (points(80, 0), ["model.kind=neighbors"]),
        (points(80, 0), ["train.epochs=9"]),
    ],
)
def test_predict_gives_the_runs_own_predictions_with_no_training_data(rows, settings):
    report = train(rows, *settings)
    own = [row for row in stepgrad("export", RUN, "--predictions").rows if row["split"] == "test"]
    write_rows(Path("new.csv"), [rows[int(row["example"]) - 1] for row in own])
    Path("data.csv").unlink()
    found = stepgrad("predict", RUN, "new.csv").rows
    of_examples = ("example", "split", "loss")
    assert found == [{k: v for k, v in row.items() if k not in of_examples} for row in own]
    assert len(found) == report["test"]["rows"]
    if report["classes"]:
        confidence = [] if "train.loss=hinge" in settings else ["confidence"]
        assert list(found[0]) == [*rows[0], "prediction", *confidence]
        assert np.mean([r["y"] == r["prediction"] for r in found]) == report["test"]["accuracy"]
    else:
        errors = [float(row["y"]) - float(row["prediction"]) for row in found]
        assert np.sqrt(np.mean(np.square(errors))) == pytest.approx(report["test"]["rmse"])


def test_new_rows_may_hold_anything_but_must_have_the_columns():
    train(MIXED)
    Path("new.csv").write_text(" KIND ;x1;text;extra\nz;;never seen cue1;1\n")
    (row,) = stepgrad("predict", RUN, "new.csv").rows
    assert (row["extra"], row["prediction"]) == ("1", "c1")
    Path("new.csv").write_text("text,x1\nfine,1\n")
    ran = stepgrad("predict", RUN, "new.csv")
    assert (ran.status, ran.out) == (2, "") and "no column 'kind'" in ran.err
    assert "is not a run file" in stepgrad("predict", "new.csv", RUN).err
    assert "model is fixed" in stepgrad("predict", RUN, "new.csv", "--set", "train.rate=1").err


def test_exported_weights_are_those_of_the_saved_step():
    stepgrad("train", "backprop", "--do", "next 5", "--do", "back 5", "--save", RUN)
    assert stepgrad("export", RUN).out.split() == [
        "layer,unit,input,weight",
        *("1,1,x1,0.5", "1,1,x2,-0.25", "1,2,x1,-1.0", "1,2,x2,1.0", "2,1,1,2.0", "2,1,2,-1.0"),
    ]


def test_exports_agree_with_the_run():
    trainer = load("xor").seek(1000).seek(333)
    trainer.save(RUN)
    rows = stepgrad("export", RUN).rows
    assert len(rows) == 17
    for row in rows:
        assert float(row["weight"]) == trainer.value(f"{row['layer']},{row['unit']},{row['input']}")

    assert stepgrad("export", RUN, "--npz", "w.npz") == (0, "", "")
    with np.load("w.npz", allow_pickle=False) as arrays:
        hidden = np.tanh([1, 0] @ arrays["layer1.weights"] + arrays["layer1.bias"])
        score = hidden @ arrays["layer2.weights"] + arrays["layer2.bias"]
        assert (list(arrays["features"]), list(arrays["classes"])) == (["x1", "x2"], ["0", "1"])
    assert score.item() == pytest.approx(trainer.value("score 3"))

    curve = stepgrad("export", RUN, "--metrics").rows
    assert (curve[0]["step"], curve[-1]["step"]) == ("0", "333")
    for row in curve[::-7]:
        assert float(row["train.loss"]) == trainer.seek(int(row["step"])).value("train.loss")


def test_no_exported_text_can_be_a_formula():
    traps = ["=1+1", "+A1", "-A1", "@SUM(1)", "\t=1", "x\r=1", "-2+3", "＝1"]
    rows = [
        {"=head": traps[n % 8], "x": -1.5 - n % 7, "y": ["=yes", "-1"][n % 2]} for n in range(32)
    ]
    write_rows(Path("data.csv"), rows)
    features = 'features=[{kind="category",columns=["=head"]},{kind="number",columns=["x"]}]'
    train(rows, features)
    for arguments in (
        ["export", RUN],
        ["export", RUN, "--predictions"],
        ["predict", RUN, "data.csv"],
    ):
        table = list(csv.reader(io.StringIO(stepgrad(*arguments).out, newline="")))
        cells = {cell for row in table for cell in row}
        assert len({len(row) for row in table}) == 1 and any(c.startswith("'=head") for c in cells)
        for cell in (cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))):
            assert float(cell) < 0
    assert {"-1.5", "-1", "'=yes"} <= cells


@pytest.mark.parametrize(
    "source",
    [
        ["xor"],
        ["xor", "--set", "model.hidden=[3,2]", "--set", 'title="\\"a\\"\\n\\u001b"'],
        ["expression", "--set", "graph.inputs.a=5"],
        ["sub/data.tsv", "--target", "y", "--set", 'data.separator="\\t"'],
        ["sub/data.tsv", "--target", "y", "--set", "features.1.enabled=false"],
        ["sub/own.toml"],
    ],
    ids=" ".join,
)
def test_what_show_prints_trains_alike_from_another_folder(source, monkeypatch):
    write_rows(Path("sub/data.tsv"), MIXED, delimiter="\t")
    Path("sub/words.txt").write_text("cue1 2\n")
    Path("sub/own.toml").write_text(
        'data = { file = "data.tsv", target = "y" }\n'
        'features = [{ kind = "lexicon", column = "text", lexicon = "words.txt" }]'
    )
    expected, shown = stepgrad("train", *source, "--json").json, stepgrad("show", *source).out
    assert "\x1b" not in shown and tomllib.loads(shown)["format"] == 1
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    Path("copy.toml").write_text(shown)
    assert bits(load("copy.toml").train())[2] == expected["fingerprint"]


def test_show_keeps_comments_and_explains_guesses():
    assert "# two units are enough" in stepgrad("show", "xor").out
    write_rows(Path("data.csv"), [{"id": n} | row for n, row in enumerate(MIXED)])
    Path("bare.toml").write_text('[data]\nfile = "data.csv"\ntarget = "y"')
    shown = stepgrad("show", "bare.toml").out
    assert "# Left out, as an ID: id." in shown and '[[features]]\nkind = "words"' in shown
