"""Every command, pane, template, Python call and shell command, on a small and a large input.

    python tests/benchmarks/survey.py [KIND...] [--before] [--all]

The large input is 20 times the small one, so a time that grows by much more is a fault. Times are
the processor's. "Wait" is the longest stretch in which a key could not interrupt. `--before` adds
how many times as long the first release took. `--all` lists every job, and not just the slowest.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import inputs
import survey_jobs
from baseline import CHECKOUT, unpacked
from stepgrad import scenarios
from stepgrad.engine.debugger.commands import COMMANDS
from stepgrad.tui.cli.commands import cli

GROWTH, SHOWN = 20, 6
SIZES = {kind: (what, size) for kind, (what, size, _) in inputs.GROWING.items()}
SIZES |= {"templates": ("rows", 2_000), "estimators": ("rows", 2_500), "shell": ("rows", 2_500)}
HOMEWORK = """
data = { file = "data.csv", target = "y" }
features = [{ kind = "number", columns = ["x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8"] }]
model = { hidden = [32] }
train = { optimizer = "adagrad", rate = 0.1, batch = 32, epochs = 3 }
"""
GOAL = '[[exercise.goals]]\ncondition = "test.accuracy >= 0.5"\n'
SHELL = [
    "list", "show data.csv --target y", "train data.csv --target y",
    "train model.toml --save r.run.json", "train model.toml --folds 3 --predictions",
    "predict r.run.json data.csv", "export r.run.json", "export r.run.json --predictions",
    "export r.run.json --data", "replay r.run.json --check", "doctor model.toml",
    "suspects model.toml", "sweep model.toml --vary train.seed=1..4",
    "train homework.toml --save h.run.json", "grade homework.toml h.run.json", "starters",
    "check square.py", "train reverse --do next --save l.run.json", "generate l.run.json",
]  # fmt: skip
PLUGIN = """
from stepgrad.engine.autograd import Op
square = Op("square", lambda z: z * z, [lambda grad, out, z: grad * 2 * z])
"""


def forgotten():
    """Whatever the catalogs have that no list here has. screen.py times `open` and `resume`."""
    lines = survey_jobs.LOOKING + survey_jobs.CHANGING
    calls = {*vars(scenarios.Trainer), *scenarios.__all__} - {"grade"}  # `grade` is in SHELL.
    calls = {x for x in calls if x[0].islower() and callable(getattr(scenarios.Trainer, x, print))}
    return [
        *COMMANDS.keys() - {line.split()[0] for line in lines} - survey_jobs.ELSEWHERE,
        *cli.commands.keys() - {line.split()[0] for line in SHELL} - {"open", "resume"},
        *calls - survey_jobs.CALLS.keys(),
    ]


def shell_times(code, folder):
    files = {"model.toml": HOMEWORK, "homework.toml": HOMEWORK + GOAL, "square.py": PLUGIN}
    for name, text in files.items():
        (folder / name).write_text(text)
    found = {}
    for line in SHELL:
        try:
            timing = code.stepgrad(*line.split(), cwd=folder, env={"XDG_STATE_HOME": str(folder)})
            found[f"`stepgrad {line}`"] = 1000 * timing.processor_seconds, None
        except subprocess.CalledProcessError:
            if code is CHECKOUT:
                raise
    return found


def measure(code, kind, size):
    with tempfile.TemporaryDirectory() as name:
        if kind == "shell":
            inputs.write_input("table", size, Path(name))
            return shell_times(code, Path(name))
        if kind in inputs.GROWING:
            inputs.write_input(kind, size, Path(name))
        return json.loads(code.python(survey_jobs.__file__, kind, str(size), cwd=name).output)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("kinds", nargs="*", help=", ".join(SIZES))
    parser.add_argument("--before", action="store_true")
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    if missed := forgotten():
        sys.exit(f"The survey lacks these: {', '.join(missed)}.")
    untimed = {f"`{line}`" for line in survey_jobs.LOOKING + survey_jobs.CHANGING}
    print("| Input | Job | Small, ms | Large, ms | Growth | Wait, ms | Before |")
    print("|---|---|---:|---:|---:|---:|---:|")
    with unpacked() if options.before else nullcontext() as before:
        for kind in options.kinds or SIZES:
            what, size = SIZES[kind]
            small, large = (measure(CHECKOUT, kind, each) for each in (size, GROWTH * size))
            is_old = before and kind not in ("language", "templates", "estimators")
            then = measure(before, kind, GROWTH * size) if is_old else {}
            untimed -= large.keys()
            slowest = sorted(large, key=lambda job: -large[job][0])
            title = f"{kind}: {size:,} and {GROWTH * size:,} {what}"
            for rank, job in enumerate(slowest):
                (time, wait), first = large[job], small.get(job, [0])[0]
                ratio = then[job][0] / time if job in then else None
                is_slower = ratio and ratio < 0.67 and time > 20
                if options.all or rank < SHOWN or (wait or 0) > 50 or is_slower:
                    cells = [title, job, f"{first:,.0f}", f"{time:,.0f}"]
                    cells += [
                        f"{time / first:.0f}x" if first else "",
                        f"{wait:.0f}" if wait else "",
                    ]
                    print(
                        "|", " | ".join([*cells, f"{ratio:.1f}x" if ratio else ""]), "|", flush=True
                    )
                    title = ""
    if untimed and not options.kinds:
        print(f"\nEvery input refused these: {', '.join(sorted(untimed))}.")


if __name__ == "__main__":
    main()
