"""Key to screen in the panes that explain a prediction, in a real pty at 120x40.

    python tests/benchmarks/reason_keys.py

A key counts as answered when the top line or the pane shows its effect. `n` and `N` are pressed
while the pane may still be working out the step before, so they also time its interruption.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import DATA, STEPGRAD
from ptydrive import Pty

RUNS = {
    "letterdata": [str(DATA / "tables" / "letterdata.csv"), "--target", "letter"],
    "sentiment": ["sentiment"],
    "digits": ["digits"],
}
# For each pane: what it shows once it is filled, and two of its own keys.
PANES = {
    "why 1": (r"┏ why +example 1 ", "right", "left"),
    "importance": (r"shuffled, ", "down", "up"),
    "dependence": (r"┏ dependence +\w+ \d", "right", "left"),
    "influence 1": (r"= change", "right", "left"),
}
STEP = 400


def own_key(term, key):
    """Until anything on the screen changes, if only a colour."""
    start = time.monotonic()
    term.send(key)
    return term.wait_for_bytes(b"\x1b[", since=start)


def measure(term, command):
    filled, *keys = PANES[command]
    start = time.monotonic()
    term.write(f":{command}\r".encode())
    first = term.wait_for(filled, 60, since=start)
    own, steps = [], []
    term.pump(1)
    for key in keys * 5:
        own.append(own_key(term, key))
        term.pump(0.25)
    for key, step in [("N", STEP - 1), ("n", STEP)] * 5:
        steps.append(term.press(key, rf"\A.*step {step} ", 60))
        term.pump(0.12)
    cells = [f"{1000 * pick(x):.0f}" for x in (own, steps) for pick in (statistics.median, max)]
    return f"{1000 * first:.0f} | {' / '.join(cells[:2])} | {' / '.join(cells[2:])}"


def main():
    print("| Run | Pane | Filled, ms | Arrows, median / worst | `n` and `N` |")
    print("|---|---|---:|---:|---:|")
    for name, arguments in RUNS.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            Pty([STEPGRAD, *arguments], cols=120, rows=40, env={"XDG_STATE_HOME": folder}) as term,
        ):
            term.wait_for(r"step 0 .*paused", 120)
            term.write(f":goto {STEP}\r".encode())
            term.wait_for(rf"step {STEP} .*paused", 120)
            term.press("4", r"\A.*\n┏ examples")
            for command in PANES if len(arguments) > 1 else ("why 1", "influence 1"):
                term.pump(1)
                print(f"| {name} | {command.split()[0]} | {measure(term, command)} |", flush=True)


if __name__ == "__main__":
    main()
