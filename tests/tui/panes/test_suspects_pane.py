"""Reviewing suspects with real keys."""

import re
from pathlib import Path

import pytest
from driving import trainer
from mislabelled import clusters
from setups import write_rows
from stepgrad.scenarios import load
from stepgrad.scenarios.runs.autosave import recent

LINEAR = "model.hidden=[]"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def file():
    return write_rows(Path("trees.csv"), clusters(900, classes=3)[0])


def listed(ui):
    """The decision and the example number on each line of the list."""
    found = (re.match(r"┃ (relabel|drop|keep)? +(\d+) ", line) for line in ui.lines)
    return [(each[1] or "", int(each[2])) for each in found if each]


def test_fifty_keys_typed_ahead_land_on_fifty_rows_and_make_one_run(file):
    expected = load(file, "y", settings={"model.hidden": []}).suspects()
    with trainer(file, LINEAR, target="y") as ui:
        assert "variability" in ui.do("suspects")
        before = listed(ui)
        assert [number for _, number in before] == [e.example for e in expected[: len(before)]]
        ui.press(*"Lxk")
        decided = [
            (verb, n) for verb, (_, n) in zip(("relabel", "drop", "keep"), before, strict=False)
        ]
        assert listed(ui)[: len(before)] == decided + before[3:]
        assert "48 to relabel  1 to drop  1 kept" in ui.press(*"L" * 47)
        assert f"example {expected[50].example}" in ui.text and "run 2" not in ui.lines[0]
        assert "run 2/2" in ui.press("enter") and "to relabel" not in ui.text
        ui.do("save my.run.json")
    settings = load("my.run.json").debugger.run.settings()
    relabelled = expected[:1] + expected[3:50]
    assert settings["data.relabel"] == {str(e.example): e.suggested for e in relabelled}
    assert list(settings["data.drop"]) == [expected[1].example]


def test_decisions_alone_are_saved_on_quitting(file):
    load(file, "y", settings={"model.hidden": []}).train().save("my.run.json")
    with trainer("my.run.json") as ui:
        ui.do("suspects")
        ui.press(*"xkxu")
        before = listed(ui)
        ui.press("q")
    with trainer(recent()[0].path) as ui:
        assert "1 to drop  1 kept" in ui.do("suspects")
        assert listed(ui)[:4] == before[:4] and ui.content("suspects").selected == 2


def test_the_arrows_follow_the_ranking_and_another_label_can_be_typed(file):
    with trainer(file, LINEAR, target="y") as ui:
        ui.do("suspects")
        second = ui.content("suspects").suspects[1]
        other = ({"ash", "birch", "cedar"} - {second.label, second.rival}).pop()
        assert f"example {second.number}" in ui.press("down")
        ui.press("O", other[0], "tab", "enter")
        assert re.search(rf"relabel +{second.number} +{second.label} +{other}", ui.text)
        ui.press("end")
        assert ui.content("suspects").selected == 719
        assert "1 kept" in ui.press("k", "k")


def test_a_new_run_is_ranked_only_when_asked(file):
    with trainer(file, LINEAR, target="y") as ui:
        ui.do("suspects")
        ui.press("x")
        assert "not ranked yet" in ui.do("set model.hidden [2]") and ui.status.step == 0
        assert "1 to drop" in ui.press("k", "enter") and "kept" not in ui.text


def test_long_labels_are_spelled_out_for_the_selected_row():
    rows = [row | {"y": f"a_long_way_of_saying_{row['y']}"} for row in clusters()[0]]
    with trainer(write_rows(Path("long.csv"), rows), LINEAR, target="y") as ui:
        ui.do("suspects")
        first = ui.content("suspects").suspects[0]
        assert f"{first.label} → {first.rival}" in ui.text


@pytest.mark.parametrize("name", ["xor", "plane", "neighbors", "shapes", "emails"])
def test_it_is_drawn_for_any_model_at_any_size(name):
    settings = () if name == "neighbors" else ("train.epochs=1",)
    with trainer(name, *settings) as ui:
        ui.do("suspects")
        for size in (40, 12), (80, 24), (200, 60):
            ui.resize(*size)
            assert "1 kept" in ui.press("k") or size[0] < 80
            assert ui.content("suspects").suspects[0].verb == "keep"
            ui.press("u")
