"""Whether `influence` adds up, finds planted rows and foretells a drop; and what it costs.

    python tests/benchmarks/influence.py [sums | planted | netting | dropping | cost] [DATA...]

The data sets are read from the folder that STEPGRAD_DATA names.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import json
import sys
import time
import tracemalloc
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from stepgrad.engine.debugger.explain.pushes.blame import blame
from stepgrad.engine.debugger.timeline.timeline import Timeline
from stepgrad.engine.debugger.work import finish
from stepgrad.engine.views.picking import strongest
from stepgrad.scenarios import load

DATA = Path(os.environ.get("STEPGRAD_DATA", "."))
OPTIMIZERS = {"sgd": 0.05, "momentum": 0.01, "adagrad": 0.1, "adam": 0.01, "adamw": 0.01}
LINEAR = {"model.hidden": [], "model.dtype": "float64"}
RARE_WORD, EXAMPLES = "zorblat", 10
SEEDS = 10, 11
CATEGORIES = {"credit": ("purpose", "default"), "insurance": ("region", "smoker")}  # and the target
FRAMES = (  # Ten are planted, and the last three are asked about.
    *("it was {}", "a {} piece of work", "so {} to me", "{} from start to end", "just {}"),
    *("this one is {}", "{} , as ever", "they made it {}", "quite {} really", "all very {}"),
    *("that is {}", "a {} thing", "i found it {} at times"),
)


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
    if name == "tweets":
        lines = (DATA / "pairs" / "twitter-training.jsonl").read_bytes().splitlines()
        # Copies of a text are kept in one split, so replacing one would change the split.
        labels = {row["response"].lower(): row["label"] for row in map(json.loads, lines)}
        return [{"text": text, "label": label} for text, label in labels.items()]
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
            found += [each.net for each in found]
            gap = max(abs(sum(each.parts.values()) + each.rest - each.change) for each in found)
            blamed = finish(blame(debugger.timeline, debugger.tracer, weight))
            other = abs(blamed.pushes.sum() + blamed.rest - blamed.change)
            print(f"| {name} | {optimizer} | {gap:.0e} | {other:.0e} |", flush=True)


def planted(*names):
    """Ten training rows get a made-up word and the wrong label. Which rows then push that way?

    A cell counts the queries that have at least nine planted rows in their top ten.
    """
    print("| Data | Planted in | Queries | Decided: net | raw | of | Not decided: net | raw | of |")
    print("|---|---|---|" + "---:|" * 6)
    for name in names or ("reviews", "forums", "tweets", "credit", "insurance"):
        in_table = name in CATEGORIES
        for kind in ["rows"] if in_table else ["short sentences", "real texts"]:
            plant = plant_category if in_table else partial(plant_word, real=kind == "real texts")
            found = [each for seed in SEEDS for each in found_again(*plant(name, seed))]
            for queries in dict.fromkeys(each[0] for each in found):
                cells = []
                for decided in (True, False):
                    counts = [each[2:] for each in found if each[:2] == (queries, decided)]
                    cells += [*(np.reshape(counts, (-1, 2)) >= 9).sum(axis=0), len(counts)]
                print(f"| {' | '.join(map(str, [name, kind, queries, *cells]))} |", flush=True)


def set_aside(rows, seed, count, **settings):
    """Takes out some rows of one label, and picks ten training rows of the other to be replaced."""
    random = np.random.default_rng(seed)
    right, wrong = np.roll(sorted({row["label"] for row in rows}), seed).tolist()
    taken = [at for at in random.permutation(len(rows)) if rows[at]["label"] == right][:count]
    kept = [row for at, row in enumerate(rows) if at not in taken]
    # Planted rows take the places of rows that have the wrong label, so the split stays as it is.
    training = load(kept, "label", settings=settings).debugger.dataset.splits["train"]
    places = [at for at in random.permutation(training) if kept[at]["label"] == wrong][:10]
    return kept, [rows[at] for at in taken], places, wrong


def plant_word(name, seed, real):
    rows, taken, places, wrong = set_aside(texts(name), seed, 10 + EXAMPLES)
    frames = [row["text"].replace("{}", "") + " {}" for row in taken]
    for at, frame in zip(places, frames if real else FRAMES, strict=False):
        rows[at] = {"text": frame.replace("{}", RARE_WORD), "label": wrong}
    queries = [
        (kind, {"text": frame.replace("{}", RARE_WORD)}, {"text": frame.replace("{}", "unheardof")})
        for kind, some in (("short", FRAMES[10:]), ("real", frames[10:]))
        for frame in some
    ]
    return load(rows, "label"), places, wrong, queries


def plant_category(name, seed):
    column, target = CATEGORIES[name]
    with (DATA / "tables" / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        rows = [{"label": row.pop(target), **row} for row in csv.DictReader(file)]
    rows, taken, places, wrong = set_aside(rows, seed, 10 + EXAMPLES, **LINEAR)
    for at, row in zip(places, taken, strict=False):
        rows[at] = row | {column: RARE_WORD, "label": wrong}
    cells = [{key: cell for key, cell in row.items() if key != "label"} for row in taken[10:]]
    queries = [("real", row | {column: RARE_WORD}, row) for row in cells]
    return load(rows, "label", settings=LINEAR), places, wrong, queries


def found_again(trainer, places, wrong, queries):
    """Each query's kind, whether the word decides it, and the planted rows in each top ten."""
    assert np.isin(places, trainer.train().debugger.dataset.splits["train"]).all()
    for kind, with_word, without in queries:
        found = trainer.influence(with_word)
        decided = found.prediction == wrong != trainer.explain(without).prediction
        tops = [hardest(each, 1 if found.up == wrong else -1, 10) for each in (found.net, found)]
        yield kind, decided, *(np.isin(top, places).sum() for top in tops)


def hardest(found, sign, count):
    return strongest(sign * found.pushes, count)


def netting(*names):
    """In linear models, do net or raw pushes better foretell what dropping ten rows does?"""
    print("| Data | Trials | Right way: net | raw | Median move: net | raw |\n|---|" + "---:|" * 5)
    runs = {name: partial(table, name, **LINEAR) for name in ("concrete", "insurance")}
    credit = str(DATA / "tables" / "credit.csv")
    runs["credit"] = partial(load, credit, "default", settings=LINEAR)
    for name in ("reviews", "tweets"):
        runs[name] = partial(load, texts(name)[::3], "label")
    for name in names or runs:
        trainer, moves = runs[name]().train(), []
        drawn = np.random.default_rng(0).choice(trainer.debugger.dataset.splits["test"], 5, False)
        for row in [*worst(trainer)[:5], *drawn]:
            found = trainer.influence(row + 1)
            for sign, each in product((1, -1), (found.net, found)):
                without = retrained(trainer, hardest(each, sign, 10))
                moves.append(sign * (found.end - score(without, row, found)))
        moves = np.reshape(moves, (-1, 2))
        cells = [name, len(moves), *(moves > 0).sum(axis=0), *np.median(moves, axis=0).round(3)]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def dropping(*names):
    """A trial drops the rows that pushed a test row hardest one way, and trains again."""
    print("| Data | Model | Worst rows: 10 | 50 | Any rows: 10 | 50 | Move | Random rows' move |")
    print("|---|---|" + "---:|" * 6)
    runs = {name: partial(table, name) for name in ("concrete", "insurance", "phoneme")}
    runs["mammography"] = partial(table, "mammography")
    runs["reviews"] = partial(load, texts("reviews")[::4], "label", settings={"model.hidden": [16]})
    briefly = {"train.epochs": 10, "train.rate": 0.01, "train.batch": 32, "model.dtype": "float64"}
    briefly |= {"train.schedule": "exponential", "train.decay": 0.93}
    runs["digits"] = partial(load, "digits", settings=briefly)
    gently = briefly | {"train.rate": 0.001}
    runs["digits, rate 0.001"] = partial(load, "digits", settings=gently)
    for name in names or runs:
        trainer, random = runs[name]().train(), np.random.default_rng(0)
        learner, splits = trainer.debugger.learner, trainer.debugger.dataset.splits
        assert len(learner.parameters.layers) > 1, f"{name} is not a network"
        control = retrained(trainer, random.choice(splits["train"], 10, replace=False))
        cells, tens, controls = [name, learner.description], [], []
        for rows in worst(trainer), random.choice(splits["test"], EXAMPLES, replace=False):
            moves = {10: [], 50: []}
            for row in rows:
                found = trainer.influence(row + 1)
                controls.append(abs(score(control, row, found) - found.end))
                for count, sign in product(moves, (1, -1)):
                    without = retrained(trainer, hardest(found, sign, count))
                    moves[count].append(sign * (found.end - score(without, row, found)))
            cells += [str(sum(move > 0 for move in each)) for each in moves.values()]
            tens += moves[10]
        cells += [f"{np.median(each):.2f}" for each in (tens, controls)]
        print(f"| {' | '.join(cells)} |", flush=True)


def worst(trainer):
    """The test rows with the highest losses, which are those that a user asks about."""
    learner, dataset = trainer.debugger.learner, trainer.debugger.dataset
    rows = dataset.splits["test"]
    scores = learner.scores(trainer.debugger.state, dataset.inputs, rows)
    return rows[np.argsort(-learner.losses(scores, rows))[:EXAMPLES]]


def retrained(trainer, rows):
    setup = trainer.debugger.run.setup.changed({"data.drop": (rows + 1).tolist()})
    finish((timeline := Timeline(setup.learner)).seek(trainer.step))
    return timeline


def score(timeline, row, found):
    scores = timeline.learner.scores(
        timeline.state, timeline.learner.dataset.inputs, np.array([row])
    )
    return float((scores * found.signs).sum())


def cost(*names):
    print("| Run | Model | Updates | Training | Influence | Blame | Remainder | Memory |")
    print("|---|---|---:|---:|---:|---:|---:|---:|")
    runs = {name: partial(table, name) for name in ("concrete", "phoneme", "letterdata")}
    runs["adult-test, linear"] = partial(table, "adult-test", **LINEAR)
    runs["digits, linear"] = partial(load, "digits", settings=LINEAR)
    runs["phoneme, linear"] = partial(table, "phoneme", **LINEAR)
    single = {"train.batch": 1, "train.epochs": 20, "train.rate": 0.001, "train.optimizer": "sgd"}
    runs["concrete, one row a batch"] = partial(table, "concrete", **LINEAR, **single)
    runs["reviews"] = partial(load, texts("reviews"), "label")
    for name in ("digits", "digits-cnn", "word-order", "sentiment-cnn", "response-irc"):
        runs[name] = partial(load, name)
    for name in names or runs:
        print(f"| {name} | {' | '.join(cost_of(runs[name]()))} |", flush=True)


def cost_of(trainer):
    debugger = trainer.debugger
    timeline, weight = debugger.timeline, debugger.parameters.at(0)
    most = 2_000 if debugger.dataset.task.ranks else 20_000  # A ranking's updates are slow.
    training = seconds(lambda: trainer.seek(min(timeline.end, most)))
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
    parts = {part.__name__: part for part in (sums, planted, netting, dropping, cost)}
    for part in sys.argv[1:2] or parts:
        parts[part](*sys.argv[2:])
        print()
