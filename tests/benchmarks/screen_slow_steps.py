"""`screen.py --before`: the two keys with the most work behind them, beside the first release.

One is `n` onto a step at which the curves are recorded. The other is the first `N` in a reopened
run, which has no checkpoints until it has been replayed.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from baseline import CHECKOUT, MAIN, unpacked
from ptydrive import Pty

RECORDS = 4
SAVED_AT = 1500
READING = 8  # seconds for which the user looks at a reopened run


def opened(code, source, folder):
    env = code.env | {"XDG_STATE_HOME": folder}
    return Pty([sys.executable, "-c", MAIN, source], cols=120, rows=40, env=env)


def recording_steps(code, name, folder):
    """Each version has its own schedule of records, so it is asked for it."""
    script = f"""
from stepgrad.scenarios import load
history, step = load({name!r}).debugger.timeline.history, 0
for _ in range({RECORDS}):
    print(step := history.next_due(step))
"""
    times = []
    steps = map(int, code.python("-c", script).output.split())
    with opened(code, name, folder) as term:
        term.wait_for(r"step 0 ", 300)
        for step in steps:
            term.write(f":goto {step - 1}\r".encode())
            term.wait_for(rf"\A.*step {step - 1},? .*paused", 120)
            term.pump(0.8)
            times.append(term.press("n", rf"\A.*step {step} ", 60))
            term.pump(0.8)
    return times


def first_step_back(code, name, folder):
    path = str(Path(folder, f"{code.name}.run.json"))
    code.stepgrad("train", name, "--do", f"goto {SAVED_AT}", "--save", path)
    with opened(code, path, folder) as term:
        term.wait_for(rf"step {SAVED_AT} ", 300)
        term.press("5", r"┏ templates", 60)  # The overview has a pane that replays the run anyway.
        term.pump(READING)
        return term.press("N", rf"\A.*step {SAVED_AT - 1} ", 120)


def compare(name):
    print(f"| `{name}`, ms | Recording step, median | Worst | First step back |")
    print("|---|---:|---:|---:|")
    with unpacked() as before, tempfile.TemporaryDirectory() as folder:
        for code in (CHECKOUT, before):
            times = recording_steps(code, name, folder)
            figures = statistics.median(times), max(times), first_step_back(code, name, folder)
            print(
                f"| {code.name} | {' | '.join(f'{1000 * s:,.0f}' for s in figures)} |", flush=True
            )
