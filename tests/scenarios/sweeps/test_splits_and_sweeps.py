"""Which rows are set aside; and many runs at once, over folds or a grid of settings."""

import os
import statistics
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from setups import NUMBERS, dotted, points, scenario, write_rows
from stepgrad.scenarios import UserError, cross_validate, load, sweep

ROWS = [
    row | {"y": int(n % 5 == 0), "who": f"p{n % 20}", "day": n * 37 % 50}
    for n, row in enumerate(points(100))
]
SHARES = {"validation": 0.1, "test": 0.2}
GRID = {"train.rate": [0.001, 0.3], "model.hidden": [[], [4]], "train.seed": [1, 2]}


def parts(column=None, rows=ROWS, **data):
    """The training, validation and test rows: their numbers, or their cells in one column."""
    splits = scenario(rows, data=data).debugger.dataset.splits.values()
    return [[rows[n][column] if column else n for n in part.tolist()] for part in splits]


def test_strata():
    counts = [Counter(part) for part in parts("y", **SHARES)]
    assert counts == [{0: 56, 1: 14}, {0: 8, 1: 2}, {0: 16, 1: 4}]
    train, validation, test = parts(**SHARES)
    assert sorted(train + validation + test) == list(range(100))
    assert parts(**SHARES, seed=1)[2] != test == parts(validation=0.3, test=0.2)[2]


def test_a_rare_class_stays_in_training():
    rows = [*ROWS[:9], ROWS[9] | {"y": 7}]
    assert all(7 in parts("y", rows, task="classify", test=0.8, seed=seed)[0] for seed in range(5))


def test_groups_stay_together():
    train, validation, test = parts("who", **SHARES, group="who")
    assert [len(part) for part in (train, validation, test)] == [70, 10, 20]
    assert len(set(train)) + len(set(validation)) + len(set(test)) == 20


def test_time_order():
    train, validation, test = parts("day", **SHARES, time="day")
    assert max(train) < min(validation) <= max(validation) < min(test) and len(test) == 20


def test_defaults_a_test_file_and_rows_with_no_target(tmp_path):
    assert [len(part) for part in parts()] == [100, 0, 0]
    path = write_rows(tmp_path / "a.csv", [*ROWS, ROWS[0] | {"y": ""}])
    test_file = write_rows(tmp_path / "b.csv", ROWS[:7])
    for settings, sizes in (({}, [70, 10, 20]), ({"data.test_file": test_file}, [90, 10, 7])):
        report = load(path, "y", settings=settings).report()
        assert [report[name]["rows"] for name in ("train", "validation", "test")] == sizes
        assert report["skipped"] == 1 and "Skipped 1 row with no target." in report["notes"]
    with pytest.raises(UserError, match=r"0\.9 and a test share of 0\.2 leave no rows"):
        load(path, "y", settings={"data.validation": 0.9})


@pytest.mark.parametrize("by", [{}, {"group": "who"}])
def test_folds_test_each_row_once(by):
    folds = [parts(folds=4, fold=fold, **by) for fold in range(1, 5)]
    assert sorted(n for _, _, test in folds for n in test) == list(range(100))
    for train, _, test in folds:
        assert (len(train), len(test)) == (75, 25)
        if by:
            assert not {ROWS[n]["who"] for n in train} & {ROWS[n]["who"] for n in test}
        else:
            assert sum(ROWS[n]["y"] for n in test) == 5


def test_folds_in_time_train_only_on_the_past():
    for fold in (1, 2, 3):
        train, _, test = parts("day", folds=3, fold=fold, time="day")
        assert max(train) < min(test)


def test_cross_validation_gives_the_means():
    found = cross_validate(scenario(ROWS), 3)
    each = [
        scenario(ROWS, data={"folds": 3, "fold": n}).train().report()["test"] for n in (1, 2, 3)
    ]
    assert found["folds"] == each
    assert found["test"]["loss"] == pytest.approx(statistics.mean(fold["loss"] for fold in each))


def moons(**settings):
    return load("moons", settings=dotted(data={"size": 100}, train={"epochs": 8}) | settings)


def results(found):
    return [
        (standing.settings, standing.mean, [run.report["fingerprint"] for run in standing.runs])
        for standing in found.ranking
    ]


def test_a_sweep_is_the_same_in_one_process_in_several_and_in_threads():
    found = sweep(moons(), GRID, jobs=1)
    with ThreadPoolExecutor(3) as threads:
        assert results(found) == results(sweep(moons(), GRID, jobs=2))
        assert results(found) == results(sweep(moons(), GRID, threads))
    means, best = [standing.mean for standing in found.ranking], found.ranking[0]
    assert found.metric == "validation.accuracy" and means == sorted(means, reverse=True)
    alone = [moons(**best.settings, **{"train.seed": seed}).train() for seed in (1, 2)]
    values = [trainer.value("validation.accuracy") for trainer in alone]
    assert (best.mean, best.spread) == (statistics.mean(values), statistics.stdev(values))
    opened = found.open()
    assert len(opened.debugger.runs) == 8
    assert opened.value("fingerprint") == alone[0].value("fingerprint")


def test_a_diverged_run_comes_last_and_ends_nothing():
    found = sweep(load("three-points"), {"train.rate": [1e9, 0.001, 0.1]}, jobs=2)
    assert [standing.settings["train.rate"] for standing in found.ranking] == [0.1, 0.001, 1e9]
    assert found.metric == "train.r2" and found.ranking[-1].mean is None


def test_values_may_come_from_numpy():
    found = sweep(
        moons(), {"train.rate": np.logspace(-2, 0, 2), "train.seed": np.arange(2)}, jobs=1
    )
    assert results(found) == results(
        sweep(moons(), {"train.rate": [0.01, 1], "train.seed": [0, 1]})
    )


def test_a_sweep_starts_from_the_settings_as_edited():
    trainer = moons()
    trainer.do("set train.epochs 2")
    assert sweep(trainer, {"train.seed": [1]}).ranking[0].runs[0].report["step"] <= 12


def test_ctrl_c_keeps_the_finished_runs_and_stops_the_others():
    def press(what, done, total):
        if (done, total) == (2, 4):
            raise KeyboardInterrupt

    found = sweep(load("xor", progress=press), {"train.epochs": [1, 2, 10**9, 10**10]}, jobs=2)
    assert found.interrupted
    assert sorted(standing.settings["train.epochs"] for standing in found.ranking) == [1, 2]


def test_a_process_that_dies_gets_a_message():
    parent = os.getpid()
    features = [*NUMBERS, {"kind": "custom", "function": "fatal", "enabled": False}]
    templates = {"fatal": lambda row: {} if os.getpid() == parent else os._exit(1)}
    trainer = load(ROWS, "y", settings={"features": features}, templates=templates)
    with pytest.raises(UserError, match="A process ended"):
        sweep(trainer, {"features.2.enabled": [True, True]}, jobs=2)


@pytest.mark.parametrize(
    ("vary", "said"),
    [
        ({"train.rat": [1]}, "Did you mean 'rate'"),
        ({"train.rate": [0.1, -1]}, "will not do"),
        ({"train.rate": []}, "list of values"),
        ({"train.seed": range(10**9)}, "over the limit"),
    ],
)
def test_a_faulty_grid_is_refused_before_any_training(vary, said):
    with pytest.raises(UserError, match=said):
        sweep(load("xor", settings={"train.epochs": 10**9}), vary)


def test_a_validation_file_holds_the_validation_rows(tmp_path):
    path = write_rows(tmp_path / "a.csv", ROWS)
    settings = {"data.validation_file": write_rows(tmp_path / "b.csv", ROWS[:7])}
    for more, sizes in (({}, [80, 7, 20]), ({"data.folds": 4}, [75, 7, 25])):
        splits = load(path, "y", settings=settings | more).debugger.dataset.splits
        assert [len(rows) for rows in splits.values()] == sizes
        assert splits["validation"].tolist() == list(range(100, 107))


def test_row_weights_are_scaled_hashed_and_no_feature():
    def weighted(weights, **settings):
        rows = [row | {"w": weight} for row, weight in zip(ROWS, weights, strict=True)]
        return load(rows, "y", settings={"data.weight": "w"} | settings)

    trainer = weighted([10, 30] * 50)
    dataset = trainer.debugger.dataset
    assert dataset.row_weights[dataset.splits["train"]].mean() == pytest.approx(1)
    assert dataset.row_weights[1] == pytest.approx(3 * dataset.row_weights[0])
    assert "w" not in dataset.pipeline.reads
    assert trainer.problem.data_hash != weighted([30, 10] * 50).problem.data_hash
    for weights, said in (
        ([1, -1] * 50, "row 2: the weight in column 'w' is negative"),
        ([1, 1, None, 1] * 25, "row 3: the weight in column 'w' is missing"),
        ([0] * 100, "0 in every training row"),
    ):
        with pytest.raises(UserError, match=said):
            weighted(weights)
    with pytest.raises(UserError, match="'w' is the row weight"):
        weighted([1, 2] * 50, features=[{"kind": "number", "columns": ["w"]}])


def test_a_hash_that_was_interrupted_is_still_of_all_the_data():
    rows = [{"x": n, "y": n % 2} for n in range(2500)]
    whole, interrupted = (load(rows, target="y", search=False).problem for _ in range(2))
    assert next(interrupted.hashing()) < 1
    assert interrupted.data_hash == whole.data_hash
    assert list(interrupted.hashing()) == []
