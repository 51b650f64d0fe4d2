"""The screen as an SVG picture. Blocks and braille are drawn as shapes, so any font will do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from ..terminal.palette import Palette
from .lines import Lines, length

WIDE, TALL, MARGIN = 9, 18, 8
FONT = "DejaVu Sans Mono,Menlo,Consolas,monospace"
_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]
_BLOCKS = {"▀": (0, TALL / 2), "▄": (TALL / 2, TALL / 2), "█": (0, TALL)}  # the top and the height
# One character that is drawn as a shape; or words, with single spaces between them.
_PIECES = re.compile(r"(?P<shape>[▀▄█\u2800-\u28ff])|(?: ?[^ ▀▄█\u2800-\u28ff])+")


def as_svg(lines: Lines, palette: Palette) -> str:
    return document([shapes(lines, palette)], length(lines[0]), len(lines), palette)


def document(parts: Sequence[str], columns: int, rows: int, palette: Palette) -> str:
    width, height = columns * WIDE + 2 * MARGIN, rows * TALL + 2 * MARGIN
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"',
        f' font-family="{FONT}" font-size="15">',
        f'<rect width="{width}" height="{height}" rx="8" fill="{_defaults(palette)[1]}"/>',
        *parts,
        "</svg>\n",
    ])  # fmt: skip


def shapes(lines: Lines, palette: Palette) -> str:
    # Boxes of one colour share a path, which keeps the file small.
    backgrounds: dict[str, list[str]] = defaultdict(list)
    foregrounds: dict[str, list[str]] = defaultdict(list)
    texts: list[str] = []
    for row, line in enumerate(lines):
        left, y = MARGIN, MARGIN + row * TALL
        for text, style, _ in Segment.simplify(line):
            ink, paper = _colours(style or Style(), palette)
            if paper:
                backgrounds[paper].append(_box(left, y, cell_len(text) * WIDE, TALL))
            for piece in _PIECES.finditer(text):
                words = piece[0].lstrip()
                x = left + cell_len(text[: piece.end() - len(words)]) * WIDE
                if piece["shape"]:
                    foregrounds[ink] += _shape(words, x, y)
                else:
                    bold = ' font-weight="bold"' if style and style.bold else ""
                    position = f'x="{x}" y="{y + 14}" textLength="{cell_len(words) * WIDE}"'
                    texts.append(f'<text {position} fill="{ink}"{bold}>{escape(words)}</text>')
            left += cell_len(text) * WIDE
    paths = [
        f'<path fill="{colour}" shape-rendering="crispEdges" d="{"".join(boxes)}"/>'
        for colour, boxes in [*backgrounds.items(), *foregrounds.items()]
    ]
    return "\n".join(paths + texts)


def _shape(character: str, x: float, y: float) -> Iterator[str]:
    if character in _BLOCKS:
        top, height = _BLOCKS[character]
        yield _box(x, y + top, WIDE, height)
        return
    for bit, (column, row) in enumerate(_DOTS):
        if ord(character) >> bit & 1:
            yield _box(x + 1 + 4.5 * column, y + 1 + 4.5 * row, 2.5, 2.5)


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:g} {y:g}h{width:g}v{height:g}h-{width:g}z"


def _defaults(palette: Palette) -> tuple[str, str]:
    """The usual ink and paper. Where they are the terminal's own, they cannot be known."""
    if palette.theme.ansi:
        return ("#000000", "#ffffff") if palette.appearance.light else ("#e5e5e5", "#000000")
    ink, paper = palette.colours.text, palette.colours.background
    return _hex(Color.parse(ink or "white")) or "", _hex(Color.parse(paper or "black")) or ""


def _colours(style: Style, palette: Palette) -> tuple[str, str | None]:
    ink, paper = _hex(style.color), _hex(style.bgcolor)
    usual_ink, usual_paper = _defaults(palette)
    return (paper or usual_paper, ink or usual_ink) if style.reverse else (ink or usual_ink, paper)


def _hex(colour: Color | None) -> str | None:
    return colour.get_truecolor().hex if colour and not colour.is_default else None
