"""The loss over two weights as bands, like heights on a map, with the path that they took."""

from itertools import pairwise

import numpy as np

from ...engine.debugger.views.contour import ContourView
from ..terminal import picture
from ..text import brief
from ..widgets.fields import cells_of, margin_for, resample, with_axes
from ..widgets.lines import Line, Lines, joined, seg
from ..widgets.pane import Action, Pane

BANDS = 7


class Widget(Pane[ContourView]):
    KEYS = (("enter", "choose two weights"),)

    def heading(self, width: int) -> Line:
        palette, view = self.palette, self.view
        parts = [
            [seg("○ start", palette.warning)],
            [seg("● now", palette.key)],
            [seg(f"+ lowest {brief(view.losses.min(), 2)}", palette.good)],
        ]
        return joined(
            parts + [[seg("other weights held still", palette.dim)]] * (not view.alone), "  ", width
        )

    def press(self, key: str) -> Action | None:
        return [":contour "] if key == "enter" else None

    def draw(self, width: int, height: int) -> Lines:
        view, palette = self.view, self.palette
        rows, columns = height - 1, width - margin_for(view.names, view.bounds) - 1
        if rows < 1 or columns < 1:
            return []
        # By square root, so that a bowl gets evenly spaced rings.
        heights = view.losses - view.losses.min()
        field = np.sqrt(resample(heights / (heights.max() or 1), 2 * rows, columns).clip(0, 1))
        bands = np.minimum(np.floor(field * BANDS), BANDS - 1) / (BANDS - 1)
        corners = cells_of(view.path, view.bounds, rows, columns)
        marks = {}
        for start, end in pairwise(corners):
            count = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
            for row, column in (
                np.linspace(start, end, count + 1).round().astype(int).tolist()[1:-1]
            ):
                marks[row, column] = "·", palette.warning
        marks |= dict.fromkeys(corners, ("•", palette.warning))
        i, j = np.unravel_index(view.losses.argmin(), view.losses.shape)
        across, up = (
            np.linspace(*pair, size)
            for pair, size in zip(view.bounds, view.losses.shape[::-1], strict=True)
        )
        marks[cells_of(np.array([[across[j], up[::-1][i]]]), view.bounds, rows, columns)[0]] = (
            "+",
            palette.good,
        )
        marks[corners[0]] = "○", palette.warning
        marks[corners[-1]] = "●", palette.key
        return with_axes(
            picture.grey(palette, bands * 0.42, marks), columns, view.names, view.bounds, palette
        )
