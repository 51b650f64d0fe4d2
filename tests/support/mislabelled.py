"""Made-up rows with wrong labels planted in them."""

import numpy as np
from setups import scenario

CLASSES = ("ash", "birch", "cedar")
TRAIN = {"batch": 16, "epochs": 8, "rate": 0.3}
HELD_OUT = {"validation": 0.2, "test": 0.2}


def clusters(count=300, classes=2, every=12, spread=0.6, seed=0):
    """Rows of x1, x2 and y, and the right label of each wrong one by its example number."""
    random, rows, right = np.random.default_rng(seed), [], {}
    for number in range(1, count + 1):
        y = int(random.integers(classes))
        angle = 2 * np.pi * y / classes
        x1, x2 = (
            2 * np.array([np.cos(angle), np.sin(angle)]) + random.normal(0, spread, 2)
        ).tolist()
        if every and number % every == 0:
            right[number] = CLASSES[y]
            y = (y + int(random.integers(1, classes))) % classes
        rows.append({"x1": round(x1, 4), "x2": round(x2, 4), "y": CLASSES[y]})
    return rows, right


def noisy(rows, **tables):
    """A trainer of such rows, with all three splits."""
    usual = {"data": HELD_OUT, "train": TRAIN}
    return scenario(
        rows, **{name: usual.get(name, {}) | tables.get(name, {}) for name in usual | tables}
    )


def numbers_in(trainer, *splits):
    return {row + 1 for name in splits for row in trainer.debugger.dataset.splits[name].tolist()}
