"""The columns, by how much worse the model does when each is shuffled."""

from rich.segment import Segment

from ....engine.data.metric_names import LOWER_IS_BETTER, OF_ANSWERS
from ....engine.debugger.explain.columns.importance import Importance
from ...drawing.bars import bar
from ...drawing.lines import Line, Lines, abridged, cell, first_fitting, joined, seg, width_of
from ...drawing.text import metric, number
from ..pane import Action, ListPane

FIGURE, SPREAD, SHORTEST_BAR, LONGEST_BAR = 7, 8, 6, 40  # columns


class ImportancePane(ListPane[Importance]):
    KEYS = (("↑↓", "column"), ("enter", "its dependence"))

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        parts = [[seg(content.split, palette.text)], [seg(f"{content.rows:,} rows", palette.dim)]]
        return joined(parts, "  ", width)

    def choose(self, index: int) -> Action:
        return [f"dependence {list(self.content.columns)[index]}"]

    def draw(self, width: int, height: int) -> Lines:
        content, palette, names = self.content, self.palette, list(self.content.columns)
        head = [self._head(width)]
        if not any(content.columns.values()):
            return head + self.note("No column makes a difference at this step.", width)
        longest = max(map(width_of, names[:200]))
        name_width = min(longest, max(width - FIGURE - SHORTEST_BAR - 3, width // 2))
        room = width - name_width - FIGURE - 3
        spread = SPREAD if room >= SPREAD + 2 * SHORTEST_BAR else 0
        scale = max(map(abs, content.columns.values()))
        lines = []
        for index in self.in_sight(len(head), len(names), height):
            worse, std = content.columns[names[index]], content.std[names[index]]
            # A change that is smaller than its own spread is luck.
            style = palette.text if worse > std else palette.dim
            line = [
                cell(f" {abridged(names[index], name_width)}", name_width + 1, style),
                cell(self._figure(worse), FIGURE, style, "right"),
                cell(f" ±{self._figure(std)}" * (content.shuffles > 1), spread, palette.dim),
                Segment(" "),
                bar(worse / scale, min(room - spread, LONGEST_BAR), palette.positive),
            ]
            lines.append(self.marked(line, index, width))
        return head + lines

    def _head(self, width: int) -> Line:
        content, palette = self.content, self.palette
        name, value = content.metric.replace("_", " "), metric(content.metric, content.unshuffled)
        verb = "rises" if content.metric in LOWER_IS_BETTER else "falls"
        texts = (
            f" with a column shuffled, {name} {verb} from {value} by",
            f" shuffled, {name} {value} {verb} by",
            f" shuffled, {name} {verb} by",
            f" {name} {verb} by",
        )
        return [seg(first_fitting(texts, width), palette.dim)]

    def _figure(self, value: float) -> str:
        if self.content.metric in OF_ANSWERS:
            return f"{value:z.1%}"
        is_small = abs(self.content.unshuffled) < 10 and abs(value) < 10
        return f"{value:z.3f}" if is_small else number(value, FIGURE - 1)
