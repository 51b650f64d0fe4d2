"""Files that a released stepgrad wrote open whole, predict the same and replay."""

import json
import shutil
from pathlib import Path

import pytest
from stepgrad.scenarios import load, load_model
from stepgrad.scenarios.runs.replay import check_run

FOLDER = Path(__file__).with_name("released") / "format-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
RUNS = [name for name in EXPECTED if name.endswith(".run.json")]
SPLITS = ("train", "validation", "test")
TEMPLATES = {"tone": lambda row: {"long": len(row["text"]) > 20, "warm": "warm" in row["text"]}}


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "copy"))


def assert_same(report, expected):
    for key, value in expected.items():
        if key in SPLITS and value:
            assert {name: report[key][name] for name in value} == pytest.approx(value), key
        elif key != "edits":
            assert report[key] == value, key


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("name", RUNS)
def test_every_run_opens_whole_and_replays(name, saved_again):
    expected, trainer = EXPECTED[name], load(name, templates=TEMPLATES)
    if saved_again:
        trainer.save("again.run.json")
        trainer = load("again.run.json", templates=TEMPLATES)
    debugger = trainer.debugger
    assert debugger.current + 1 == expected["current"]
    assert len(debugger.breakpoints) == expected["breakpoints"]
    assert len(debugger.runs) == len(expected["runs"])
    for number, run in enumerate(expected["runs"], 1):
        trainer.do(f"run {number}")
        assert_same(trainer.report(), run)
        assert len(debugger.timeline.edits) == run["edits"]
        verdict = check_run(debugger.run)
        assert verdict.passed, verdict.lines


@pytest.mark.parametrize("name", [name for name in RUNS if "predictions" in EXPECTED[name]])
def test_every_model_predicts_the_same(name):
    expected = EXPECTED[name]["predictions"]
    labels = load_model(name, TEMPLATES).predict(expected["rows"]).labels
    assert list(labels) == pytest.approx(expected["labels"])


@pytest.mark.parametrize("name", [name for name in EXPECTED if name not in RUNS])
def test_every_scenario_trains_the_same(name):
    assert_same(load(name).seek(6).report(), EXPECTED[name])
