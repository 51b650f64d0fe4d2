"""Runs the scenarios on published data through the command line, from their raw files.

    python tests/benchmarks/results.py [SCENARIO...]

Prints each one's figures beside its target, with its time and peak memory. Exits with 1 on a miss.
It needs a system with wait4, such as Linux or macOS.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STEPGRAD = Path(sys.executable).with_name("stepgrad")
# Scenario, settings, metric, its target on test rows, and the limits in seconds and megabytes.
CASES = [
    ("sentiment", [], "accuracy", 77.5, 15, 600),
    ("sentiment-homework", [], "accuracy", 70, 15, 600),
    ("sarcasm-forums", [], "accuracy", 75, 15, 500),
    ("retweet", [], "accuracy", 66.5, 15, 600),
    ("headlines", [], "accuracy", 62, 15, 600),
    ("digits", [], "accuracy", 96, 15, 600),
    ("digits-neighbors", [], "accuracy", 98, 15, 600),
    ("digits-neighbors", ["model.k=3"], "accuracy", 97.83, 15, 600),
    ("penguins", [], "accuracy", 95, 15, 600),
    ("response-irc", ["model.hidden=[]"], "f1", 66, 90, 2000),
    ("response-irc", [], "f1", 72.3, 90, 2000),
]
ROW = "{:32}{:>10}{:>8}{:>8}{:>8}{:>8}{:>8}{:>7}{:>6}  {}"


def run(scenario, settings):
    """The report, seconds by the clock, CPU seconds and peak megabytes."""
    command = [STEPGRAD, "train", scenario, "--json", *(f"--set={s}" for s in settings)]
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as cache,  # so that no features are found ready made
        subprocess.Popen(
            command, stdout=subprocess.PIPE, env=os.environ | {"XDG_CACHE_HOME": cache}
        ) as process,
    ):
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{scenario} failed.")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    seconds = time.perf_counter() - start
    return json.loads(printed), seconds, usage.ru_utime + usage.ru_stime, megabytes


def main(names):
    print(ROW.format("", "", "train", "valid", "test", "target", "clock s", "CPU s", "MB", ""))
    missed = False
    for scenario, settings, metric, target, most_seconds, most_megabytes in CASES:
        if names and scenario not in names:
            continue
        report, seconds, cpu, megabytes = run(scenario, settings)
        splits = [report[split] for split in ("train", "validation", "test")]
        figures = [f"{100 * split[metric]:.2f}" if split else "-" for split in splits]
        checks = {
            "BELOW TARGET": float(figures[2]) < target,
            "TOO SLOW": seconds > most_seconds,
            "TOO LARGE": megabytes > most_megabytes,
        }
        faults = [fault for fault, found in checks.items() if found]
        missed = missed or bool(faults)
        costs = f"{seconds:.1f}", f"{cpu:.1f}", f"{megabytes:.0f}"
        name = " ".join([scenario, *settings])
        print(ROW.format(name, metric, *figures, target, *costs, ", ".join(faults)), flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
