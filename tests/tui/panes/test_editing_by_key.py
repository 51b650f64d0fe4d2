"""From a slice to a corrected file, with real key presses."""

from pathlib import Path

import numpy as np
import pytest
from driving import trainer
from setups import write_rows

SETTINGS = ("model.hidden=[]", "train.epochs=5", 'features=[{kind="number",columns=["x"]}]')


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write():
    """The labels from one lab are the wrong way round."""
    x = np.random.default_rng(0).normal(size=400).round(2)
    rows = [
        {"x": a, "lab": "abcdefgh"[n % 8], "y": (a > 0) != (n % 8 == 0)} for n, a in enumerate(x)
    ]
    write_rows(Path("d.csv"), rows)


def test_enter_on_a_slice_lists_its_rows():
    write()
    with trainer("d.csv", *SETTINGS, target="y") as ui:
        assert "lab = a" in ui.do("goto end", "slices")
        ui.press("enter")
        shown = ui.content("examples")
        assert shown.total == ui.content("slices").slices[0].rows
        assert {example.cells[shown.columns.index("lab")] for example in shown.examples} == {"a"}
        assert "slices" not in ui.press("escape")


def test_keys_relabel_drop_and_undo_and_export_asks_before_replacing():
    write()
    Path("fixed.csv").write_text("mine")
    with trainer("d.csv", *SETTINGS, target="y") as ui:
        ui.do("goto end", "view examples", "filter lab = a", "sort loss")
        worst = ui.content("examples").examples[0]
        ui.press("L", worst.predicted[0], "tab", "enter")
        shown = ui.content("examples")
        selected = shown.examples[shown.selected - shown.first]
        assert (selected.number, selected.right, selected.edited) == (worst.number, True, True)
        ui.press("tab", "x", "shift+tab")  # In the other pane, it drops nothing.
        ui.press("home", "x", "x", "x", "u")
        assert ui.content("examples").total == shown.total - 2
        assert "run 2/2" in ui.lines[0]
        assert "Replace it?" in ui.do("export fixed.csv")
        ui.press("y")
        assert "398 rows (1 row relabelled, 2 dropped)" in ui.message
