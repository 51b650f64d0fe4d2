"""The groups of rows on which the model does worst. Enter lists one's examples."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.style import Style

from ....engine.views.examples.slices import SlicesContent
from ...drawing.bars import bar
from ...drawing.lines import Line, Lines, cell, seg
from ..pane import Action, ListPane

BAR = 10  # its width


class SlicesPane(ListPane[SlicesContent]):
    KEYS = (("↑↓", "move"), ("enter", "list its rows"), ("esc", "close"))

    def heading(self, width: int) -> Line:
        return [seg(f"the worst groups among {self.content.looked_at}", self.palette.text)]

    def wanted_height(self, width: int) -> int | None:
        return len(self.content.slices) + 1 if self.content.slices else 3

    def choose(self, index: int) -> Action:
        """The focus comes back, so that the arrows and Enter go on through the slices."""
        return [f"filter {self.content.slices[index].filter}", "focus slices"]

    def press(self, key: str) -> Action | None:
        return ["view examples"] if key == "escape" else super().press(key)

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        if not content.slices:
            return self.listed(self.note(content.verdict, width), [], width, height)
        table = [("rows", content.measure, "others")]
        table += [(f"{one.rows:,}", one.error, one.others) for one in content.slices]
        sizes = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
        longest = max(cell_len(one.condition) for one in content.slices)
        room = width - 3 - sum(sizes)
        has_bar = room - longest >= BAR + 2
        room = max(min(room, longest), len("group"))

        def line(mark: str, condition: str, cells: Sequence[str], inks: Sequence[Style]) -> Line:
            figures = zip(cells, sizes, inks[1:], strict=True)
            named = [seg(f"{mark} ", palette.key), cell(condition, room, inks[0])]
            return named + [cell(text, size, ink, "right") for text, size, ink in figures]

        lines, inks = [], (palette.text, palette.text, palette.bad, palette.dim)
        for one, cells in zip(content.slices, table[1:], strict=True):
            lines.append(
                line("▶" if one.filter == content.filter else " ", one.condition, cells, inks)
            )
            lines[-1] += [seg("  "), bar(one.share, BAR, palette.bad)] if has_bar else []
        titles = line(" ", "group", table[0], [palette.dim] * 4)
        return self.listed([titles], lines, width, height)
