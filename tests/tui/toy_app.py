"""A small app for the terminal tests: pictures, a chart, awkward text and a dialog.

Usage: toy_app.py [plain] [light] [ascii] [play] [noise] [save=FILE]
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from rich.segment import Segment
from stepgrad.tui.terminal import picture
from stepgrad.tui.terminal.app import TerminalApp
from stepgrad.tui.terminal.look import detect
from stepgrad.tui.widgets.chart import Series, draw_chart
from textual.containers import Grid, Vertical
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, OptionList

WORDS = ["漢字かな", "a", "😀🎉", "cafe\u0301", "한글 x", "naïve ✓ ∂φ²"]


def top(app, width, height):
    palette, state = app.palette, "running" if app.playing else "paused"
    keys = f"  keys [{app.typed[-12:]}] "
    line = [Segment(" toy ", palette.badge), Segment(f" step {app.step} {state}", palette.title)]
    return [[*line, Segment(keys, palette.dim), Segment(str(tuple(app.size)), palette.key)]]


def chart(app, width, height):
    x = np.arange(app.step * 10 + 200)
    y = 0.8 * np.exp(-x / 60) + 0.05
    series = [
        Series(x, y + 0.1 + x / 2000, app.palette.validation, "dashed"),
        Series(x, y * (1 + 0.1 * np.sin(x / 3)), app.palette.train),
    ]
    return draw_chart(series, width, height, app.palette, cursor=120, x_label="step")


def plane(app, width, height):
    y, x = np.mgrid[-1 : 1 : 2j * height, -1 : 1 : 1j * width]
    return np.hypot(x, y), np.arctan2(y, x) + app.step / 9


def classes(count):
    def draw(app, width, height):
        radius, angle = plane(app, width, height)
        turn = (angle / (2 * np.pi) + radius / 3) % 1 * count
        labels, palette = turn.astype(int) % count, app.palette
        marks = {}
        for index, (y, x) in enumerate(np.random.default_rng(0).random((30, 2))):
            row, column = int(y * height), int(x * width)
            label = labels[2 * row, column] if index % 6 else 0
            marks[row, column] = (palette.marker(label), palette.series(label))
        return picture.regions(palette, labels, np.sin(turn % 1 * np.pi), marks)

    return draw


def signed(app, width, height):
    radius, angle = plane(app, width, height)
    noise = np.random.default_rng(app.step).uniform(-1, 1, radius.shape)
    return picture.signed(app.palette, noise if "noise" in sys.argv else np.sin(2 * angle) * radius)


def grey(app, width, height):
    return picture.grey(app.palette, 1 - plane(app, width, height)[0])


def text(app, width, height):
    palette, values = app.palette, np.linspace(-1, 1, 21)
    roles = ["text dim title accent key", "positive negative good bad warning", "selected badge"]
    words = WORDS[app.step % 6 :] + WORDS[: app.step % 6]
    return [
        *([Segment(f"{r} ", getattr(palette, r)) for r in line.split()] for line in roles),
        [Segment(f"{v:+.1f} ", palette.heat(v)) for v in (-1, -0.5, -0.2, 0, 0.2, 0.5, 1)],
        [Segment(palette.heat_glyph(v), palette.heat(v)) for v in values],
        [Segment(palette.marker(i) + " ", palette.series(i)) for i in range(12)],
        *([Segment(" " * i + " ".join(words), palette.text)] for i in range(height)),
    ]


class Pane(Widget):
    def __init__(self, draw, title=None):
        super().__init__()
        self.draw, self.border_title, self.drawn = draw, title, (None, [])

    def render_line(self, y):
        app = self.app
        state = (app.step, app.playing, app.typed, app.palette, app.size, self.size)
        if self.drawn[0] != state:
            self.drawn = state, self.draw(app, *self.size)
        return Strip(self.drawn[1][y]).adjust_cell_length(self.size.width, app.palette.text)


class Dialog(ModalScreen):
    def compose(self):
        with Vertical():
            yield Input(placeholder="Type here")
            yield OptionList(*WORDS * 3)

    def on_mount(self):
        self.query_one(Input).cursor_blink = False

    def key_escape(self):
        self.dismiss()


class Toy(TerminalApp):
    CSS = """
    Screen > Pane { height: 1; background: $panel; }
    Grid { grid-size: 3 2; }
    Grid Pane { height: 100%; border: round $border-blurred; border-title-color: $text-muted; }
    Grid Pane:first-child { border: round $border; }
    Dialog { align: center middle; }
    Dialog Vertical { width: 31; height: 14; border: round $border; background: $surface; }
    Dialog OptionList { height: 1fr; }
    """
    step, typed, playing, left = 0, "", "play" in sys.argv, ()

    def compose(self):
        yield Pane(top)
        panes = {"loss": chart, "two": classes(2), "ten": classes(10)}
        panes |= {"signed": signed, "grey": grey, "text": text}
        yield Grid(*(Pane(draw, title) for title, draw in panes.items()))

    def on_mount(self):
        self.advance()

    def advance(self):
        if self.playing:
            self.step += 1
            self.query(Pane).refresh()
            self.set_timer(self.frame_delay(), self.advance)

    def on_key(self, event):
        if isinstance(self.screen, Dialog):
            return
        self.typed += {"enter": "E", "space": "_"}.get(event.key, event.key[0])
        if event.key == "n":
            self.step += 1
        elif event.key == "space":
            self.playing = not self.playing
            self.advance()
        elif event.key == "l":
            self.set_light(not self.palette.look.light)
        elif event.key == "d":
            self.push_screen(Dialog())
        elif event.key == "q":
            self.exit()
        elif event.key == "exclamation_mark":
            raise RuntimeError("asked to crash")
        self.query(Pane).refresh()

    def leave(self, status):
        self.left += (status,)
        super().leave(status)


if __name__ == "__main__":
    theme, ascii = "light" if "light" in sys.argv else None, "ascii" in sys.argv or None
    app = Toy(detect(os.environ, theme=theme, ascii=ascii), plain_driver="plain" in sys.argv)
    app.run()
    for word in sys.argv:
        if word.startswith("save="):
            time.sleep(0.1)  # Saving takes a while, and a second signal may come meanwhile.
            Path(word.removeprefix("save=")).write_text(f"{app.step} {list(app.left)}")
    sys.exit(app.return_code)
