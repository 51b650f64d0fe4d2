"""The ROC and precision-recall curves, beside the confusion matrix that the threshold gives."""

import numpy as np

from ....engine.data.curves import at_threshold
from ....engine.data.metric_names import show_metric
from ....engine.views.examples.roc import Curves, RocContent
from ...drawing.border import Keys
from ...drawing.chart import Series, draw_chart
from ...drawing.lines import (
    Line,
    Lines,
    apart,
    beside,
    cell,
    clamp,
    first_fitting,
    indent,
    seg,
    width_of,
)
from ..pane import Action, Pane
from .judged import split_heading

MOVES = {"left": "down", "right": "up", "down": "-0.01", "up": "+0.01"}
NARROWEST = 25  # columns for a chart. With less, only one of the two is drawn.
SIDE, FOOT = 18, 5  # the columns or the lines that the matrix and the measures take
WIDEST = 32  # In any more columns, a figure would stand too far from its name.
MEASURES = {
    "recall": ("recall", "recall"),
    "precision": ("precision", "precision"),
    "false_positive_rate": ("false pos.", "false positive rate"),
    "f1": ("F1", "F1"),
    "balanced_accuracy": ("balanced", "balanced accuracy"),
    "accuracy": ("accuracy", "accuracy"),
}


class RocPane(Pane[RocContent]):
    _precision = False  # which curve is drawn, where there is room for only one
    _both = False

    def title(self, name: str) -> str:
        return "precision-recall" if self._precision and not self._both else name

    def heading(self, width: int) -> Line:
        content, figures = self.content, []
        if content.curves:
            auc, average = (show_metric(*pair, 3) for pair in content.curves.areas.items())
            figures = [f"AP {average}"] if self._precision and not self._both else [f"AUC {auc}"]
            figures += [f"average precision {average}"] * self._both
        return split_heading(content.split, figures, width, self.palette)

    def keys(self) -> Keys:
        other = [("enter", "ROC" if self._precision else "precision")] * (not self._both)
        if self.content.threshold is None:
            return other
        return [("←→", "threshold"), *other, ("↑↓", "by 0.01")]

    def press(self, key: str) -> Action | None:
        if key == "enter":
            self._precision = not self._precision
            return ()
        return [f"threshold {MOVES[key]}"] if key in MOVES else None

    def draw(self, width: int, height: int) -> Lines:
        self._both = True
        if width >= 2 * NARROWEST and height >= 3 * FOOT - 2:
            half = width // 2 - 2
            size = min(half, WIDEST)
            foot = beside([self._matrix(size), self._measures(size)[:FOOT]], [half, half], 2)
            return [*self._charts(width, height - FOOT), *indent(foot)]
        side = clamp(width // 3, SIDE, 26)
        self._both = width - side > 2 * NARROWEST
        rest = max(width - side - 1, 0)
        blocks = [self._charts(rest, height), [*self._matrix(side), *self._measures(side)][:height]]
        return beside(blocks, [rest, side], 1)

    def _charts(self, width: int, height: int) -> Lines:
        if not (curves := self.content.curves):
            note = self.note(self.content.no_curves, width)[:height]
            return note + [[]] * (height - len(note))
        if not self._both:
            return self._chart(curves, self._precision, width, height)
        half = (width - 1) // 2
        return beside([self._chart(curves, x, half, height) for x in (False, True)], [half] * 2, 1)

    def _chart(self, curves: Curves, of_precision: bool, width: int, height: int) -> Lines:
        """The dashed line is what guessing would give, and the dot is at the threshold."""
        palette, counts = self.palette, self.content.counts
        now = at_threshold(counts)
        if of_precision:
            # Each precision holds for all the recall that its threshold adds, so the area under
            # these steps is the average precision.
            x, y = np.append(0, curves.recall).repeat(2)[1:-1], curves.precision.repeat(2)
            chance = [counts[1].sum() / counts.sum()] * 2
            dot = now["recall"], now["precision"] if counts[:, 1].any() else np.nan
            captions = ["precision ↑  recall →", "precision↑ recall→"]
        else:
            x, y = np.append(0, curves.false_positive_rate), np.append(0, curves.recall)
            chance, dot = [0, 1], (now["false_positive_rate"], now["recall"])
            captions = ["recall ↑  false positive rate →", "recall↑ false pos→"]
        series = [
            Series([0, 1], chance, palette.line, "dashed"),
            Series(x, y, palette.validation),
            Series([dot[0]], [dot[1]], palette.accent, "points", "●"),
        ]
        caption = first_fitting(captions, width - 1)
        chart = draw_chart(series, width, height - 1, palette, x_range=(0, 1), y_range=(0, 1))
        return [[cell(f" {caption}", width, palette.dim)], *chart]

    def _matrix(self, width: int) -> Lines:
        content, palette = self.content, self.palette
        digits = max(len(str(content.counts.max())), 3)
        size = clamp(max(map(width_of, content.classes)), digits, max(width // 3 - 1, digits)) + 1
        label = max(width - 2 * size, 0)
        corner = first_fitting(("true↓ pred→", "true↓", ""), label)
        names = [cell(f" {name}", size, palette.dim, "right") for name in content.classes]
        lines = [self._threshold(width), [cell(corner, label, palette.dim), *names]]
        for row, name in enumerate(content.classes):
            counts, cells = content.counts[row].tolist(), []
            for column, count in enumerate(counts):
                share = (count / max(sum(counts), 1)) ** 0.5  # The root lets a rare mistake show.
                style = palette.heat(share if row == column else -share) if count else palette.dim
                cells.append(cell(str(count), size, style, "right"))
            lines.append([cell(name, label, palette.text), *cells])
        return lines

    def _threshold(self, width: int) -> Line:
        palette, threshold = self.palette, self.content.threshold
        if threshold is None:
            return [cell("at a score of 0", width, palette.dim)]
        return apart(
            [seg("● threshold", palette.accent)], [seg(f"{threshold:g}", palette.key)], width
        )

    def _measures(self, width: int) -> Lines:
        palette, now = self.palette, at_threshold(self.content.counts)
        return [
            apart(
                [seg(names[width >= len("false positive rate 100.0%")], palette.dim)],
                [seg(show_metric("recall", now[key]), palette.text)],
                width,
            )
            for key, names in MEASURES.items()
        ]
