"""Every template, command and pane, on a small and a large input of spliced tweets.

The large input has 20 times the rows, so a ratio well over 20 is a cost that may grow too fast.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import json
import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "engine" / "features"))

import numpy as np
from stepgrad.engine.data.table import Table
from stepgrad.engine.debugger.work import as_work
from stepgrad.engine.features.template import Training
from stepgrad.engine.views import layout
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from test_templates import CASES, RESOURCES, build

SIZES = 2_000, 40_000
COMMANDS = [
    "goto end", "back", "back 100", "step 3", "why 7", "try so good, thanks", "blame text:the",
    "print validation.accuracy", "sort loss", "sort text", "filter mistakes", "filter has text:the",
    "filter love", "features ing", "break train.loss < 0.68", "reverse-continue", "continue",
    "delete", "set train.rate 0.2", "template off 2", "run 1", "ablate", "save survey.run.json",
]  # fmt: skip


def table_of(size):
    path = Path(os.environ["STEPGRAD_DATA"], "tweet-pairs/retweet_train.json")
    tweets, rng = json.loads(path.read_text("utf-8")), random.Random(size)
    texts = tweets["first_tweet"] + tweets["second_tweet"]

    def text():  # half of one tweet and half of another, so that rows do not repeat
        first, second = rng.choice(texts).split(), rng.choice(texts).split()
        return " ".join(first[: len(first) // 2] + second[len(second) // 2 :])

    def dates(offset):
        seconds = (1_700_000_000 + offset + 40 * row for row in range(size))
        return [time.strftime("%Y-%m-%d %H:%M", time.gmtime(each)) for each in seconds]

    columns = {name: [text() for _ in range(size)] for name in ("text", "reply")}
    columns |= {name: [f"{rng.random() * 99:.2f}" for _ in range(size)] for name in ("x1", "x2")}
    columns |= {"who": [f"user{rng.randrange(300)}" for _ in range(size)]}
    labels = [int(len(text) + rng.gauss(0, 20) > 100) for text in columns["text"]]
    return columns | {"sent": dates(0), "seen": dates(500), "label": labels}


def timed(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return (time.perf_counter() - start) * 1000


def appearance(debugger, name):
    """The whole time, and the longest stretch for which a key would have to wait."""
    marks = [time.perf_counter()]
    for _ in as_work_later(PANES[name].appearance, debugger):
        marks.append(time.perf_counter())
    marks.append(time.perf_counter())
    return (marks[-1] - marks[0]) * 1000, np.diff(marks).max() * 1000


def as_work_later(function, debugger):
    yield from as_work(function(debugger))


def measure(size):
    columns, found = table_of(size), {}
    training = Training(np.arange(size), np.array(columns["label"]))
    for case in (case for case in CASES if case not in ("tags", "arcs")):  # those time spaCy
        found[f"template {case}"] = timed(build(case).fit, Table(columns), training, RESOURCES)
    features = [
        {"kind": "words", "column": "text", "n": [1, 2]},
        {"kind": "surface", "column": "text"},
    ]
    settings = {"train.optimizer": "adagrad", "train.batch": 32, "train.epochs": 3}
    trainer = load(columns, "label", settings={"features": features, **settings})
    for command in COMMANDS:
        found[f"`{command}`"] = timed(trainer.do, command)
    for command in ("run 1", "goto 150", "filter", "sort row", "features", "try"):
        trainer.do(command)
    for name in layout.panes(trainer.debugger):
        trainer.do("next")
        found[f"pane {name}"], found[f"pane {name}, longest wait"] = appearance(
            trainer.debugger, name
        )
    return found


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["STEPGRAD_DATA"] = str(Path(os.environ["STEPGRAD_DATA"]).resolve())
        os.chdir(folder)
        measure(300)  # so that imports are done
        small, large = map(measure, SIZES)
    print(f"| Milliseconds | {SIZES[0]:,} rows | {SIZES[1]:,} rows |\n|---|---:|---:|")
    for name in sorted(large, key=lambda name: -large[name]):
        print(f"| {name} | {small[name]:,.0f} | {large[name]:,.0f} |")


if __name__ == "__main__":
    main()
