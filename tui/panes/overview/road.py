"""Two cars on a road, seen from above. Below it, each unit has a lamp and a strip.

A strip shows where the unit would be on, if the car that the keys move were there.
"""

from dataclasses import replace
from math import isfinite

import numpy as np
from rich.segment import Segment
from rich.style import Style

from ....engine.views.overview.road import Lamp, RoadContent
from ...drawing.bars import HEIGHTS
from ...drawing.border import Keys
from ...drawing.lines import Line, Lines, cell, clamp, joined, merged, seg
from ..pane import SIDEWAYS, Action, Pane
from .lights import lamp, lit, rounded, verdict_heading

GUTTER = 11  # columns to the left of the road, for the cars' positions and the lamps
LOWEST_ROAD = 3  # a row for each car, and one between them
STEPS = 4  # A key moves a car by this fraction of its width.
Cells = list[tuple[str, Style | None]]


class RoadPane(Pane[RoadContent]):
    GROW = (1.25, 1.25)
    _car = 0  # the one that the keys move; the first drives up the screen, and the second down
    _columns = 1  # the road's width, between its edges
    _middle = 0  # the row that parts the two cars

    def heading(self, width: int) -> Line:
        return verdict_heading(self.content.verdict, width, self.palette)

    def keys(self) -> Keys:
        back = [("esc", "example")] if self.content.verdict.label is None else []
        return ("←→", f"move car {self._car + 1}"), ("↑↓", "other car"), *back

    def press(self, key: str) -> Action | None:
        if key in ("up", "down"):
            self._car = 1 - self._car
            return ()
        if key not in SIDEWAYS:
            return ["focus why"] if key == "enter" else None
        step = self.content.road.car_width / STEPS
        # The car lands on a whole number of steps, so that its position is easy to read out.
        here = round(self._positions()[self._car] / step, 6)
        steps = np.floor(here) + 1 if key == "right" else np.ceil(here) - 1
        return self._move_to(float(steps) * step)

    def click(self, column: int, row: int) -> Action:
        if column <= GUTTER:
            return ()
        if row != self._middle:
            self._car = int(row < self._middle)
        left, scale = self._scale()
        return self._move_to(float(f"{left + (column - GUTTER - 0.5) / scale:.3g}"))

    def _move_to(self, position: float) -> Action:
        (low, high), positions = self.content.road.bounds, self._positions()
        positions[self._car] = min(max(position, low), high) + 0.0
        # The next key goes on from here, even if it comes before the model's answer does.
        self.content = replace(self.content, positions=positions)
        return ["try " + " | ".join(f"{each:.10g}" for each in positions)]

    def _positions(self) -> list[float]:
        """A car whose position was left blank stands in the middle of the road."""
        middle = sum(self.content.road.bounds) / 2
        return [each if isfinite(each) else middle for each in self.content.positions]

    def draw(self, width: int, height: int) -> Lines:
        content = self.content
        self._columns, units = max(width - GUTTER - 3, 1), [*content.hidden, content.safe]
        has_strips = len(units) + LOWEST_ROAD + bool(content.more_units) <= height
        if has_strips:
            tall = clamp(height // 3 // len(units), 1, 3)
            below = [line for unit in units for line in self._strip(unit, tall)]
            if content.more_units:
                below.insert(-tall, [seg(f" and {content.more_units:,} more", self.palette.dim)])
        else:
            below = [self._lamps(width)] * (height > LOWEST_ROAD + 1)
            below += self._strip(content.safe, 1) * (height > LOWEST_ROAD)
        if height - len(below) > LOWEST_ROAD + 2:
            said = f"each is on if car {self._car + 1} is here:"
            below.insert(0, [Segment(" " * (GUTTER + 1)), seg(said, self.palette.dim)])
        return self._road(max(height - len(below), LOWEST_ROAD)) + below

    # Positions and columns

    def _scale(self) -> tuple[float, float]:
        """The position of the road's left edge, and the columns in a unit of position."""
        (low, high), car = self.content.road.bounds, self.content.road.car_width
        return low - car / 2, self._columns / (high - low + car)

    def _spans(self) -> list[range]:
        """The columns that each car covers. They overlap only if the cars would collide."""
        (left, scale), car = self._scale(), self.content.road.car_width
        (low, high), size = self.content.road.bounds, clamp(round(car * scale), 1, self._columns)
        positions = self._positions()
        starts = [round((min(max(p, low), high) - left) * scale - size / 2) for p in positions]
        # Rounding to columns must neither hide a near miss nor make one up.
        mover, apart = self._car, starts[self._car] - starts[1 - self._car]
        if (abs(apart) < size) != self._collide():
            side = 1 if positions[mover] > positions[1 - mover] else -1
            starts[mover] = starts[1 - mover] + side * (size - self._collide())
        shift = clamp(0, -min(starts), self._columns - size - max(starts))
        return [range(start + shift, start + shift + size) for start in starts]

    def _collide(self) -> bool:
        first, second = self._positions()
        return round(abs(first - second) / self.content.road.car_width, 9) < 1

    # The road

    def _road(self, height: int) -> Lines:
        palette, spans = self.palette, self._spans()
        tall = clamp(min((height - 1) // 2, max(len(spans[0]) * 2 // 3, 3)), 1, 7)
        self._middle = height // 2
        rows: list[Cells] = [[(" ", None)] * self._columns for _ in range(height)]
        for row in rows[1 - self._middle % 2 :: 2]:  # The centre line skips the middle row.
            row[self._columns // 2] = "│", palette.dim
        gutters: Lines = [[Segment(" " * GUTTER)] for _ in rows]
        for car, span in enumerate(spans):
            # Each list of rows starts at the car's nose.
            body = list(range(tall))[::-1] if car else list(range(height - tall, height))
            way = range(tall, self._middle) if car else range(self._middle + 1, height - tall)
            ink = palette.accent if car == self._car else palette.text
            for row in way:
                _write(rows[row], span, ("↓" if car else "↑").center(len(span)), ink)
            for row, (text, style) in zip(body, self._body(car, len(span), tall, ink), strict=True):
                _write(rows[row], span, text, style)
            name = self.content.road.columns[car][: GUTTER - 7]
            position = rounded(self.content.positions[car], 5)
            gutters[body[tall // 2]] = [cell(f" {name} {position}", GUTTER, ink)]
        self._meeting(rows[self._middle], spans)
        first, second = self._positions()
        gutters[self._middle] = [
            cell(f" gap {rounded(abs(first - second), 4, sign=False)}", GUTTER, palette.dim)
        ]
        edge = seg("┃", palette.text)
        return [
            [*start, edge, *merged(row), edge] for start, row in zip(gutters, rows, strict=True)
        ]

    def _body(self, car: int, wide: int, tall: int, ink: Style) -> list[tuple[str, Style]]:
        """A car's rows from nose to tail: headlamps, a windscreen, and its number on the roof."""
        arrow = "▼" if car else "▲"
        roof = (f"{car + 1}" if tall > 1 or wide < 2 else f"{car + 1}{arrow}").center(wide)
        nose = (f"●{arrow * (wide % 2):^{wide - 2}}●" if wide > 2 else arrow).center(wide)
        glass = (" " + "▒" * (wide - 2)).ljust(wide)
        blank = " " * wide
        # Each part has the number of rows from which there is room for it.
        parts = [(nose, 2), (blank, 6), (glass, 3), (roof, 1), (blank, 7), (glass, 4), (blank, 5)]
        return [(row, lit(ink)) for row, least in parts if tall >= least]

    def _meeting(self, row: Cells, spans: list[range]) -> None:
        """Where the cars will pass: the part in which they overlap, or the room between them."""
        inner = sorted((max(span.start for span in spans), min(span.stop for span in spans)))
        between = range(*inner)
        if self._collide():
            _write(row, between, "✗" * len(between), lit(self.palette.bad))
            word, ink = "crash", self.palette.bad
        else:
            size = len(between)
            _write(row, between, f"←{'─' * (size - 2)}→" if size > 1 else "─", self.palette.good)
            word, ink = "clear", self.palette.good
        start = between.stop + 1
        if start + len(word) > len(row):
            start = between.start - len(word) - 1
        _write(row, range(start, start + len(word)), word, ink)

    # The units

    def _strip(self, unit: Lamp, tall: int) -> Lines:
        palette, (left, scale) = self.palette, self._scale()
        levels = unit.levels[self._car]
        positions = np.linspace(*self.content.road.bounds, len(levels))
        eighths = np.interp(left + (np.arange(self._columns) + 0.5) / scale, positions, levels)
        # A tall strip leaves its top a little open, so that it does not run into the one above.
        eighths = np.rint(eighths * (len(HEIGHTS) * tall - 2)).astype(int)
        span = self._spans()[self._car]
        here, lines = span[len(span) // 2], []
        figure = (
            f"{unit.value:.0%}" if unit is self.content.safe else rounded(unit.value, 4, sign=False)
        )
        for row in range(tall):
            floor = (tall - 1 - row) * len(HEIGHTS)
            ground = "·" if row == tall - 1 else " "
            cells: Cells = [
                (HEIGHTS[min(part, len(HEIGHTS)) - 1], palette.positive)
                if part > 0
                else (ground, palette.line)
                for part in (eighths - floor).tolist()
            ]
            _write(cells, range(here, here + 1), "┃", palette.key)
            text = f"{unit.name:<4} {figure:>4}" if row == tall - 1 else ""
            is_lit = unit.on and (row > 0 or tall == 1)
            lines.append(
                [
                    Segment(" "),
                    lamp(text, GUTTER - 1, is_lit, palette),
                    Segment(" "),
                    *merged(cells),
                ]
            )
        return lines

    def _lamps(self, width: int) -> Line:
        """All the hidden units on one line, when there are too many for a strip each."""
        lamps = ([lamp(u.name, len(u.name) + 2, u.on, self.palette)] for u in self.content.hidden)
        return [Segment(" "), *joined(lamps, " ", width - 1)]


def _write(row: Cells, columns: range, text: str, style: Style) -> None:
    for column, glyph in zip(columns, text, strict=False):
        if 0 <= column < len(row):
            row[column] = glyph, style
