"""A bar that grows left or right from an upright line, so that its sign needs no colour."""

import math

from rich.segment import Segment

from ..terminal.palette import Palette
from .lines import Line, bar, cell


def signed_bar(share: float, width: int, palette: Palette) -> Line:
    """`share` runs from -1 to 1."""
    side = (width - 1) // 2
    halves = 0 if math.isnan(share) else round(min(max(-share, 0), 1) * side * 2)
    left = cell("╺" * (halves % 2) + "━" * (halves // 2), side, palette.negative, "right")
    return [left, Segment("│", palette.line), bar(share, side, palette.positive)]
