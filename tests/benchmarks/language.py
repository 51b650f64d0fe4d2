"""`names` beside makemore's defaults, and `shakespeare` beside nanoGPT's recipe for a CPU.

    python tests/benchmarks/language.py [names] [shakespeare]

Everything runs in float32 on one thread, and times are CPU seconds. stepgrad's recipe is run in
PyTorch too, from the same weights and on the same batches, to tell the recipe from the engine.
PyTorch is timed for its updates alone. stepgrad is also timed as a whole command, which reads the
text, records the curves, and measures every split. It all takes about ten minutes.
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import numpy as np
import torch
from gpt_recipes import makemore, nanogpt
from processes import DATA, STEPGRAD
from stepgrad.scenarios import load
from torch_twin import Twin

CASES = {
    "names": ("makemore's defaults", makemore, "names/names.txt"),
    "shakespeare": ("nanoGPT's CPU recipe", nanogpt, "tiny-shakespeare/input.txt"),
}


def as_a_command(name):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    report = json.loads(subprocess.check_output([STEPGRAD, "train", name, "--json"]))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, report["step"], report["test"]["loss"]


def updates_alone(network):
    state, start = network.start(), time.process_time()
    network.advance(state, network.last_step(network.train), network.train)
    seconds = time.process_time() - start
    return seconds, state.step, network.measure(state, network.dataset.splits["test"])["loss"]


def in_pytorch(network):
    twin, train, dataset = Twin(network, network.start().weights), network.train, network.dataset
    penalised = {
        w: places.min() in range(network.parameters.penalised) for w, places in twin.places.items()
    }
    groups = [
        {"params": [w for w in penalised if penalised[w] == is_penalised], "weight_decay": decay}
        for is_penalised, decay in ((True, train.weight_decay), (False, 0.0))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(train.momentum, 0.999), fused=True)
    batches = list(map(twin.batch, network.batches.between(0, network.last_step(train))))
    mean_length = float(dataset.inputs.lengths[dataset.splits["train"]].mean())
    # stepgrad divides by a batch's usual number of tokens, and PyTorch by its own.
    factors = [float(lengths.sum()) / (len(lengths) * mean_length) for _, lengths, _ in batches]
    start = time.process_time()
    for step, (batch, factor) in enumerate(zip(batches, factors, strict=True)):
        for group in optimizer.param_groups:
            group["lr"] = train.rate_at(step, network.batches.per_epoch)
        optimizer.zero_grad()
        (twin.loss(*batch) * factor).backward()
        if train.clip:
            torch.nn.utils.clip_grad_norm_(twin.parameters(), train.clip)
        optimizer.step()
    seconds = time.process_time() - start
    test = list(map(twin.eval().batch, np.array_split(dataset.splits["test"], 40)))
    with torch.no_grad():
        total = sum(twin.loss(*batch) * batch[1].sum() for batch in test)
    return seconds, len(batches), float(total / sum(batch[1].sum() for batch in test))


def main(names):
    torch.set_num_threads(1)
    print(
        "| Text | Recipe | Run by | Updates | Test loss | CPU seconds |\n|---|---|---|--:|--:|--:|"
    )
    for name in names or CASES:
        (title, peer, file), network = CASES[name], load(name).problem.learner
        runs = [
            (title, "PyTorch", peer, (DATA / file).read_text("utf-8")),
            ("stepgrad's", "PyTorch", in_pytorch, network),
            ("stepgrad's", "stepgrad, updates alone", updates_alone, network),
            ("stepgrad's", "`stepgrad train`, all of it", as_a_command, name),
        ]
        times = []
        for recipe, engine, run, argument in runs:
            seconds, updates, loss = run(argument)
            times.append(seconds)
            cells = f"{updates:,} | {loss:.3f} | {seconds:.1f}"
            print(f"| `{name}` | {recipe} | {engine} | {cells} |", flush=True)
        print(
            f"{name}: {times[0] / times[3]:.2f}x as a whole command. Of the updates' gain, "
            f"{times[0] / times[1]:.2f}x is the recipe and {times[1] / times[2]:.2f}x the engine."
        )


if __name__ == "__main__":
    main(sys.argv[1:])
