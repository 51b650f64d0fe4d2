"""Keys in a language model's panes, in a real pty at 120x40: while it trains, and when paused.

    python tests/benchmarks/language_panes.py [SCENARIO...]

A key counts as answered when its pane shows the worker's new answer. The samples, and the
validation loss without a head, may follow later.
"""

import random
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import STEPGRAD
from ptydrive import Pty
from screen import p95

TYPED = "marian"


def round_of_keys(term, times):
    def press(name, key, pattern):
        term.pump(random.uniform(0.05, 0.15))
        times[name].append(term.press(key, pattern, 30))

    press("typing", "t", r"after ⏎\?")
    for count, letter in enumerate(TYPED, 1):
        press("typing", letter, rf"after ⏎{TYPED[:count]}\?")
    term.send("enter")
    for key, value in (("<", "0.8"), ("<", "0.7"), (">", "0.8"), (">", "1")):
        press("temperature", key, rf"probabilities  temperature {value} ")
    for count in (5, 4, 3):
        press("token", ",", rf"after ⏎{TYPED[:count]}\?")
    press("silence", "0", r"tokens  without head")
    press("silence", "0", r"tokens  your input")
    term.send("escape")
    term.wait_for(r"tokens  example", 30)


def main(*names):
    random.seed(0)
    print("| ms | Key | Count | Median | p95 | Worst |\n|---|---|--:|--:|--:|--:|")
    for name in names or ("names", "shakespeare"):
        with (
            tempfile.TemporaryDirectory() as folder,
            Pty([STEPGRAD, name], cols=120, rows=40, env={"XDG_STATE_HOME": folder}) as term,
        ):
            term.wait_for(r"step 0 .*paused", 120)
            term.command("view probabilities samples tokens attention", "speed full")
            for state in ("running", "paused"):
                term.send("space")
                term.wait_for(rf"\A.*{state}", 30)
                times = defaultdict(list)
                for _ in range(4):
                    round_of_keys(term, times)
                for key, found in times.items():
                    middle, worst = 1000 * statistics.median(found), 1000 * max(found)
                    figures = f"{len(found)} | {middle:.0f} | {p95(found):.0f} | {worst:.0f}"
                    print(f"| `{name}`, {state} | {key} | {figures} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
