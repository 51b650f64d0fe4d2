"""How long `stepgrad grade` takes over a class's hand-ins, as a whole command.

    python tests/benchmarks/marking.py [--count N] [HOMEWORK...]

Each hand-in has a seed of its own, so no two are trained alike. `spiral` is the built-in scenario
with a goal added. `sentiment-homework` needs its data set. It exits with 1 if marking on all cores
takes over a minute for each 100 of the first, or if the marks depend on the number of processes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from stepgrad.scenarios import load
from stepgrad.scenarios.format.writing import scenario_text
from stepgrad.scenarios.parallel.processes import usable_cores

PROGRAM = [sys.executable, "-c", "from stepgrad.tui.cli import main; main()"]
EXERCISE = {
    "exercise.may_change": ["model", "train"],
    "exercise.goals": [{"condition": "test.accuracy >= 0.95"}],
}


def measure(name, count, folder):
    settings = {} if load(name).problem.written.exercise.goals else EXERCISE
    homework = folder / "homework.toml"
    homework.write_text(scenario_text(load(name, settings=settings).problem), "utf-8")
    files = [folder / f"{seed}.run.json" for seed in range(count)]
    for seed, file in enumerate(files):
        trainer = load(homework, settings={"train.seed": seed, "train.shuffle": True}).train()
        trainer.save(file)
    found = {}
    for jobs in (usable_cores(), 1):
        start = time.perf_counter()
        command = [*PROGRAM, "grade", homework, *files, "--jobs", str(jobs)]
        marks = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        found[jobs] = time.perf_counter() - start, marks
        assert marks.count("\n") == count + 1 and "cannot" not in marks, marks
    times = ", ".join(f"{seconds:.1f} s with --jobs {jobs}" for jobs, (seconds, _) in found.items())
    print(f"{name}: {count} hand-ins of {trainer.debugger.timeline.end:,} updates: {times}")
    assert found[1][1] == found[usable_cores()][1]
    return found[usable_cores()][0]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=["spiral"])
    parser.add_argument("--count", type=int, default=100)
    options, times = parser.parse_args(), []
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            times.append(measure(name, options.count, Path(folder)))
    return int(times[0] > 0.6 * options.count)


if __name__ == "__main__":
    sys.exit(main())
