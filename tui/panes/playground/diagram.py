"""A network drawn as its units' maps, joined by its weights. Negative weights are dotted."""

from functools import cache

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ....engine.arrays import Array
from ....engine.views.playground.playground import Network
from ...drawing import picture
from ...drawing.braille import ACROSS, DOWN
from ...drawing.cells import Cells
from ...drawing.fields import has_halves, resample
from ...drawing.lines import Line, Lines, cell, merged, seg, width_of
from ...terminal.palette import Palette
from .placing import Placing, Tile, unit_label

WEAK, THICK = 0.35, 0.7  # shares of a layer's largest weight: fainter below, and thicker above
CELLS_FOR_AN_EDGE = 2.5  # of a level's breadth; more edges than that would run together
THICK_FROM = 6  # rows, or twice as many columns, that a gap needs for thick lines
_FAINT = Style(dim=True)


def diagram(network: Network, placing: Placing, width: int, height: int, palette: Palette) -> Lines:
    pieces: list[list[tuple[int, Line]]] = [[] for _ in range(height)]  # for each line, by column
    for index, (level, tiles) in enumerate(zip(network.levels, placing.levels, strict=True)):
        for unit, tile in enumerate(tiles):
            name = unit_label(level.names[unit])
            if not level.maps:
                pieces[tile.top].append((tile.left, [cell(name, tile.columns, palette.title)]))
                continue
            field = resample(level.maps[unit], 2 * tile.rows, tile.columns)
            for row, line in enumerate(_painted(field, palette), tile.top):
                pieces[row].append((tile.left, line))
            if index == 0:
                row, left = _beside(tile, width_of(name), placing.sideways)
                pieces[row].append((left, [seg(name, palette.text)]))
    edges = _edges(network, placing, width, height, palette)
    return [_inlaid(line, inlays, width) for line, inlays in zip(edges, pieces, strict=True)]


def _painted(field: Array, palette: Palette) -> Lines:
    """With few colours a small map shows only its sign, since a fill with holes has no outline."""
    if has_halves(palette):
        return picture.signed(palette, field)
    cells = _sign_cells(palette)
    codes = 2 * (field[::2] > 0) + (field[1::2] > 0)
    return [merged([cells[code] for code in row]) for row in codes.tolist()]


@cache
def _sign_cells(palette: Palette) -> list[tuple[str, Style]]:
    """A cell with no positive half, then with the lower, the upper, and both."""
    low, high, appearance = palette.negative, palette.positive, palette.appearance
    if appearance.depth == "none" or appearance.ascii:
        return [("░", low), ("▄", high), ("▀", high), ("█", high)]
    mixed = Style(color=high.color, bgcolor=low.color)
    return [("█", low), ("▄", mixed), ("▀", mixed), ("█", high)]


def _beside(tile: Tile, size: int, sideways: bool) -> tuple[int, int]:
    """The row and the column of a feature's name."""
    if sideways:
        return tile.top + (tile.rows - 1) // 2, tile.left - size - 1
    return tile.top - 1, tile.left - max(size - tile.columns, 0) // 2 + max(
        tile.columns - size, 0
    ) // 2


def _inlaid(line: Line, inlays: list[tuple[int, Line]], width: int) -> Line:
    inlays = sorted(inlays, key=lambda inlay: inlay[0])
    ends = [(left, left + sum(part.cell_length for part in parts)) for left, parts in inlays]
    stretches = list(Segment.divide(line, [*(end for pair in ends for end in pair), width]))
    whole = list(stretches[0])
    for index, (_, parts) in enumerate(inlays, 1):
        whole += [*parts, *(stretches[2 * index] if 2 * index < len(stretches) else ())]
    return whole


def _edges(network: Network, placing: Placing, width: int, height: int, palette: Palette) -> Lines:
    # Strong edges are laid first, so that they keep the cells which they share with weak ones.
    inks = [palette.positive, palette.negative]
    inks += [ink + _FAINT for ink in inks]
    dots = np.zeros((len(inks), DOWN * height, ACROSS * width), bool)
    for matrix, sources, units in zip(
        network.weights, placing.levels, placing.levels[1:], strict=False
    ):
        matrix, sideways = matrix[: len(sources), : len(units)], placing.sideways
        starts = np.array([_port(tile, sideways, leaving=True) for tile in sources])
        ends = np.array([_port(tile, sideways, leaving=False) for tile in units])
        gap = abs(ends[0] - starts[0])[1 if sideways else 0] + 1  # in dots
        breadth = 2 * height if sideways else width
        shares = np.abs(matrix) / (np.abs(matrix).max() or 1)
        for source, unit in _strongest(shares, int(breadth / CELLS_FOR_AN_EDGE * min(gap / 24, 2))):
            share, is_negative = shares[source, unit], bool(matrix[source, unit] < 0)
            layer = dots[is_negative + 2 * (share < WEAK)]
            y, x = _dots(starts[source], ends[unit], is_negative)
            layer[y, x] = True
            if share > THICK and gap >= THICK_FROM * DOWN:
                layer[(y - sideways).clip(0), (x - (not sideways)).clip(0)] = True
    cells = Cells(width, height)
    for layer, ink in zip(dots, inks, strict=True):
        cells.underlay(layer, 0, ink)
    return cells.lines()


def _strongest(shares: Array, most: int) -> list[tuple[int, int]]:
    """The largest weights, with the largest into and out of each unit, so that none floats free."""
    chosen = shares >= np.sort(shares, axis=None)[-min(max(most, 1), shares.size)]
    chosen[shares.argmax(axis=0), np.arange(shares.shape[1])] = True
    chosen[np.arange(shares.shape[0]), shares.argmax(axis=1)] = True
    return [(source, unit) for source, unit in np.argwhere(chosen).tolist()]


def _port(tile: Tile, sideways: bool, leaving: bool) -> tuple[int, int]:
    """The dot, as (y, x), just outside a tile, at which its edges meet."""
    top, left = DOWN * tile.top, ACROSS * tile.left
    rows, columns = DOWN * tile.rows, ACROSS * tile.columns
    if sideways:
        return top + rows // 2, left + columns if leaving else left - 1
    return top + rows if leaving else top - 1, left + columns // 2


def _dots(start: Array, end: Array, dashed: bool) -> Array:
    count = int(np.abs(end - start).max()) + 1
    along = np.linspace(0, 1, count)[:: 2 if dashed else 1]
    return np.rint(start[:, None] + (end - start)[:, None] * along).astype(int)
