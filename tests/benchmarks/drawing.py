"""What it costs to draw each chart and map, and what plotext and Rich take for their parts.

Times are processor time, the best of several, with no terminal.
"""

import subprocess
import sys
from time import process_time

import numpy as np
from rich.console import Console
from rich.segment import Segment, SegmentLines
from rich.table import Table
from stepgrad.engine.debugger.work import as_work, finish
from stepgrad.engine.views.catalog import PANES
from stepgrad.scenarios import load
from stepgrad.tui.drawing.bars import bar
from stepgrad.tui.drawing.chart import Series, draw_chart
from stepgrad.tui.drawing.lines import beside
from stepgrad.tui.drawing.plotting import Frame, Layer, plot
from stepgrad.tui.panes.catalog import pane_class
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

PALETTE = palette_for(Appearance())
SIZES = (38, 10), (58, 19), (198, 55)


def milliseconds(job):
    times = []
    for _ in range(7):
        start = process_time()
        job()
        times.append(process_time() - start)
    return min(times) * 1000


def panes():
    run = load("spiral").seek(3000)
    print("| Pane of `spiral`, ms | " + " | ".join(f"{w}x{h}" for w, h in SIZES) + " |")
    print("|---|---:|---:|---:|")
    for name in "loss", "boundary", "contour", "layers", "units":
        pane, times = pane_class(name)(), []
        for room, size in zip((0, 1, 2), SIZES, strict=True):
            run.debugger.show(room=room, zoom=room == 2)
            pane.content, pane.palette = finish(as_work(PANES[name].content(run.debugger))), PALETTE
            times.append(milliseconds(lambda pane=pane, size=size: pane.draw(*size)))
        print(f"| `{name}` | " + " | ".join(f"{time:.1f}" for time in times) + " |")


def libraries():
    x, y = np.random.default_rng(0).random((2, 5000))
    ink, frame, console = PALETTE.train, Frame(90, 26, 4, [], []), Console(width=80)
    block, table = [[Segment("ab ", ink)] * 9] * 17, Table.grid()
    table.add_row(SegmentLines(block, True), SegmentLines(block, True))
    bars = [Layer(np.array([9]), np.array([2]), ink, "bars", "hd")]
    jobs = {
        "A cloud of 5,000 dots": (
            lambda: plot(frame, [Layer(x * 179, y * 103, ink, "points")], PALETTE),
            lambda: draw_chart([Series(x, y, ink, "dots")], 95, 28, PALETTE),
        ),
        "A bar in each of 50 rows of a list": (
            lambda: [plot(Frame(20, 1, 0, [], []), bars, PALETTE) for _ in range(50)],
            lambda: [bar(0.5, 20, ink) for _ in range(50)],
        ),
        "Two blocks of 17 lines, side by side": (
            lambda: console.render_lines(table),
            lambda: beside([block, block], [28, 28]),
        ),
    }
    print("\n| Milliseconds | With the library | As it is done |\n|---|---:|---:|")
    for name, (theirs, ours) in jobs.items():
        print(f"| {name} | {milliseconds(theirs):.2f} | {milliseconds(ours):.2f} |")
    code = "import time; t = time.process_time(); import plotext; print(time.process_time() - t)"
    seconds = min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(3))
    print(f"\nImporting plotext takes {seconds:.2f} s.")


if __name__ == "__main__":
    panes()
    libraries()
