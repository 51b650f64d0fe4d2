"""Heat maps for a model of many layers, such as a transformer: a few layers at a time."""

from bisect import bisect_right

from ....engine.views.weights.weights import Matrix
from ...drawing.lines import Lines
from ...terminal.palette import Palette
from .maps import GAP, NARROWEST, HeatMaps
from .tables import Cell

FEW_LAYERS = 6  # So many always share one page, however narrow that makes them.
LEGIBLE, ROOMY = 6, 17  # a map's columns: the fewest that say anything, and those it gets on a page


class Pages:
    """It is used as `HeatMaps` is, and shows the page that holds the chosen layer."""

    def __init__(self, layers: list[Matrix], width: int, height: int, palette: Palette) -> None:
        self._starts = _starts(layers, width)
        self._ends = [*self._starts[1:], len(layers)]
        self._pages = [
            HeatMaps(layers[start:end], width, height, palette)
            for start, end in zip(self._starts, self._ends, strict=True)
        ]
        self.grids = [grid for page in self._pages for grid in page.grids]
        self.has_key, self.are_several = self._pages[0].has_key, len(self._pages) > 1
        self._shown = 0

    def around(self, layer: int) -> range:
        """The layers that share a page with this one."""
        page = bisect_right(self._starts, layer) - 1
        return range(self._starts[page], self._ends[page])

    def lines(self, chosen: int, cursor: Cell | None) -> Lines:
        self._shown = bisect_right(self._starts, chosen) - 1
        return self._pages[self._shown].lines(chosen - self._starts[self._shown], cursor)

    def cell_at(self, x: int, y: int) -> tuple[int, int, int] | None:
        found = self._pages[self._shown].cell_at(x, y)
        return found and (found[0] + self._starts[self._shown], found[1], found[2])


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
