"""Three ways to draw weights: named numbers, lists of the strongest, and heat maps."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from rich.segment import Segment

from ...engine.debugger.views.weights import Matrix
from ..terminal import picture
from ..terminal.palette import Palette
from ..text import number
from .lines import Line, Lines, beside, cell, length, over, seg

Spot = tuple[int, int, int]  # a layer, a unit and an input
NUMBER = 6  # the fewest columns that a number can be written in


@dataclass
class Sheet:
    """Lines, and which weight is at each (row, column) of them."""

    palette: Palette
    width: int
    chosen: Spot | None
    lines: Lines = field(default_factory=list)
    spots: dict[tuple[int, int], Spot] = field(default_factory=dict)

    def mark(self, spot: Spot, left: int, size: int) -> None:
        """Note where a weight stands on the line that is about to be added."""
        self.spots |= {(len(self.lines), column): spot for column in range(left, left + size)}

    def add_lists(self, layer: Matrix, rows: list[list[Spot]], sides: tuple[str, str]) -> None:
        """One unit's positive weights on the left, and its negative ones on the right."""
        palette, half, scale = self.palette, self.width // 2, _scale(layer, 100)
        positive, negative = sides
        self.lines.append(
            [cell(f" {positive}", half, palette.positive), seg(f" {negative}", palette.negative)]
        )
        # Where room is short, the commonest prefix, such as the column's name, goes.
        prefixes = Counter(name.partition(":")[0] for name in layer.inputs if ":" in name)
        prefix = f"{prefixes.most_common()[0][0]}:" if prefixes and half < 24 else ""
        for spots in rows:
            halves = [[cell("", half)], [cell("", half)]]
            for spot in spots:
                value, side = layer.values[spot[1:]], int(layer.values[spot[1:]] < 0)
                text = [
                    Segment(" "),
                    cell(number(value, 5, True), 5, palette.heat(value / scale), "right"),
                    seg(_arrow(layer.moves[spot[1:]]), palette.key),
                    cell(f" {layer.inputs[spot[2]].removeprefix(prefix)}", half - 7, palette.text),
                ]
                halves[side] = over(text, palette.selected) if spot == self.chosen else text
                self.mark(spot, half * side, half)
            self.lines.append(halves[0] + halves[1])
        if not rows:
            self.lines.append([seg(f" All {layer.shape[0]:,} are 0.", palette.dim)])

    def add_matrix(self, place: int, layer: Matrix, label: int) -> None:
        """A row for each unit. If numbers do not fit, each weight is one glyph."""
        palette, scale = self.palette, _scale(layer, 100)
        roomy = min(max(9, *(len(name) + 2 for name in layer.inputs)), 16)
        size = min(roomy, (self.width - label) // len(layer.inputs))
        if size < NUMBER:
            size = 1
            self.lines.append([seg(f" {layer.name}, {layer.shape[0]} inputs", palette.dim)])
        else:
            names = [cell(f"{name} ", size, palette.dim, "right") for name in layer.inputs]
            self.lines.append([cell("", label), *names])
        digits = min(size - 1 if size == NUMBER else size - 2, 7)
        for unit, name in enumerate(layer.units):
            line: Line = [cell(f" {name}", label, palette.dim)]
            for source, value in enumerate(layer.values[unit, : self.width].tolist()):
                spot = place, unit, source
                style = palette.badge if spot == self.chosen else palette.heat(value / scale)
                if size == 1:
                    line.append(Segment(palette.heat_glyph(value / scale), style))
                else:
                    line += [
                        Segment(" " * (size - digits - 1)),
                        cell(number(value, min(digits, 6), True), digits, style, "right"),
                        seg(_arrow(layer.moves[unit, source]), palette.key),
                    ]
                self.mark(spot, label + source * size, size)
            self.lines.append(line)

    def add_pictures(self, layers: list[Matrix], height: int) -> None:
        """Side by side, with a row for each unit and a column for each input."""
        rows, room = max(height - 1, 1), self.width - 1 - 2 * (len(layers) - 1)
        # A lone output unit stands on end, beside the units that it reads.
        turned = [len(layers) > 1 and len(x.units) == 1 and len(x.inputs) > 3 for x in layers]
        counts = [1 if turn else len(x.inputs) for x, turn in zip(layers, turned, strict=True)]
        tall = 2 if max(len(layer.units) for layer in layers) <= rows else 1  # in half rows
        labels = [
            0 if turn else max(map(len, x.units)) + 1
            for x, turn in zip(layers, turned, strict=True)
        ]
        if tall == 1 or sum(counts) + sum(labels) + 4 > room:
            labels = [0] * len(layers)
        wide = max(1, min(4, (room - sum(labels) - 4) // sum(counts)))
        # If they cannot all be seen whole, the widest are cut, and scroll with the cursor.
        fitting = (
            n for n in range(max(counts), 2, -1) if sum(max(min(c, n), 3) for c in counts) <= room
        )
        most, blocks, left = next(fitting, 3), [], 1
        for place, (layer, turn, label) in enumerate(zip(layers, turned, labels, strict=True)):
            blocks.append(
                self._picture(
                    place, layer, turn, (2 * rows // tall, most), (tall, wide), (left, label)
                )
            )
            left += length(blocks[-1][0]) + 2
        widths = [length(block[0]) for block in blocks]
        self.lines = [[Segment(" "), *line] for line in beside(blocks, widths, 2)]

    def _picture(
        self,
        place: int,
        layer: Matrix,
        turn: bool,
        most: tuple[int, int],
        zoom: tuple[int, int],
        margins: tuple[int, int],
    ) -> Lines:
        palette, (tall, wide), (left, label) = self.palette, zoom, margins
        values, moves = (layer.values.T, layer.moves.T) if turn else (layer.values, layer.moves)
        cursor = None
        if self.chosen and self.chosen[0] == place:
            cursor = self.chosen[:0:-1] if turn else self.chosen[1:]
        top, start = (
            max(0, at + 1 - size) for at, size in zip(cursor or (0, 0), most, strict=True)
        )
        window = np.s_[top : top + most[0], start : start + most[1]]
        part = (values[window] / _scale(layer, 97)).repeat(tall, 0).repeat(wide, 1)
        part = np.vstack((part, np.zeros((len(part) % 2, part.shape[1]))))

        marks, moves = {}, moves[window]
        for largest in np.argsort(-np.abs(moves), axis=None)[: 1 + moves.size // 100].tolist():
            y, x = divmod(largest, moves.shape[1])
            if moves[y, x]:
                marks[y * tall // 2, x * wide] = _arrow(moves[y, x]), palette.title
        if cursor:
            marks[(cursor[0] - top) * tall // 2, (cursor[1] - start) * wide] = "◆", palette.badge
        lines = picture.signed(palette, part, marks)
        for row, column in np.ndindex(len(lines), part.shape[1]):
            y, x = top + row * 2 // tall, start + column // wide
            self.spots[row + 1, left + label + column] = (place, x, y) if turn else (place, y, x)
        if label:
            named = zip(layer.units[top:], lines, strict=False)
            lines = [[cell(unit, label, palette.dim), *line] for unit, line in named]
        size, (inputs, units) = max(length(lines[0]), 3), layer.shape
        names = (
            f"{layer.name}: {inputs} inputs across, {units} units down",
            f"{layer.name} {inputs}→{units}",
            layer.name,
            layer.name.replace("hidden", "hid"),
        )
        name = next((name for name in names if len(name) <= size), layer.name[:3])
        return [[cell(name, size, palette.dim)], *lines]


def _arrow(move: float) -> str:
    return "▲" if move > 0 else "▼" if move < 0 else " "


def _scale(layer: Matrix, percentile: float) -> float:
    """The size that gets the deepest colour."""
    sizes = np.sort(np.abs(np.nan_to_num(layer.values)), axis=None)
    return (
        float(sizes[round((len(sizes) - 1) * percentile / 100)] or sizes[-1] or 1)
        if len(sizes)
        else 1
    )
