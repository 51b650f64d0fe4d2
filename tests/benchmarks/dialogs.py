"""How long each dialog takes to open, and to answer a key, in a real pty.

    python tests/benchmarks/dialogs.py [COLUMNSxROWS] [--remote]

Each dialog is opened in a new process, so that its first opening includes its imports. It counts as
open when the last of its lines has arrived. `--remote` keeps to a slow link's budget.
"""

import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from processes import STEPGRAD
from ptydrive import Pty
from screen import p95

CLOSED = r"(?s)\A(?!.*esc (close|cancel|back)).*step 0 .*\? help"
# The key that opens it and the sign that it is open; then keys, each with the sign of its effect.
DIALOGS = {
    "help": ("?", r"(?s)play or pause.*esc close", [
        ("end", "List the keys"), ("home", "play or pause"),
        ("pagedown", r"(?s)\A(?!.*play or pause)"), ("pageup", "play or pause"),
    ]),
    "settings": ("m", r"(?s)Units per layer.*esc cancel", [
        ("right", "was 4"), ("down", "What bends"), ("up", "Units per layer"),
        ("left", r"(?s)\A(?!.*was 4)"),
    ]),
    "command search": ("ctrl+p", r"(?s)or the end\..*esc close", [
        ("down", r"┃ (next \[N\]: )?Make one update"), ("z", "> z"), ("backspace", r"play \[N\]"),
        ("e", "> e"), ("backspace", r"> (?!e)"),
    ]),
    "picker": ("ctrl+o", r"(?s)run it\W+backward.*esc back", [
        ("down", r"(?s)\A(?!.*run it\W+backward)"), ("x", r"(>|search:) x"),
        ("escape", r"(?s)run it\W+backward.*esc back"),
    ]),
}  # fmt: skip
PROCESSES, OPENINGS = 3, 4
# Without this variable the terminal counts as remote, and is paced.
TERMINAL = {} if "--remote" in sys.argv else {"COLORTERM": "truecolor"}


def measure(key, sign, moves, columns, rows):
    firsts, later, answers = [], [], []
    for _ in range(PROCESSES):
        with (
            tempfile.TemporaryDirectory() as state,
            Pty(
                [STEPGRAD, "xor"], cols=columns, rows=rows, env=TERMINAL | {"XDG_STATE_HOME": state}
            ) as term,
        ):
            term.wait_for(CLOSED)
            term.pump(0.7)
            for times in [firsts] + [later] * (OPENINGS - 1):
                times.append(term.press(key, sign))
                for move, effect in moves:
                    term.pump(0.06)
                    seconds = term.press(move, effect)
                    if move != "escape":  # which waits to see whether a sequence follows
                        answers.append(seconds)
                term.press("escape", CLOSED)
                term.pump(0.06)
    return statistics.median(firsts) * 1000, p95(later), p95(answers)


def main(size="120x40"):
    print("| ms | First opening, median | Later openings, p95 | Keys in it, p95 |")
    print("|---|---:|---:|---:|")
    for name, dialog in DIALOGS.items():
        figures = measure(*dialog, *map(int, size.split("x")))
        print(f"| {name} | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main(*(word for word in sys.argv[1:] if word != "--remote"))
