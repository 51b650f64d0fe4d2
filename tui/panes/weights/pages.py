"""Heat maps for a model of many layers, such as a transformer: in bands, or a page at a time."""

from bisect import bisect_right
from math import ceil

from ....engine.views.weights.weights import Matrix
from ...drawing.fields import has_halves
from ...drawing.lines import Lines, indent
from ...terminal.palette import Palette
from .maps import GAP, NARROWEST, HeatMaps
from .tables import Cell

FEW_LAYERS = 6  # So many always share one page, however narrow that makes them.
LEGIBLE, ROOMY = 6, 17  # a map's columns: the fewest that say anything, and those it gets on a page


class Pages:
    """It is used as `HeatMaps` is, and shows the page that holds the chosen layer.

    If the pane is tall enough, all the pages are shown, one below another.
    """

    def __init__(self, layers: list[Matrix], width: int, height: int, palette: Palette) -> None:
        self._starts = _starts(layers, width)
        self._ends = [*self._starts[1:], len(layers)]
        band = (height - 1) // len(self._starts)  # The last line is kept for the key.
        # A lone output unit stands on end, so its inputs are rows. A title takes one more.
        rows = max(len(x.units) if x.units[1:] else len(x.inputs) for x in layers)
        lines = 1 + (ceil(rows / 2) if has_halves(palette) else rows)
        self._band = min(band, rows + 2) if self._starts[1:] and band >= lines else 0
        self._pages = [
            HeatMaps(layers[start:end], width, self._band or height, palette, key=not self._band)
            for start, end in zip(self._starts, self._ends, strict=True)
        ]
        self.grids = [grid for page in self._pages for grid in page.grids]
        self.has_key = bool(self._band) or self._pages[0].has_key
        self.are_several = len(self._pages) > 1 and not self._band
        self._shown = 0

    def around(self, layer: int) -> range:
        """The layers that share a page with this one."""
        page = bisect_right(self._starts, layer) - 1
        return range(self._starts[page], self._ends[page])

    def lines(self, chosen: int, cursor: Cell | None) -> Lines:
        self._shown = bisect_right(self._starts, chosen) - 1
        if not self._band:
            return self._pages[self._shown].lines(chosen - self._starts[self._shown], cursor)
        lines: Lines = []
        for page, start in zip(self._pages, self._starts, strict=True):
            lines += (page.lines(chosen - start, cursor) + [[]] * self._band)[: self._band]
        return lines + indent([self._pages[0].key()])

    def cell_at(self, x: int, y: int) -> tuple[int, int, int] | None:
        page, y = divmod(y, self._band) if self._band else (self._shown, y)
        found = self._pages[page].cell_at(x, y) if page < len(self._pages) else None
        return found and (found[0] + self._starts[page], found[1], found[2])


def _starts(layers: list[Matrix], width: int) -> list[int]:
    """The first layer of each page."""
    least = sum(max(min(len(layer.inputs), LEGIBLE), NARROWEST) + GAP for layer in layers)
    if len(layers) <= FEW_LAYERS or least <= width + GAP - 1:
        return [0]
    starts, used = [0], 0
    for index, layer in enumerate(layers):
        wanted = max(min(len(layer.inputs), ROOMY), len(layer.name)) + GAP
        if used and used + wanted > width + GAP - 1:
            starts.append(index)
            used = 0
        used += wanted
    return starts
