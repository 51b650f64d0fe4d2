"""Key to screen in every view, in a real pty at 120x40; and the time to the first frame.

A key counts as answered when the top line, the tabs or the selection show its effect. Slow panes
may fill in afterwards.
"""

import csv
import os
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import DATA, STEPGRAD, spliced, write
from ptydrive import Pty

# A pane that each view has, and the others lack or give another place.
VIEWS = {
    "1": r"\A.*\n╭ loss",
    "2": r"\A.*\n┏ graph",
    "3": r"\A.*\n┏ weights",
    "4": r"\A.*\n┏ examples",
    "5": r"\A.*\n┏ templates",
    "6": r"\A.*\n┏ runs",
}


def p95(times):
    return statistics.quantiles(times, n=20, method="inclusive")[-1] * 1000


def measure(arguments, state):
    with Pty([STEPGRAD, *arguments], cols=120, rows=40, env={"XDG_STATE_HOME": state}) as term:
        term.wait_for(r"step 0 ", 300)
        term.write(b":goto 100\r")
        term.wait_for(r"step 100 .*paused", 60)
        term.pump(1)
        times, step = {key: [] for key in VIEWS}, 100
        for _ in range(4):
            for view in [*VIEWS][1:] + [*VIEWS][:1]:
                times[view].append(term.press(view, VIEWS[view], 60))
                for key in "nnnnNNnN":
                    term.pump(0.12)
                    step += 1 if key == "n" else -1
                    times[view].append(term.press(key, rf"\A.*step {step} ", 60))
                term.pump(0.12)
        term.send("q")
        term.wait_exit(60)
    return [p95(found) for found in times.values()]


def main(*names):
    with tempfile.TemporaryDirectory() as folder:
        firsts = []
        for _ in range(7):
            with Pty([STEPGRAD, "xor"], cols=120, rows=40, env={"XDG_STATE_HOME": folder}) as term:
                firsts.append(term.wait_for(r"step 0 (?s:.*)[╭┏] examples +\d", since=term.started))
        print(f"First frame of `xor`, with every pane: {statistics.median(firsts):.2f} s\n")

        print("| p95, ms | overview | graph | weights | examples | features | runs |")
        print("|---|" + "---:|" * 6)
        for name in names or (
            "xor",
            "sarcasm-forums",
            "digits-cnn",
            "response-irc",
            "500,000 rows",
        ):
            arguments = [name]
            if name == "500,000 rows":
                with (DATA / "sarcasm-v2/GEN-sarc-notsarc.csv").open(
                    encoding="utf-8", newline=""
                ) as file:
                    rows = [(row["class"], row["text"]) for row in csv.DictReader(file)]
                write(Path(folder, "big.csv"), spliced(rows, 500_000, 30))
                arguments = [os.path.join(folder, "big.csv"), "--target", "class"]
            cells = " | ".join(f"{value:.0f}" for value in measure(arguments, folder))
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
