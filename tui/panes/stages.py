"""From an example's text to its named values, through one template."""

from rich.segment import Segment

from ...engine.debugger.views.stages import StagesView
from ..text import brief
from ..widgets.lines import Line, Lines, beside, flow, seg, wrap
from ..widgets.pane import Action, ScrollPane


class Widget(ScrollPane[StagesView]):
    KEYS = (("←→", "example"), ("t", "try your own"), ("↑↓", "scroll"))

    def heading(self, width: int) -> Line:
        return [
            seg(self.view.name, self.palette.text),
            seg(f" through {self.view.template}", self.palette.dim),
        ]

    def press(self, key: str) -> Action | None:
        return {"left": ["select -1"], "right": ["select +1"]}.get(key) or super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        label = min(max([7, *(len(name) for name, _ in view.stages)]), 16) + 2
        room, lines = width - label - 1, []
        most = 99 if self.focused else max(1, (height - 2) // (len(view.stages) + 1))
        for name, text in view.stages:
            words = [
                piece
                for line in wrap(" ".join(text.split()), 10_000, palette.text)
                for piece in line
            ]
            lines += beside(
                [[[seg(f" {name}", palette.dim)]], flow(words, room, most)], [label, room]
            )
        if view.size:
            pieces = [
                piece
                for name, value in view.values
                for piece in (seg(f"{name} = {brief(value, 3)}", palette.accent), Segment("   "))
            ]
            values = flow(
                pieces, room, 99 if self.focused else max(1, height - len(lines) - 1)
            ) * bool(pieces)
            count = [[seg(f"{view.count:,} of its {view.size:,} features are not 0", palette.dim)]]
            lines += beside([[[seg(" values", palette.dim)]], values + count], [label, room])
        return self.scrolled(lines, height)
