"""A made-up table with every kind of column, for tests of reasons."""

from datetime import date, timedelta

import numpy as np
from stepgrad.scenarios import load

NUMBERS = {"kind": "number", "columns": ["size", "age"], "scale": "standard"}
COLOURS = {"kind": "category", "columns": ["colour"]}
FEATURES = [
    NUMBERS,
    {"kind": "log", "columns": ["size"], "scale": "standard"},
    {"kind": "piecewise", "columns": ["size", "age"], "count": 3},
    COLOURS,
    {"kind": "date", "column": "day", "parts": ["trend", "weekday"]},
]
PRODUCT = {"kind": "product", "terms": ["size*age", "age^2"], "scale": "standard"}
WORDS = {"kind": "words", "column": "note", "n": [1]}
COLUMNS = ["size", "age", "colour", "day"]


def rows(classes=0, count=150):
    """The price rises with size, and on Saturdays. Some ages are missing."""
    random, found = np.random.default_rng(0), []
    for index in range(count):
        size, age = round(random.uniform(1, 9), 2), int(random.integers(50))
        colour = str(random.choice(["red", "green", "blue"], p=[0.6, 0.3, 0.1]))
        day = date(2023, 1, 1) + timedelta(int(random.integers(700)))
        price = 100 + 20 * size + 30 * (colour == "blue") + 60 * (day.weekday() == 5)
        found.append(
            {
                "size": str(size),
                "age": "" if index % 10 == 9 else str(age),
                "colour": colour,
                "day": str(day),
                "note": " ".join(f"w{n}" for n in random.integers(90, size=4)),
                "y": round(price + random.normal(0, 8), 1),
            }
        )
    if classes:
        ranks = np.argsort(np.argsort([row["y"] for row in found]))
        for row, rank in zip(found, ranks, strict=True):
            row["y"] = "abcdef"[rank * classes // count]
    return found


def trained(classes=0, features=FEATURES, steps=60, table=None, **settings):
    """Settings are written with two underscores for the dot, as in `model__hidden=[4]`."""
    usual = {"data.rows": table or rows(classes), "features": features, "model.hidden": []}
    usual |= {"data.validation": 0.3, "train.optimizer": "adam", "train.rate": 0.05}
    usual |= {"train.batch": 16, "train.epochs": 30}
    usual |= {} if classes else {"data.scale_target": True}
    given = {key.replace("__", "."): value for key, value in settings.items()}
    return load([], "y", settings=usual | given).seek(steps)
