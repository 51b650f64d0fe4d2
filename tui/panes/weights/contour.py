"""The loss over two weights as bands, like heights on a map, with the path that they took."""

from itertools import pairwise

import numpy as np

from ....engine.figures import brief
from ....engine.views.weights.contour import ContourContent
from ...drawing import picture
from ...drawing.fields import cells_of, margin_for, resample, with_axes
from ...drawing.lines import Line, Lines, joined, seg
from ..pane import Action, Pane

BANDS = 7
BRIGHTEST = 0.42  # the bands are kept this faint, so that the path stands out on all of them


class ContourPane(Pane[ContourContent]):
    KEYS = (("enter", "choose two weights"),)

    def heading(self, width: int) -> Line:
        palette, content = self.palette, self.content
        parts = [seg("● now", palette.key)]
        if content.lowest is not None:
            parts.append(seg("+ lowest", palette.good))
        parts.append(seg("○ start", palette.warning))
        low, high = (brief(loss, 2) for loss in (content.losses.min(), content.losses.max()))
        parts.append(seg(f"loss {low} to {high}", palette.dim))
        if not content.alone:
            parts.append(seg("other weights held still", palette.dim))
        return joined(([part] for part in parts), "  ", width)

    def press(self, key: str) -> Action | None:
        return [":contour "] if key == "enter" else None

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        rows, columns = height - 1, width - margin_for(content.names, content.bounds) - 1
        if rows < 1 or columns < 1:
            return []
        # The bands follow the square root of the loss, so that a bowl gets evenly spaced rings.
        heights = content.losses - content.losses.min()
        field = np.sqrt(resample(heights / (heights.max() or 1), 2 * rows, columns).clip(0, 1))
        bands = np.minimum(np.floor(field * BANDS), BANDS - 1) / (BANDS - 1)
        body = picture.grey(palette, bands * BRIGHTEST, self._marks(rows, columns))
        return with_axes(body, columns, content.names, content.bounds, palette)

    def _marks(self, rows: int, columns: int) -> picture.Marks:
        content, palette = self.content, self.palette
        corners, marks = cells_of(content.path, content.bounds, rows, columns), {}
        for start, end in pairwise(corners):
            if (count := max(abs(end[0] - start[0]), abs(end[1] - start[1]))) > 1:
                for row, column in np.linspace(start, end, count + 1).round().astype(int).tolist():
                    marks[row, column] = "·", palette.warning
        marks |= dict.fromkeys(corners, ("•", palette.warning))
        if content.lowest is not None:
            marks[cells_of(content.lowest[None], content.bounds, rows, columns)[0]] = (
                "+",
                palette.good,
            )
        marks[corners[0]] = "○", palette.warning
        marks[corners[-1]] = "●", palette.key
        return marks
