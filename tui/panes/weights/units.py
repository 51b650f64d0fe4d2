"""Each hidden unit's own picture, or its range; with flags on those that are of no use."""

from collections import Counter
from math import ceil, isfinite

from ....engine.views.weights.units import Unit, UnitsContent
from ...drawing import picture
from ...drawing.fields import enlarge, resample, scale_key
from ...drawing.lines import Line, Lines, beside, cell, clamp, indent, joined, seg, width_of
from ...drawing.maps import Map
from ...drawing.text import number
from ..pane import ScrollPane

SHORTEST_RANGE = 8  # columns
LINED = 5  # A tile with so many rows also has a line where its unit turns from low to high.


class UnitsPane(ScrollPane[UnitsContent]):
    KEYS = (("↑↓", "scroll"),)
    MAPPED = "output"
    TALLEST = 14  # rows of a tile

    def heading(self, width: int) -> Line:
        content, palette = self.content, self.palette
        flags = Counter(unit.flag.split()[0] for unit in content.units if unit.flag)
        parts = [[seg(f"{count} {flag}", palette.bad)] for flag, count in flags.items()]
        if len(content.units) < content.total:
            parts.append([seg(f"in the first {len(content.units)}", palette.dim)])
        if content.over:
            parts.append(scale_key(palette, "low", "high"))
            parts.append([seg(f"{self.MAPPED} over {', '.join(content.over)}", palette.dim)])
        elif content.units[0].picture is not None:
            parts += [[seg("weights", palette.dim)], scale_key(palette, "−", "+")]
        else:
            parts.append([seg("activations", palette.dim)])
        return joined(parts, "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        pictured = [unit for unit in self.content.units if unit.picture is not None]
        ranges = self._ranges([unit for unit in self.content.units if unit.picture is None], width)
        tiles = self._tiles(pictured, width - 2, height, len(ranges)) if pictured else []
        return indent(self.scrolled(tiles + ranges, height))

    def _ranges(self, units: list[Unit], width: int) -> Lines:
        def columns(name: str, low: str, mean: str, high: str) -> str:
            return f"{name:<6}{low:>7}{mean:>7}{high:>8} "

        palette = self.palette
        lines = [[seg(columns("unit", "lowest", "mean", "highest"), palette.dim)]] if units else []
        ends = [end for unit in units for end in (unit.low, unit.high) if isfinite(end)]
        axis = min(ends, default=0), max(ends, default=0)
        for unit in units:
            figures = columns(unit.name, *map(number, (unit.low, unit.mean, unit.high)))
            after = self._range(unit, axis, width - len(figures) - 2)
            flag = [seg(unit.flag, palette.bad)]
            lines.append([seg(figures, palette.text), *(flag if unit.flag else after)])
        return lines

    def _range(self, unit: Unit, axis: tuple[float, float], width: int) -> Line:
        """A line from the lowest activation to the highest, with a dot at the mean."""
        values, span = (unit.low, unit.mean, unit.high), axis[1] - axis[0]
        if width < SHORTEST_RANGE or not span or not all(map(isfinite, (*values, span))):
            return []
        low, mean, high = (round((value - axis[0]) / span * (width - 1)) for value in values)
        drawn = " " * low + "─" * (mean - low) + "●" + "─" * (high - mean)
        return [seg(drawn, self.palette.accent)]

    def _tiles(self, units: list[Unit], width: int, height: int, below: int) -> Lines:
        """Tiles are as large as lets them all be seen. If none does, they are small and scroll."""

        def across(rows: int) -> int:
            return clamp((width + 1) // (2 * rows + 1), 1, len(units))

        def needed(rows: int) -> int:
            return ceil(len(units) / across(rows)) * (rows + 1)

        # A tile fits beneath its name, and is wide enough for any flag beside that.
        is_plain = self.content.over and all(len(u.name) <= 6 and not u.flag for u in units)
        least = clamp(height - 1, 1, 3 if is_plain else 4)
        sizes = range(min(self.TALLEST, width // 2), least, -1)
        rows = next((rows for rows in sizes if needed(rows) <= height), least)
        count = across(rows)
        size = 2 * rows  # A tile is square, as the map of the whole model is.
        top = clamp(self._top, 0, needed(rows) + below - height)
        lines: Lines = []
        for start in range(0, len(units), count):
            if top - rows <= len(lines) < top + height:
                tiles = [self._tile(unit, rows, size) for unit in units[start : start + count]]
                lines += beside(tiles, [size] * len(tiles), 1)
            else:  # out of sight
                lines += [[] for _ in range(rows + 1)]
        return lines

    def _tile(self, unit: Unit, rows: int, width: int) -> Lines:
        assert unit.picture is not None
        palette, flag = self.palette, unit.flag
        if len(unit.name + flag) >= width:
            flag = flag.replace("twin of ", "=")[:4]
        label = [
            cell(unit.name, min(width_of(unit.name), width), palette.text),
            cell(f" {flag}", max(width - width_of(unit.name), 0), palette.bad),
        ]
        stretch = resample if self.content.smooth else enlarge
        sheet = Map(palette, None, [(0, 1), (0, 1)], width, rows, equal=False)
        sheet.shade(picture.signed, stretch(unit.picture, 2 * rows, width))
        if self.content.over and rows >= LINED and unit.picture.min() < 0:
            sheet.borders(sheet.sample_dots(unit.picture) > 0, palette.title)
        return [label, *sheet.lines()]
