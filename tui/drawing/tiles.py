"""A number in the middle of a block of colour, which can be read from across a room."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style

from ..terminal.palette import Palette
from .lines import Lines, cell, width_of

TALLEST, WIDEST = 7, 22  # lines and columns of one tile


def tile(
    texts: Sequence[str], share: float, width: int, height: int, palette: Palette, chosen: bool
) -> Lines:
    """`share`, from -1 to 1, sets the colour. Where there is none, glyphs stand for it."""
    style = palette.heat(share) if share else palette.heat(0) + palette.dim
    fill, ink = " ", style
    if share and not style.bgcolor:
        # As in a heat map, lines stand for a negative value where no ink can say so.
        faint, strong = "-=" if share < 0 and palette.appearance.depth == "none" else "░▒"
        fill = strong if abs(share) > 0.5 else faint
        ink = style + Style(underline=False, bold=False)
    lines: Lines = [[Segment(fill * width, ink)] for _ in range(height)]
    size = min(max(map(width_of, texts)) + 2, width)
    left, right = (width - size) // 2, (width - size + 1) // 2
    for row, text in enumerate(texts[:height], max(height - len(texts), 0) // 2):
        # The cursor lights only the text, so that the tile's own colour can still be seen.
        written = cell(text, size, palette.badge if chosen else style, "centre")
        lines[row] = [Segment(fill * left, ink), written, Segment(fill * right, ink)]
    return lines


def label(text: str, height: int, texts: int = 1) -> list[str]:
    """The lines of a name that stands level with the first of a tile's texts."""
    return [text if row == max(height - texts, 0) // 2 else "" for row in range(height)]
