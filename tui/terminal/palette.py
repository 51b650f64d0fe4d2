"""The styles and glyphs that everything is drawn with, for one appearance.

Scales have few levels, so that a small change in a value seldom changes a cell.
"""

import math
from functools import cache
from string import ascii_uppercase

from rich.color import Color, blend_rgb
from rich.style import Style

from .appearance import Appearance
from .colours import COLOURS
from .theme import theme_for

VISIBLE = 3  # the least contrast for a line or a mark, as WCAG 2 defines it
# From -1 to +1, for terminals that own their colours. With none, an underline means negative, and
# reverse is left for the selection.
_ANSI_HEAT = {
    "dark": "black on bright_yellow, black on yellow, yellow, default,"
    "bright_blue, bright_white on blue, bold bright_white on bright_blue",
    "light": "bold bright_white on red, black on bright_yellow, red, default,"
    "blue, black on bright_cyan, bold bright_white on blue",
    "none": "bold underline, underline, underline, dim, none, none, bold",
}


class Palette:
    """Get one from `palette_for`. Only `selected`, `badge` and `heat` set a background."""

    def __init__(self, appearance: Appearance) -> None:
        self.appearance = appearance
        self.colours = colours = COLOURS[appearance.depth][appearance.light]
        self.theme = theme_for(appearance, colours)
        plain, ansi = appearance.depth == "none", self.theme.ansi

        self.text = Style(color=colours.text)
        self.dim = Style(dim=True) if plain else Style(color=colours.dim)
        self.line = Style(dim=True) if plain else Style(color=colours.line)
        """Axes and rules: fainter than `dim`, but with a contrast of 3:1."""
        self.border = Style(dim=True) if plain else Style(color=colours.border)
        """Fainter still, and so only for what carries no meaning."""
        self.title = Style(color=colours.text, bold=True)
        self.accent = Style(color=colours.accent, bold=plain or None)
        self.key = Style(color=colours.accent, bold=True)
        self.good = Style(color=colours.good)
        self.bad = Style(color=colours.bad, bold=plain or None)
        self.warning = Style(color=colours.warning, bold=plain or None)
        self._series = [Style(color=colour) for colour in colours.series]
        self.negative, self.positive = self._series[:2]
        self.train, self.validation = self.positive, self.negative
        if ansi:
            self.selected = Style(color="default", bgcolor="default", reverse=True, dim=False)
            self.badge = Style(color=colours.accent, reverse=True, bold=True)
            names = _ANSI_HEAT["none" if plain else "light" if appearance.light else "dark"]
            self._heat = [Style.parse(name) for name in names.split(",")]
        else:
            self.selected = Style(bgcolor=colours.selection, bold=True)
            self.badge = Style(color=colours.background, bgcolor=colours.accent, bold=True)
            self._heat = [readable_on(colour) for colour in colours.heat]

        self._heat_glyphs = "%=-.+*#" if appearance.ascii else "▼▽-·+△▲"
        # No marker is an x, which means wrong.
        self._markers = ("o#*@%&$=8?" if appearance.ascii else "●▲■◆▼○△□◇▽") + ascii_uppercase

    def series(self, index: int) -> Style:
        """The colour of a run or a class. 0 is the negative colour and 1 the positive."""
        return self._series[index % len(self._series)]

    def marker(self, index: int) -> str:
        """The glyph of a run or a class."""
        return self._markers[index % len(self._markers)]

    def heat(self, value: float) -> Style:
        """A background for a value in -1..1, with a foreground that can be read on it."""
        return self._heat[_level(value, len(self._heat))]

    def visible_on(self, ink: Color, paper: Color) -> Color:
        """The ink, made lighter or darker if it needs that to stand out from the paper."""
        extreme = readable_on(paper.name).color or ink
        # A blend would be rounded to one of 256 colours, and might lose its contrast again.
        for share in (0, 0.2, 0.4, 0.6) if self.appearance.depth == "truecolor" else (0,):
            blend = Color.from_triplet(
                blend_rgb(ink.get_truecolor(), extreme.get_truecolor(), share)
            )
            if _contrast(blend, paper) >= VISIBLE:
                return blend
        return extreme

    def heat_glyph(self, value: float) -> str:
        """One character that shows the sign and size of a value in -1..1."""
        return self._heat_glyphs[_level(value, len(self._heat_glyphs))]


@cache
def palette_for(appearance: Appearance) -> Palette:
    return Palette(appearance)


def readable_on(background: str) -> Style:
    """Black or white on this background, whichever has more contrast."""
    is_light = _luminance(Color.parse(background)) > 0.18
    return Style(color="#000000" if is_light else "#ffffff", bgcolor=background)


def _luminance(colour: Color) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in colour.get_truecolor().normalized
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _contrast(one: Color, other: Color) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _level(value: float, count: int) -> int:
    """The index of a value on a scale of `count` levels that has zero in the middle."""
    middle = count // 2
    if math.isnan(value):
        return middle
    # Rounding outwards a little lets a small value show its sign on a coarse scale.
    steps = int(min(abs(value), 1.0) * middle + 0.7)
    return middle + steps if value > 0 else middle - steps
