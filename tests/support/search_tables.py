"""Made-up tables on which it is known which kind of model is right."""

import csv

import numpy as np


def table(rule, rows=400, seed=0):
    """Columns a, b and c are uniform from -2 to 2. `rule` gives y from a, b and some noise."""
    random = np.random.default_rng(seed)
    a, b, c = random.uniform(-2, 2, (3, rows)).round(3)
    y = rule(a, b, random.normal(size=rows))
    return {"a": a.tolist(), "b": b.tolist(), "c": c.tolist(), "y": y.tolist()}


def line(a, b, noise):
    return (2 * a - b + noise).round(3)


def curves(a, b, noise):
    return (3 * np.abs(a) + 2 * (b > 0) + noise).round(3)


def checks(a, b, noise):
    return np.where(a * b > 0, "same", "opposite")


def growth(a, b, noise):
    return np.exp(a + 0.5 * b + 0.05 * noise).round(4)


def write(path, columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path
