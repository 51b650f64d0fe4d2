"""The groups of rows on which the model does worst. Enter lists one's examples."""

from rich.cells import cell_len

from ....engine.views.examples.slices import SlicesContent
from ...drawing.lines import Line, Lines, bar, cell, seg
from ..pane import Action, ListPane

BAR, ROWS = 10, 7  # the widths of those columns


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
        errors = (text for one in content.slices for text in (one.error, one.others))
        size = max(map(len, [content.measure, "others", *errors])) + 2
        longest = max(cell_len(one.condition) for one in content.slices)
        room = width - 3 - ROWS - 2 * size
        has_bar = room - longest >= BAR + 2
        room = max(min(room, longest + 1), len("rows with"))

        def line(mark: str, *cells: str, ink: bool) -> Line:
            styles = (palette.text, palette.text, palette.bad, palette.dim)
            condition, *figures = styles if ink else [palette.dim] * 4
            columns = zip(cells[1:], (ROWS, size, size), figures, strict=True)
            return [
                seg(f"{mark} ", palette.key),
                cell(cells[0], room, condition),
                *(cell(text, wide, style, "right") for text, wide, style in columns),
            ]

        lines = []
        for one in content.slices:
            mark = "▶" if one.filter == content.filter else " "
            lines.append(
                line(mark, one.condition, f"{one.rows:,}", one.error, one.others, ink=True)
            )
            lines[-1] += [seg("  "), bar(one.share, BAR, palette.bad)] if has_bar else []
        titles = line(" ", "rows with", "rows", content.measure, "others", ink=False)
        return self.listed([titles], lines, width, height)
