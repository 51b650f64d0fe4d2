"""How long the lectures' pictures take after a step, in milliseconds of processor time.

    python tests/benchmarks/lecture_pictures.py

Each figure is the 95th percentile of 20 steps. "Slice" is the longest time for which the worker
could not take the next key.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from time import process_time

import numpy as np
from stepgrad.engine.debugger.work import as_work
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.panes.catalog import pane_class
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

LIFT = ["load ring", 'template add product terms=["x1^2+x2^2"]']
CASES = [
    ("space", "lesson-features", LIFT),
    ("space", "xor", ["set model.hidden [2]"]),
    ("space", "spiral", []),
    ("bowl", "lesson-losses", []),
    ("bowl", "spiral", []),
    ("bowl", "shapes", []),
    ("family", "lesson-features", ["load curve"]),
    ("family", "spiral", []),
    ("sliding", "shapes", []),
]
SIZES = [(78, 19), (198, 55)]


def timed(debugger, name, pane):
    work, slices = as_work(PANES[name].content(debugger)), []
    while work:
        began = process_time()
        try:
            next(work)
        except StopIteration as done:
            pane.content, work = done.value, None
        slices.append(process_time() - began)
    times = [max(slices), sum(slices)]
    for size in SIZES:
        began = process_time()
        pane.draw(*size)
        times.append(process_time() - began)
    return times


def main():
    print("| Pane | Scenario | Slice | Content | Draw, 78x19 | Draw, 198x55 |")
    for name, scenario, commands in CASES:
        run, pane, times = load(scenario), pane_class(name)(), []
        pane.palette = palette_for(Appearance())
        for command in commands:
            run.do(command)
        for step in range(30, 51):
            times.append(timed(run.seek(step).debugger, name, pane))
        figures = 1000 * np.percentile(times[1:], 95, axis=0)
        print(f"| `{name}` | `{scenario}` |", " | ".join(f"{each:.0f}" for each in figures), "|")


if __name__ == "__main__":
    main()
