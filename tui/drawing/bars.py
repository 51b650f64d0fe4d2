"""Bars in a line of text: lying, lying on either side of zero, or standing in a row."""

from collections.abc import Iterable
from math import isnan

from rich.segment import Segment
from rich.style import Style

from ..terminal.palette import Palette
from .lines import Line, cell

HEIGHTS = "▁▂▃▄▅▆▇█"


def bar(share: float, width: int, style: Style) -> Segment:
    whole, half = _cells(share, width)
    return cell("━" * whole + "╸" * half, width, style)


def signed_bar(share: float, width: int, palette: Palette) -> Line:
    """`share` runs from -1 to 1. The bar grows left or right, so that its sign needs no colour."""
    side = (width - 1) // 2
    whole, half = _cells(-share, side)
    left = cell("╺" * half + "━" * whole, side, palette.negative, "right")
    return [left, Segment("│", palette.line), bar(share, side, palette.positive)]


def sparkline(shares: Iterable[float]) -> str:
    """A standing bar for each value from 0 to 1."""
    return "".join(HEIGHTS[round(share * (len(HEIGHTS) - 1))] for share in map(float, shares))


def _cells(share: float, width: int) -> tuple[int, int]:
    """How many whole cells a bar fills, and whether it fills half of one more."""
    return divmod(0 if isnan(share) else round(min(max(share, 0), 1) * width * 2), 2)
