"""Key to screen in the playground, in a real pty, while it trains.

    python tests/benchmarks/playground.py [--remote]

A change counts as answered when the control, or the map's border, shows it. An arrow is answered
when the border's hint changes, which it does between a check box and any other control.
With --remote the terminal is not known to be local, so the output keeps to a slow link's budget.
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import STEPGRAD
from ptydrive import Pty

SIZES = (80, 24), (120, 40), (200, 60)
ROUNDS = 10


def timed(term, *presses):
    """Each press is a key, and what the screen shows once it has had its effect."""
    seconds = []
    for key, effect in presses * ROUNDS:
        seconds.append(term.press_and_listen(key, effect, 0.15))
    p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"{1000 * statistics.median(seconds):.0f} / {1000 * p95:.0f}"


def measure(term):
    term.wait_for(r"step 0 .*paused", 60)
    term.pump(1)
    data = timed(term, ("+", "data quadrants"), ("-", "data circle"))
    arrows = timed(term, ("down", "enter tick"), ("up", "- change"))
    term.send("down", "down", "right")
    units = timed(term, ("+", "units 5"), ("-", "units 4"))
    term.press("tab", "┏ points")
    term.send(*["up"] * 60, *["left"] * 90)  # No point lies in the corner.
    term.pump(2)
    points = timed(term, ("enter", "M move"), ("u", "aim"))
    return f"{arrows} | {data} | {units} | {points}"


def main(is_remote):
    print("| Terminal | Arrow | Data set | Units | Add or undo a point |")
    print("|---|---:|---:|---:|---:|")
    for columns, rows in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            env = {"XDG_STATE_HOME": folder} | ({} if is_remote else {"COLORTERM": "truecolor"})
            with Pty([STEPGRAD, "playground"], cols=columns, rows=rows, env=env) as term:
                print(f"| {columns}x{rows} | {measure(term)} |", flush=True)


if __name__ == "__main__":
    main("--remote" in sys.argv)
