"""Writes small run and scenario files of every kind, with what this stepgrad says of them.

Run it at each release, as `python make.py FOLDER`, and keep that folder beside this file. The
rows are generated. Never run it again for a format that has been released.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from stepgrad.scenarios import load, load_model, sweep

WORDS = ["dull", "fine", "plot", "cast", "slow", "warm", "flat", "witty", "long", "bright"]
NUMBERS = [{"kind": "number", "columns": ["price", "size"]}]
TOKENS = [{"kind": "tokens", "column": "text"}]
COUNTS = [{"kind": "words", "column": "text", "n": [1, 2]}]
EMBEDDING = {"kind": "embedding", "size": 3}


def tone(row):
    return {"long": len(row["text"]) > 20, "warm": "warm" in row["text"]}


def write_data():
    draw = random.Random(0)
    lines = ["id,day,price,size,colour,text,tier,liked,total"]
    for row in range(60):
        price, size = round(draw.uniform(1, 9), 2), round(draw.gauss(0, 1), 2)
        text = " ".join(draw.choices(WORDS, k=draw.randint(2, 6)))
        colour = draw.choice(["red", "Red", "blue", "green", ""])
        tier = ["value", "h1", "premium"][int(price // 3.1)]
        liked = "no" if "dull" in text and row % 2 else "yes"
        total = round(3 * price + size + draw.gauss(0, 1), 2)
        day = f"2024-{row % 12 + 1:02}-{row % 27 + 1:02}"
        shown = "NA" if row == 7 else size
        lines.append(f"{row + 1},{day},{price},{shown},{colour},{text},{tier},{liked},{total}")
    lines += lines[5:9]  # Copies, which a split of this format may part.
    Path("data.csv").write_text("\n".join(lines) + "\n")
    lines = ["id,time,speaker,text,reply_to"]
    for row in range(1, 41):
        text = " ".join(draw.choices(WORDS, k=3))
        parent = max(1, row - draw.randint(0, 3))
        lines.append(f"{row},{row * 40},user{row % 4},{text},{parent}")
    Path("chat.csv").write_text("\n".join(lines) + "\n")


def table(target, features=None, **settings):
    settings = {key.replace("_", ".", 1): value for key, value in settings.items()}
    if features:
        settings = {"features": features, "train.epochs": 3, "train.batch": 8} | settings
    return load("data.csv", target, settings=settings, templates={"tone": tone})


def cases():
    """Each one's trainer, and the commands to give it."""
    yield "xor", load("xor"), [
        "next 9", "set x1->h2 0.5", "set train.rate 0.2", "next 20", "break train.loss < 0.01",
        "back 5", "set bias->out -1", "next 3", "set model.hidden [3,2]", "next 7",
        "set h1.1->h2.2 2", "set train.epochs 900", "next 4", "run 2",
    ]  # fmt: skip
    yield "graph", load("expression"), ["next 3", "set b 1.5", "next 2"]
    yield "diverged", table("total", NUMBERS, train_rate=9, train_epochs=99), ["continue"]
    yield "guessed-regression", table("total", train_epochs=4), ["continue"]
    yield "guessed-classes", table("liked", train_epochs=4), ["continue"]
    odd_names = table("tier", NUMBERS, model_hidden=[3], train_optimizer="momentum")
    yield "odd-names", odd_names, ["next 2", "set 2,1,bias 7", "set h2->premium 1", "next 3"]
    yield "odd-names-linear", table("tier", NUMBERS), ["next 2", "set 1,1,size 2", "next 3"]
    sparse = table("liked", COUNTS, train_loss="hinge", train_optimizer="adagrad", train_l1=0.001)
    yield "hinge-text", sparse, ["next 4", "set text:dull -2", "continue"]
    dropout = table("tier", COUNTS, model_hidden=[4, 3], model_dropout=0.2, train_clip=0.5)
    yield "dropout", dropout, ["continue"]
    weighted = table("tier", NUMBERS, train_class_weights="balanced", train_loss="squared")
    yield "class-weights", weighted, ["continue"]
    near = table("tier", NUMBERS, model_kind="neighbors", model_k=3, model_hidden=[4], train_l2=1)
    yield "neighbors", near, ["continue"]
    near = table("total", COUNTS, model_kind="neighbors", model_k=2, model_distance="cosine")
    yield "neighbors-text", near, ["next 3"]
    unused = table("liked", NUMBERS, model_k=3, model_activation="relu", train_decay=0.5)
    yield "unused-settings", unused, ["continue"]
    for name, layers, weight in [
        ("lstm", [{"kind": "lstm", "size": 3}], "state1->forget2"),
        ("rnn", [{"kind": "rnn", "size": 3}], "r1->r2"),
        ("text-conv", [{"kind": "conv", "filters": 3, "size": 2}, {"kind": "pool"}], "e3@2->f1"),
    ]:
        encoder = [EMBEDDING, *layers]
        trainer = table("liked", TOKENS, model_encoder=encoder, train_optimizer="adam")
        edits = [f"set {weight} 0.3", "set text:dull->e2 1"]
        yield name, trainer, ["next 2", *edits, "continue"]
    layers = [{"kind": "conv", "filters": 2, "size": 5}, {"kind": "pool", "size": 4}]
    small = {"data.size": 24, "train.epochs": 3, "model.encoder": layers, "model.dropout": 0.1}
    yield "image-conv", load("shapes", settings=small), ["next", "set pixel@1,2->f2 1", "continue"]
    ranking = {"data.task": "rank", "train.epochs": 2, "model.hidden": [2]}
    yield "chat", load("chat.csv", "reply_to", settings=ranking), ["continue"]
    custom = [{"kind": "custom", "function": "tone", "columns": ["text"]}]
    yield "custom", table("liked", custom), ["continue"]
    rows = [[n % 7, n % 3 / 2] for n in range(30)]
    from_python = load(rows, [int(a > 3) for a, _ in rows], settings={"train.epochs": 3})
    yield "from-python", from_python, ["continue"]
    # The curves of this one follow a sample of its rows.
    sampled = {"data.size": 9000, "model.hidden": [40], "train.epochs": 1}
    yield "sampled", load("moons", settings=sampled), ["next 9"]
    grid = {"train.rate": [0.01, 0.1], "train.seed": [1, 2]}
    yield "sweep", sweep(table("tier", NUMBERS), grid, jobs=1).open(), []


def facts(path, trainer):
    debugger = trainer.debugger
    found = {"current": debugger.current + 1, "breakpoints": len(debugger.breakpoints), "runs": []}
    rows = {"chat": "chat.csv", "xor": [[0, 1], [1, 1]], "from-python": [[1, 0], [6, 1]]}
    rows |= {"graph": None, "image-conv": None, "sampled": None}
    if rows := rows.get(path.name.removesuffix(".run.json"), "data.csv"):
        labels = load_model(path, {"tone": tone}).predict(rows).labels
        found["predictions"] = {"rows": rows, "labels": labels}
    for number in range(1, len(debugger.runs) + 1):
        trainer.do(f"run {number}")
        report, edits = trainer.report(), len(debugger.timeline.edits)
        kept = ("step", "fingerprint", "parameters", "classes", "train", "validation", "test")
        found["runs"].append({key: report[key] for key in kept} | {"edits": edits})
    return found


def main():
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    write_data()
    expected = {}
    for name, trainer, commands in cases():
        for command in commands:
            trainer.do(command)
        trainer.save(path := Path(f"{name}.run.json"))
        expected[path.name] = facts(path, trainer)
        if name not in ("custom", "from-python", "diverged"):
            shown = subprocess.check_output(["stepgrad", "show", path], text=True)
            Path(f"{name}.toml").write_text(shown.replace(f"{Path.cwd()}/", ""))
            report = load(f"{name}.toml").seek(6).report()
            expected[f"{name}.toml"] = {key: report[key] for key in ("step", "train", "test")}
    lines = (f"{json.dumps(name)}: {json.dumps(found)}" for name, found in expected.items())
    Path("expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
