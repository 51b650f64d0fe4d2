"""The training and validation curves."""

from ...engine.debugger.views.loss import LossView
from ..text import metric
from ..widgets.chart import Series, draw_chart
from ..widgets.frame import Keys
from ..widgets.lines import Line, Lines, length, seg
from ..widgets.pane import Action, Pane


class Widget(Pane[LossView]):
    def title(self, name: str) -> str:
        return self.view.metric

    def keys(self) -> Keys:
        other = "accuracy" if self.view.metric == "loss" else "loss"
        return [
            ("l", "linear axis" if self.view.log else "log axis"),
            ("a", other),
            ("←→", "scrub"),
        ]

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        for short in (False, True):
            line: Line = []
            for split, found in view.now.items():
                style, glyph = (
                    (palette.train, "━") if split == "train" else (palette.validation, "╍")
                )
                name = split[:3] if short and split != "train" else split
                legend = f"{glyph} " * (len(view.now) > 1 and not short)
                line.append(
                    seg(
                        f"{'  ' * bool(line)}{legend}{name} {metric(view.metric, found[view.metric])}",
                        style,
                    )
                )
            remarks = ", ".join(["log axis"] * view.log + ["sampled"] * view.sampled)
            if length(line) <= width:
                break
        return line + [seg(f"  {remarks}", palette.dim)] * (
            0 < len(remarks) <= width - length(line) - 2
        )

    def draw(self, width: int, height: int) -> Lines:
        view, palette, series, dots = self.view, self.palette, [], []
        for split, (steps, values) in view.curves.items():
            style, past = (
                palette.train if split == "train" else palette.validation,
                steps <= view.step,
            )
            future = steps >= view.step
            if future.sum() > 1:
                series.insert(0, Series(steps[future], values[future], palette.line, "dashed"))
            if past.sum() > 1:
                series.append(
                    Series(
                        steps[past], values[past], style, "line" if split == "train" else "dashed"
                    )
                )
            dots.append(
                Series(
                    [view.step],
                    [view.now[split][view.metric]],
                    style,
                    "points",
                    "●" if split == "train" else "○",
                )
            )
        top = max(values.max(initial=0, where=values < 1e300) for _, values in view.curves.values())
        low = min(
            values.min(initial=0, where=values > -1e300) for _, values in view.curves.values()
        )
        span = None if view.log else (min(low, 0), top) if view.metric == "loss" else (0, 1)
        return draw_chart(
            series + dots[::-1], width, height, palette,
            log=view.log, x_range=(0, view.reach), y_range=span, x_label="step",
        )  # fmt: skip

    def press(self, key: str) -> Action | None:
        size = max(1, self.view.reach // 40)
        return {"left": [f"back {size}"], "right": [f"next {size}"]}.get(key)
