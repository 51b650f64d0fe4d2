"""Key to screen in every view and every pane, in a real pty; and the time to the first frame.

    python tests/benchmarks/screen.py [CASE...] [--panes A,B] [--size 120x40] [--remote] [--busy]
    python tests/benchmarks/screen.py --before [SCENARIO]

A key counts as answered when the last byte has arrived of a frame that takes account of it. Slow
panes may fill in afterwards. The next key follows 30 ms later, as when a key is held down, so it
must interrupt them. `--remote` keeps to a slow link's budget. `--busy` stops the clock when the
frame is written, since on a machine with other work the kernel may be slow to pass it on.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import inputs
from ptydrive import Pty, WaitError
from screen_probe import BEGIN, END
from screen_slow_steps import compare
from stepgrad.engine.views.catalog import PANES
from stepgrad.engine.views.layout import VIEWS

PROBE = str(Path(__file__).with_name("screen_probe.py"))
PAUSE = 0.03  # seconds between a key's answer and the next key
PATIENCE = 0.4  # seconds that a pane gets to fill in, before its keys are pressed
TABS = {view: str(number) for number, view in enumerate(VIEWS, 1)}
STEPS = [*"nnNnNNnnnN"]
ARROWS = ["down", "right", "up", "left"]
# The keys of the panes that take more than the arrows, or other keys.
OWN_KEYS = {
    "loss": [*"llaa"],  # Its arrows train for a stretch, and show their progress as `goto` does.
    "graph": [*"s" * 12, *"SS", *ARROWS],
    "weights": [*"uUdd.,", *ARROWS],
    "probabilities": [*"<>.,t", *"mar", "enter", *ARROWS],
    "samples": [*"<>"],
    "attention": [*"H00.,", *ARROWS],
    "playground": [*"+-+-", "down", "down", "right", *"+-+-"],
    "points": [*ARROWS, *["enter", "u"] * 3],
}


class Case(NamedTuple):
    arguments: tuple[str, ...] = ()  # A case's own name is its scenario, unless these are given.
    panes: tuple[str, ...] = ()  # If given, the case is there for these panes alone.
    keys: tuple[str, ...] = ()  # those of a lesson, a drill or a puzzle


NETWORK = "--set", "candidate=network"
CASES = {
    "xor": Case(),
    "table": Case((str(inputs.DATA / "tables/letterdata.csv"), "--target", "letter", *NETWORK)),
    "sarcasm-forums": Case(),
    "digits-cnn": Case(),
    "response-irc": Case(),
    "names": Case(),
    "shakespeare": Case(),
    "500000": Case(("posts.csv", "--target", "class")),
    "playground": Case(),
    "lesson-backprop": Case(keys=(*"]h1", "enter") * 8 + ("[",) * 6),
    "drill": Case(keys=(*"h1", "enter", "]") * 8),
    "puzzle-spiral": Case(keys=(*"hnnN",) * 5),
    "regression": Case(
        (str(inputs.DATA / "tables/letterdata.csv"), "--target", "onpix", "--set",
         "data.task=regress", *NETWORK),
        ("fit", "residuals"),
    ),
    "search": Case(
        (str(inputs.DATA / "penguins/penguins.csv"), "--target", "species"), ("candidates",)
    ),
    "cars": Case(panes=("road",)),
    "response": Case(panes=("conversation",)),
    "sarcasm": Case(panes=("patterns",)),
    "word-order": Case(panes=("memory",)),
    "sentiment-cnn": Case(panes=("phrases", "words", "embeddings")),
}  # fmt: skip
COLUMNS = [*VIEWS[:-1], "panes", "playing", "curves", "own keys"]


def p95(times):
    return statistics.quantiles(times * 2, n=20, method="inclusive")[-1] * 1000


class Session:
    """Presses keys, and reads the notes that screen_probe.py sends."""

    def __init__(self, term, is_busy):
        self.term, self.is_busy = term, is_busy
        self.sent, self.read, self.frame = 0, 0, {}
        self.wait(lambda frame: frame["filled"], 300)

    def wait(self, is_done, seconds):
        raw, deadline = self.term.raw, time.monotonic() + seconds
        while True:
            if (end := raw.rfind(END, self.read)) >= 0:
                self.frame, self.read = json.loads(raw[raw.rfind(BEGIN, 0, end) + 2 : end]), end + 2
                assert not self.frame["faults"], self.frame["faults"]
            if self.frame.get("keys") == self.sent and is_done(self.frame):
                return
            if not self.term._read(deadline):
                raise WaitError(f"No answer after {self.frame}")

    def rest(self, seconds):
        """Until the panes have filled in, if they are quick."""
        with suppress(WaitError):
            self.wait(lambda frame: frame["filled"], seconds)

    def send(self, *keys):
        self.sent += len(keys)
        self.term.send(*keys)
        self.wait(lambda frame: frame["answered"], 120)

    def press(self, key):
        self.term.pump(PAUSE)
        start = time.time()
        self.send(key)
        return (self.frame["written"] if self.is_busy else time.time()) - start, key

    def command(self, line):
        """Only the last key is timed."""
        self.send(":", *line)
        return self.press("enter")


def time_views(session, found):
    views = [view for view in session.frame["views"] if view != "playground"]
    for turn in range(2):
        for view in views[1:] + views[:1]:
            keys = TABS[view], *STEPS[turn * 5 : turn * 5 + 5], "tab", "z", "z"
            found[view] += map(session.press, keys)


def time_panes(session, names, found):
    for name in names:
        opening = session.command(f"focus {name}")
        if not session.frame["refused"]:
            session.rest(PATIENCE)
            keys = OWN_KEYS.get(name, ARROWS)
            found[name] = [opening, *map(session.press, [*keys, *"nN"])]


def time_playing(session, found):
    session.command("speed full")
    session.send("1")
    for view in [view for view in session.frame["views"] if view != "playground"] * 2:
        if not session.frame["running"]:
            session.command("goto 20")
            found["playing"].append(session.press("space"))
        session.term.pump(0.05)
        found["playing"].append(session.press(TABS[view]))
    session.command("pause")


def time_curves(session, found):
    """The curves are recorded at most of the first steps, and at the end of each epoch."""
    found["curves"] += map(session.press, "n" * 10)
    frame = session.frame
    if 10 < (per_epoch := frame["end"] // max(frame["epochs"], 1)) <= 2_000:
        session.command(f"goto {per_epoch - 1}")
        found["curves"].append(session.press("n"))


def measure(name, case, options, folder):
    """For each column of the table, and for each pane, the seconds that each key took."""
    if "posts.csv" in case.arguments:
        inputs.write_posts(Path(folder, "posts.csv"), int(name))
    env = {"XDG_STATE_HOME": folder} | ({} if options.remote else {"COLORTERM": "truecolor"})
    columns, rows = map(int, options.size.split("x"))
    command = [sys.executable, PROBE, *(case.arguments or [name])]
    found, panes = defaultdict(list), {}
    with Pty(command, cols=columns, rows=rows, env=env, cwd=folder, emulate=False) as term:
        session = Session(term, options.busy)
        term.pump(0.5)  # The charts' library is imported just after the first frame.
        if case.keys:
            found["own keys"] += map(session.press, case.keys)
        elif case.panes or options.panes:
            session.command("goto 20")
            time_panes(session, options.panes or case.panes, panes)
        else:
            time_curves(session, found)
            time_views(session, found)
            time_playing(session, found)
            session.command("goto 20")
            time_panes(session, PANES, panes)
    found["panes"] = [press for presses in panes.values() for press in presses]
    return found, panes


def first_frame():
    times = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as folder:
            env = {"XDG_STATE_HOME": folder}
            with Pty([inputs.STEPGRAD, "xor"], cols=120, rows=40, env=env) as term:
                times.append(term.wait_for(r"step 0 (?s:.*)[╭┏] examples +\d", since=term.started))
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--panes", type=lambda names: names.split(","))
    parser.add_argument("--size", default="120x40")
    parser.add_argument("--remote", action="store_true")
    parser.add_argument("--busy", action="store_true")
    parser.add_argument("--before", nargs="?", const="response-irc", metavar="SCENARIO")
    options, worst, timed = parser.parse_args(), [], set()
    if options.before:
        return compare(options.before)
    if not options.cases:
        print(f"First frame of `xor`, with every pane: {first_frame():.2f} s\n")
    print(f"| p95, ms | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            found, panes = measure(name, CASES.get(name, Case()), options, folder)
        cells = [f"{p95([x for x, _ in found[key]]):.0f}" if found[key] else "" for key in COLUMNS]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        timed |= panes.keys()
        places = {f"{key} view" if key in VIEWS else key: found[key] for key in COLUMNS[:-4]}
        places |= {key: found[key] for key in COLUMNS[-3:]} | panes
        worst += [(*max(presses), name, place) for place, presses in places.items() if presses]
    print("\n| The slowest single keys | Where | Key | ms |\n|---|---|---|---:|")
    for seconds, key, name, place in sorted(worst, reverse=True)[:15]:
        print(f"| {name} | {place} | `{key}` | {1000 * seconds:.0f} |")
    if not (options.cases or options.panes) and (missed := PANES.keys() - timed):
        sys.exit(f"No case has these panes: {', '.join(sorted(missed))}.")


if __name__ == "__main__":
    main()
