"""The playground's map, above its loss."""

from dataclasses import replace

import numpy as np

from ....engine.data.metric_names import spoken
from ....engine.views.playground.points import PointsContent
from ...drawing.bars import sparkline
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, cell, first_fitting, indent, seg
from ...drawing.text import metric
from ..overview.loss import LossPane
from ..pane import Action, Pane
from .editor import Editor

CHART = 7  # the fewest lines in which the loss gets a chart, with its heading
FIGURE = 6  # columns
NARROW = 32  # Up to this width, the chart's heading needs every column for its figures.


class PointsPane(Pane[PointsContent]):
    GROW = (31, 1)
    LIT_ONLY, EDITS = "MLx", True  # With no focus it shows no cursor, and so no point to act on.

    def __init__(self) -> None:
        self._editor, self._loss = Editor(), LossPane()
        self._given: PointsContent | None = None
        self._below: tuple[object, Lines] = None, []

    @property
    def editor(self) -> Editor:
        editor, content = self._editor, self.content
        if content is not self._given:  # The editor's own cursor stands in for the selection.
            editor.content = replace(content.boundary, selected=np.full(2, np.nan))
            editor.edited, editor.can_undo = content.edited, content.can_undo
            self._given, self._below = content, (None, [])
        editor.palette, editor.focused = self.palette, self.focused
        return editor

    def heading(self, width: int) -> Line:
        content = self.content
        split, found = list(content.loss.now.items())[-1]
        if content.headline not in found:
            return []
        name, figure = spoken(content.headline), metric(content.headline, found[content.headline])
        said = f"{split} {name} ", f"{_short(split)} {name} ", f"{name} ", f"{_short(split)} "
        label = first_fitting((*said, ""), width - FIGURE)
        return [seg(label, self.palette.dim), seg(figure, self.palette.title)]

    def keys(self) -> Keys:
        return self.editor.keys()

    def draw(self, width: int, height: int) -> Lines:
        least = CHART if height > 3 * CHART else min(len(self.content.loss.now) + 1, height // 5)
        tall = min(self.editor.wanted_height(width), height - least)
        lines = self.editor.draw(width, tall)
        lines += [[]] * (tall - len(lines))
        below = height - tall
        # The loss is drawn again only if it has changed, so that the cursor moves at once.
        if self._below[0] != (key := (width, below, self.palette)):
            self._below = key, (self._chart if below >= CHART else self._bars)(width, below)
        return lines + self._below[1]

    def _chart(self, width: int, height: int) -> Lines:
        loss = self._loss
        loss.content, loss.palette = self.content.loss, self.palette
        title = f" {loss.title('loss')}  " if width > NARROW else f"{loss.title('loss')} "
        body = loss.draw(width, height - 1)
        return [[seg(title, self.palette.title), *loss.heading(width - len(title))], *body]

    def _bars(self, width: int, height: int) -> Lines:
        """Each split's curve as one line of bars, on a common scale."""
        content, palette = self.content.loss, self.palette
        size = max(width - len(" train ") - FIGURE - 2, 1)
        at = np.linspace(0, content.reach, size)
        at = at[at <= content.step]
        curves = {split: np.interp(at, *curve) for split, curve in content.curves.items()}
        top = max(curve[np.isfinite(curve)].max(initial=0) for curve in curves.values()) or 1
        lines: Lines = []
        for split, curve in curves.items():
            style = palette.train if split == "train" else palette.validation
            bars = sparkline(np.nan_to_num(curve / top, nan=1).clip(0, 1))
            now = content.now[split][content.metric]
            figure = metric(content.metric, now)
            name = cell(_short(split), len("train "), style)
            lines.append([name, cell(bars, size + 1, style), cell(figure, FIGURE, style, "right")])
        title = [seg(spoken(content.metric), palette.title)]
        return indent([[], title, *lines][-height:]) if height else []

    def press(self, key: str) -> Action | None:
        return self.editor.press(key)

    def click(self, column: int, row: int) -> Action:
        return self.editor.click(column, row)

    def release(self, column: int, row: int) -> Action:
        return self.editor.release(column, row)


def _short(split: str) -> str:
    return "val" if split == "validation" else split
