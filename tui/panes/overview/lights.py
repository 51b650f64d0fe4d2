"""What the pictures of a task share: lit labels, short numbers, and the verdict on the border."""

from rich.segment import Segment
from rich.style import Style

from ....engine.views.overview.verdict import Verdict
from ...drawing.figures import answer
from ...drawing.lines import Line, cell, joined, seg
from ...drawing.text import number
from ...terminal.palette import Palette

CORNER = len(" v more ") + 1  # Headings leave room for this, which leads to the map and to `why`.
_LIT = Style(reverse=True, bold=True)


def lit(ink: Style) -> Style:
    """A solid block of a colour. It is reversed, so that it shows with no colour too."""
    return ink + _LIT


def lamp(text: str, width: int, on: bool, palette: Palette) -> Segment:
    return cell(text, width, lit(palette.positive) if on else palette.dim, "centre")


def rounded(value: float, width: int, sign: bool = True) -> str:
    """A number to read from afar: a tiny one is rounded, and never written with an exponent."""
    if value and abs(value) < 1:
        has_sign = sign or value < 0
        return f"{value:{'+' if sign else ''}.{width - 2 - has_sign}f}"
    return number(value, width, sign)


def verdict_heading(found: Verdict, width: int, palette: Palette) -> Line:
    said = [answer(found.prediction, found.right, palette)]
    if found.confidence is not None:
        said.append(seg(f" {found.confidence:.0%}", palette.text))
    label = [[seg(f"label {found.label}", palette.text)]] if found.right is False else []
    return joined([said, *label, [seg(found.name, palette.dim)]], "  ", width - CORNER)
