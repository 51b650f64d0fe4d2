"""Makes the manual's pictures from the real app, in a pty: `python docs/pictures.py [WALK...]`.

tests/test_walkthroughs.py presses the same keys, so a change that outdates a page fails a test.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from rich.segment import Segment
from rich.style import Style
from stepgrad.tui.drawing.svg import document, shapes
from stepgrad.tui.terminal.appearance import Appearance
from stepgrad.tui.terminal.palette import palette_for

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests" / "support"))

from ptydrive import Pty, stepgrad  # noqa: E402
from walkthroughs import HIGHLIGHTS, WALKS  # noqa: E402

PALETTE = palette_for(Appearance())
WIDE_SCREEN = 100, 24


def screens(walk, columns, rows):
    """Each step of a walk, with the lines of the screen after it."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(DOCS / "examples", folder, dirs_exist_ok=True)
        environment = {"COLORTERM": "truecolor", "XDG_STATE_HOME": folder}
        command = stepgrad(*walk.arguments)
        with Pty(command, cols=columns, rows=rows, env=environment, cwd=folder) as term:
            for step in walk.steps:
                term.write(step.keys.encode())
                term.wait_for(step.shows, 60)
                term.pump(1.5)  # The slower panes fill in after the top line.
                yield step, lines_of(term.cells)


def lines_of(cells):
    background = f"#{cells[0][-1].bg}"

    def style(cell):
        ink, paper = (None if c == "default" else f"#{c}" for c in (cell.fg, cell.bg))
        return Style(color=ink, bgcolor=None if paper == background else paper, bold=cell.bold)

    return [[Segment(cell.data, style(cell)) for cell in row] for row in cells]


def write(name, parts, columns, rows):
    text = document(parts, columns, rows, PALETTE)
    (DOCS / "pictures" / f"{name}.svg").write_text(text, "utf-8")


def photograph(walk):
    for step, lines in screens(walk, 80, 24):
        if step.picture:
            write(step.picture, [shapes(lines, PALETTE)], 80, 24)


def captions(current):
    """The names of all the highlights, with the one on screen lit."""
    line = [Segment(" ")]
    for name in HIGHLIGHTS:
        line += [Segment(f" {name} ", PALETTE.badge if name == current else PALETTE.title)]
        line += [Segment("   ")]
    return line


def animate():
    frames = [
        (shapes([*lines, [], captions(name)], PALETTE), step.seconds)
        for name, walk in HIGHLIGHTS.items()
        for step, lines in screens(walk, *WIDE_SCREEN)
        if step.seconds
    ]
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
    columns, rows = WIDE_SCREEN
    write("highlights", parts, columns, rows + 2)


if __name__ == "__main__":
    for name in sys.argv[1:] or [*WALKS, "highlights"]:
        animate() if name == "highlights" else photograph(WALKS[name])
