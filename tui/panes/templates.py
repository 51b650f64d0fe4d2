"""The feature templates, to switch on and off."""

from rich.segment import Segment

from ...engine.debugger.views.templates import TemplatesView
from ..text import number
from ..widgets.lines import Line, Lines, cell, joined, seg, wrap
from ..widgets.pane import Action, ListPane


class Widget(ListPane[TemplatesView]):
    KEYS = (("enter", "on/off"), ("i", "add"), ("x", "leave each out"), ("←→", "example"))
    GROW = (1.15, 1.2)

    def heading(self, width: int) -> Line:
        return [
            seg(f"{sum(row.count for row in self.view.templates):,} features", self.palette.text)
        ]

    def arrive(self, index: int) -> Action:
        return [f"features {index + 1}"]

    def choose(self, index: int) -> Action:
        return [f"template {'off' if self.view.templates[index].enabled else 'on'} {index + 1}"]

    def press(self, key: str) -> Action | None:
        actions = {
            "i": ":template add ",
            "x": "ablate",
            "/": ":features ",
            "left": "select -1",
            "right": "select +1",
        }
        return [actions[key]] if key in actions else super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        view, palette, self.cursor = self.view, self.palette, self.view.selected
        label = min(max(len(row.label) for row in view.templates), width - 16)
        rest, rows = width - label - 18, []
        for place, row in enumerate(view.templates, 1):
            strongest = (
                [
                    seg(f"{name} ", palette.dim),
                    seg(number(w, 5, True), palette.positive if w > 0 else palette.negative),
                ]
                for name, w in row.strongest
            )
            rows.append([
                seg(f" {place} ", palette.dim),
                seg("on  " if row.enabled else "off ", palette.good if row.enabled else palette.bad),
                cell(row.label, label, palette.text if row.enabled else palette.dim),
                cell(f"{row.count:,}" * row.enabled, 8, palette.text, "right"),
                *([Segment("  "), *joined(strongest, "  ", rest)] if rest >= 12 else []),
            ])  # fmt: skip
        head = [
            [
                cell("       template", label + 7, palette.dim),
                seg("features" + "  strongest" * (rest >= 12), palette.dim),
            ]
        ]
        about = [
            [Segment(" "), *line]
            for line in wrap(
                view.templates[self.cursor].about, width - 2, palette.dim, palette.accent
            )
        ]
        return [*self.listed(head, rows, width, height, mark=True), [], *about]
