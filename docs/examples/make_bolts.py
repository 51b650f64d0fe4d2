"""Writes bolts.csv, the made-up table of a walk-through: `python docs/examples/make_bolts.py`.

A bolt should pass if its width is within 0.2 mm of 10. Two faults are planted: one result in twenty
is recorded wrongly, and `rework_min` is filled in after the result is known.
"""

import csv
from pathlib import Path

import numpy as np

random = np.random.default_rng(0)
with Path(__file__).with_name("bolts.csv").open("w", newline="") as file:
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["serial", "machine", "width_mm", "length_mm", "rework_min", "result"])
    for serial in range(1001, 2001):
        width, length = round(random.normal(10, 0.2), 2), round(random.normal(50, 0.5), 1)
        passed = (9.8 <= width <= 10.2) != (random.random() < 0.05)
        rework = 0 if passed or random.random() < 0.05 else random.integers(3, 25)
        machine, result = random.choice(["A", "B", "C"]), "pass" if passed else "fail"
        rows.writerow([f"B-{serial}", machine, f"{width:.2f}", length, rework, result])
