"""One update of each encoder scenario, beside the same model in PyTorch's default float32.

    python tests/benchmarks/layers.py [SCENARIO...]

Both start from the same weights and see the same batches. PyTorch's batches are made before its
clock starts, and it gets the fastest of its optimizer's forms and of its layouts for images.
stepgrad has one thread, and makes its batches as it goes. Times are by the clock, the best of
several turns, so the machine must be idle.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import layer_cases
import torch
from baseline import COMMIT, unpacked
from layer_cases import CASES, REPEATS, UPDATES, opened, ours
from torch_twin import Twin

OPTIMIZERS = {"adagrad": torch.optim.Adagrad, "adam": torch.optim.Adam}
THREADS = torch.get_num_threads()


def theirs(network, threads, sparse=False, channels_last=False, fused=None):
    torch.set_num_threads(threads)
    twin = Twin(network, network.start().weights, sparse)
    batches = [twin.batch(rows) for rows in network.batches.between(0, UPDATES)]
    if channels_last:
        twin.to(memory_format=torch.channels_last)
        batches = [(x.to(memory_format=torch.channels_last), *rest) for x, *rest in batches]
    train, parameters = network.train, list(twin.places)
    optimizer = OPTIMIZERS[train.optimizer](parameters, lr=train.rate, fused=fused)
    start = time.perf_counter()
    for batch in batches:
        optimizer.zero_grad()
        twin.loss(*batch).backward()
        if train.clip:
            torch.nn.utils.clip_grad_norm_(parameters, train.clip)
        optimizer.step()
    return (time.perf_counter() - start) / UPDATES


def fastest_form(network, threads):
    forms = [{}, {"fused": True}]
    if network.dataset.inputs.sparse and network.train.optimizer == "adagrad":
        forms.append({"sparse": True})
    if network.dataset.pipeline.image_shape:
        forms.append({"fused": True, "channels_last": True})
    theirs(network, threads)  # Its first pass chooses and compiles kernels.
    form = min(forms, key=lambda form: theirs(network, threads, **form))
    return partial(theirs, network, threads, **form)


def main(names):
    torch.sparse.check_sparse_tensor_invariants.disable()
    print(
        "| Milliseconds an update | stepgrad, float32 | float64 | PyTorch, float32, 1 thread | "
        f"{THREADS} threads | float32 against 1 thread | against {THREADS} | "
        f"Against {COMMIT}: float32 | float64 |\n|---" + "|---:" * 8 + "|"
    )
    with unpacked() as before:
        for name in names or CASES:
            single, double = (opened(name, {"model.dtype": d}) for d in ("float32", "float64"))
            runs = [partial(ours, single), partial(ours, double)]
            runs += [fastest_form(single, threads) for threads in (1, THREADS)]
            turns = [[run() for run in runs] for _ in range(REPEATS)]
            times = [min(column) for column in zip(*turns, strict=True)]
            then = float(before.python(os.path.abspath(layer_cases.__file__), name).output)
            ratios = [*(peer / times[0] for peer in times[2:]), *(then / own for own in times[:2])]
            cells = [*(f"{each * 1000:.2f}" for each in times), *(f"{r:.2f}x" for r in ratios)]
            print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
