"""The data that screen.py and survey.py work on."""

import csv
import json
import os
import random
import sys
import time
from itertools import chain
from pathlib import Path

import numpy as np
from processes import spliced, write

STEPGRAD = str(Path(sys.executable).with_name("stepgrad"))
DATA = Path(os.environ["STEPGRAD_DATA"]).resolve()


def write_posts(path, count):
    with (DATA / "sarcasm-v2/GEN-sarc-notsarc.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["class"], row["text"]) for row in csv.DictReader(file)]
    write(path, spliced(rows, count, 30))


def _save(path, columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def _tweets():
    pairs = json.loads((DATA / "tweet-pairs/retweet_train.json").read_text("utf-8"))
    return [text.split() for text in pairs["first_tweet"] + pairs["second_tweet"]]


def messages(rows):
    """A column of every kind. Each text is half of one tweet and half of another."""
    texts, rng = _tweets(), random.Random(rows)

    def text():
        first, second = rng.choice(texts), rng.choice(texts)
        return " ".join(first[: len(first) // 2] + second[len(second) // 2 :])

    def dates(offset):
        seconds = (1_700_000_000 + offset + 40 * row for row in range(rows))
        return [time.strftime("%Y-%m-%d %H:%M", time.gmtime(each)) for each in seconds]

    columns = {name: [text() for _ in range(rows)] for name in ("text", "reply")}
    columns |= {name: [f"{rng.random() * 99:.2f}" for _ in range(rows)] for name in ("x1", "x2")}
    columns |= {"who": [f"user{rng.randrange(300)}" for _ in range(rows)]}
    columns |= {
        "vector": [f"{rng.randrange(1, 99)}:1 {rng.randrange(99, 999)}:2" for _ in range(rows)]
    }
    labels = [int(len(text) + rng.gauss(0, 20) > 100) for text in columns["text"]]
    return columns | {"sent": dates(0), "seen": dates(500), "y": labels}


def _numbers(rows, width, classes):
    """Numbers and one category, with a noisy rule for the label. No classes makes it a number."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, width)).round(3)
    scores = np.tanh(x[:, :8]) @ rng.normal(size=(8, classes or 1))
    scores += rng.normal(0, 0.5, scores.shape)
    y = [f"c{each}" for each in scores.argmax(1)] if classes else scores[:, 0].round(3)
    columns = {f"x{index + 1}": column.tolist() for index, column in enumerate(x.T)}
    return columns | {"shop": [f"s{each}" for each in rng.integers(30, size=rows)], "y": list(y)}


def _texts(rows, tweets):
    """Each text is so many tweets long, and its class leans on the first of them."""
    texts, rng = _tweets(), random.Random(0)
    chosen = [rng.choices(texts, k=tweets) for _ in range(rows)]
    return {
        "text": [" ".join(chain(*parts)) for parts in chosen],
        "y": ["long" if len(parts[0]) + rng.gauss(0, 3) > 16 else "short" for parts in chosen],
    }


# For each kind of input: what grows, its small size, and how to make it at any size.
GROWING = {
    "table": ("rows", 2_500, lambda rows: _numbers(rows, 12, 2)),
    "regression": ("rows", 2_500, lambda rows: _numbers(rows, 12, 0)),
    "wide": ("columns", 50, lambda width: _numbers(1_000, width, 2)),
    "classes": ("classes", 10, lambda classes: _numbers(5_000, 12, classes)),
    "text": ("rows", 2_000, lambda rows: _texts(rows, 1)),
    "long": ("tweets in a text", 5, lambda tweets: _texts(400, tweets)),
    "language": ("characters", 100_000, None),
}


def write_input(kind, size, folder):
    if make := GROWING[kind][2]:
        _save(folder / "data.csv", make(size))
        return
    lines = (DATA / "tiny-shakespeare/input.txt").read_text("utf-8").split("\n\n")
    text = "\n\n".join(random.Random(0).choices(lines, k=size // 100))
    (folder / "data.txt").write_text(text[:size], "utf-8")
