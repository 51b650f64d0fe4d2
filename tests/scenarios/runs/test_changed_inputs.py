"""A saved run whose data or template functions have changed is neither trusted nor harmed."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from setups import PROGRAM, bits, points, stepgrad, write_rows
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.runs import changes, curves, runs
from stepgrad.scenarios import UserError, load, load_model

FEATURES = [{"kind": "custom", "function": "side", "columns": ["x1", "x2"]}]
PLUGIN = """
SLOPE = 2
NAMES = {"x1", "x2", "x3"}

def scaled(x):
    return SLOPE * float(x)

def side(row):
    return {"d": float(row["x1"]) - scaled(row["x2"]), "known": "x1" in NAMES}
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(Path("data.csv"), points(60))


def plugin(name, old="", new=""):
    Path(name).write_text(PLUGIN.replace(old, new))
    return "--plugin", name


@pytest.fixture
def run():
    features = 'features=[{kind="custom",function="side",columns=["x1","x2"]}]'
    source = ["data.csv", "--target", "y", "--set", features, *plugin("first.py")]
    assert stepgrad("train", *source, "--do", "next 5", "--save", "a.run.json").status == 0
    return "a.run.json"


@pytest.mark.parametrize(
    ("old", "new"), [("= 2", "= -2"), ("SLOPE *", "SLOPE +"), (") - ", ") + ")]
)
def test_a_changed_plugin_is_noticed_with_or_without_the_data(run, old, new):
    changed = plugin("second.py", old, new)
    shutil.copy("data.csv", "new.csv")
    for command in (["train", run], ["export", run, "--predictions"], ["predict", run, "new.csv"]):
        ran = stepgrad(*command, *changed)
        assert (ran.status, ran.out) == (2, "") and "'side' has changed" in ran.err
    os.remove("data.csv")
    assert "'side' has changed" in stepgrad("predict", run, "new.csv", *changed).err


def test_the_advice_starts_a_new_run_and_the_old_one_comes_back_with_its_function(run):
    changed = plugin("second.py", "= 2", "= -2")
    advice = stepgrad("train", run, *changed).err.split()[-2:]
    assert "a new run starts" in stepgrad("train", run, *changed, *advice, "--save", run).out
    assert "has changed" in stepgrad("train", run, *changed, "--do", "run 1").err
    back = stepgrad("train", run, *plugin("first.py"), *advice, "--do", "run 1", "--json")
    assert back.json["step"] == 5


def test_a_tidier_function_is_the_same_one(run):
    expected = stepgrad("predict", run, "data.csv", *plugin("first.py")).rows
    tidied = plugin("second.py", "SLOPE * float(x)", "float(x) * SLOPE")
    assert stepgrad("predict", run, "data.csv", *tidied).rows == expected
    assert stepgrad("replay", run, "--check", *tidied).status == 0
    shutil.move("data.csv", "new.csv")
    commented = plugin("third.py", "def side", "def other(row): ...\n# A comment.\ndef side")
    for seed in "12":
        command = [*PROGRAM, "predict", run, "new.csv", *commented]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)


def test_a_changed_function_from_python_is_noticed():
    def templates(slope):
        return {"side": lambda row: {"d": row["x1"] - slope * row["x2"]}}

    load(points(60), "y", settings={"features": FEATURES}, templates=templates(2)).save("a")
    assert load_model("a", templates(2)).predict(points(3)).labels
    for reopen in (load, load_model):
        with pytest.raises(UserError, match="has changed"):
            reopen("a", templates=templates(3))


def test_a_changed_function_is_noticed_in_a_format_1_file():
    released = Path(__file__).with_name("released") / "format-1"
    (path,) = [p for p in released.glob("*.run.json") if '"function"' in p.read_text("utf-8")]
    for reopen in (load, load_model):
        with pytest.raises(UserError, match="has changed"):
            reopen(path, templates={"tone": lambda row: {"long": 1, "warm": "a" in row["text"]}})


def test_an_old_run_whose_data_has_changed_is_shown_and_survives_a_save():
    old = load("data.csv", "y", settings={"train.batch": 2}).seek(37)
    old.save("a.run.json")
    write_rows(Path("data.csv"), points(60) + points(1, seed=5))
    trainer = load("a.run.json", settings={"data.file": "data.csv"}).seek(3)
    assert [row.step for row in finish(runs.content(trainer.debugger)).runs] == [37, 3]
    assert not finish(changes.content(trainer.debugger)).fixed
    assert curves.content(trainer.debugger)
    with pytest.raises(UserError, match="has changed"):
        trainer.do("run 1")
    trainer.save("a.run.json")
    write_rows(Path("data.csv"), points(60))
    again = load("a.run.json", settings={"data.file": "data.csv"})
    again.do("run 1")
    assert bits(again) == bits(old)
