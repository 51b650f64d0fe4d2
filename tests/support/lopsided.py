"""A table of loans, few of which go bad, and a linear model of it."""

import numpy as np
from setups import NUMBERS, dotted, write_rows
from stepgrad.scenarios import load

SETTINGS = {"features": NUMBERS} | dotted(
    data={"validation": 0.25, "test": 0.25, "positive": "bad"},
    train={"batch": 50, "epochs": 4, "rate": 0.5},
)


def rows(count=600):
    """The columns are rounded, so that many rows have the same score."""
    random = np.random.default_rng(0)
    x = (random.normal(size=(count, 2)) * 2).round() / 2
    bad = x @ [1, -0.6] + random.logistic(size=count) > 2.8
    return [
        {"x1": a, "x2": b, "y": "bad" if is_bad else "good"}
        for (a, b), is_bad in zip(x.tolist(), bad, strict=True)
    ]


def written(folder):
    return write_rows(folder / "loans.csv", rows())


def loaded(path, **settings):
    """`train__rate=1` sets `train.rate`."""
    changes = {key.replace("__", "."): value for key, value in settings.items()}
    return load(path, "y", settings=SETTINGS | changes)


def held_out(trainer, split="validation"):
    """Which of a split's rows are bad, and the probability that the model gives each of that."""
    every = rows()
    some = [every[number] for number in trainer.debugger.dataset.splits[split]]
    return np.array([row["y"] == "bad" for row in some]), trainer.predict(some).probabilities[:, 1]
