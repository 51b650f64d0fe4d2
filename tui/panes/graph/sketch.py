"""A grid of characters to write on, with straight lines in braille dots."""

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from ...drawing.braille import ACROSS, BITS, BLANK, DOWN
from ...drawing.lines import Lines, merged, seg

DOTTED = 3  # a dotted line keeps one dot in so many


class Sketch:
    def __init__(self, width: int, height: int) -> None:
        self._dots = np.zeros((height, width), int)
        self._inks = np.zeros((height, width), int)  # indices into `_styles`
        self._styles: dict[Style | None, int] = {None: 0}
        self._text: dict[tuple[int, int], tuple[str, Style | None]] = {}

    def line(
        self, rows: tuple[int, int], left: int, columns: int, style: Style, dotted: bool
    ) -> None:
        """Join the middle of one row to that of another. A later line colours a shared cell."""
        along = np.linspace(0, 1, max(ACROSS * columns, DOWN * abs(rows[1] - rows[0])))
        along = along[::DOTTED] if dotted else along
        x = ACROSS * left + np.rint(along * (ACROSS * columns - 1)).astype(int)
        y = (DOWN * (rows[0] + along * (rows[1] - rows[0])) + (DOWN - 1) / 2).astype(int)
        inside = x < ACROSS * self._dots.shape[1]
        x, y = x[inside], y[inside]
        cells = y // DOWN, x // ACROSS
        np.bitwise_or.at(self._dots, cells, BITS[y % DOWN, x % ACROSS])
        self._inks[cells] = self._styles.setdefault(style, len(self._styles))

    def write(self, row: int, left: int, text: str, style: Style | None) -> None:
        """Write over any lines. A wide character would shift the row, so it becomes a "?"."""
        for column, character in enumerate(seg(text).text, left):
            self._text[row, column] = character if cell_len(character) == 1 else "?", style

    def is_free(self, row: int, left: int, columns: int) -> bool:
        return not any((row, column) in self._text for column in range(left, left + columns))

    def lines(self) -> Lines:
        styles = list(self._styles)
        grid = [
            [
                (chr(BLANK + dots) if dots else " ", styles[ink])
                for dots, ink in zip(*row, strict=True)
            ]
            for row in zip(self._dots.tolist(), self._inks.tolist(), strict=True)
        ]
        for (row, column), written in self._text.items():
            if 0 <= row < len(grid) and 0 <= column < len(grid[row]):
                grid[row][column] = written
        return [merged(row) for row in grid]
