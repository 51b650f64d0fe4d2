"""The one Textual widget. Screens are drawn as lines, and only lines that differ are repainted.

Mounting and laying out a widget for each pane would take most of the 50 ms that a key is allowed.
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
        old, self.lines, width = self.lines, lines, self.size.width
        changed = [y for y, line in enumerate(lines) if y >= len(old) or line != old[y]]
        if len(old) != len(lines):
            self.refresh()
        elif changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        width, line = self.size.width, self.lines[y] if y < len(self.lines) else []
        return Strip(fit(line, width), width)
