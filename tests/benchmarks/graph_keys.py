"""How long a key waits in the graph view of large models, in milliseconds of processor time.

    python tests/benchmarks/graph_keys.py

Each substep of one update is worked out and drawn. "Answer" is the time until the pane first shows
it, and "slice" the longest time for which the worker could not take the next key.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pickle
from time import process_time

import numpy as np
from stepgrad.engine.debugger.explain.substeps import substeps
from stepgrad.engine.views.graph.graph import content
from stepgrad.scenarios import load
from stepgrad.tui.panes.graph.graph import GraphPane
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

MODELS = {
    "xor": ("xor", {}),
    "names": ("names", {}),
    "shakespeare": ("shakespeare", {}),
    "shakespeare, by words": ("shakespeare", {"data.unit": "words"}),
}


def timed(debugger, pane):
    """The time to the first picture, the longest slice, and the time in all."""
    work, slices, answer, start = content(debugger), [], None, process_time()
    while work:
        began = process_time()
        try:
            news = next(work)
        except StopIteration as done:
            news, work = done.value, None
        slices.append(process_time() - began)
        if not isinstance(news, float) and answer is None:
            pane.content = pickle.loads(pickle.dumps(news))
            pane.wanted_height(118)
            pane.draw(118, 20)
            answer = process_time() - start
    return answer, max(slices), process_time() - start


def main():
    print(
        "| Model | Answer, p95 | Answer, worst | Update: answer | Update: slice | Update: whole |"
    )
    for title, (name, settings) in MODELS.items():
        debugger, pane = load(name, settings=settings).seek(2).debugger, GraphPane()
        pane.palette, times = palette_for(Appearance()), []
        for substep in range(1, len(substeps(debugger.tracer)) + 1):
            debugger.substep = substep
            times.append(timed(debugger, pane))
        answers = [each[0] for each in times]
        figures = np.percentile(answers, 95), max(answers), *times[-1]
        print("|", title, "|", " | ".join(f"{1000 * each:.0f}" for each in figures), "|")


if __name__ == "__main__":
    main()
