"""From a CSV with wrong labels and a leak to a corrected file and a better model, by keys alone."""

import csv
from pathlib import Path

import numpy as np
import pytest
from driving import trainer
from mislabelled import clusters
from setups import stepgrad, write_rows
from stepgrad.scenarios import load_model


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_trees():
    """A fee was charged for most trees that were recorded as birch, rightly or wrongly."""
    rows, right = clusters(700, spread=0.7)
    random = np.random.default_rng(0)
    for row in rows:
        is_charged = row["y"] == "birch" and random.random() < 0.95
        row["fee"] = int(random.integers(50, 90)) * is_charged
    write_rows(Path("trees.csv"), rows)
    return rows, right


def test_the_screen_leads_from_each_step_to_the_next():
    rows, right = write_trees()
    source = Path("trees.csv").read_bytes()
    with trainer("trees.csv", target="y") as ui:
        ui.press("c")
        assert ":doctor" in ui.finish() and "leak" in ui.lines[0]
        ui.do("save leaking.run.json", "suspects")
        assert "A leak hides wrong labels, and the column fee" in ui.message
        assert "F apply the cure" in ui.do("doctor")
        assert "run 2/2" in ui.press("F")
        ui.do("save noisy.run.json")
        assert "labels look wrong" in ui.do("doctor") and "suspects" in ui.text
        model = ui.status.model
        assert "L relabel" in ui.do("suspects") and "trains on the changes" in ui.message
        assert "40 to relabel" in ui.press(*"L" * 40)
        assert "run 3/3" in ui.press("enter") and ui.status.model == model
        assert "fixed" in ui.message and "export" in ui.message
        assert "40 rows relabelled" in ui.press("6")
        ui.do("export")
        assert "Wrote trees-edited.csv" in ui.message and "leaves out: fee" in ui.message
        ui.do("save fixed.run.json")

    assert Path("trees.csv").read_bytes() == source
    with open("trees-edited.csv", newline="") as file:
        written = [row["y"] for row in csv.DictReader(file)]
    pairs = enumerate(zip(written, rows, strict=True), 1)
    changed = {number: label for number, (label, row) in pairs if label != row["y"]}
    assert len(changed) == 40 and changed.items() <= right.items()

    # New trees have right labels, and no fee has been charged for them yet.
    new = [row | {"fee": 0} for row in clusters(500, every=0, spread=0.7, seed=1)[0]]

    def loss(name):
        found = load_model(f"{name}.run.json").predict(new)
        own = [list(found.classes).index(row["y"]) for row in new]
        return -np.log(found.probabilities[np.arange(len(new)), own]).mean()

    assert loss("fixed") < loss("noisy") / 2 and loss("noisy") < loss("leaking")


def test_the_command_line_warns_of_the_leak_too():
    write_trees()
    command = "suspects", "trees.csv", "--target", "y", "--set", "candidate=linear"
    assert "A leak hides wrong labels" in stepgrad(*command).err
    assert "leak" not in stepgrad(*command, "--set", 'data.ignore=["fee"]').err
