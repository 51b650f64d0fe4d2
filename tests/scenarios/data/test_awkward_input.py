"""Input that could give a wrong result in silence gets a note, or is refused with its cause."""

from pathlib import Path

import pytest
from setups import points, scenario, stepgrad, write_rows
from stepgrad.engine import limits
from stepgrad.scenarios import UserError, load


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_that_blows_up_but_ends_before_it_overflows_says_why():
    def findings(l2):
        settings = {"train.l2": l2, "train.rate": 0.3}
        return str(load("three-points", settings=settings).train().findings())

    assert "has grown from 7 to" in findings(10) and "train.l2 is 3" in findings(10)
    assert findings(1) == "[]"


@pytest.mark.parametrize(("labels", "noted"), [("aAbB", True), ("aabb", False)])
def test_labels_that_are_merged_for_their_case_are_noted(labels, noted):
    notes = load([[1], [2], [3], [4]], list(labels)).report()["notes"]
    assert any("differ only in case" in note for note in notes) == noted


def test_a_target_too_large_to_square_is_refused():
    with pytest.raises(UserError, match=r"row 2: -1e\+300 in column 'target' is too large"):
        load([[1], [2], [3]], [0.5, -1e300, 7])


def test_a_column_called_bias_keeps_a_weight_of_its_own():
    rows = [{"bias": row["x1"], "y": row["y"]} for row in points()]
    trainer = load(rows, "y").train()
    weights = trainer.weights()
    assert trainer.value("bias (2)") == weights["layer1.weights"][0, 0]
    assert trainer.value("bias") == weights["layer1.bias"][0]


def test_a_model_of_dates_refuses_a_spreadsheets_day_numbers():
    rows = [{"day": f"2024-01-{day:02}", "y": day > 5} for day in range(1, 11)]
    trainer = load(rows, "y").train()
    assert trainer.predict({"day": ["1970-02-01", "2024-02-01"]}).labels == [False, True]
    assert trainer.predict({"day": ["1970-02-01"]}).labels == [False]
    assert trainer.predict({"day": [1706745600]}).labels == [True]
    with pytest.raises(UserError, match="row 1: 'day' holds numbers"):
        trainer.predict({"day": [45323]})


def test_a_custom_template_is_never_shown_the_target():
    shown = set()

    def spy(row):
        shown.update(row)
        return {"x": row["x1"]}

    settings = {"features": [{"kind": "custom", "function": "spy"}]}
    load(points(), "y", settings=settings, templates={"spy": spy}).predict(points())
    assert shown == {"x1", "x2"}


def test_too_many_neighbours_are_refused_on_loading(monkeypatch):
    monkeypatch.setattr(limits, "NEIGHBORS", 100)
    scenario(points(20), model={"kind": "neighbors", "k": 5})
    with pytest.raises(UserError, match=r"Lower model\.k"):
        scenario(points(20), model={"kind": "neighbors", "k": 6})


def test_a_file_name_may_start_with_a_tilde():
    write_rows(Path("~draft.csv"), points())
    assert stepgrad("train", "~draft.csv", "--target", "y", "--do", "save ~draft.run.json").out
    assert load("~draft.run.json").report()["train"]["rows"] == 11


def test_a_file_name_with_a_null_character_is_refused():
    with pytest.raises(UserError, match="null character"):
        load("xor", settings={"data.file": "a\0b"})


def test_a_number_given_for_text_is_told_how_to_be_quoted():
    assert """'"2024"\'""" in stepgrad("train", "xor", "--set", "title=2024").err
