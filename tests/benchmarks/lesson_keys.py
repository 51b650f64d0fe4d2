"""How long the keys of every lesson wait, in milliseconds of processor time.

    python tests/benchmarks/lesson_keys.py [LESSON...]

The worker's spare time comes first, as it does while a student reads the title. "Spare" is all of
it, and "slice" the longest time for which it could not take a key. Then each key is timed at every
stop, up to the moment that the worker has the new stop or card; drawing is timed elsewhere.
"""

import os
import tempfile

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp()

import gc
import sys
from time import process_time

from stepgrad.engine.debugger.lessons.questions import Question
from stepgrad.engine.debugger.work import finish
from stepgrad.scenarios import builtin, load
from stepgrad.tui.source import Source
from stepgrad.tui.worker.messages import Do
from stepgrad.tui.worker.workspace import Workspace

KEYS = {"]": "stop next", "[": "stop previous", "answer": "answer 1", "hint": "hint"}


def timed(name):
    workspace = Workspace(load(name), lambda ask: None, begun=False)
    finish(workspace.begin(Source(name), ""))
    tour, slices, last = workspace.tour, [0.0], process_time()
    for _ in tour.prepare(room=0):
        slices.append(process_time() - last)
        last = process_time()
    worst = dict.fromkeys(KEYS, 0.0)

    def press(key):
        start = process_time()
        finish(workspace.do(Do(KEYS[key])))
        worst[key] = max(worst[key], process_time() - start)

    for _ in tour.script:
        press("]")
        if tour.challenge:
            press("hint")
        if isinstance(tour.challenge, Question):
            press("answer")
    while tour.index:
        press("[")
    return *worst.values(), max(slices), sum(slices)


def main():
    lessons = [name for name, group in builtin.groups().items() if group == "Lessons"]
    print("| Lesson |", " | ".join(f"`{key}`" for key in KEYS), "| Slice | Spare |")
    for name in sys.argv[1:] or lessons:
        gc.collect()
        print("|", name, "|", " | ".join(f"{1000 * each:.0f}" for each in timed(name)), "|")


if __name__ == "__main__":
    main()
