"""The training and validation curves."""

from dataclasses import replace

import numpy as np
from rich.style import Style

from ....engine.data.metric_names import LOWER_IS_BETTER, spoken
from ....engine.views.overview.loss import LossContent
from ...drawing.border import Keys
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import Line, Lines, cell, first_fitting, joined, length, seg
from ...drawing.text import metric, number
from ..pane import Action, Pane

SCRUBS = 40  # presses that it takes to cross the axis


class LossPane(Pane[LossContent]):
    def title(self, name: str) -> str:
        return spoken(self.content.metric)

    def keys(self) -> Keys:
        content, keys = self.content, []
        if content.metric == "loss":
            keys.append(("l", "linear axis" if content.log else "log axis"))
        if content.other_metric != content.metric:
            keys.append(("a", spoken(content.other_metric)))
        return [*keys, ("←→", "scrub")]

    def heading(self, width: int) -> Line:
        content = self.content
        legends = [self._legend(*form) for form in (("validation", 6), ("val", 6), ("val", 4))]
        # Where even that is too long, the validation figure is the one to keep.
        legends.append(legends[-1][::-1])
        parts = next((x for x in legends if sum(map(length, x)) + 2 <= width), legends[-1])
        if content.log:
            # A log axis that was taken for a linear one would mislead, so it is always named.
            if sum(length(part) + 2 for part in parts) + len("log axis") <= width:
                parts.append([seg("log axis", self.palette.dim)])
            else:
                parts.insert(0, [seg("log", self.palette.dim)])
        if content.sampled:
            parts.append([seg("sampled", self.palette.dim)])
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        size = max(1, self.content.reach // SCRUBS)
        return {"left": [f"back {size}"], "right": [f"next {size}"]}.get(key)

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        ahead, solid, dashed, dots = [], [], [], []
        for split, (steps, values) in content.curves.items():
            style, glyph = self._ink(split)
            past, future = steps <= content.step, steps >= content.step
            if future.sum() > 1:
                ahead.append(Series(steps[future], values[future], palette.line, "dashed"))
            if past.sum() > 1:
                # Where the two curves meet, validation's dashes let the training curve through.
                line = Series(steps[past], values[past], style)
                if split == "train" or palette.appearance.depth != "none":
                    solid.insert(0, line)
                if split != "train":
                    dashed.append(replace(line, kind="dashed"))
            now, label = content.now[split][content.metric], split * (len(content.curves) > 1)
            dots.append(Series([content.step], [now], style, "points", glyph, label))
        span = self._span()
        legend = self._worst_legend(width, span) if height > 4 else []
        return legend + draw_chart(
            [*self._worst_batches(span), *ahead, *solid, *dashed, *reversed(dots)],
            width,
            height - len(legend),
            palette,
            log=content.log,
            x_range=(0, content.reach),
            y_range=span,
            x_label="step",
        )

    def _worst_batches(self, span: tuple[float, float] | None) -> list[Series]:
        """Single batches are noisy, so they are faint, and only a spike may stretch the axis."""
        (steps, losses), palette = self.content.worst_batches, self.palette
        if self.content.spiked:
            return [Series(steps, losses, palette.warning, "points", "▲")]
        top = span[1] if span else np.inf
        above = losses > top
        return [
            Series(steps[~above], losses[~above], palette.dim, "points", "·"),
            Series(steps[above], np.minimum(losses[above], top), palette.dim, "points", "↑"),
        ]

    def _worst_legend(self, width: int, span: tuple[float, float] | None) -> Lines:
        content, palette = self.content, self.palette
        steps, losses = content.worst_batches
        if not len(steps):
            return []
        mark, style = "·↑" if span and losses.max() > span[1] else "·", palette.dim
        if content.spiked:
            mark, style = "▲", palette.warning
        worst = f"{number(float(losses.max()), 5)} at step {steps[losses.argmax()]}"
        name = f"{mark} worst batch"
        text = first_fitting((f"{name} of each stretch; {worst}", f"{name} {worst}", name), width)
        return [[cell(text, width, style, "right")]]

    def _ink(self, split: str) -> tuple[Style, str]:
        return (self.palette.train, "●") if split == "train" else (self.palette.validation, "○")

    def _legend(self, validation: str, size: int) -> Lines:
        """Each split's figure, after the mark that its curve ends in."""
        content, parts = self.content, []
        for split, found in content.now.items():
            style, glyph = self._ink(split)
            name = split if split == "train" else validation
            mark = f"{glyph} " if len(content.now) > 1 else ""
            value = found[content.metric]
            figure = (
                number(value, size) if content.metric == "loss" else metric(content.metric, value)
            )
            parts.append([seg(f"{mark}{name} {figure}", style)])
        return parts

    def _span(self) -> tuple[float, float] | None:
        content = self.content
        if content.log:
            return None
        if content.metric not in LOWER_IS_BETTER:
            return 0, 1
        shown = [*content.curves.values(), *[content.worst_batches] * content.spiked]
        values = np.concatenate([values for _, values in shown])
        values = values[np.isfinite(values)]
        return values.min(initial=0), values.max(initial=0)
