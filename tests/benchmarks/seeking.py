"""How long it takes to go back one step, or to any visited step, and the memory that it takes."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import random
import resource
import time

from stepgrad.scenarios import load


def timed(trainer, command):
    start = time.perf_counter()
    trainer.do(command)
    return (time.perf_counter() - start) * 1000


def main():
    print("| Run | Updates | One step back, worst | Any step, worst | Peak MB |")
    print("|---|---:|---:|---:|---:|")
    rng = random.Random(0)
    for name, settings in (("xor", {"train.epochs": 250_000}), ("sarcasm-forums", {})):
        trainer = load(name, settings=settings)
        trainer.do("goto end")
        end, backs, jumps = trainer.step, [], []
        for _ in range(40):
            jumps.append(timed(trainer, f"goto {rng.randrange(end)}"))
            backs += [timed(trainer, "back") for _ in range(10)]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"| `{name}` | {end:,} | {max(backs):.0f} ms | {max(jumps):.0f} ms | {megabytes:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
