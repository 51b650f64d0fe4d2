"""A weight's curve, and the examples that made it."""

from rich.cells import cell_len
from rich.segment import Segment

from ....engine.views.weights.blame import BlameContent, Push
from ...drawing.chart import Series, draw_chart
from ...drawing.figures import signed
from ...drawing.lines import Line, Lines, cell, clamp, indent, joined, seg, wrap
from ...drawing.text import number
from ..pane import Action, ListPane

FIGURE = 8  # columns for a push
CHART_FROM = 10  # a pane with fewer rows has no chart
TALLEST_CHART = 12
CAUSES = {"penalty": "the penalty", "edits": "your edits"}


class BlamePane(ListPane[BlameContent]):
    KEYS = (("↑↓", "move"), ("enter", "its hardest push"))
    _room = 1  # how many rows are left for examples

    def heading(self, width: int) -> Line:
        parts = [[seg(self.content.name, self.palette.text)]]
        if not self.content.named:
            parts.append([seg("(largest)", self.palette.dim)])
        return joined(parts, " ", width)

    def choose(self, index: int) -> Action:
        pushes = self._pushes()
        if index >= len(pushes):
            return ()
        push = pushes[index]
        # Another weight may be the largest at that step, so this one is named before going there.
        pin = [] if self.content.named else [f"blame {self.content.name}"]
        return [*pin, f"goto {push.step}", f"select {push.example.number}"]

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        head = self._chart(width, height) + self._story(width)
        if not (content.up or content.down or content.other_causes):
            return self.listed(
                head + self.note("No example has pushed it yet.", width), [], width, height
            )
        examples = [push.example for push in content.up + content.down]
        longest = max((cell_len(e.label) for e in examples), default=0)
        label = longest and clamp(longest, len("label"), 10) + 1  # A text has no label.
        number_size = max((len(str(e.number)) for e in examples), default=0) + 2
        head.append([seg(f"{'push':>{FIGURE}} {'label'[:label].ljust(label)}example", palette.dim)])

        # The totals stay put below, and always add up with the examples that are in sight.
        height -= len(self._totals(shown=0.0, with_others=True))
        self._room = max(height - len(head), 1)
        pushes = self._pushes()
        in_sight = self.in_sight(len(head), len(pushes), height)
        rows = []
        for index in in_sight:
            push, example = pushes[index], pushes[index].example
            row = [
                signed(push.size, FIGURE, palette),
                cell(f" {example.label}", label + 1, palette.text),
                cell(f"#{example.number}", number_size, palette.dim),
                seg(example.caption, palette.text),
            ]
            rows.append(self.marked(row, index, width))
        shown = sum(pushes[index].size for index in in_sight)
        return head + rows + self._totals(shown, with_others=abs(content.total - shown) > 1e-12)

    def _pushes(self) -> list[Push]:
        """The first page has as many each way as fit. The rest follow by size."""
        up, down = self.content.up, self.content.down
        ups = max((self._room + 1) // 2, self._room - len(down))
        downs = max(self._room - len(up[:ups]), 0)
        rest = sorted(up[ups:] + down[downs:], key=lambda push: -abs(push.size))
        return up[:ups] + down[:downs] + rest

    def _chart(self, width: int, height: int) -> Lines:
        if height < CHART_FROM:
            return []
        (steps, values), style = self.content.curve, self.palette.train
        series = [
            Series(steps, values, style),
            Series(steps[-1:], values[-1:], style, "points", "●"),
        ]
        rows, reach = min(height * 2 // 5, TALLEST_CHART), max(steps[-1], 1)
        span = min(values), max(values)
        return draw_chart(
            series, width, rows, self.palette, x_range=(0, reach), y_range=span, x_label="step"
        )

    def _story(self, width: int) -> Lines:
        content = self.content
        story = f"From {number(content.start)} to {number(content.end)}."
        return indent(wrap(story, width - 2, self.palette.text))

    def _totals(self, shown: float, with_others: bool) -> Lines:
        content, palette = self.content, self.palette
        rows = (
            [(content.total - shown, seg("the other examples", palette.dim))] if with_others else []
        )
        for name, size in content.other_causes:
            rows.append((size, seg(CAUSES.get(name, name), palette.dim)))
        rows.append((content.end - content.start, seg("sum: the whole change", palette.title)))
        return [[signed(size, FIGURE, palette), Segment(" "), name] for size, name in rows]
