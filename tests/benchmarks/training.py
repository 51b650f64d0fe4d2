"""Updates a second beside scikit-learn and PyTorch: one model, batch, float64, one thread.

stepgrad's time is `train_seconds`, so it includes its checkpoints and the metrics for its curves.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

import statistics
import sys
import time
import warnings
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier
from stepgrad.scenarios import load

REPEATS, RATE = 5, 0.01
torch.set_num_threads(1)
warnings.simplefilter("ignore")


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


def opened(case):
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
    })  # fmt: skip


def ours(case, trainer):
    trainer.do("set train.seed 0")  # a new run, with nothing cached
    trainer.seconds = 0
    return trainer.train().seconds / trainer.step


def scikit(case, x, y):
    epochs = 1 if case.sparse else max(case.epochs // 4, 1)
    model = MLPClassifier(
        case.sizes[1:-1], case.activation, solver="sgd", alpha=0, batch_size=case.batch,
        learning_rate_init=RATE, momentum=0, nesterovs_momentum=False, max_iter=epochs,
        n_iter_no_change=10**9,
    )  # fmt: skip
    if len(case.sizes) == 2:  # its compiled loop, for linear models only
        epochs = case.epochs
        model = SGDClassifier(
            "log_loss", penalty=None, learning_rate="constant", eta0=RATE, max_iter=epochs, tol=None
        )
    start = time.perf_counter()
    model.fit(x, y)
    return (time.perf_counter() - start) / (epochs * case.rows / case.batch)


def pytorch(case, x, y):
    bend = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[case.activation]
    layers = [part for pair in pairwise(case.sizes) for part in (torch.nn.Linear(*pair), bend())]
    if case.sparse:  # its own way to touch only the rows in use
        layers[0] = torch.nn.EmbeddingBag(*case.sizes[:2], mode="sum", sparse=True)
        x = np.array([np.resize(row, 32) for row in np.split(x.indices, x.indptr[1:-1])], np.int64)
    model = torch.nn.Sequential(*layers[:-1]).double()
    x, y = torch.from_numpy(x), torch.from_numpy(y)
    loss = torch.nn.CrossEntropyLoss()
    if case.sizes[-1] == 1:
        loss, y = torch.nn.BCEWithLogitsLoss(), y.double()[:, None]
    optimizer, epochs = torch.optim.SGD(model.parameters(), RATE), max(case.epochs // 8, 1)
    start = time.perf_counter()
    for _ in range(epochs):
        order = torch.randperm(case.rows)
        for inputs, answers in zip(
            x[order].split(case.batch), y[order].split(case.batch), strict=True
        ):
            optimizer.zero_grad()
            loss(model(inputs), answers).backward()
            optimizer.step()
    return (time.perf_counter() - start) / (epochs * case.rows / case.batch)


def main(only=""):
    print("| Microseconds an update | stepgrad | scikit-learn | PyTorch | Against the faster |")
    print("|---|---:|---:|---:|---:|")
    for case in (case for case in CASES if only in case.name):
        trainer = opened(case)
        dataset = trainer.debugger.dataset
        x, y = dataset.inputs.matrix, dataset.labels
        assert x.shape[1] == case.sizes[0]
        # In turns, so that a slow spell of the machine falls on all three.
        turns = [
            (ours(case, trainer), scikit(case, x, y), pytorch(case, x, y)) for _ in range(REPEATS)
        ]
        own, *peers = (statistics.median(column) * 1e6 for column in zip(*turns, strict=True))
        figures = " | ".join(f"{value:,.1f}" for value in (own, *peers))
        print(f"| {case.name} | {figures} | {min(peers) / own:.3g}x |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
