"""The loss over two weights as contour lines, like heights on a map, with the path they took."""

import numpy as np

from ....engine.arrays import Array
from ....engine.figures import brief
from ....engine.views.weights.contour import ContourContent
from ...drawing import picture
from ...drawing.fields import has_halves
from ...drawing.lines import Line, Lines, clamp, joined, seg
from ...drawing.maps import Map
from ..pane import Action, Pane

BRIGHTEST = 0.2  # The bands are kept this faint, so that the lines stand out on all of them.
LONG_STEP = 3  # columns: the end of a step this long gets a mark of its own


class ContourPane(Pane[ContourContent]):
    KEYS = (("enter", "choose two weights"),)
    _key_beside = False  # whether the key had room beside the map, or is left to the heading

    def heading(self, width: int) -> Line:
        palette, content = self.palette, self.content
        low, high = (brief(loss, 2) for loss in (content.losses.min(), content.losses.max()))
        parts = [] if self._key_beside else self._key()
        parts.append([seg(f"loss {low} to {high}", palette.dim)])
        if not content.alone:
            parts.append([seg("other weights held still", palette.dim)])
        return joined(parts, "  ", width)

    def press(self, key: str) -> Action | None:
        return [":contour "] if key == "enter" else None

    def draw(self, width: int, height: int) -> Lines:
        content, palette = self.content, self.palette
        sheet, key = Map(palette, content.names, content.bounds, width, height), self._key()
        heights = content.losses - content.losses.min()
        heights, count = heights / (heights.max() or 1), clamp(sheet.rows // 2, 4, 9)

        def bands(field: Array) -> Array:
            """They follow the square root of the loss, so that a bowl gets evenly spaced rings."""
            return np.minimum(np.floor(np.sqrt(field.clip(0, 1)) * count), count - 1)

        if has_halves(palette):
            sheet.shade(picture.grey, bands(sheet.sample(heights)) / (count - 1) * BRIGHTEST)
        sheet.borders(bands(sheet.sample_dots(heights)), palette.dim)
        self._draw_path(sheet)
        self._key_beside = sheet.has_room_for(key)
        return sheet.lines(key if self._key_beside else None)

    def _key(self) -> Lines:
        palette = self.palette
        lowest = [[seg("+ lowest", palette.good)]] if self.content.lowest is not None else []
        return [[seg("● now", palette.key)], *lowest, [seg("○ start", palette.warning)]]

    def _draw_path(self, sheet: Map) -> None:
        content, palette = self.content, self.palette
        sheet.path(content.path, palette.warning)
        moves = np.diff(sheet.cells_of(content.path), axis=0) * (2, 1)
        # Marks on short steps would run together, and hide the line.
        sheet.mark(content.path[1:][np.hypot(*moves.T) >= LONG_STEP], ("•", palette.warning))
        if content.lowest is not None:
            sheet.mark(content.lowest, ("+", palette.good))
        sheet.mark(content.path[0], ("○", palette.warning))
        sheet.mark(content.path[-1], ("●", palette.key))
