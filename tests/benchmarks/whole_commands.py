"""`stepgrad train NAME`, from start to exit, beside the scripts in peers/ and an earlier commit.

    whole_commands.py [--search] [SCENARIO...]

A peer gets the same training and test rows as plain CSV, and its default precision and threads. It
prints one score, where stepgrad also keeps curves and checkpoints, looks for faults and writes a
report. It trains for the fewest epochs at which it reaches stepgrad's test score, or else for those
at which it comes closest. `--search` finds them by looking at the test rows, to its advantage.
"""

import csv
import json
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from baseline import CHECKOUT, timed, unpacked
from stepgrad.scenarios import load

TURNS = 3
FULL_BATCH = (10, 20, 50, 100, 150, 200, 300, 500, 1000)
EPOCHS = (3, 5, 8, 12, 16, 20, 30, 40)


class Peer(NamedTuple):
    name: str
    script: str
    epochs: int | None = None
    more: str = ""  # further arguments

    def run(self, folder):
        script = Path(__file__).resolve().with_name("peers") / f"{self.script}.py"
        epochs = [str(self.epochs)] if self.epochs else []
        return timed("-W", "ignore", script, *epochs, *self.more.split(), cwd=folder)


SVM = Peer("scikit-learn, SVM", "digits_svm")
PEERS = {
    "xor": [
        Peer("scikit-learn", "points_sklearn", 20, "4"),
        Peer("PyTorch", "points_torch", 50, "4"),
        Peer("JAX", "points_jax", 50, "4"),
    ],
    "spiral": [
        Peer("scikit-learn", "points_sklearn", 150, "16 16"),
        Peer("PyTorch", "points_torch", 100, "16 16"),
        Peer("JAX", "points_jax", 150, "16 16"),
    ],
    "digits": [
        Peer("scikit-learn", "digits_sklearn", 16),
        Peer("PyTorch", "digits_torch", 30),
        Peer("JAX", "digits_jax", 12),
        SVM,
    ],
    "digits-cnn": [
        Peer("PyTorch", "digits_torch", 30, "cnn"),
        Peer("JAX", "digits_jax", 20, "cnn"),
        SVM,
    ],
    # PyTorch and JAX would need scikit-learn's features first, and so can only be slower.
    "sentiment": [
        Peer("scikit-learn, words", "sentiment_sklearn", more="bayes"),
        Peer("scikit-learn, words and letters", "sentiment_sklearn", more="characters"),
    ],
}


def write_rows(name, folder):
    """`xor` has only its four rows, so they are its test too."""
    dataset = load(name).debugger.dataset
    for split in ("train", "test"):
        rows = dataset.splits[split if len(dataset.splits[split]) else "train"]
        if name == "sentiment":
            cells = [[text] for text in dataset.table.take(rows).texts("text")]
        else:
            x = dataset.inputs.block(rows)
            cells = ((x * 16).astype(int) if name.startswith("digits") else x).tolist()
        with (folder / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
            labelled = zip(cells, dataset.labels[rows].tolist(), strict=True)
            csv.writer(file).writerows([*row, label] for row, label in labelled)


def our_score(code, name):
    report = json.loads(code.stepgrad("train", name, "--json").output)
    return (report["test"] or report["train"])["accuracy"]


def search(name, folder):
    ours = our_score(CHECKOUT, name)
    for peer in (peer for peer in PEERS[name] if peer.epochs):
        scores = {}
        for epochs in FULL_BATCH if peer.script.startswith("points") else EPOCHS:
            scores[epochs] = float(peer._replace(epochs=epochs).run(folder).output)
            if scores[epochs] >= ours:
                break
        best = max(scores, key=scores.get)
        print(f"{name}, {ours:.2%}: {peer.name} gets {scores[best]:.2%} in {best}", flush=True)


def compare(name, folder, before):
    versions = {"stepgrad": CHECKOUT, f"stepgrad at {before.name}": before}
    runs = {label: partial(code.stepgrad, "train", name) for label, code in versions.items()}
    runs |= {peer.name: partial(peer.run, folder) for peer in PEERS[name]}
    turns = [{label: run() for label, run in runs.items()} for _ in range(TURNS)]
    best = {label: min(turn[label] for turn in turns) for label in runs}
    for label, timing in best.items():
        score = our_score(versions[label], name) if label in versions else float(timing.output)
        ratio = timing.seconds / best["stepgrad"].seconds
        cells = f"{score:.1%} | {timing.seconds:.2f} | {timing.megabytes:.0f} | {ratio:.1f}x"
        print(f"| `{name}` | {label} | {cells} |", flush=True)


def main():
    names = [name for name in sys.argv[1:] if name != "--search"] or PEERS
    if not (searches := "--search" in sys.argv):
        print(f"The best of {TURNS} turns.\n")
        print("| Scenario | Program | Accuracy | Seconds | Peak MB | Times as long |")
        print("|---|---|---:|---:|---:|---:|")
    with unpacked() as before, tempfile.TemporaryDirectory() as folder:
        for name in names:
            write_rows(name, Path(folder))
            if searches:
                search(name, folder)
            else:
                compare(name, folder, before)


if __name__ == "__main__":
    main()
