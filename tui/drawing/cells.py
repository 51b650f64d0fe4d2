"""A grid of characters, each one column wide, with a style for each."""

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment
from rich.style import Style

from .braille import ACROSS, BITS, BLANK, DOWN
from .lines import Lines


class Cells:
    def __init__(self, width: int, height: int) -> None:
        self.glyphs = np.full((height, width), " ")
        self.inks = np.zeros((height, width), int)  # indices into `styles`
        self.styles: list[Style | None] = [None]

    def ink(self, style: Style | None) -> int:
        if style not in self.styles:
            self.styles.append(style)
        return self.styles.index(style)

    def put(self, row: int, column: int, text: str, ink: int) -> None:
        self.glyphs[row, column : column + len(text)] = list(text)
        self.inks[row, column : column + len(text)] = ink

    def underlay(self, dots: NDArray, left: int, style: Style) -> None:
        """Braille in the cells that are still empty. `dots` is true for each dot, top row first.

        plotext takes 9 µs for each dot, which is too long for a cloud or a set of contour lines.
        """
        rows, columns = dots.shape[0] // DOWN, dots.shape[1] // ACROSS
        bits = (dots.reshape(rows, DOWN, columns, ACROSS) * BITS[:, None]).sum(axis=(1, 3))
        window = np.s_[:rows, left : left + columns]
        free = (bits > 0) & (self.glyphs[window] == " ")
        self.glyphs[window][free] = (BLANK + bits[free]).astype(np.uint32).view("U1")
        self.inks[window][free] = self.ink(style)

    def lines(self, columns: slice = slice(None)) -> Lines:
        lines: Lines = []
        for glyphs, inks in zip(self.glyphs[:, columns], self.inks[:, columns], strict=True):
            text, starts = "".join(glyphs.tolist()), np.flatnonzero(np.diff(inks, prepend=-1))
            runs = zip(
                starts.tolist(), [*starts[1:].tolist(), None], inks[starts].tolist(), strict=False
            )
            lines.append([Segment(text[start:end], self.styles[ink]) for start, end, ink in runs])
        return lines
