"""Key to screen in the panes that judge a model, on tables of 20,000 rows, in a pty at 120x40.

A key counts as answered when the pane itself shows new figures.
"""

import csv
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


def measure(term, command, keys, shown):
    term.write(f":goto 5\r:{command}\r".encode())
    term.wait_for(shown, 60)
    term.pump(1)
    times = []
    for key in [keys[0]] * 5 + [keys[1]] * 5 + [*keys] * 15:
        # Only the focused pane has heavy borders. This matches once any of its lines has changed.
        lines = "".join(f"(?>.*?{re.escape(x)})" for x in re.findall("┃.*┃", term.text))
        times.append(term.press(key, rf"(?s)\A(?!{lines})", 10))
        term.pump(0.15)
    return sorted(times)[len(times) // 2] * 1000, p95(times)


def main():
    print("| Target | Command | Keys | Median, ms | p95, ms |\n|---|---|---|---:|---:|")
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
                    median, slow = measure(term, command, keys, shown)
                    print(f"| {name} | {command} | {' '.join(keys)} | {median:.0f} | {slow:.0f} |")
                term.send("q")
                term.wait_exit(60)


if __name__ == "__main__":
    main()
