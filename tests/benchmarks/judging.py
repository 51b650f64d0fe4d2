"""Key to screen in the panes that judge a model, on tables of 20,000 rows, in a pty at 120x40.

A key counts as answered when the pane itself shows new figures. The CPU time is that of the
screen and the worker together, for all the panes in sight. It comes from /proc, as on Linux.
"""

import csv
import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import DATA, STEPGRAD
from ptydrive import Pty
from screen import p95
from stepgrad.scenarios import load

# What to predict of each letter, and then each command, its keys and a text that its pane shows.
CASES = {
    "two classes": (
        lambda row: "yes" if row["letter"] in "AEIOU" else "no",
        [
            ("roc", ("left", "right"), r"● threshold +[\d.]+ ?\S"),
            ("roc train", ("left", "right"), r"● threshold +[\d.]+ ?\S"),
            ("roc validation", "nN", r"AUC \S+"),
            ("calibration", "nN", r"off by \S+"),
        ],
    ),
    "26 classes": (lambda row: row["letter"], [("confusion", "nN", r"[\d,]+ mistakes")]),
    "a number": (
        lambda row: 1000.5 * float(row.pop("width")) * float(row.pop("height")),
        [("fit", "nN", r"r2 \S+  mae \S+"), ("residuals", "nN", r"mean \S+  mae \S+")],
    ),
}


def cpu_seconds(pid):
    """Of a process and all that it has started."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    lists = (path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    own = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return own + sum(cpu_seconds(child) for text in lists for child in text.split())


def measure(term, command, keys, shown):
    term.write(f":goto 5\r:{command}\r".encode())
    term.wait_for(shown, 60)
    term.pump(1)
    times, before = [], cpu_seconds(term.process.pid)
    for key in [keys[0]] * 5 + [keys[1]] * 5 + [*keys] * 15:
        # Only the focused pane has heavy borders. This matches once any of its lines has changed.
        lines = "".join(f"(?>.*?{re.escape(x)})" for x in re.findall("┃.*┃", term.text))
        times.append(term.press(key, rf"(?s)\A(?!{lines})", 10))
        term.pump(0.15)
    cpu = (cpu_seconds(term.process.pid) - before) / len(times)
    return cpu * 1000, sorted(times)[len(times) // 2] * 1000, p95(times)


def main():
    print("| Target | Command | Keys | CPU, ms | Median | p95 |\n|---|---|---|---:|---:|---:|")
    for name, (target, cases) in CASES.items():
        with (DATA / "tables/letterdata.csv").open(newline="") as file:
            rows = [{"y": target(row)} | row | {"letter": ""} for row in csv.DictReader(file)]
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "my.run.json")
            load(rows, "y", settings={"data.ignore": ["letter"]}).train().save(saved)
            env = {"XDG_STATE_HOME": folder}
            with Pty([STEPGRAD, str(saved)], cols=120, rows=40, env=env) as term:
                term.wait_for(r"step \d+ ", 60)
                for command, keys, shown in cases:
                    cells = " | ".join(f"{x:.0f}" for x in measure(term, command, keys, shown))
                    print(f"| {name} | {command} | {' '.join(keys)} | {cells} |", flush=True)
                term.send("q")
                term.wait_exit(60)


if __name__ == "__main__":
    main()
