"""The widget that the trainer is drawn on, as lines. Only lines that differ are repainted.

A widget for each pane would be slower, by as much as tests/benchmarks/canvas.py measures.
"""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from ..drawing.lines import Lines, fit


class Canvas(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"

    def __init__(self) -> None:
        super().__init__()
        self.lines: Lines = []

    def show(self, lines: Lines) -> None:
        old, self.lines = self.lines, lines
        if not self.is_mounted:
            return
        width = self.size.width
        changed = [y for y, line in enumerate(lines) if y >= len(old) or line != old[y]]
        if len(old) != len(lines):
            self.refresh()
        elif changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        width, line = self.size.width, self.lines[y] if y < len(self.lines) else []
        return Strip(fit(line, width), width)
