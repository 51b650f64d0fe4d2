"""The last step before the screen: every line is reduced to what the terminal can show."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from rich.cells import cell_len, split_graphemes
from rich.color import Color as RichColor
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter, NoColor

from .palette import Palette

# Each ASCII character, and those that it stands for.
_STANDS_FOR = {
    "-": "▃▄─┄┈╌╴╶▔−–—‐‑▽▿¯", "=": "▅▆━═┅┉╍╸╺╼╾≡≠", "|": "│┃║╎╏┆┇╵╷╹╻▏▎▍▕▊‖∥", "_": "▁␣",
    ":": "┊┋░⋮", "#": "█▉▋▌▐▀▇▓■▪", "%": "▒", "/": "╱÷↗↙⁄", "\\": "╲↘↖",
    ">": "→⇒▶►▸▷›»❯≥↦⟶⏵⏎↵↳⇥", "<": "←⇐◀◄◂◁‹«❮≤⟵⏴", "^": "↑▲▴△▵⇧", "v": "↓▼▾✓✔√",
    "x": "×✗✘╳✕", "*": "●•◆★◉∗⊙∘", "o": "○◯◦◇□☆°", ".": "·∙⋅▂", "~": "≈∼…⋯", "+": "±✚⊕",
    "'": "‘’′", '"': "“”″", "!": "⚠", "8": "∞", "(": "⟨", ")": "⟩",
    "d": "∂δ", "D": "Δ∆∇", "f": "φϕ", "e": "εϵ∈", "l": "λ", "S": "Σ∑", "s": "σ", "a": "α",
    "b": "β", "g": "γ", "n": "η", "t": "θτ", "u": "μµ", "p": "πρ",
}  # fmt: skip
_ASCII = {glyph: plain for plain, glyphs in _STANDS_FOR.items() for glyph in glyphs}


@cache
def filters_for(palette: Palette) -> list[LineFilter]:
    appearance = palette.appearance
    colour = {"16": [], "none": [NoColor()]}.get(appearance.depth, [_Paint(palette)])
    return [*colour, _Ascii()] if appearance.ascii else colour


@lru_cache(maxsize=4096)
def to_ascii(text: str) -> str:
    """Printable ASCII that takes exactly as many cells as the text."""
    spans, _ = split_graphemes(text)
    return "".join([_stand_in(text[start])[:width].ljust(width, "?") for start, _, width in spans])


@lru_cache(maxsize=4096)
def _stand_in(glyph: str) -> str:
    if glyph in _ASCII:
        return _ASCII[glyph]
    if "\u2800" <= glyph <= "\u28ff":
        return _for_braille(ord(glyph) - 0x2800)
    if "\u2500" <= glyph <= "\u257f":  # The rest of the box drawing: corners and junctions.
        return "+"
    if "\u2580" <= glyph <= "\u259f":
        return "#"
    base = unicodedata.normalize("NFKD", glyph)[0]  # e for é, 2 for ²
    return base if " " <= base <= "~" and cell_len(glyph) == 1 else _ASCII.get(base, "?")


def _for_braille(dots: int) -> str:
    """A stroke at about the height of the dots."""
    rows = [row for row, mask in enumerate((0x09, 0x12, 0x24, 0xC0)) if dots & mask]
    if not rows:
        return " "
    if rows[-1] - rows[0] == 3:
        return "|"
    return "''--.._"[rows[0] + rows[-1]]


class _Ascii(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            part if part.text.isascii() else Segment(to_ascii(part.text), part.style)
            for part in segments
        ]


class _Paint(LineFilter):
    """Gives each piece both colours, and at 256 colours picks the nearest.

    Textual would leave the terminal's own background behind a line's foreground-only styles.
    """

    def __init__(self, palette: Palette) -> None:
        super().__init__()
        self._palette = palette
        self._painter = lru_cache(maxsize=32)(self._make_painter)

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        paint = self._painter(background)
        painted: list[Segment] = []
        last = object()
        for text, style, _ in segments:
            style, blank = paint(style)
            # A gap joins the piece before it, which saves two changes of colour on the link.
            if blank is last and not text.strip():
                painted[-1] = Segment(painted[-1].text + text, painted[-1].style)
            else:
                painted.append(Segment(text, style))
                last = blank
        return painted

    def _make_painter(self, background: Color) -> Callable[[Style | None], tuple[Style, object]]:
        """The painter also gives a token, which is the same for styles whose spaces are alike."""
        base = self._palette.text + Style(bgcolor=background.rich_color)
        blanks: dict[object, object] = {}

        @lru_cache(maxsize=4096)
        def paint(style: Style | None) -> tuple[Style, object]:
            style = base + style
            if self._palette.appearance.depth == "256":
                style += Style.from_color(_colour_256(style.color), _colour_256(style.bgcolor))
            blank = style if style.reverse or style.underline or style.strike else style.bgcolor
            return style, blanks.setdefault(blank, blank)

        return paint


def _colour_256(colour: RichColor | None) -> RichColor | None:
    """rich's own conversion moves even colours that are among the 256, such as light greys."""
    if colour is None or colour.triplet is None:
        return colour
    distances = np.square(_xterm_colours() - colour.triplet).sum(axis=1)
    return RichColor.from_ansi(16 + int(distances.argmin()))


@cache
def _xterm_colours() -> np.ndarray:
    """xterm's colours from number 16 on. The first 16 are left out, since users change them."""
    return np.array([RichColor.from_ansi(number).get_truecolor() for number in range(16, 256)])
