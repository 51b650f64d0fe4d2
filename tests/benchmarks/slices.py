"""How often `slices` lists a group where the mistakes fall at random, and finds one that is there.

    python tests/benchmarks/slices.py [TRIALS]

Each trial has 1,000 rows of real columns from STEPGRAD_DATA, and a made-up column `x` that the
model reads. The label is the sign of `x`, flipped in a tenth of the rows, or `x` plus noise. The
planted group is the rows with one column's highest tenth, or with one word, where the label is
flipped in 40%, or the noise is three times as large.
"""

import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
from stepgrad.scenarios import load

ROWS = 1000
SETS = {
    "tables/credit.csv": lambda frame: frame["amount"] > frame["amount"].quantile(0.9),
    "tables/insurance.csv": lambda frame: frame["bmi"] > frame["bmi"].quantile(0.9),
    "sarcasm-v2/GEN-sarc-notsarc.csv": lambda frame: frame["text"].str.contains(r"(?i)\bthink\b"),
}
SETTINGS = {
    "features": [{"kind": "number", "columns": ["x"]}],
    "model.hidden": [],
    "train.batch": "all",
    "train.rate": 0.3,
    "train.epochs": 30,
}


def slices_of(frame, group, classes, random):
    x = random.choice([-1, 1], ROWS) + random.normal(0, 0.1, ROWS)
    y = x + random.normal(size=ROWS) * np.where(group, 0.6, 0.2)
    if classes:
        y = np.where((x > 0) ^ (random.random(ROWS) < np.where(group, 0.4, 0.1)), "a", "b")
    return load(frame.assign(x=x, y=y), "y", settings=SETTINGS).train().slices()


def main():
    trials = int(sys.argv[1]) if sys.argv[1:] else 50
    print("| Columns | Target | False alarms | Planted group found |\n|---|---|---|---|")
    for number, (name, where) in enumerate(SETS.items()):
        whole = pd.read_csv(Path(os.environ["STEPGRAD_DATA"]) / name)
        for classes in (True, False):
            alarms = found = 0
            for seed in range(trials):
                random = np.random.default_rng([seed, number, classes])
                frame = whole.sample(ROWS, random_state=seed).reset_index(drop=True)
                group = where(frame).to_numpy()
                alarms += bool(slices_of(frame, np.zeros(ROWS, bool), classes, random))
                listed = slices_of(frame, group, classes, random)
                found += any(group[np.array(one.examples) - 1].mean() > 0.8 for one in listed)
            target = "class" if classes else "number"
            print(f"| {name} | {target} | {alarms}/{trials} | {found}/{trials} |", flush=True)


if __name__ == "__main__":
    main()
