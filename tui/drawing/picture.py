"""Arrays of samples as lines of styled text.

A field has shape (2 × rows, columns). With enough colours, half blocks show both samples of a
cell. Otherwise the two are merged, and a glyph carries the sign or the class.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray
from rich.segment import Segment
from rich.style import Style

from ..terminal.palette import Palette, readable_on
from .lines import Lines

Marks = Mapping[tuple[int, int], tuple[str, Style]]
"""Glyphs to draw over a field, by the (row, column) of their cell."""


def signed(palette: Palette, values: NDArray, marks: Marks | None = None) -> Lines:
    """Values in -1..1, from orange to blue."""
    inks = _signed_inks(palette)
    middle = len(inks.glyphs) // 2
    return inks.paint(_levels(inks.samples(values), -1, middle) + middle, marks)


def grey(palette: Palette, values: NDArray, marks: Marks | None = None) -> Lines:
    """Values in 0..1, from the background to full ink."""
    inks = _grey_inks(palette)
    return inks.paint(_levels(inks.samples(values), 0, len(inks.glyphs) - 1), marks)


def regions(
    palette: Palette, classes: NDArray, strength: NDArray, marks: Marks | None = None
) -> Lines:
    """Each sample's class as a muted `palette.series` colour, deeper as its strength nears 1."""
    inks = _region_inks(palette)
    tints = _tint_count(palette)
    classes = np.asarray(classes, np.intp)
    if not inks.halves:
        classes = np.where(strength[::2] >= strength[1::2], classes[::2], classes[1::2])
    depth = inks.samples(strength).clip(0, 1)
    # The square root keeps the faint band narrow where there are only two tints.
    tint = ((np.sqrt(depth) if tints == 2 else depth) * (tints - 0.001)).astype(np.intp)
    return inks.paint(classes % (len(inks.glyphs) // tints) * tints + tint, marks)


class _Inks:
    """The levels that one kind of picture can show: a glyph and a style for each."""

    def __init__(
        self, palette: Palette, glyphs: Sequence[str], styles: Sequence[Style], halves: bool
    ) -> None:
        self._palette = palette
        self.glyphs, self._styles, self.halves = glyphs, styles, halves
        self._cell = cache(self._make_cell)
        self._run = lru_cache(maxsize=8192)(self._make_run)

    def samples(self, field: NDArray) -> NDArray:
        """The field within -1..1, at the resolution that can be shown."""
        field = np.nan_to_num(field).clip(-1, 1)
        return field if self.halves else (field[::2] + field[1::2]) / 2

    def paint(self, levels: NDArray, marks: Marks | None) -> Lines:
        count = len(self.glyphs)
        top, bottom = (levels[::2], levels[1::2]) if self.halves else (levels, levels)
        codes = top * count + bottom
        rows, columns = codes.shape
        if not codes.size:
            return [[] for _ in range(rows)]
        shown = {
            row * columns + column: mark
            for (row, column), mark in (marks or {}).items()
            if 0 <= row < rows and 0 <= column < columns
        }
        # A run starts with each line, at each change, at a mark and after it.
        codes, marked = codes.ravel(), np.fromiter(shown, np.intp, len(shown))
        breaks = np.ones(codes.size + 1, bool)
        breaks[1:-1] = codes[1:] != codes[:-1]
        breaks[::columns] = breaks[marked] = breaks[marked + 1] = True
        starts = np.flatnonzero(breaks)
        runs = list(map(self._run, codes[starts[:-1]].tolist(), np.diff(starts).tolist()))
        marked_runs = zip(starts.searchsorted(marked).tolist(), codes[marked].tolist(), strict=True)
        for (index, code), (glyph, style) in zip(marked_runs, shown.values(), strict=True):
            runs[index] = Segment(glyph, _over(self._palette, self._styles[code // count], style))
        line_starts = starts.searchsorted(np.arange(rows + 1) * columns).tolist()
        return [runs[start:end] for start, end in pairwise(line_starts)]

    def _make_cell(self, code: int) -> tuple[str, Style]:
        top, bottom = divmod(code, len(self.glyphs))
        if not self.halves:
            return self.glyphs[top], self._styles[top]
        style = Style(color=self._styles[top].bgcolor, bgcolor=self._styles[bottom].bgcolor)
        return " " if top == bottom else "▀", style

    def _make_run(self, code: int, length: int) -> Segment:
        glyph, style = self._cell(code)
        return Segment(glyph * length, style)


@lru_cache(maxsize=1024)
def _over(palette: Palette, field: Style, mark: Style) -> Style:
    """A mark keeps the field's background, unless it has one of its own."""
    style = Style(color=field.color, bgcolor=field.bgcolor, bold=not mark.dim) + mark
    if style.color and field.bgcolor and not mark.bgcolor:
        return style + Style(color=palette.visible_on(style.color, field.bgcolor))
    return style


def _levels(values: NDArray, lowest: int, steps: int) -> NDArray:
    return np.rint(values.clip(lowest, 1) * steps).astype(np.intp)


def _stretch(glyphs: str, count: int) -> list[str]:
    return [glyphs[round(index * (len(glyphs) - 1) / (count - 1))] for index in range(count)]


@cache
def _signed_inks(palette: Palette) -> _Inks:
    glyphs = "%=- +*#" if palette.appearance.ascii else "≡=- ░▒▓"
    if palette.theme.ansi:
        return _Inks(palette, glyphs, [palette.negative] * 4 + [palette.positive] * 3, halves=False)
    heat = [readable_on(colour) for colour in palette.colours.heat]
    return _Inks(palette, _stretch(glyphs, len(heat)), heat, halves=not palette.appearance.ascii)


@cache
def _grey_inks(palette: Palette) -> _Inks:
    if palette.theme.ansi or palette.appearance.ascii:
        glyphs = " .:+#@" if palette.appearance.ascii else " ░▒▓█"
        return _Inks(palette, glyphs, [palette.text] * len(glyphs), halves=False)
    greys = palette.colours.greys
    return _Inks(palette, " " * len(greys), [readable_on(colour) for colour in greys], halves=True)


def _tint_count(palette: Palette) -> int:
    return len(palette.colours.tints[0]) if palette.colours.tints else 1


@cache
def _region_inks(palette: Palette) -> _Inks:
    # Thin glyphs, none of them a class's marker, so that the examples stand out.
    fills = ("-:" if palette.appearance.ascii else "-░") + "/'\\~|,\"_^`" + ascii_lowercase[:12]
    tints = palette.colours.tints
    if not tints:
        faint = Style(dim=True)
        return _Inks(
            palette, fills, [palette.series(i) + faint for i in range(len(fills))], halves=False
        )
    shaded, ascii = palette.colours.shaded, palette.appearance.ascii
    styles = [
        Style(color=tint) if shaded else Style(color=palette.colours.border, bgcolor=tint)
        for index in range(len(fills))
        for tint in tints[index % len(tints)]
    ]
    glyphs = [fill if ascii else "░" for fill in fills for _ in tints[0]]
    return _Inks(palette, glyphs, styles, halves=not (shaded or ascii))
