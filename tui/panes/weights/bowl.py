"""The examples' own losses over one weight, beside the bowl that is their mean."""

import numpy as np

from ....engine.figures import brief
from ....engine.views.weights.bowl import BowlContent
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, beside, joined, seg
from ..pane import Action, Pane

WIDE, TALL = 56, 18  # A pane that is neither draws the mean over the examples' curves.


class BowlPane(Pane[BowlContent]):
    KEYS = (("enter", "choose a weight"),)

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        now = f"● {content.name} {brief(content.weight, 3)}"
        parts = [
            [seg(now, palette.title)],
            [seg(f"loss {brief(content.mean_now, 3)}", palette.text)],
        ]
        if not content.alone:
            parts.append([seg("other weights held still", palette.dim)])
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        return [":bowl "] if key == "enter" else None

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        is_stacked = height >= max(TALL, width / 3)
        is_shared = width < WIDE and not is_stacked
        each = [
            Series(content.values, losses, palette.line if is_shared else palette.series(n))
            for n, losses in enumerate(content.losses)
        ] + self._marks()
        mean = [
            Series(content.values, content.mean, palette.key),
            Series([content.weight], [content.mean_now], palette.title, "points", "●"),
        ]
        key = [
            [seg(f"{palette.marker(n + 1)}{row + 1}", palette.series(n))]
            for n, row in enumerate(content.rows.tolist())
        ]
        if is_shared:
            caption = [[seg("━ mean ", palette.key)], [seg("example", palette.text)], *key]
            return self._chart(caption, each + mean, width, height)
        whole = "their mean" if len(key) == content.total else f"mean of {content.counted:,}"
        parts = [[seg("loss of example", palette.text)], *key]
        total = [[seg(whole, palette.key)]]
        if content.counted == content.total:
            total.append([seg("= the training loss", palette.text)])
        if is_stacked:
            top = height // 2
            return self._chart(parts, each, width, top) + self._chart(total, mean, width, top)
        left = width // 2
        charts = [self._chart(parts, each, left, height), self._chart(total, mean, left, height)]
        return beside(charts, [left, width - left])

    def _marks(self) -> list[Series]:
        """A mark on each example's curve, high up where the curves are furthest apart."""
        content, palette, marks = self.content, self.palette, []
        for n, losses in enumerate(content.losses):
            at = np.where(losses <= 0.9 * self._top(), losses, -np.inf)[2:-2].argmax() + 2
            point = content.values[at : at + 1], losses[at : at + 1]
            marks.append(Series(*point, palette.series(n), "points", palette.marker(n + 1)))
        return marks

    def _top(self) -> float:
        content = self.content
        return max(content.mean.max(), 1.2 * content.losses.min(axis=1).max(), 1e-9)

    def _chart(self, caption: Lines, series: list[Series], width: int, height: int) -> Lines:
        content = self.content
        chart = draw_chart(
            series,
            width - 1,
            height - 1,
            self.palette,
            x_range=(content.values[0], content.values[-1]),
            y_range=(0, self._top()),
            rule=content.weight,
            x_label=content.name,
        )
        return [[seg(" "), *joined(caption, " ", width - 1)], *chart]
