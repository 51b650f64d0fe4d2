"""Slices: none where the mistakes fall at random, and the right one where it is planted."""

import numpy as np
import pytest
from scipy.stats import fisher_exact
from setups import texts
from stepgrad.engine.debugger.explain.rows import slices
from stepgrad.engine.debugger.work import finish
from stepgrad.scenarios import load

SETTINGS = {"model.hidden": [], "train.epochs": 5, "train.batch": 64}
SETTINGS |= {"features": [{"kind": "number", "columns": ["x"]}], "train.rate": 0.1}


def table(seed, size=1500):
    """Only x bears on the target. The model never reads the other columns."""
    random = np.random.default_rng(seed)
    columns = {name: random.normal(size=size).round(2) for name in ("x", "a", "b", "c")}
    columns["age"] = random.integers(18, 80, size)
    columns["city"] = random.choice(["Leeds", "York", "Hull or Goole", "Bath"], size)
    columns["day"] = np.datetime_as_string(
        np.datetime64("2023-01-01") + random.integers(700, size=size).astype("timedelta64[D]")
    )
    return columns, random


def trained(columns, y):
    rows = [
        dict(zip(columns, cells, strict=True))
        for cells in zip(*(c.tolist() for c in columns.values()), strict=True)
    ]
    return load(rows, y.tolist(), settings=SETTINGS).train()


def overlap(found, trainer, mask):
    planted = set((np.flatnonzero(mask) + 1).tolist()) & set(trainer.examples(""))
    return len(planted & set(found.examples)) / len(planted | set(found.examples))


@pytest.mark.parametrize("seed", range(5))
def test_pure_noise_gives_no_slice(seed):
    columns, random = table(seed)
    assert trained(columns, random.choice(["u", "v"], 1500)).slices() == []
    assert trained(columns, columns["x"] + random.standard_t(2, 1500)).slices() == []


def test_the_rate_of_false_slices_is_within_the_stated_one():
    random = np.random.default_rng(0)
    bits = np.array([slices._packed(random.random(500) < share) for share in [0.1, 0.5] * 20])
    trials = (slices._packed(random.random(500) < 0.2) for _ in range(100))
    assert sum(bool(finish(slices.search(bits, bad, 500))) for bad in trials) <= 100 * slices.ALPHA


@pytest.mark.parametrize(
    "where",
    [
        lambda c: c["city"] == "Hull or Goole",
        lambda c: (c["city"] == "York") & (c["age"] > 48),
        lambda c: (c["a"] > 0) & (c["a"] <= 0.5),
        lambda c: c["day"] > "2024-09-20",
    ],
)
@pytest.mark.parametrize("classes", [True, False])
def test_a_planted_slice_comes_first_and_its_filter_lists_its_rows(where, classes):
    columns, random = table(1)
    mask, x = where(columns), columns["x"]
    y = x + random.normal(size=1500) * np.where(mask, 2, 0.2)
    if classes:
        y = np.where((x > 0) ^ (random.random(1500) < np.where(mask, 0.5, 0.03)), "u", "v")
    trainer = trained(columns, y)
    first, *_ = found = trainer.slices()
    assert overlap(first, trainer, mask) > 0.8 and first.error > 3 * first.others
    assert all(trainer.examples(one.filter) == one.examples for one in found)
    assert first.condition in trainer.do("slices")
    if classes:
        wrong = trainer.examples(f"{first.filter} and mistakes")
        assert first.error == len(wrong) / len(first.examples)


def test_a_word_makes_a_slice():
    rows, random = texts(1500), np.random.default_rng(0)
    for row in rows:
        row["y"] = f"c{row['text'][-1]}"
        if random.random() < 0.1:
            row["text"], row["y"] = f"Hardly, {row['text']}", f"c{random.integers(2)}"
    trainer = load(rows, "y", settings={"model.hidden": [], "train.epochs": 3}).train()
    first = trainer.slices()[0]
    assert first.condition == "text has hardly" and trainer.examples(first.filter) == first.examples


def test_the_test_rows_play_no_part():
    columns, _ = table(2)
    y = columns["x"] + 0.1 * columns["b"]
    test = trained(columns, y).debugger.dataset.splits["test"]
    before = trained(columns, y).slices()
    y[test] += 50 * (columns["city"][test] == "Bath")
    assert before and trained(columns, y).slices() == before


@pytest.mark.parametrize(("rows", "bad"), [(20, 12), (150, 60), (400, 99)])
def test_the_p_value_is_fishers(rows, bad):
    group, mistakes = np.arange(1000) < rows, np.arange(1000) < bad
    mistakes[1000 - (150 - bad) :] = True
    found = slices._log_p(slices._packed(group), slices._packed(mistakes), 1000, 150)
    counts = [[bad, rows - bad], [150 - bad, 850 - rows + bad]]
    assert np.exp(found) == pytest.approx(fisher_exact(counts, "greater").pvalue, rel=1e-9, abs=0)
