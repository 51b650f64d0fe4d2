"""The runs' curves, overlaid."""

from ....engine.data.metric_names import spoken
from ....engine.views.overview.loss import SHORTEST_AXIS
from ....engine.views.runs.curves import CurvesContent
from ...drawing.border import Keys
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, joined, length, seg
from ..pane import Action, Pane


class CurvesPane(Pane[CurvesContent]):
    def keys(self) -> Keys:
        content = self.content
        other = [("a", spoken(content.other_metric))] * (content.other_metric != content.metric)
        log = [("l", "linear axis" if content.log else "log axis")] * (content.metric == "loss")
        axis = [("enter", "by step" if content.by_examples else "by examples")]
        return axis * bool(content.batch_sizes) + log + other

    def press(self, key: str) -> Action | None:
        return ["toggle steps"] if key == "enter" and self.content.batch_sizes else None

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        runs = [
            [seg(f"{palette.marker(n + 1)}{n + 1}", palette.series(n + 1))]
            for n in sorted(content.curves)
        ]
        name = f"{content.split} {spoken(content.metric)}"
        sized = [
            [*run, seg(f" batch {size:,} ", palette.series(n + 1))]
            for run, (n, size) in zip(runs, sorted(content.batch_sizes.items()), strict=False)
        ]
        if sized and len(name) + sum(length(run) + 1 for run in sized) <= width:
            runs = sized
        if len(name) + sum(length(run) + 1 for run in runs) > width:
            name = name.replace("validation", "val")
        return joined([[seg(name, palette.text)], *runs], " ", width)

    def draw(self, width: int, height: int) -> Lines:
        content, palette, series = self.content, self.palette, []
        for run, (steps, values) in content.curves.items():
            kind = "line" if len(steps) > 1 else "points"
            label = f"run {run + 1}" * (len(content.curves) > 1)
            series.append(
                Series(steps, values, palette.series(run + 1), kind, palette.marker(run + 1), label)
            )
        reach = max(SHORTEST_AXIS, *(steps.max(initial=0) for steps, _ in content.curves.values()))
        return draw_chart(
            series,
            width,
            height,
            palette,
            log=content.log,
            x_range=(0, reach),
            rule=content.cursor,
            x_label="examples seen" if content.by_examples else "step",
        )
