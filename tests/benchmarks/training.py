"""One update of plain SGD beside scikit-learn, PyTorch and JAX: the same model, batch and data.

    python tests/benchmarks/training.py [PART OF A MODEL'S NAME]

stepgrad has one thread, and its time includes its checkpoints and the metrics for its curves.
scikit-learn gets the better of one thread and all. Times are by the clock, the median of several
turns, so the machine must be idle.
"""

import os
import statistics
import sys
import warnings
from functools import partial

import dense_cases
import torch
from baseline import COMMIT, unpacked
from dense_cases import CASES, REPEATS, opened, ours
from dense_peers import Jax, pytorch, scikit

THREADS = torch.get_num_threads()
warnings.simplefilter("ignore")


def measure(case, before):
    """Microseconds for an update, by who makes it; and the seconds that JAX takes to compile."""
    trainers = {dtype: opened(case, {"model.dtype": dtype}) for dtype in ("float32", "float64")}
    dataset = trainers["float64"].debugger.dataset
    x, y = dataset.inputs.matrix, dataset.labels
    assert x.shape[1] == case.sizes[0]
    jitted = {"each update": Jax(case, x, y, scan=False), "scan": Jax(case, x, y, scan=True)}
    runs = {dtype: partial(ours, trainer) for dtype, trainer in trainers.items()} | jitted
    for threads, most in (("one", 1), ("all", THREADS)):
        runs[f"scikit {threads}"] = partial(scikit, case, x, y, most)
        runs[f"torch {threads}"] = partial(pytorch, case, x, y, most)
    # In turns, so that a slow spell of the machine falls on all of them.
    turns = [{name: run() for name, run in runs.items()} for _ in range(REPEATS)]
    times = {name: statistics.median(turn[name] for turn in turns) * 1e6 for name in runs}
    times[COMMIT] = (
        float(before.python(os.path.abspath(dense_cases.__file__), case.name).output) * 1e6
    )
    return times, {name: each.compiling for name, each in jitted.items()}


def row(*cells):
    print(
        "|", " | ".join(f"{c:,.1f}" if isinstance(c, float) else c for c in cells), "|", flush=True
    )


def heading(*cells):
    row(*cells)
    print("|---" + "|---:" * (len(cells) - 1) + "|")


def main(only=""):
    heading(
        *("Microseconds an update", "stepgrad, float32", "float64", "scikit-learn, float64"),
        *("PyTorch, float32, 1 thread", f"{THREADS} threads"),
        *("Against the fastest: float32", "float64", f"Against {COMMIT}: float32", "float64"),
    )
    found = {}
    with unpacked() as before:
        for case in (case for case in CASES if only in case.name):
            times, _ = found[case.name] = measure(case, before)
            own = times["float32"], times["float64"]
            peers = (
                min(times["scikit one"], times["scikit all"]),
                times["torch one"],
                times["torch all"],
            )
            ratios = [
                f"{other / each:.3g}x" for other in (min(peers), times[COMMIT]) for each in own
            ]
            row(case.name, *own, *peers, *ratios)

    print("\nJAX in float32, against stepgrad in float32. Importing it is not counted.\n")
    heading(
        "Model",
        "Jitted",
        "Microseconds",
        "stepgrad's speed",
        "Seconds to compile",
        "JAX wins from update",
    )
    for name, (times, compiling) in found.items():
        for way, seconds in compiling.items():
            saved = times["float32"] - times[way]
            wins = f"{float(f'{seconds * 1e6 / saved:.2g}'):,.0f}" if saved > 0 else "never"
            row(
                name,
                way,
                times[way],
                f"{times[way] / times['float32']:.2g}x",
                f"{seconds:.2f}",
                wins,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
