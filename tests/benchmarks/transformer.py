"""One update of makemore's transformer, beside the same model in PyTorch: one thread, float32.

    python tests/benchmarks/transformer.py [WIDTH...]

The model has 4 blocks of 4 heads and learns with AdamW from batches of 32 names, as makemore's
does. Both sides start from the same weights and see the same batches, each padded to its longest
name. PyTorch's model is written as nanoGPT's is, with the fused attention kernel. It is timed with
AdamW as makemore and nanoGPT call it on a CPU, and again with `fused=True`. Its batches are made
before its clock starts; stepgrad makes its own as it goes. Times are CPU seconds, the best of
several interleaved runs. The last losses show that both did the same work.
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

WIDTHS, UPDATES, REPEATS = (16, 32, 64), 40, 9


def makemore(width):
    encoder = [
        {"kind": "embedding", "size": width},
        {"kind": "position"},
        {"kind": "transformer", "blocks": 4, "heads": 4},
    ]
    train = {"optimizer": "adamw", "rate": 5e-4, "weight_decay": 0.01, "batch": 32}
    train |= {"schedule": "constant", "warmup": 0, "group_by_length": False}
    settings = {"model.encoder": encoder, "model.dtype": "float32"}
    settings |= {f"train.{key}": value for key, value in train.items()}
    return load("names", settings=settings).problem.learner


def ours(network):
    state, start = network.start(), time.process_time()
    losses = network.advance(state, UPDATES, network.train)
    return time.process_time() - start, losses[-1]


def theirs(network, **options):
    twin = Twin(network, network.start().weights)
    optimizer = torch.optim.AdamW(twin.places, lr=network.train.rate, **options)
    batches = [twin.batch(rows) for rows in network.batches.between(0, UPDATES)]
    start = time.process_time()
    for batch in batches:
        optimizer.zero_grad()
        loss = twin.loss(*batch)
        loss.backward()
        optimizer.step()
    return time.process_time() - start, loss.item()


def main(widths):
    torch.set_num_threads(1)
    print("width  stepgrad ms  PyTorch ms  ratio    fused ms  ratio  last losses")
    runs = {"ours": ours, "plain": theirs, "fused": partial(theirs, fused=True)}
    for width in widths or WIDTHS:
        network = makemore(int(width))
        rounds = [{way: run(network) for way, run in runs.items()} for _ in range(REPEATS)]
        ms = {way: min(r[way][0] for r in rounds) * 1000 / UPDATES for way in runs}
        peers = "".join(f"{ms[way]:12.2f}{ms[way] / ms['ours']:6.2f}x" for way in ("plain", "fused"))
        losses = " ".join(f"{loss:.3f}" for _, loss in rounds[0].values())
        print(f"{width:>5}{ms['ours']:13.2f}{peers}  {losses}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
