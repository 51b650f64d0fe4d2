"""Keys in the pictures of a task, in a real pty at 80x24, with the model trained.

    python tests/benchmarks/task_pictures.py

A key counts as answered when the pane shows the worker's new answer.
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import STEPGRAD
from ptydrive import Pty
from screen import p95

ROUNDS = 20
# The commands that prepare each scenario, and two keys that undo each other, with what each shows.
CASES = {
    "xor": (["show gate", "select 1"], [("down", r"sum \+\d"), ("up", r"sum -\d")]),
    "cars": (["try 1, 0", "focus road"], [("right", "road  safe"), ("left", "road  collide")]),
    "response": (["select 1"], [("down", "│ I get an error"), ("up", "│ who looks after")]),
    "sarcasm": (["select 1"], [("down", "│ This repellent"), ("up", "│ Trees died")]),
}


def main():
    random.seed(0)
    print("| ms | Count | Median | p95 |\n|---|--:|--:|--:|")
    for name, (commands, keys) in CASES.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            Pty([STEPGRAD, name], cols=80, rows=24, env={"XDG_STATE_HOME": folder}) as term,
        ):
            term.wait_for(r"step 0 .*paused", 60)
            term.command("goto end", *commands)
            term.wait_for(r"\A.*done", 60)
            term.pump(0.5)
            term.wait_for(keys[-1][1], 60)
            times = []
            for key, pattern in keys * ROUNDS:
                term.pump(random.uniform(0.05, 0.15))
                times.append(term.press(key, pattern))
            middle = 1000 * statistics.median(times)
            print(f"| `{name}` | {len(times)} | {middle:.0f} | {p95(times):.0f} |")


if __name__ == "__main__":
    main()
