"""`names` in a real pty at 120x40: keys while it trains, steps back afterwards, and the memory.

    python tests/benchmarks/language_keys.py [SCENARIO]

A key counts as answered when its view is on the screen, and a step when the top line shows it.
"""

import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import STEPGRAD
from ptydrive import Pty, children
from screen import VIEWS, p95

DONE = r"\A.*step (\d+) .*done"


def peak_megabytes(process):
    """Of a process and all that it has started."""
    own = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(own[1]) / 1024 + sum(map(peak_megabytes, children(process)))


def while_training(term):
    times, start = [], time.monotonic()
    term.command("speed full", "play")
    while not re.search(DONE, term.text):
        for view in "345621":
            term.pump(random.uniform(0.1, 0.5))
            if "running" in term.text.partition("\n")[0]:
                times.append(term.press(view, VIEWS[view], 60))
        term.pump(0.1)
    return times, time.monotonic() - start


def steps_back(term, end):
    """From the end, and from steps spread over the run, where no nearby state has been kept."""
    jumps, times = [], []
    for step in [end, *random.sample(range(20, end), 8)]:
        start = time.monotonic()
        term.command(f"goto {step}")
        jumps.append(term.wait_for(rf"\A.*step {step} .*(paused|done)", 60, since=start))
        for back in range(step - 1, step - 13, -1):
            term.pump(0.1)
            times.append(term.press("N", rf"\A.*step {back} ", 60))
    return jumps, times


def main(name="names"):
    random.seed(0)
    with (
        tempfile.TemporaryDirectory() as folder,
        Pty([STEPGRAD, name], cols=120, rows=40, env={"XDG_STATE_HOME": folder}) as term,
    ):
        term.wait_for(r"step 0 .*paused", 120)
        keys, seconds = while_training(term)
        term.send("1")
        jumps, backs = steps_back(term, int(re.search(DONE, term.text)[1]))
        megabytes = peak_megabytes(term.process.pid)
    print("| ms | Count | Median | p95 | Worst |\n|---|--:|--:|--:|--:|")
    for title, times in (
        ("A key while it trains", keys),
        ("A step back", backs),
        ("`goto`", jumps),
    ):
        middle, worst = 1000 * statistics.median(times), 1000 * max(times)
        print(f"| {title} | {len(times)} | {middle:.0f} | {p95(times):.0f} | {worst:.0f} |")
    print(f"\nIt trained in {seconds:.0f} s. Its processes' peaks add up to {megabytes:.0f} MB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
