"""The dense models that training.py times, and stepgrad's own time for each.

Run alone, it prints that time in float64, so that an earlier commit can be timed too.
"""

import statistics
import sys
from typing import NamedTuple

import numpy as np
from stepgrad.scenarios import load

REPEATS, RATE = 5, 0.01


class Case(NamedTuple):
    name: str
    sizes: list[int]
    batch: int
    rows: int
    epochs: int
    activation: str = "relu"
    sparse: bool = False


CASES = [
    Case("2-2-1, batch 1", [2, 2, 1], 1, 200, 100, "tanh"),
    Case("2-8-8-1, batch 10", [2, 8, 8, 1], 10, 500, 200, "tanh"),
    Case("64-64-10, batch 32", [64, 64, 10], 32, 3200, 60),
    Case("784-128-10, batch 64", [784, 128, 10], 64, 6400, 20),
    Case("100,000 sparse-32-1, batch 32", [100_000, 32, 1], 32, 6400, 20, sparse=True),
    Case("64-1 linear, batch 1", [64, 1], 1, 2000, 15),
]


def opened(case, settings=None):
    random = np.random.default_rng(0)
    classes = max(case.sizes[-1], 2)
    if case.sparse:  # 32 words a row, and every word occurs
        words = random.permutation(np.arange(case.rows * 32) % case.sizes[0]).reshape(-1, 32)
        x = [" ".join(f"w{word}" for word in row) for row in words]
        y, template = random.integers(classes, size=case.rows), {"kind": "words", "column": "text"}
    else:
        x = random.normal(size=(case.rows, case.sizes[0]))
        y = (x @ random.normal(size=(case.sizes[0], classes))).argmax(axis=1)
        template = {"kind": "number", "columns": [f"x{n + 1}" for n in range(case.sizes[0])]}
    return load(x, y, settings={
        "features": [template], "data.task": "classify", "data.validation": 0, "data.test": 0,
        "model.hidden": case.sizes[1:-1], "model.activation": case.activation,
        "train.optimizer": "sgd", "train.rate": RATE, "train.batch": case.batch,
        "train.epochs": case.epochs,
    } | (settings or {}))  # fmt: skip


def ours(trainer):
    """Seconds for an update, with the run's checkpoints and the metrics for its curves."""
    trainer.do("set train.seed 0")  # a new run, with nothing cached
    trainer.seconds = 0
    return trainer.train().seconds / trainer.step


if __name__ == "__main__":
    trainer = opened(next(case for case in CASES if case.name == sys.argv[1]))
    print(statistics.median(ours(trainer) for _ in range(3)))
