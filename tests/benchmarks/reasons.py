"""How close `why`'s parts are to exact Shapley values, and how long each answer takes.

    python tests/benchmarks/reasons.py FILE:TARGET...

Each table gets the guessed model, with two layers of 128 units. The exact values score every subset
of the columns, so they are found only for tables with at most 20. An error is the largest among a
row's parts, as a share of its largest part. Integrated gradients is the usual quick alternative.
"""

import os
import sys
import time
from math import comb
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from stepgrad.engine.debugger.work import as_work
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load

ROWS, MOST_COLUMNS, BLOCK = 10, 20, 4096


def errors(trainer, row):
    """Of stepgrad's parts, and of integrated gradients, by a forward pass written out here."""
    learner, found = trainer.debugger.learner, trainer.explain(row + 1).columns
    w1, b1, w2, b2, w3, _ = trainer.weights().values()
    x, mean = np.zeros(len(w1)), learner.average_row
    features, values = learner.dataset.inputs.row(row)
    x[features] = values
    steps = np.array([(x - mean)[o.features] @ w1[o.features] for o in learner.origins], w1.dtype)
    start, count, classes = (
        (mean @ w1 + b1).astype(w1.dtype),
        len(steps),
        learner.dataset.task.class_names,
    )
    out = w3[:, 0]
    if w3.shape[1] > 1:
        out = w3[:, classes.index(found.towards)] - w3[:, classes.index(found.against)]

    exact = np.zeros(count)
    share = np.array([1 / (count * comb(count - 1, size)) for size in range(count)] + [0])
    for first in range(0, 2**count, BLOCK):
        taken = np.arange(first, min(first + BLOCK, 2**count))[:, None] >> np.arange(count) & 1
        hidden = np.maximum(start + taken.astype(w1.dtype) @ steps, 0)
        sizes = taken.sum(axis=1, keepdims=True)
        weights = np.where(taken, share[sizes - 1], -share[sizes])
        exact += np.maximum(hidden @ w2 + b2, 0) @ out @ weights

    path = start + np.linspace(0, 1, 257)[:, None] * steps.sum(axis=0)
    slopes = (out * (np.maximum(path, 0) @ w2 + b2 > 0)) @ w2.T * (path > 0)
    ours = np.array([found.parts[origin.name] for origin in learner.origins])
    ours *= exact.sum() / ours.sum()  # from the target's units back to the score's
    both = ours, steps @ slopes.mean(axis=0)
    return [np.abs(parts - exact).max() / np.abs(exact).max() for parts in both]


def milliseconds(debugger, pane):
    """To the first thing that can be drawn, and the longest that a key would have to wait."""
    work, slices, news = as_work(PANES[pane].content(debugger)), [], 0.0
    while isinstance(news, int | float):
        start = time.process_time()
        news = next(work, None)
        slices.append(1000 * (time.process_time() - start))
    return f"{pane} {sum(slices):.0f} ms (slice {max(slices):.0f})"


def main():
    for argument in sys.argv[1:]:
        file, _, target = argument.rpartition(":")
        trainer = load(file, target, settings={"model.hidden": [128, 128]}).train()
        debugger = trainer.debugger
        times = [milliseconds(debugger, pane) for pane in ("why", "importance", "dependence")]
        count = len(debugger.learner.origins)
        print(f"{Path(file).stem}: {len(debugger.dataset.labels):,} rows, {count} columns")
        print("  " + ", ".join(times))
        if count <= MOST_COLUMNS:
            rows = debugger.dataset.splits["validation"][:ROWS].tolist()
            ours, integrated = np.transpose([errors(trainer, row) for row in rows])
            for name, found in ("why", ours), ("integrated gradients", integrated):
                print(f"  error of {name}: mean {found.mean():.1%}, worst {found.max():.1%}")


if __name__ == "__main__":
    main()
