"""Each kind of finding is named when it is planted, and not when it is absent."""

import re

import numpy as np
import pandas as pd
import pytest
from faults import PLAIN, PLANTS, SGD, Case, made_up
from stepgrad.engine.debugger.findings.catalog import KINDS
from stepgrad.scenarios import load

QUICK = {"candidate": "linear", "train.epochs": 10}


def planted(plant, sort=None):
    _, sorts, function = PLANTS[plant]
    return function(made_up(sort or sorts[0]), np.random.default_rng(0))


def trained(case, folder):
    if not {"candidate", "features"} & case.settings.keys():
        case.settings = case.settings | ({} if "text" in case.frame else QUICK)
    return case.load(folder).train()


def kinds(trainer):
    return [finding["kind"] for finding in trainer.findings()]


def test_every_kind_has_a_plant():
    assert {kind for kind, _, _ in PLANTS.values()} == set(KINDS)


@pytest.mark.parametrize("plant", PLANTS)
def test_a_planted_fault_is_named_first_and_its_cure_is_true(plant, tmp_path):
    kind, case = PLANTS[plant][0], planted(plant)
    first = trained(case, tmp_path).findings(cures=True)[0]
    assert first["kind"] == kind and all(name in first["message"] for name in case.columns)
    if not (cure := first["cure"]):
        assert kind in ("no-skill", "shift", "label-noise")  # These may need better data.
        return
    report = case.load(tmp_path, cure["set"]).train().report()
    assert report["validation"][cure["metric"]] == pytest.approx(cure["after"])
    assert kind not in [finding["kind"] for finding in report["findings"]]


@pytest.mark.parametrize("plant", ["status", "copied test file", "near copies", "shuffled labels"])
def test_faults_in_texts(plant, tmp_path):
    assert kinds(trained(planted(plant, "texts"), tmp_path))[0] == PLANTS[plant][0]


@pytest.mark.parametrize("sort", ["classes", "hard", "numbers"])
@pytest.mark.parametrize("settings", [QUICK, PLAIN])
def test_a_healthy_table_is_quiet(sort, settings, tmp_path):
    assert trained(Case(made_up(sort), settings), tmp_path).findings() == []


def test_wrong_labels_that_a_network_has_learned_by_heart_are_seen_early_in_its_run():
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 20))
    x[:, :3] += np.where(y := random.random(500) < 0.5, 1, -1)[:, None]
    settings = PLAIN | {"data.validation": 0.1, "train.epochs": 40, "train.keep": "last"}
    assert kinds(load(x, y, settings=settings).train()) == []
    (found,) = load(x, y ^ (random.random(500) < 0.1), settings=settings).train().findings()
    assert found["kind"] == "label-noise" and "answers at step" in found["message"]


def test_a_network_that_is_merely_slow_to_learn_is_no_sign_of_wrong_labels():
    assert kinds(load("circle").train()) == []


def test_a_linear_model_that_recovers_from_a_leap_says_so_and_tries_a_rate_between():
    settings = {"candidate": "linear", "train.rate": 10}
    said = load(made_up("numbers"), "y", settings=settings).do("doctor")
    assert "though it later came down" in said and "train.rate = 0.1" in said


def test_unscaled_inputs_that_make_a_run_diverge_are_said_to_overshoot():
    x = np.random.default_rng(0).normal(size=(100, 2)) * [1000, 1]
    settings = {"features": [{"kind": "number", "columns": ["x1", "x2"]}]}
    found = load(x, x[:, 1] + np.arange(100) % 3, settings=settings).train().findings()[0]
    assert found["kind"] == "scale" and "the updates overshoot" in found["message"]


@pytest.mark.parametrize("listed", [False, True])
def test_a_status_that_all_but_copies_the_target_is_the_first_thing_told(listed):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(size=2000), "y": np.arange(2000) % 2})
    frame["status"] = np.where(frame.y ^ (frame.index < 3), "paid", "open")
    features = [{"kind": "number", "columns": ["a"]}, {"kind": "category", "columns": ["status"]}]
    settings = {"features": features} if listed else QUICK | {"data.positive": "1"}
    report = load(frame.assign(id=frame.index), "y", settings=settings).train().report()
    if listed:
        assert report["findings"][0]["kind"] == "leak"
    else:
        assert "(nearly the target under other names): status" in report["notes"][0]


def test_healthy_texts_are_quiet(tmp_path):
    assert trained(Case(made_up("texts")), tmp_path).findings() == []


def test_equal_rows_that_chance_explains_are_not_duplicates():
    x = np.random.default_rng(0).integers(3, size=(400, 3))
    assert kinds(load(x, x.sum(axis=1) > 2, settings=QUICK).train()) == []


def test_a_lone_column_that_tells_the_answer_is_no_leak():
    x = np.random.default_rng(0).normal(size=(200, 1))
    assert kinds(load(x, 2 * x[:, 0] + 1, search=False).train()) == []


def test_validation_rows_of_one_class_show_a_shift_and_no_lack_of_skill(tmp_path):
    frame = made_up("classes").sort_values("y").assign(day=range(600))
    found = kinds(trained(Case(frame, {"data.time": "day"}), tmp_path))
    assert "shift" in found and "no-skill" not in found


def test_copies_are_found_among_many_texts_though_they_come_last(tmp_path):
    frame = made_up("texts", 3000)
    case = Case(frame[300:], {"train.epochs": 1}, pd.concat([frame[:300], frame[-100:]]))
    assert "duplicates" in kinds(trained(case, tmp_path))


@pytest.mark.parametrize("copied", [0, 150])
def test_the_quick_test_of_a_large_table_misses_no_copies(copied, tmp_path, monkeypatch):
    monkeypatch.setattr("stepgrad.engine.debugger.findings.copies.MANY_TEXTS", 500)
    frame = made_up("texts", 3000)
    held_out = pd.concat([frame[:400], frame[len(frame) - copied :]])
    found = kinds(trained(Case(frame[400:], {"train.epochs": 1}, held_out), tmp_path))
    assert ("duplicates" in found) == bool(copied)


def test_the_copy_that_is_named_is_one(tmp_path):
    case = planted("copied test file")
    message = trained(case, tmp_path).findings()[0]["message"]
    one, other = map(int, re.search(r"example (\d+) is of (\d+)", message).groups())
    rows = pd.concat([case.frame, case.test])
    assert one > len(case.frame) >= other and rows.iloc[one - 1].equals(rows.iloc[other - 1])


def test_unscaled_inputs_are_not_blamed_on_the_rate(tmp_path):
    case = planted("unscaled, linear", "numbers")
    trainer = trained(case, tmp_path)
    assert kinds(trainer) == ["scale"] and "scale of the data" in trainer.report()["diverged"]


def test_a_heavy_penalty_is_not_blamed_on_the_guessed_rate(tmp_path):
    (finding,) = trained(Case(made_up("classes"), {"train.l2": 10}), tmp_path).findings()
    assert finding["kind"] == "underfitting" and "train.l2" in finding["message"]


def test_one_neighbour_in_noisy_data_overfits():
    trainer = load("neighbors", settings={"model.k": 1, "data.noise": 0.5}).train()
    (finding,) = trainer.findings(cures=True)
    assert finding["kind"] == "overfitting" and finding["cure"]["set"]["model.k"] > 1


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *[(name, []) for name in ("xor", "cars", "moons", "plane", "emails", "lesson-tour")],
        ("lesson-overfitting", ["overfitting"]),
        ("lesson-cars", ["vanishing-gradient"]),
    ],
)
def test_a_built_in_scenario_has_only_the_fault_that_it_teaches(name, expected):
    assert kinds(load(name).train()) == expected


def test_units_that_a_high_rate_ruined_are_no_second_fault(tmp_path):
    assert kinds(trained(Case(made_up("classes"), PLAIN | {"train.rate": 3}), tmp_path)) == ["rate"]
    assert kinds(load("moons", settings={"train.rate": 50}).train()) == ["rate"]
    from_the_start = load("moons", settings={"train.rate": 50, "model.init_scale": 100}).train()
    assert kinds(from_the_start) == ["rate", "saturated-units"]


def test_a_worked_example_that_leaps_and_comes_back_dead_has_too_high_a_rate():
    (finding,) = load("backprop", settings={"train.rate": 5}).train().findings(cures=True)
    assert finding["kind"] == "rate" and finding["cure"]["set"]["train.rate"] < 5


@pytest.mark.parametrize("name", ["xor", "moons"])
def test_a_start_from_zeros_is_blamed_on_symmetry(name):
    (finding,) = load(name, settings={"model.init": "zeros"}).train().findings(cures=True)
    assert "symmetry" in finding["message"] and finding["cure"]["set"]["model.init"] == "random"


def test_an_overfit_model_is_no_witness_against_the_labels(tmp_path):
    """Its surest answers are often wrong, though these labels are all right."""
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 30))
    frame = (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(y=np.where(x[:, 0] * x[:, 1] + x[:, 2] > 0, "a", "b"))
    )
    assert kinds(trained(PLANTS["memorised"][2](frame, random), tmp_path)) == ["overfitting"]


@pytest.mark.parametrize("tags", [{"yes": " #Irony", "no": ""}, {"yes": " irony", "no": " plain"}])
def test_a_word_that_gives_the_class_away_is_a_leak_and_can_be_left_out(tags, tmp_path):
    frame = made_up("texts")
    assert kinds(trained(Case(frame), tmp_path)) == []
    case = Case(frame.assign(text=frame.text + frame.y.map(tags)))
    (finding,) = trained(case, tmp_path).findings(cures=True)
    assert finding["kind"] == "leak" and "irony" in finding["message"]
    cured = case.load(tmp_path, finding["cure"]["set"]).train()
    assert finding["cure"]["before"] == 1 > finding["cure"]["after"] and kinds(cured) == []
    assert not [name for name in cured.debugger.dataset.pipeline.names if "iron" in name]


@pytest.mark.parametrize(
    ("commands", "kind"),
    [
        (["set train.rate 300"], "rate"),
        ([f"set bias->h{unit} -30" for unit in range(1, 33)], "dead-units"),
    ],
)
def test_a_fault_is_dated_to_the_edit_that_made_it(commands, kind, tmp_path):
    case = Case(made_up("classes"), SGD | {"train.keep": "last"}, commands=("goto 100", *commands))
    first = trained(case, tmp_path).findings()[0]
    assert first["kind"] == kind and first["step"] in (100, 101)


def test_overfitting_begins_where_the_validation_loss_was_lowest(tmp_path):
    trainer = trained(planted("memorised"), tmp_path)
    records = trainer.debugger.timeline.history.records
    lowest = min(records, key=lambda step: records[step]["validation"]["loss"])
    assert [(f["kind"], f["step"]) for f in trainer.findings()] == [("overfitting", lowest)]


def test_findings_leave_the_run_alone_and_do_not_follow_the_cursor(tmp_path):
    case = planted("adam at 3")
    plain, trainer = (trained(case, tmp_path) for _ in range(2))
    found = trainer.findings()
    assert trainer.value("fingerprint") == plain.value("fingerprint")
    assert found and plain.seek(3).findings() == found and plain.step == 3


def test_test_labels_choose_no_cure(tmp_path):
    frame, found = made_up("classes"), []
    for labels in (frame.y[:100], frame.y[:100][::-1].to_numpy()):
        case = Case(frame[100:], SGD | {"train.l2": 3}, frame[:100].assign(y=labels))
        found.append(trained(case, tmp_path).findings(cures=True))
    assert found[0] == found[1] and found[0][0]["cure"]
