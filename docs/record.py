"""Records the real app in a pty as the README's animation: `python docs/record.py`."""

import sys
import tempfile
from pathlib import Path

from rich.segment import Segment
from rich.style import Style
from stepgrad.tui.drawing.svg import document, shapes
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from ptydrive import Pty

COLUMNS, ROWS = 100, 28
# What is typed, what the screen must then show, and the seconds for which that frame stays.
SCENES = [
    (":goto 150\r", "step 150 ", 1.5),
    (" ", "running", 0),
    *[("", "running", 0.4)] * 5,
    (" ", "paused", 1.0),
    (":goto 100\r", "step 100 ", 1.5),
    (":step 13\r", "backward", 2.0),
    ("s", "nudge", 2.5),
    (":blame x1->h1\r", "whole change", 3.0),
]


def lines_of(screen):
    def style(cell):
        ink, paper = (None if c == "default" else f"#{c}" for c in (cell.fg, cell.bg))
        return Style(color=ink, bgcolor=None if paper == background else paper, bold=cell.bold)

    background = f"#{screen.buffer[0][COLUMNS - 1].bg}"
    rows = ([screen.buffer[y][x] for x in range(COLUMNS)] for y in range(ROWS))
    return [[Segment(cell.data, style(cell)) for cell in row] for row in rows]


def main():
    palette, frames = palette_for(Appearance()), []
    command = [str(Path(sys.executable).with_name("stepgrad")), "xor"]
    with tempfile.TemporaryDirectory() as state:
        environment = {"COLORTERM": "truecolor", "XDG_STATE_HOME": state}
        with Pty(command, cols=COLUMNS, rows=ROWS, env=environment) as term:
            term.wait_for("step 0 ")
            for keys, shown, seconds in SCENES:
                term.write(keys.encode())
                term.wait_for(shown)
                term.pump(0.8)
                if seconds:
                    frames.append((shapes(lines_of(term.screen), palette), seconds))
            term.send("q")
            term.wait_exit()
    total, start, parts = sum(seconds for _, seconds in frames), 0.0, []
    for picture, seconds in frames:
        times = f"0;{start / total:.4f};{(start + seconds) / total:.4f}"
        # A viewer that cannot animate shows the first frame.
        parts.append(
            f'<g visibility="{"hidden" if start else "visible"}">'
            '<animate attributeName="visibility" '
            f'values="hidden;visible;hidden" keyTimes="{times}" calcMode="discrete" '
            f'dur="{total:g}s" repeatCount="indefinite"/>\n{picture}</g>'
        )
        start += seconds
    Path(__file__).with_name("stepgrad.svg").write_text(
        document(parts, COLUMNS, ROWS, palette), "utf-8"
    )


if __name__ == "__main__":
    main()
