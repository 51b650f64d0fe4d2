"""Whether `influence` adds up, finds planted rows and foretells a drop; and what it costs.

    python tests/benchmarks/influence.py [sums] [planted] [dropping] [cost]

The data sets are read from the folder that STEPGRAD_DATA names.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
from stepgrad.engine.debugger.explain.blame import blame
from stepgrad.engine.debugger.timeline.timeline import Timeline
from stepgrad.engine.debugger.work import finish
from stepgrad.scenarios import load

DATA = Path(os.environ.get("STEPGRAD_DATA", "."))
OPTIMIZERS = {"sgd": 0.05, "momentum": 0.01, "adagrad": 0.1, "adam": 0.01, "adamw": 0.01}
LINEAR = {"model.hidden": [], "model.dtype": "float64"}
RARE_WORD, PLANTED, EXAMPLES = "zorblat", 10, 10


def table(name, **settings):
    return load(str(DATA / "tables" / f"{name}.csv"), "last", settings=settings)


def texts(name):
    if name == "reviews":
        paths = [DATA / "rt-polarity" / f"rt-polarity.{label}" for label in ("neg", "pos")]
        return [
            {"text": line.decode("cp1252"), "label": path.suffix[1:]}
            for path in paths
            for line in path.read_bytes().splitlines()
        ]
    with (DATA / "sarcasm-v2" / "GEN-sarc-notsarc.csv").open(newline="", encoding="utf-8") as file:
        return [{"text": row["text"], "label": row["class"]} for row in csv.DictReader(file)]


def sums():
    print("| Data | Optimizer | Influence's gap | Blame's gap |\n|---|---|---:|---:|")
    shared = LINEAR | {"train.l1": 1e-5, "train.l2": 1e-4, "train.clip": 0.5, "train.batch": 32}
    shared |= {"train.schedule": "cosine", "train.epochs": 3, "data.drop": [2, 3, 5, 8]}
    reviews = texts("reviews")[::4]
    for optimizer, rate in OPTIMIZERS.items():
        settings = shared | {"train.optimizer": optimizer, "train.rate": rate}
        for name in ("concrete", "letterdata", "reviews"):
            is_text = name == "reviews"
            trainer = (
                load(reviews, "label", settings=settings) if is_text else table(name, **settings)
            )
            debugger = trainer.debugger
            trainer.seek(20).do(f"set train.rate={rate / 2} train.momentum=0.8")
            weight = debugger.parameters.at(debugger.learner.size - 1)
            trainer.seek(30).do(f"set 1,{weight.column + 1},bias 0.5")
            trainer.seek(debugger.timeline.end)
            found = [trainer.influence(row + 1) for row in debugger.dataset.splits["test"][:3]]
            gap = max(abs(sum(each.parts.values()) + each.rest - each.change) for each in found)
            blamed = finish(blame(debugger.timeline, debugger.tracer, weight))
            other = abs(blamed.pushes.sum() + blamed.rest - blamed.change)
            print(f"| {name} | {optimizer} | {gap:.0e} | {other:.0e} |", flush=True)


def planted():
    """Ten training rows get the word and the wrong label. The text asked about is held out."""
    print(
        "| Data | Model | Planted rows among the ten hardest pushes, for each text |\n|---|---|---|"
    )
    for name in ("reviews", "forums"):
        for model, settings in (("default", {}), ("16 hidden units", {"model.hidden": [16]})):
            counts = [count for seed in (0, 1) for count in found_again(name, settings, seed)]
            print(f"| {name} | {model} | {' '.join(map(str, counts))} |", flush=True)


def found_again(name, settings, seed):
    rows, random = texts(name), np.random.default_rng(seed)
    right, wrong = np.roll(sorted({row["label"] for row in rows}), seed).tolist()
    taken = [at for at in random.permutation(len(rows)) if rows[at]["label"] == right][
        : PLANTED + 5
    ]
    marked = [f"{rows[at]['text']} {RARE_WORD}" for at in taken]
    rows = [row for at, row in enumerate(rows) if at not in taken]
    # They take the places of training rows that have the wrong label, so the split stays as it is.
    training = load(rows, "label", settings=settings).debugger.dataset.splits["train"]
    places = [at for at in random.permutation(training) if rows[at]["label"] == wrong][:PLANTED]
    for at, text in zip(places, marked, strict=False):
        rows[at] = {"text": text, "label": wrong}
    trainer = load(rows, "label", settings=settings).train()
    assert np.isin(places, trainer.debugger.dataset.splits["train"]).all()
    tops = [list(trainer.influence(text).parts)[:10] for text in marked[PLANTED:]]
    return [sum(at + 1 in top for at in places) for top in tops]


def dropping():
    """A trial drops the rows that pushed hardest one way, trains again and looks at the score."""
    print("| Data | Model | Rows dropped | Moved as stated | Median move | Random rows' |")
    print("|---|---|---:|---:|---:|---:|")
    runs = {name: lambda name=name: table(name) for name in ("concrete", "phoneme", "insurance")}
    runs["digits"] = lambda: load("digits")
    runs["reviews"] = lambda: load(texts("reviews")[::3], "label", settings={"model.hidden": [16]})
    for name, opened in runs.items():
        trainer, random = opened().train(), np.random.default_rng(0)
        dataset, moves, controls = trainer.debugger.dataset, [], []
        assert len(trainer.debugger.parameters.layers) > 1, f"{name} is not a network"
        control = retrained(trainer, random.choice(dataset.splits["train"], 10, replace=False))
        for row in random.choice(dataset.splits["test"], EXAMPLES, replace=False):
            found = trainer.influence(row + 1)
            controls.append(abs(score(control, row, found) - found.end))
            for sign in (1, -1):
                top = np.argsort(-sign * found.pushes)[:10]
                moves.append(sign * (found.end - score(retrained(trainer, top), row, found)))
        right, model = sum(move > 0 for move in moves), trainer.debugger.learner.description
        medians = f"{np.median(moves):.3f} | {np.median(controls):.3f}"
        print(f"| {name} | {model} | 10 | {right} of {len(moves)} | {medians} |", flush=True)


def retrained(trainer, rows):
    setup = trainer.debugger.run.setup.changed({"data.drop": (rows + 1).tolist()})
    finish((timeline := Timeline(setup.learner)).seek(trainer.step))
    return timeline


def score(timeline, row, found):
    scores = timeline.learner.scores(
        timeline.state, timeline.learner.dataset.inputs, np.array([row])
    )
    return float((scores * found.signs).sum())


def cost():
    print("| Run | Model | Updates | Training | Influence | Blame | Remainder | Memory |")
    print("|---|---|---:|---:|---:|---:|---:|---:|")
    runs = {
        name: lambda name=name: table(name) for name in ("concrete", "adult-test", "letterdata")
    }
    runs["adult-test, linear"] = lambda: table("adult-test", **LINEAR)
    single = LINEAR | {"train.batch": 1, "train.epochs": 20, "train.rate": 0.001}
    for optimizer in ("sgd", "adam"):
        settings = single | {"train.optimizer": optimizer}
        runs[f"concrete, {optimizer}, batch 1"] = lambda s=settings: table("concrete", **s)
    runs["reviews"] = lambda: load(texts("reviews"), "label")
    for name in ("xor", "digits", "digits-cnn", "word-order", "sentiment-cnn", "response-irc"):
        runs[name] = lambda name=name: load(name)
    for name, opened in runs.items():
        print(f"| {name} | {' | '.join(cost_of(opened()))} |", flush=True)


def cost_of(trainer):
    debugger = trainer.debugger
    timeline, weight = debugger.timeline, debugger.parameters.at(0)
    training = seconds(lambda: trainer.seek(min(timeline.end, 20_000)))
    example = int(debugger.dataset.examples[-1]) + 1
    influence = seconds(lambda: trainer.influence(example))
    blaming = seconds(lambda: finish(blame(timeline, debugger.tracer, weight)))
    tracemalloc.start()
    found = trainer.influence(example)
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    return [
        debugger.learner.description,
        f"{trainer.step:,}",
        f"{training:.2f} s",
        *(f"{each / training:.1f}×" for each in (influence, blaming)),
        f"{abs(found.remainder / found.change):.1%}",
        f"{megabytes:.0f} MB",
    ]


def seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


if __name__ == "__main__":
    for part in sys.argv[1:] or ["sums", "planted", "dropping", "cost"]:
        {"sums": sums, "planted": planted, "dropping": dropping, "cost": cost}[part]()
        print()
