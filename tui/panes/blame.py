"""A weight's curve, and the examples that made it."""

from rich.segment import Segment

from ...engine.debugger.views.blame import BlameView, Push
from ..text import number
from ..widgets.chart import Series, draw_chart
from ..widgets.lines import Line, Lines, cell, seg, wrap
from ..widgets.pane import Action, ListPane


class Widget(ListPane[BlameView]):
    KEYS = (("↑↓", "move"), ("enter", "go to its hardest push"))

    def __init__(self) -> None:
        self._pushes: list[Push | None] = []

    def heading(self, width: int) -> Line:
        return [seg(self.view.name, self.palette.text)]

    def choose(self, index: int) -> Action:
        push = self._pushes[index]
        return (
            [f"blame {self.view.name}", f"goto {push.step}", f"select {push.example}"]
            if push
            else ()
        )

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        steps, values = view.curve
        curve = [Series(steps, values, palette.train)] * (len(steps) > 1) + [
            Series(steps[-1:], values[-1:], palette.train, "points", "●")
        ]
        head = (
            draw_chart(
                curve,
                width,
                min(height * 2 // 5, 12),
                palette,
                x_range=(0, max(steps[-1], 1)),
                x_label="step",
            )
            if height >= 10
            else []
        )
        story = f"From {number(view.start)} to {number(view.end)}."
        if not view.exact:
            story += (
                f" Ranked by gradient: under {view.optimizer} these do not add up to the change."
            )
        head += [[Segment(" "), *line] for line in wrap(story, width - 2, palette.text)[:3]]
        if not (view.up or view.down or view.penalty or view.edits):
            return [*head, [seg(" No example has pushed it yet.", palette.dim)]]
        label = min(max([5, *(len(push.label) for push in view.up + view.down)]), 10)
        head.append(
            [
                seg(
                    f" {'push' if view.exact else '-grad':>7} {'label':<{label}} example",
                    palette.dim,
                )
            ]
        )

        # As many each way as fit, or all of them once the pane has the keys.
        extras = [
            (name, size)
            for name, size in (("the penalty", view.penalty), ("your edits", view.edits))
            if size
        ]
        room = height - len(head) - (len(extras) + 2) * view.exact
        each = (
            max(room // 2, room - min(len(view.up), len(view.down)), 1)
            if not self.focused or room > 5 and self.cursor < room - 1
            else 99
        )
        pushes = view.up[:each] + view.down[:each]
        rows = [
            self._row(
                p.size,
                [
                    cell(p.label, label + 1, palette.text),
                    seg(f"#{p.example} ", palette.dim),
                    seg(p.caption, palette.text),
                ],
            )
            for p in pushes
        ]
        if view.exact:
            rest = view.total - sum(push.size for push in pushes)
            extras = [("the other examples", rest)] * (abs(rest) > 1e-12) + extras
            rows += [self._row(size, [seg(name, palette.dim)]) for name, size in extras]
            rows.append(
                self._row(view.end - view.start, [seg("sum: the whole change", palette.title)])
            )
        self._pushes = [*pushes, *[None] * (len(rows) - len(pushes))]
        return self.listed(head, rows, width, height)

    def _row(self, size: float, rest: Line) -> Line:
        style = self.palette.positive if size > 0 else self.palette.negative
        return [cell(number(size, 7, True), 8, style, "right"), Segment(" "), *rest]
