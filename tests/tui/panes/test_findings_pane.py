"""Findings on the top line and in their pane, with real keys; and on the command line."""

from pathlib import Path

import numpy as np
import pytest
from driving import trainer
from faults import PLANTS, made_up
from setups import stepgrad

LINEAR = ("candidate=linear", "train.epochs=10")
TOO_FAST = ("three-points", "--set", "train.rate=5", "--set", "train.epochs=1000")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(plant=None):
    frame = made_up("classes")
    frame = PLANTS[plant][2](frame, np.random.default_rng(0)).frame if plant else frame
    frame.to_csv("rows.csv", index=False)
    return Path("rows.csv")


@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_a_leak_is_on_the_top_line_unasked_and_one_key_cures_it(size):
    with trainer(written("payout"), *LINEAR, target="y", size=size) as ui:
        ui.until(lambda: "! leak" in ui.lines[0])
        ui.do("doctor")
        assert "paid gives the answer away" in ui.text and "Cure: leave out paid" in ui.text
        assert "dependence" not in ui.text and "dependence" in ui.press("enter")
        ui.press("F")
        assert ui.status.runs == 2 and "leak" not in ui.lines[0]
        assert "read the answer" in ui.message


def test_enter_goes_to_where_it_began():
    with trainer("moons", "train.epochs=8", "train.keep=last") as ui:
        ui.do("goto 48", "set train.rate 500", "doctor")
        assert "! rate" in ui.lines[0] and ui.status.step > 48
        ui.press("enter")
        assert ui.status.step == 48 and "! rate" in ui.lines[0]
        assert "step 48 " in ui.do("goto 3", "finding 1")
        assert "no finding 9" in ui.do("cure 9") and ui.status.step == 48


def test_enter_lists_a_copy_beside_its_original():
    with trainer(written("near copies"), *LINEAR, target="y") as ui:
        ui.do("doctor")
        ui.press("enter")
        assert ui.content("examples").total == 2 and "`filter` alone" in ui.message


def test_a_healthy_run_shows_nothing_new():
    with trainer(written(), *LINEAR, target="y") as ui:
        assert "findings" not in ui.do("doctor").replace("No findings", "")
        assert "!" not in ui.lines[0] and ui.message.startswith("No findings")
        ui.do("cure 1")
        assert ui.message == "This run has no findings."


def test_train_names_the_fault_and_tries_no_cure():
    arguments = ("train", written("payout"), "--target", "y", "--set", LINEAR[0])
    said = stepgrad(*arguments).out
    assert "Finding 1 (leak): paid gives" in said and "stepgrad doctor" in said
    (finding,) = stepgrad(*arguments, "--json").json["findings"]
    assert finding | {"message": ""} == {"kind": "leak", "message": "", "step": None, "cure": None}


def test_doctor_exits_with_0_for_a_run_that_diverged():
    assert stepgrad("train", *TOO_FAST).status == 1
    report = stepgrad("doctor", *TOO_FAST, "--json").json
    (finding,) = report["findings"]
    assert report["diverged"] and finding["kind"] == "rate"
    assert finding["cure"]["set"]["train.rate"] < 5
    ran = stepgrad("doctor", *TOO_FAST)
    assert ran.status == 0 and "Cure: set train.rate" in ran.out and '--do "cure 1"' in ran.out
    assert not stepgrad("train", *TOO_FAST, "--do", "cure 1", "--json").json["diverged"]


def test_a_cure_that_did_not_work_is_not_offered():
    arguments = (written("shuffled labels"), "--target", "y", "--set", LINEAR[0])
    assert "No cure worked" in stepgrad("doctor", *arguments).out
    ran = stepgrad("train", *arguments, "--do", "cure 1")
    assert ran.status == 2 and "No cure worked" in ran.err
    assert "no finding 7" in stepgrad("train", *arguments, "--do", "cure 7").err
