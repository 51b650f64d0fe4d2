"""Small scenarios for tests, and the command line in this process."""

import csv
import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import numpy as np
from stepgrad.scenarios import load
from stepgrad.tui import cli

PROGRAM = [sys.executable, "-c", "from stepgrad.tui.cli import main; main()"]
NUMBERS = [{"kind": "number", "columns": ["x1", "x2"]}]
WORDS = [{"kind": "words", "column": "text", "n": [1], "value": "count"}]
OPTIMIZERS = ["sgd", "momentum", "adagrad", "adam"]


def dotted(**tables):
    """`train={"rate": 1}` becomes `{"train.rate": 1}`."""
    return {
        f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()
    }


def scenario(rows, features=NUMBERS, **tables):
    """A trainer of written-out rows, whose target is `y`. None are held out unless it asks."""
    settings = {"data.rows": rows, "features": features} | dotted(**tables)
    return load([], "y", settings=settings)


def load_linear(*arguments, **options):
    """For tests of reading and guessing, which a search for the model would only slow down."""
    return load(*arguments, **options, search=False)


def points(count=11, classes=2, seed=0):
    """Rows of x1, x2 and y. With no classes, y is a number."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, 2))
    y = x @ [1, -2] + random.normal(size=count)
    if classes:
        y = np.argsort(np.argsort(y)) * classes // count
    return [{"x1": a, "x2": b, "y": c} for (a, b), c in zip(x.tolist(), y.tolist(), strict=True)]


def texts(count=24, classes=2, seed=0, vocabulary=60):
    """Rows of text and y, in which each class leans towards words of its own."""
    random, rows = np.random.default_rng(seed), []
    for row in range(count):
        y = row % classes
        words = [f"w{n}" for n in random.integers(vocabulary, size=random.integers(2, 9))]
        cue = y if random.random() < 0.8 else random.integers(classes)
        rows.append({"text": " ".join([*words, f"cue{cue}"]), "y": f"c{y}"})
    return rows


def write_rows(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **options)
        writer.writeheader()
        writer.writerows(rows)
    return path


def bits(trainer):
    """The step, the weights and the optimizer's memory."""
    return trainer.step, trainer.debugger.state.array.tobytes(), trainer.value("fingerprint")


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


def stepgrad(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = cli.run([str(argument) for argument in arguments])
    return Ran(status, out.getvalue(), err.getvalue())
