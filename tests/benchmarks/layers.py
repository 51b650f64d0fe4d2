"""One epoch of each encoder scenario, beside the same model in PyTorch: one thread, float64.

    python tests/benchmarks/layers.py [SCENARIO...]

Both start from the same weights and see the same batches. PyTorch's batches are made before its
clock starts, and it gets the fastest of its optimizer's forms; stepgrad makes its own as it goes.
Times are CPU seconds, the best of several interleaved runs.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import torch
from stepgrad.scenarios import load
from torch_twin import Twin

CASES = {
    "shapes": ("shapes", {}),
    "digits-cnn": ("digits-cnn", {}),
    "word-order": ("word-order", {}),
    "word-order-rnn": ("word-order", {"model.encoder.2.kind": "rnn"}),
    "sentiment-cnn": ("sentiment-cnn", {}),
    # Larger than the scenarios, to show where matrix products take over.
    "shapes-wide": ("shapes", {"model.encoder.1.filters": 64, "train.batch": 128}),
    "word-order-wide": ("word-order", {"model.encoder.2.size": 128, "train.batch": 64}),
}
OPTIMIZERS = {"adagrad": torch.optim.Adagrad, "adam": torch.optim.Adam}
REPEATS = 5


def ours(network):
    state, start = network.start(), time.process_time()
    network.advance(state, network.batches.per_epoch, network.train)
    return time.process_time() - start


def theirs(network, sparse=False, **options):
    twin = Twin(network, network.start().weights, sparse)
    train, parameters = network.train, list(twin.places)
    optimizer = OPTIMIZERS[train.optimizer](parameters, lr=train.rate, **options)
    batches = [twin.batch(rows) for rows in network.batches.between(0, network.batches.per_epoch)]
    start = time.process_time()
    for batch in batches:
        optimizer.zero_grad()
        twin.loss(*batch).backward()
        if train.clip:
            torch.nn.utils.clip_grad_norm_(parameters, train.clip)
        optimizer.step()
    return time.process_time() - start


def main(names):
    torch.set_num_threads(1)
    torch.sparse.check_sparse_tensor_invariants.disable()
    print(f"{'ms an update':16}{'stepgrad':>9}{'PyTorch':>9}{'ratio':>7}  PyTorch's optimizer")
    for name in names or CASES:
        scenario, settings = CASES[name]
        network = load(scenario, settings=settings).problem.learner
        runs = {"ours": ours, "plain": theirs, "fused": partial(theirs, fused=True)}
        if network.dataset.inputs.sparse and network.train.optimizer == "adagrad":
            runs["sparse"] = partial(theirs, sparse=True)
        rounds = [{way: run(network) for way, run in runs.items()} for _ in range(REPEATS)]
        ms = {way: min(r[way] for r in rounds) * 1000 / network.batches.per_epoch for way in runs}
        mine = ms.pop("ours")
        best = min(ms, key=ms.get)
        print(f"{name:16}{mine:9.2f}{ms[best]:9.2f}{ms[best] / mine:6.1f}x  {best}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
