"""Each hidden unit's own picture, or its range; with flags on those that are of no use."""

from collections import Counter

from rich.segment import Segment

from ...engine.debugger.views.units import Unit, UnitsView
from ..terminal import picture
from ..text import number
from ..widgets.fields import enlarge, resample
from ..widgets.lines import Line, Lines, beside, cell, joined, seg
from ..widgets.pane import ScrollPane


class Widget(ScrollPane[UnitsView]):
    KEYS = (("↑↓", "scroll"),)

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        flags = Counter(unit.flag.split()[0] for unit in view.units if unit.flag)
        parts = [[seg(f"{count} {flag}", palette.bad)] for flag, count in flags.items()]
        told = view.pictured if view.units[0].picture is not None else "activations"
        return joined([*parts, [seg(told, palette.dim)]], "  ", width)

    def draw(self, width: int, height: int) -> Lines:
        palette, units = self.palette, self.view.units
        pictured = [unit for unit in units if unit.picture is not None]
        lines = self._tiles(pictured, width - 1, height) if pictured else []
        if plain := [unit for unit in units if unit.picture is None]:
            lines.append([seg(f"{'unit':<6}{'lowest':>7}{'mean':>7}{'highest':>8}", palette.dim)])
            lines += [
                [
                    seg(
                        f"{u.name:<6}{number(u.low):>7}{number(u.mean):>7}{number(u.high):>8} ",
                        palette.text,
                    ),
                    seg(u.flag, palette.bad),
                ]
                for u in plain
            ]
        return self.scrolled([[Segment(" "), *line] for line in lines], height)

    def _tiles(self, units: list[Unit], width: int, height: int) -> Lines:
        # The largest tiles that let them all be seen; below three rows they scroll instead.
        def across(rows: int) -> int:
            return max(1, (width + 1) // (2 * rows + 1))

        least = 4 if self.view.pictured == "weights" else 3
        rows = next(
            (
                n
                for n in range(14, least, -1)
                if 2 * n <= width and -(-len(units) // across(n)) * (n + 1) <= height
            ),
            least,
        )
        count = min(across(rows), len(units))
        size = (
            2 * rows if self.view.pictured == "weights" else min((width + 1) // count - 1, 3 * rows)
        )
        lines: Lines = []
        for start in range(0, len(units), count):
            visible = (
                self._top - rows - 1 <= len(lines) <= self._top + height
                or self._top > len(units) * rows
            )
            some = units[start : start + count]
            tiles = (
                [self._tile(unit, rows, size) for unit in some]
                if visible or start + count * (height // rows + 1) >= len(units)
                else [[[]] * (rows + 1)] * len(some)
            )
            lines += beside(tiles, [size] * len(some), 1)
        return lines

    def _tile(self, unit: Unit, rows: int, width: int) -> Lines:
        palette = self.palette
        assert unit.picture is not None
        stretch = enlarge if self.view.pictured == "weights" else resample
        flag = (
            unit.flag
            if len(unit.name + unit.flag) < width
            else unit.flag.replace("twin of ", "=")[:4]
        )
        label = (
            [seg(unit.name, palette.text), cell(f" {flag}", width - len(unit.name), palette.bad)]
            if flag
            else [seg(unit.name, palette.text)]
        )
        return [label, *picture.signed(palette, stretch(unit.picture, 2 * rows, width))]
