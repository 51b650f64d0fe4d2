"""The weights: as numbers where they fit, as heat maps where they do not, and as lists for text."""

import numpy as np
from rich.segment import Segment

from ...engine.debugger.views.weights import Matrix, WeightsView
from ...engine.models.weights import weight_name
from ..terminal import picture
from ..text import number
from ..widgets.frame import Keys
from ..widgets.lines import Line, Lines, beside, cell, length, over, seg
from ..widgets.pane import Action, Pane

MOVED = {-1: "▼", 0: " ", 1: "▲"}
Spot = tuple[int, int, int]  # a layer, a unit and an input


class Widget(Pane[WeightsView]):
    def __init__(self) -> None:
        self._row = self._column = self._top = 0
        self._grid: list[list[Spot]] = []  # the weights as the arrow keys reach them
        self._spots: dict[tuple[int, int], Spot] = {}  # by where they were drawn

    def title(self, name: str) -> str:
        return "gradients" if self.view.gradients else name

    def keys(self) -> Keys:
        units = [("u", "next unit")] * (self.view.listed and self.view.layers[0].shape[1] > 1)
        return [
            ("enter", "blame"),
            *units,
            ("=", "edit"),
            ("d", "weights" if self.view.gradients else "gradients"),
            ("arrows", "move"),
        ]

    def heading(self, width: int) -> Line:
        view, palette = self.view, self.palette
        if self.focused and (spot := self._spot):
            return [
                seg(
                    f"{self._name(spot)} {number(view.layers[spot[0]].values[spot[1:]], 9, True)}",
                    palette.text,
                )
            ]
        if view.gradients:
            return [seg("of the next batch", palette.dim)]
        if view.listed:
            return [seg(f"strongest of {view.layers[0].shape[0]:,}", palette.dim)]
        return [seg("▲▼ last update", palette.dim)] * any(
            layer.moves.any() for layer in view.layers
        )

    def wanted_height(self, width: int) -> int | None:
        return None if self.view.listed else sum(len(layer.units) + 1 for layer in self.view.layers)

    def press(self, key: str) -> Action | None:
        if (distance := self.moved(key)) is not None:
            self._row += distance
        elif key in ("left", "right"):
            self._column = max(0, self._column + (1 if key == "right" else -1))
        elif key in ("u", "U"):
            return [
                f"unit {(self.view.unit + (1 if key == 'u' else -1)) % self.view.layers[0].shape[1] + 1}"
            ]
        elif key in ("enter", "=") and (spot := self._spot):
            name = self._name(spot).replace("→", "->")
            return [f"blame {name}" if key == "enter" else f":set {name} "]
        else:
            return None
        self._settle()
        return ()

    def click(self, column: int, row: int) -> Action:
        spot = self._spots.get((row + self._top, column))
        if spot and spot == self._spot and self.focused:
            return self.press("enter") or ()
        for place, spots in enumerate(self._grid):
            if spot in spots:
                self._row, self._column = place, spots.index(spot)
        return ()

    @property
    def _spot(self) -> Spot | None:
        self._settle()
        return self._grid[self._row][self._column] if self._grid else None

    def _settle(self) -> None:
        layers = self.view.layers
        self._grid = (
            [
                [(n, u, i) for i in range(len(x.inputs))]
                for n, x in enumerate(layers)
                for u in range(len(x.units))
                if x.inputs
            ]
            if not self.view.listed
            else self._listed_grid()
        )
        self._row = max(0, min(self._row, len(self._grid) - 1))
        self._column = min(self._column, len(self._grid[self._row]) - 1) if self._grid else 0

    def _listed_grid(self) -> list[list[Spot]]:
        first, *others = self.view.layers
        values = first.values[0].tolist()
        sides = [[(0, 0, i) for i, v in enumerate(values) if v * sign > 0] for sign in (1, -1)]
        for side in sides:
            side.sort(key=lambda spot: -abs(values[spot[2]]))
        count = (
            max(map(len, sides)) if not others else min(max(map(len, sides)), max(self.page - 4, 4))
        )
        grid = [[side[row] for side in sides if row < len(side)] for row in range(count)]
        return grid + [
            [(n, u, i) for i in range(len(x.inputs))]
            for n, x in enumerate(others, 1)
            for u in range(len(x.units))
        ]

    def _name(self, spot: Spot) -> str:
        layer = self.view.layers[spot[0]]
        return weight_name(layer.inputs[spot[2]], layer.units[spot[1]])

    def draw(self, width: int, height: int) -> Lines:
        view, chosen = self.view, self._spot if self.focused else None
        self._settle()
        self._spots = {}
        label = min(max(len(unit) for layer in view.layers for unit in layer.units), 10) + 2
        matrices = view.layers[view.listed :]
        narrow = all(label + 6 * len(layer.inputs) <= width for layer in matrices)
        rows = sum(len(layer.units) + 1 for layer in matrices)
        if not (view.listed or (narrow and (rows <= height + 2 or self.focused))):
            self._top = 0
            return self._pictures(width, height, chosen)
        lines = self._list(width, chosen) if view.listed else []
        for place, layer in enumerate(matrices, view.listed):
            lines += [[]] * (bool(lines) and rows + len(matrices) <= height + 1)
            lines += self._matrix(place, layer, label, width, len(lines), chosen)
        here = next((row for (row, _), spot in self._spots.items() if spot == chosen), 0)
        self._top = self.window(self._top, here, height, len(lines))
        return lines[self._top : self._top + height]

    def _list(self, width: int, chosen: Spot | None) -> Lines:
        palette, layer, half = self.palette, self.view.layers[0], width // 2
        lines = [
            [
                cell(f" {side}", half, style)
                for side, style in zip(
                    self.view.sides, (palette.positive, palette.negative), strict=True
                )
            ]
        ]
        scale = _scale(layer)
        # A prefix that they all share, such as the column's name, says nothing.
        prefixes = {name.partition(":")[0] for name in layer.inputs if ":" in name}
        prefix = f"{prefixes.pop()}:" if len(prefixes) == 1 and half < 28 else ""
        for spots in (spots for spots in self._grid if spots[0][0] == 0):
            halves = [[cell("", half)], [cell("", half)]]
            for spot in spots:
                value, name = layer.values[spot[1:]], layer.inputs[spot[2]].removeprefix(prefix)
                text = [
                    Segment(" "),
                    cell(number(value, 5, True), 5, palette.heat(value / scale), "right"),
                    seg(MOVED[layer.moves[spot[1:]]], palette.key),
                    cell(name, half - 7, palette.text),
                ]
                halves[int(value < 0)] = over(text, palette.selected) if spot == chosen else text
                self._spots |= {(len(lines), half * int(value < 0) + x): spot for x in range(half)}
            lines.append(halves[0] + halves[1])
        return (
            lines
            if len(lines) > 1
            else [*lines, [seg(f" All {layer.shape[0]:,} are 0.", palette.dim)]]
        )

    def _matrix(
        self, place: int, layer: Matrix, label: int, width: int, top: int, chosen: Spot | None
    ) -> Lines:
        palette, scale = self.palette, _scale(layer)
        size = min(
            max(9, *(len(name) + 2 for name in layer.inputs)),
            16,
            (width - label) // len(layer.inputs),
        )
        if size < 6:  # only above a list: one glyph a weight
            return [[seg(f" {layer.name}: {layer.shape[0]} inputs", palette.dim)]] + [
                [
                    cell(f" {unit}", label, palette.dim),
                    *(
                        Segment(
                            palette.heat_glyph(v / scale),
                            palette.badge if (place, u, i) == chosen else palette.heat(v / scale),
                        )
                        for i, v in enumerate(layer.values[u].tolist())
                    ),
                ]
                for u, unit in enumerate(layer.units)
            ]
        lines = [
            [
                cell("", label),
                *(cell(f"{name} ", size, palette.dim, "right") for name in layer.inputs),
            ]
        ]
        digits = min(size - 1 - (size > 6), 7)
        for u, unit in enumerate(layer.units):
            line = [cell(f" {unit}", label, palette.dim)]
            for i, (value, move) in enumerate(
                zip(layer.values[u].tolist(), layer.moves[u].tolist(), strict=True)
            ):
                style = palette.badge if (place, u, i) == chosen else palette.heat(value / scale)
                line += [
                    Segment(" " * (size - digits - 1)),
                    cell(number(value, min(digits, 6), True), digits, style, "right"),
                    seg(MOVED[move], palette.key),
                ]
                self._spots |= {
                    (top + len(lines), label + i * size + x): (place, u, i) for x in range(size)
                }
            lines.append(line)
        return lines

    def _pictures(self, width: int, height: int, chosen: Spot | None) -> Lines:
        """Side by side, a row for each unit and a column for each input."""
        palette, layers, rows = self.palette, self.view.layers, max(height - 1, 1)
        # A lone output unit stands on end, beside the units that it reads.
        upright = [
            len(layers) > 1 and len(layer.units) == 1 and len(layer.inputs) > 3 for layer in layers
        ]
        fields = [
            (x.values.T if turn else x.values) / _scale(x)
            for x, turn in zip(layers, upright, strict=True)
        ]
        tall = 2 if max(len(x.units) for x in layers) <= rows else 1  # half rows to a unit
        labels = [
            max(map(len, x.units)) + 1 if tall == 2 and not turn else 0
            for x, turn in zip(layers, upright, strict=True)
        ]
        columns, room = sum(field.shape[1] for field in fields), width - 1 - 2 * (len(layers) - 1)
        if columns + sum(labels) + 4 > room:
            labels = [0] * len(layers)
        wide = max(1, min(3, (room - sum(labels) - 4) // columns))
        most = (
            max(
                3,
                (room - sum(min(f.shape[1], 3) for f in fields))
                // max(sum(f.shape[1] > 3 for f in fields), 1)
                + 3,
            )
            if columns > room
            else columns
        )
        blocks, widths, left = [], [], 1
        for place, (layer, field, turn, label) in enumerate(
            zip(layers, fields, upright, labels, strict=True)
        ):
            y, x = (
                (chosen[:0:-1] if turn else chosen[1:]) if chosen and chosen[0] == place else (0, 0)
            )
            top, start = max(0, y + 1 - 2 * rows // tall), max(0, x + 1 - most)
            part = (
                field[top : top + 2 * rows // tall, start : start + most]
                .repeat(tall, 0)
                .repeat(wide, 1)
            )
            part = np.vstack((part, np.zeros((len(part) % 2, part.shape[1]))))
            marks = (
                {((y - top) * tall // 2, (x - start) * wide): ("◆", palette.badge)}
                if chosen and chosen[0] == place
                else {}
            )
            lines = picture.signed(palette, part, marks)
            if label:
                lines = [
                    [cell(unit, label, palette.dim), *line]
                    for unit, line in zip(layer.units[top:], lines, strict=False)
                ]
            size = max(length(lines[0]), 3)
            names = (
                f"{layer.name} {layer.shape[0]}→{layer.shape[1]}",
                layer.name,
                layer.name.replace("hidden ", "h"),
                layer.name[:3],
            )
            blocks.append(
                [
                    [
                        cell(
                            next((n for n in names if len(n) <= size), names[-1]), size, palette.dim
                        )
                    ],
                    *lines,
                ]
            )
            for row, column in np.ndindex(len(lines), part.shape[1]):
                spot = top + row * 2 // tall, start + column // wide
                self._spots[row + 1, left + label + column] = (
                    (place, spot[1], spot[0]) if turn else (place, *spot)
                )
            widths.append(size)
            left += size + 2
        return [[Segment(" "), *line] for line in beside(blocks, widths, 2)]


def _scale(layer: Matrix) -> float:
    """The size that gets the deepest colour."""
    largest = float(np.abs(np.nan_to_num(layer.values)).max(initial=0))
    return largest or 1.0
