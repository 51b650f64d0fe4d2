"""The estimators beside scikit-learn's, and how closely an imported model follows its source.

The rows are make_classification's, with 20 columns. Accuracy is on 2,000 more.
"""

import os
import time
import warnings
from functools import partial

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import torch
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from stepgrad.scenarios import load
from stepgrad.scenarios.estimators import StepgradClassifier

HELD_OUT = 2_000
MODELS = [
    LogisticRegression(),
    StepgradClassifier(()),
    MLPClassifier(max_iter=20, random_state=0),
    StepgradClassifier(100, candidate="network", epochs=20, batch=200),
    MLPClassifier(random_state=0),
    StepgradClassifier(100),
    StepgradClassifier(),
]


def milliseconds(call):
    """The best of as many turns, up to five, as fit in half a second."""
    times = []
    while len(times) < 5 and sum(times) < 0.5:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def speeds(rows):
    x, y = make_classification(rows + HELD_OUT, 20, n_informative=10, random_state=0)
    for model in MODELS:
        fit = milliseconds(partial(model.fit, x[:rows], y[:rows]))
        every, one = (milliseconds(partial(model.predict, x[:count])) for count in (rows, 1))
        figures = f"{fit:,.0f} | {every:.1f} | {one:.2f} | {model.score(x[rows:], y[rows:]):.1%}"
        print(f"| {rows:,} | `{model}` | {figures} |", flush=True)


def differences():
    x, y = make_classification(1_000, 20, n_informative=10, n_classes=3, random_state=0)
    for model in (LogisticRegression(), MLPClassifier((32, 16), max_iter=30, random_state=0)):
        found = load(x, y, start=model.fit(x, y)).predict(x).probabilities
        print(type(model).__name__, f"{abs(found - model.predict_proba(x)).max():.0e}")
    for model in (Ridge(), MLPRegressor(hidden_layer_sizes=(32, 16), max_iter=30, random_state=0)):
        found = load(x, x[:, 0] ** 2, start=model.fit(x, x[:, 0] ** 2)).predict(x).labels
        print(type(model).__name__, f"{abs(np.array(found) - model.predict(x)).max():.0e}")
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(20, 32), torch.nn.ReLU(), torch.nn.Linear(32, 3))
    for dtype in (torch.float32, torch.float64):
        expected = network.to(dtype)(torch.tensor(x, dtype=dtype)).softmax(1).detach().numpy()
        found = load(x, y, start=network).predict(x).probabilities
        print(f"Sequential in {dtype}", f"{abs(found - expected).max():.0e}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn warns whenever it stops at max_iter.
    print("| Rows | Model | Fit | Predict | Predict one | Accuracy |")
    for rows in (500, 50_000):
        speeds(rows)
    print("\nThe largest difference from the source, in a probability or a predicted number:")
    differences()
