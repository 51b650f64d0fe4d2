"""One canvas for all the panes, against a widget for each pane.

The frames are those of the real trainer at 120x40, recorded beforehand, so the panes' own drawing
is left out and only Textual's part is timed: the processor time from a new frame to the terminal's
bytes. Each pane's widget is itself a canvas, with Textual's border, and repaints only the lines
that changed. These widgets are either mounted for each view, or all kept and hidden.
"""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from driving import trainer
from rich.segment import Segment
from stepgrad.tui.screens.canvas import Canvas
from stepgrad.tui.terminal.app import TerminalApp
from stepgrad.tui.terminal.appearance import Appearance
from textual.containers import Horizontal, Vertical

SIZE = 120, 40
KEYS = "2nnn3nnn4nnn1nnn" * 3


def record(name):
    """Each key, with the screen's lines and each pane's region after it."""
    with trainer(name, size=SIZE) as ui:
        ui.do("goto 100")
        frames = []
        for key in "1" + KEYS:
            ui.press(key)
            frames.append((key, ui.app.canvas.lines, ui.app.controller.trainer.board.regions))
    return frames


class Timed(TerminalApp):
    def _display(self, screen, update):
        """With no terminal, Textual would leave out the turning of a frame into bytes."""
        if update is not None and not self._batch_count:
            update.render_segments(self.console)


class OneCanvas(Timed):
    def compose(self):
        yield Canvas()

    async def show(self, lines, regions):
        self.query_one(Canvas).show(lines)


class WidgetEach(Timed):
    CSS = "Horizontal Canvas { border: round $line; } #top { height: 1; } #foot { height: 1fr; }"
    keeps = False

    def compose(self):
        self.top, self.foot, self.views, self.view = Canvas(), Canvas(), {}, None
        self.top.id, self.foot.id = "top", "foot"
        yield from (self.top, self.foot)

    async def show(self, lines, regions):
        layout = tuple(regions.items())
        if layout != self.view:
            with self.batch_update():
                await self.change_view(layout)
        panes = self.views[layout][1]
        for name, (left, top, width, height) in layout:
            cuts = [left + 1, left + width - 1]
            inside = lines[top + 2 : top + height]
            panes[name].show([list(Segment.divide(line, cuts))[1] for line in inside])
        self.top.show(lines[:1])
        self.foot.show(lines[1 + max(r.top + r.height for r in regions.values()) :])

    async def change_view(self, layout):
        if self.view and self.keeps:
            self.views[self.view][0].display = False
        elif self.view:
            await self.views.pop(self.view)[0].remove()
        self.view = layout
        if layout in self.views:
            self.views[layout][0].display = True
            return
        panes, rows = {}, []
        for _, row in groupby(layout, lambda pane: pane[1].top):
            names = []
            for name, region in row:
                panes[name] = pane = Canvas()
                pane.border_title = name
                pane.styles.width, pane.styles.height = region.width, region.height
                names.append(name)
            rows.append(Horizontal(*(panes[name] for name in names)))
            rows[-1].styles.height = "auto"
        board = Vertical(*rows)
        board.styles.height = "auto"
        self.views[layout] = board, panes
        await self.mount(board, before=self.foot)


class WidgetsKept(WidgetEach):
    keeps = True


async def replay(kind, frames):
    app, steps, views = kind(Appearance()), [], []
    async with app.run_test(size=SIZE):
        for index, (key, lines, regions) in enumerate(frames):
            gc.collect()
            start = time.process_time()
            await app.show(lines, regions)
            await asyncio.sleep(0.06)  # time enough for the frame; waiting uses no processor time
            if index > len(KEYS) // 3:  # by now every view has been shown once
                (steps if key == "n" else views).append(time.process_time() - start)
    return [1000 * statistics.median(times) for times in (steps, views)]


def main(name="circle"):
    with tempfile.TemporaryDirectory() as state:  # or the run would join the user's recent ones
        os.environ["XDG_STATE_HOME"] = state
        frames = record(name)
    gc.collect()
    gc.freeze()
    print("| Median, ms | One update | A change of view |\n|---|---:|---:|")
    for title, kind in {
        "One canvas": OneCanvas,
        "A widget for each pane": WidgetEach,
        "The same, with hidden views kept": WidgetsKept,
    }.items():
        step, view = asyncio.run(replay(kind, frames))
        print(f"| {title} | {step:.1f} | {view:.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
