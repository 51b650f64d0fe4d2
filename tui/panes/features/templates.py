"""The feature templates, to switch on and off."""

from rich.segment import Segment

from ....engine.figures import counted
from ....engine.views.features.templates import TemplateRow, TemplatesContent
from ...drawing.figures import signed
from ...drawing.lines import Line, Lines, abridged, cell, joined, seg
from ...drawing.text import number
from ..pane import EXAMPLE_KEYS, Action, ListPane

COMMANDS = {"i": ":template add ", "x": "ablate", "/": ":features "} | EXAMPLE_KEYS
SWITCH, COUNT = 7, 9  # columns
STRONGEST = 18  # with fewer columns to spare, the strongest features are left out


class TemplatesPane(ListPane[TemplatesContent]):
    KEYS = (("enter", "on/off"), ("i", "add"), ("x", "leave each out"), ("←→", "example"))
    EDITS = True  # The cursor is the content's, so each move must show before the next.
    GROW = (1.15, 1.2)

    def heading(self, width: int) -> Line:
        total = sum(row.count for row in self.content.templates)
        return [seg(counted(total, "feature"), self.palette.text)]

    def wanted_height(self, width: int) -> int:
        """The longest note counts, so that the panes hold still as the cursor moves."""
        rows = self.content.templates
        return len(rows) + 2 + max(len(self.note(row.about, width)) for row in rows)

    def arrive(self, index: int) -> Action:
        return [f"features {index + 1}"]

    def choose(self, index: int) -> Action:
        return [f"template {'off' if self.content.templates[index].enabled else 'on'} {index + 1}"]

    def press(self, key: str) -> Action | None:
        return [COMMANDS[key]] if key in COMMANDS else super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        content, palette, self.cursor = self.content, self.palette, self.content.selected
        label = min(max(len(row.label) for row in content.templates), width - SWITCH - COUNT - 1)
        rest = width - SWITCH - label - COUNT - 3
        head = [
            cell("", SWITCH),
            cell("template", label, palette.dim),
            cell("features", COUNT, palette.dim, "right"),
        ]
        rows = [self._row(n, row, label) for n, row in enumerate(content.templates, 1)]
        if rest >= STRONGEST and any(row.strongest for row in content.templates):
            head.append(seg("  strongest", palette.dim))
            for line, row in zip(rows, content.templates, strict=True):
                parts = (
                    [seg(abridged(name, rest - 6), palette.dim), self._figure(w)]
                    for name, w in row.strongest
                )
                line += [Segment("  "), *joined(parts, "  ", rest)]
        lines = self.listed([head], rows, width, height, mark=True)
        about = self.note(content.templates[self.cursor].about, width)
        gap: Lines = [[]] if len(lines) + len(about) < height else []
        return lines + gap + about

    def _figure(self, weight: float) -> Segment:
        if self.content.signed:
            return signed(weight, 6, self.palette)
        return cell(number(weight, 4), 5, self.palette.text, "right")

    def _row(self, position: int, row: TemplateRow, label: int) -> Line:
        palette = self.palette
        return [
            cell(f" {position}", 3, palette.dim),
            seg("on  ", palette.good) if row.enabled else seg("off ", palette.bad),
            cell(row.label, label, palette.text if row.enabled else palette.dim),
            cell(f"{row.count:,}" if row.enabled else "", COUNT, palette.text, "right"),
        ]
