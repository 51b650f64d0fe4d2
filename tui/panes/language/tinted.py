"""A text in which each token is tinted by a share from 0 to 1."""

from collections.abc import Sequence
from math import copysign

import numpy as np
from rich.style import Style

from ...drawing.bars import sparkline
from ...drawing.lines import Line, Lines, cell, clamp, seg, width_of
from ...terminal.palette import Palette

FAINTEST = 0.05  # A smaller share gets no tint.
FIRST_LEVEL = 0.11  # On a scale with few colours, less than this would be the grey of zero.
MARK = Style(underline=True, bold=True)


def tint(share: float, palette: Palette) -> Style:
    """Blue for a share above 0, and orange for one below."""
    if abs(share) < FAINTEST:
        return palette.text
    return palette.heat(copysign(max(abs(share), FIRST_LEVEL), share))


class TintedText:
    """With no colour, a row of bars under each line takes the place of its tints."""

    def __init__(self, tokens: Sequence[str], by_words: bool, width: int, palette: Palette) -> None:
        self._tokens, self._palette, self._gap = tokens, palette, " " * by_words
        self._has_bars = palette.appearance.depth == "none"
        self._sizes = [clamp(width_of(token), 1, width) for token in tokens]
        self._rows: list[list[int]] = [[]]
        self._shown: list[list[int]] = []
        used = 0
        for index, size in enumerate(self._sizes):
            if used and used + size > width:
                self._rows.append([])
                used = 0
            self._rows[-1].append(index)
            used += size + by_words

    def lines(self, shares: Sequence[float], marked: int, most: int) -> Lines:
        """At most so many lines, among them that of the marked token."""
        count = max(most // (1 + self._has_bars), 1)
        here = next((at for at, row in enumerate(self._rows) if marked in row), 0)
        first = clamp(here - count // 2, 0, len(self._rows) - count)
        self._shown = self._rows[first : first + count]
        return [line for row in self._shown for line in self._drawn(row, shares, marked)]

    def token_at(self, column: int, line: int) -> int | None:
        """The token under a click on what `lines` last gave."""
        row = line // (1 + self._has_bars)
        for index in self._shown[row] if 0 <= row < len(self._shown) else ():
            if (column := column - self._sizes[index] - len(self._gap)) < 0:
                return index
        return None

    def _drawn(self, row: list[int], shares: Sequence[float], marked: int) -> Lines:
        palette, gap = self._palette, [seg(self._gap)] * bool(self._gap)
        text: Line = []
        bars: Line = []
        for index in row:
            share, size = shares[index], self._sizes[index]
            style = palette.text if self._has_bars else tint(share, palette)
            if index == marked:
                style = palette.selected if self._has_bars else style + MARK
            text += [cell(self._tokens[index], size, style), *gap]
            bar = sparkline([min(abs(share), 1)]) if abs(share) >= FAINTEST else " "
            bars += [seg(bar * size, palette.text), *gap]
        return [text, bars] if self._has_bars else [text]


def tint_key(low: str, high: str, sign: int, palette: Palette) -> Line:
    shares = np.linspace(0, 1, 5)
    if palette.appearance.depth == "none":
        swatch = [seg(sparkline(shares), palette.text)]
    else:
        swatch = [seg("·", tint(sign * share, palette)) for share in shares.tolist()]
    return [seg(f"{low} ", palette.dim), *swatch, seg(f" {high}", palette.dim)]
