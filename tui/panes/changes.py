"""What differs between two runs."""

from rich.segment import Segment

from ...engine.debugger.views.changes import ChangesView
from ..widgets.lines import Line, Lines, seg, wrap
from ..widgets.pane import Action, ListPane


class Widget(ListPane[ChangesView]):
    KEYS = (("↑↓", "move"), ("enter", "why"))

    def __init__(self) -> None:
        self._examples: list[int | None] = []

    def heading(self, width: int) -> Line:
        old, new = self.view.runs
        return [seg(f"from run {old} to run {new}", self.palette.text)] * (old != new)

    def choose(self, index: int) -> Action:
        return [f"why {self._examples[index]}"] * bool(self._examples[index])

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        if view.runs[0] == view.runs[1]:
            told = "Choose another run to compare with, or press `m` and change a setting to start one."
            self._examples = []
            return self.listed(
                [[Segment(" "), *line] for line in wrap(told, width - 2, palette.dim, palette.key)],
                [],
                width,
                height,
            )
        rows = [
            [
                seg(f" {key} ", palette.dim),
                seg(f"{old} → ", palette.text),
                seg(new, palette.warning),
            ]
            for key, old, new in view.settings
        ]
        rows = rows or [[seg(" The settings are the same.", palette.dim)]]
        if view.counts:
            fixed, broken = view.counts
            rows.append(
                [
                    seg(f" {view.split}: ", palette.dim),
                    seg(f"{fixed} fixed", palette.good),
                    seg(", ", palette.dim),
                    seg(f"{broken} broken", palette.bad),
                ]
            )
        self._examples = [None] * len(rows)
        # In turns, so that both kinds are in sight.
        marked = [(n, "✓", palette.good, c) for n, c in enumerate(view.fixed)] + [
            (n, "✗", palette.bad, c) for n, c in enumerate(view.broken)
        ]
        for _, mark, style, change in sorted(marked, key=lambda entry: entry[0]):
            rows.append(
                [
                    seg(f" {mark} ", style),
                    seg(f"#{change.example} {change.label}: ", palette.dim),
                    seg(change.caption, palette.text),
                ]
            )
            self._examples.append(change.example)
        return self.listed([], rows, width, height)
