"""One update of makemore's transformer, beside the same model in PyTorch: one thread, float32.

    python tests/benchmarks/transformer.py [WIDTH...]

The model has 4 blocks of 4 heads and learns with AdamW from batches of 32 names, as makemore's
does. Both sides start from the same weights and see the same batches, each padded to its longest
name. PyTorch's batches are made before its clock starts; stepgrad makes its own as it goes.
PyTorch is timed in three styles:

    makemore  attention and GELU written out from tensor operations, and the default AdamW
    nanoGPT   the built-in attention and GELU kernels, and the default AdamW, as it runs on a CPU
    fused     the same, with AdamW(fused=True)

Times are CPU seconds, the best of several interleaved runs. All four must end at the same loss.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import numpy as np
import torch
from stepgrad.scenarios import load
from torch_twin import Twin

WIDTHS, UPDATES, REPEATS = (16, 32, 64), 40, 9
LATER = torch.ones(16, 16, dtype=torch.bool).triu(1)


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


def written_out_attention(q, k, v, mask, is_causal):
    scores = q @ k.mT * q.shape[-1] ** -0.5
    return scores.masked_fill(LATER[: q.shape[2], : q.shape[2]], -torch.inf).softmax(-1) @ v


def written_out_gelu(x, approximate):
    return 0.5 * x * (1 + torch.tanh(0.7978845608028654 * (x + 0.044715 * x**3)))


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


def written_out(network):
    kernels = {"scaled_dot_product_attention": written_out_attention, "gelu": written_out_gelu}
    with patch.multiple(torch.nn.functional, **kernels):
        return theirs(network)


def main(widths):
    torch.set_num_threads(1)
    peers = {"makemore": written_out, "nanoGPT": theirs, "fused": partial(theirs, fused=True)}
    print("width  stepgrad ms" + "".join(f"{style + ' ms':>13}  ratio" for style in peers))
    for width in widths or WIDTHS:
        network, runs = makemore(int(width)), [ours, *peers.values()]
        seconds, losses = np.array([[run(network) for run in runs] for _ in range(REPEATS)]).T
        assert np.ptp(losses) < 0.01, losses
        mine, *others = seconds.min(axis=1) * 1000 / UPDATES
        ratios = "".join(f"{ms:13.2f}{ms / mine:6.2f}x" for ms in others)
        print(f"{width:>5}{mine:13.2f}{ratios}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
