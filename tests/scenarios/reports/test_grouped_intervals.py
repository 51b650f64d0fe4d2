"""The headline's interval, where rows are not independent."""

import numpy as np
import pytest
from stepgrad.engine.data import sampling_error
from stepgrad.scenarios import cross_validate, load

QUICK = {"candidate": "linear", "train.epochs": 5}


@pytest.mark.parametrize("count", [8, 40])
def test_it_holds_the_truth_about_95_times_in_100(count):
    random, groups, held = np.random.default_rng(0), np.repeat(np.arange(count), 30), []
    for _ in range(400):
        right = random.random(len(groups)) < random.beta(4, 1, count)[groups]
        effect = sampling_error.design_effect(right, np.zeros_like(groups), groups)
        noise, signal = random.normal(size=(2, count))[:, groups] + random.normal(
            size=(2, len(groups))
        )
        found = [
            sampling_error.of_classes("accuracy", [right.sum()], [len(right)], effect),
            sampling_error.of_r2(2 * signal, 2 * signal + noise, groups),
            sampling_error.of_ratio(0.8 + noise / 9, np.ones(len(groups)), groups),
            sampling_error.of_share(right.sum(), len(right)),
        ]
        held.append([each.low <= 0.8 <= each.high for each in found])
    *grouped, ignoring_groups = np.mean(held, axis=0)
    assert grouped == pytest.approx([0.95] * 3, abs=0.035) and ignoring_groups < 0.75


def repeated(times, task):
    """Each row stands so many times, which tells nothing new."""
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 300))
    y = x + random.normal(size=300)
    columns = {"x": x, "z": z, "g": np.arange(300), "y": y if task == "regress" else y > 0}
    return {name: np.repeat(cells, times) for name, cells in columns.items()}


def width(report):
    return report["headline"]["high"] - report["headline"]["low"]


@pytest.mark.parametrize("task", ["classify", "regress"])
@pytest.mark.parametrize("how", [{}, {"data.group": "g"}, {"data.time": "g"}], ids=str)
def test_repeating_the_rows_does_not_narrow_it(task, how):
    once, often = (
        load(repeated(times, task), "y", settings=QUICK | how).train().report() for times in (1, 9)
    )
    assert width(often) > 0.7 * width(once)  # Independent rows would leave a third.


def test_nor_does_it_over_folds():
    once, often = (
        cross_validate(load(repeated(times, "classify"), "y", settings=QUICK), 2)
        for times in (1, 9)
    )
    assert width(often) == pytest.approx(width(once), rel=0.2)
    assert (once["headline"]["design_effect"], round(often["headline"]["design_effect"])) == (1, 9)


def test_equal_labels_have_no_r2():
    rows = {"x": list(range(10)), "y": [0.1] * 10}
    trainer = load(rows, "y", settings={"data.task": "regress"}).train()
    assert trainer.report()["train"]["r2"] is None
    assert np.isnan(load("backprop").value("train.r2"))
